"""How the lessons become pages: their links, their menu, and when one is executed."""

import pytest

pytest.importorskip("myst_nb")

import course
import formulas
import navigation


@pytest.mark.parametrize(
    ("written", "shown"),
    [
        ("[a](../examples/01_the_attack.py)", "[a](lessons/01_the_attack.ipynb)"),
        ("[a](../examples/own_parts.py)", "[a](path:../examples/own_parts.py)"),
        ("[a](../examples/solutions/01_the_attack.py)", "a"),
        ("[a](../examples/homework/solution.py)", "a"),
        ("[a](index.md#b) x[0](y)", "[a](index.md#b) x[0](y)"),
    ],
)
def test_a_link_in_the_repository_becomes_one_on_the_site(written, shown):
    assert navigation.site_links(written, course.DOCS / "teaching.md") == shown


def test_the_lessons_come_second_in_the_menu():
    source = ["## First\n\n- [A](a.md)\n\n## Last\n\n- [B](b.md)\n"]
    navigation.add_menus(None, "index", source)
    parts = ["A <a>", ":caption: Lessons", "lessons/01_", "lessons/11_", "B <b>"]
    assert sorted(parts, key=source[0].index) == parts


def test_a_lesson_is_executed_again_only_if_its_code_or_the_library_changed(tmp_path, monkeypatch):
    runs = []
    monkeypatch.setattr(course.nbclient, "execute", lambda *args, **_: runs.append(args))
    monkeypatch.setattr(course, "ROOT", tmp_path)
    monkeypatch.setattr(course, "RUNS", tmp_path / "runs")
    script, library = tmp_path / "01_lesson.py", tmp_path / "ldp_envs/part.py"
    library.parent.mkdir()

    def runs_after(prose, code, library_code):
        script.write_text(f"# %% [markdown]\n# {prose}\n\n# %%\n{code}\n")
        library.write_text(library_code)
        course.run(script)
        return len(runs)

    assert runs_after("Words", "x = 1", "y = 1") == 1
    assert runs_after("Other words", "x = 1", "y = 1") == 1
    assert runs_after("Other words", "x = 2", "y = 1") == 2
    assert runs_after("Other words", "x = 2", "y = 2") == 3


def test_an_index_stands_beside_a_letter_with_a_hat():
    text = formulas.mathml(r"\hat\mu_a + \hat c_j", as_block=True)
    assert text.count("<msub>") == text.count("<mover") == 2 and "munder" not in text
