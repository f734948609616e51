"""Lessons 6 onwards run at a reduced size, and show what their prose says."""

import pytest

pytestmark = pytest.mark.slow


def test_lesson_6(run_lesson):
    lesson = run_lesson("06", SEEDS=15)
    claim = "shares[-1] < 0.6 < shares[0] and rates['warm private'].max() > 3 * rates['cold'].max()"
    assert eval(claim, lesson)


def test_lesson_7(run_lesson):
    lesson = run_lesson("07", SURVEYS=200)
    claim = "min(simulated, key=simulated.get) == 'WeightedOptimal'"
    assert eval(claim, lesson)


def test_lesson_8(run_lesson):
    lesson = run_lesson("08", DRAWS=8000)
    claim = "[audit.violated for audit in audits.values()] == [True] * 5 + [False]"
    assert eval(claim, lesson)


def test_lesson_9(run_lesson):
    lesson = run_lesson("09", HORIZON=512, TRAINING_STEPS=2048, TESTS=3)
    claim = "learning['PPO'].mean[-1] > 2 * learning['Thompson'].mean[-1]"
    assert eval(claim, lesson)
