"""Lessons 1 to 5 run at a reduced size, and show what their prose says."""

import pytest

pytestmark = pytest.mark.slow


def test_lesson_1(run_lesson):
    lesson = run_lesson("01")
    claim = "results['Thompson'].mean[-1] == min(r.mean[-1] for r in results.values())"
    assert eval(claim, lesson)


def test_lesson_2(run_lesson):
    lesson = run_lesson("02")
    claim = "np.allclose(accuracy['randomised response'], cap, atol=0.01)"
    assert eval(claim, lesson)


def test_lesson_3(run_lesson):
    lesson = run_lesson("03", HORIZON=40000, SEEDS=40)
    claim = "final[0.5] > final[1] > final[2] > final[math.inf] and naive.mean[-1] > aware.mean[-1]"
    assert eval(claim, lesson)


def test_lesson_4(run_lesson):
    lesson = run_lesson("04", HORIZON=30000, SEEDS=10)
    claim = "final['local'] > final['shuffle'] > 2 * final['central'] > final['secure']"
    assert eval(claim, lesson)


def test_lesson_5(run_lesson):
    lesson = run_lesson("05", HORIZON=4000)
    claim = "final['no noise'] < final['noise on the parameters'] < final['noise on the input']"
    assert eval(claim, lesson)
