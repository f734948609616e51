"""Every lesson has the same parts, and its solutions answer its exercises as they stand."""

import re
from pathlib import Path

import pytest

EXAMPLES = Path(__file__).parents[2] / "examples"
LESSONS = sorted(EXAMPLES.glob("[0-9]*.py"))
each_lesson = pytest.mark.parametrize("lesson", LESSONS, ids=lambda path: path.stem)


def words(text):
    return " ".join(re.sub(r"^#( >)?", "", text, flags=re.M).split())


@each_lesson
def test_a_lesson_opens_with_its_aims_and_ends_with_a_check_and_exercises(lesson):
    text, number = lesson.read_text("utf-8"), LESSONS.index(lesson) + 1
    assert lesson.name.startswith(f"{number:02}_")
    assert re.match(rf"%% \[markdown\] # {number}\. [^#]+ \*\*After this lesson you", words(text))
    assert re.findall(r"^# ## (.*)", text, flags=re.M)[-2:] == ["Check yourself", "Exercises"]
    assert text.count("<details><summary>") == text.count("</details>") >= 3


@each_lesson
def test_the_solutions_quote_every_exercise(lesson):
    listed = lesson.read_text("utf-8").split("## Exercises")[1]
    exercises = re.split(r"^# \d\. ", listed, flags=re.M)[1:]
    solutions = words((EXAMPLES / "solutions" / lesson.name).read_text("utf-8"))
    assert len(exercises) >= 3
    for exercise in exercises:
        assert words(exercise) in solutions
