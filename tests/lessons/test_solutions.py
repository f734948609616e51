"""The worked solutions run, and show what their prose says."""

import math

import numpy as np
import pytest
from pytest import approx

pytestmark = [pytest.mark.slow, pytest.mark.thorough]


def test_solutions_1(run_solutions):
    answers = run_solutions("01")
    assert answers["held"] == approx(0.55, abs=0.02)
    assert 0.87 < answers["crowded"] < 1
    assert 0.76 < answers["plain"] < answers["improved"] - 0.04
    assert answers["reported"] == approx([0.3614, 0.4076], abs=1e-4)


def test_solutions_2(run_solutions):
    answers = run_solutions("02")
    assert answers["slope"] == approx(0.025, rel=0.1)
    assert answers["best_tries"][0] < answers["best_tries"][1]
    assert answers["pulls"][1:] == approx(answers["finer"], rel=0.1)
    assert all(answers["pulls"][1:] < answers["rough"])
    assert answers["per_step"] == {False: 0, True: approx(0.25, abs=0.05)}


def test_solutions_3(run_solutions):
    answers = run_solutions("03")
    assert answers["majority"] == approx(0.952, abs=0.005)
    assert answers["suspicion"] == approx(0.027, abs=0.005)
    assert list(answers["needed"].values()) == approx([10_100, 20_900, 36_200], rel=0.04)
    assert answers["deltas"] == approx([0.01] * 3)


def test_solutions_4(run_solutions):
    answers = run_solutions("04")
    assert 1 < np.mean(answers["fits"]) < 1.5
    aware, naive = answers["final"].values()
    assert np.median(naive) < np.median(aware) and naive.max() > 3 * aware.max()
    assert 5 < answers["cost_of_proof"] < 8
    assert answers["noised"].mean[-1] / answers["flipped"].mean[-1] == approx(1.9, abs=0.5)
    assert answers["gap"].difference > answers["gap"].margin


def test_solutions_5(run_solutions):
    pytest.importorskip("cryptography")
    answers = run_solutions("05")
    local, shuffle, central = (result.mean[-1] for result in answers["results"].values())
    assert shuffle > local > 2 * central
    assert answers["unfinished"].max() == 1
    assert answers["belief"].max() == approx(1 / (1 + math.exp(-0.25)))
    assert answers["counted"] == 3 and answers["read"] == answers["clicks"]


def test_solutions_6(run_solutions):
    answers = run_solutions("06")
    assert answers["output"][-1] == approx(5 / (math.e + 4), abs=0.06)
    assert answers["floor"] == approx(1 - math.tanh(0.25) * 3 / 8, abs=0.03)  # E|x₁| is 3/8
    assert answers["floor"] < answers["learner"] < 1.03
    assert answers["local"][-1] < answers["local"][0] / 2
    assert answers["shares_of_uniform"](answers["greedy"])[-1] < 0.03


def test_solutions_7(run_solutions):
    answers = run_solutions("07")
    assert [round(clicks) for clicks in answers["worth"].values()] == [7, 11, 7]
    assert min(answers["shares"].values()) > 0.75
    assert answers["lasts"][0] == 200 and 1800 < answers["lasts"][1] < 2000
    needed = {k: rates.index[rates > 0.2][0] for k, rates in answers["private"].items()}
    assert 4 < needed[50] / needed[10] < 6
    assert answers["gains"][True] > 3 and answers["gains"][False] < 1.1


def test_solutions_8(run_solutions):
    answers = run_solutions("08")
    krr, _, subsets, optimal = answers["errors"].values()
    assert optimal == approx(subsets, rel=0.01)
    assert list(answers["caught"].values()) == approx([2.0, 2.6])
    assert answers["squared"][True] < answers["squared"][False] / 2
    assert abs(answers["bias"][False]) < 1 and answers["bias"][True] > 3
    assert answers["mine"] == approx(krr, rel=0.03)


def test_solutions_9(run_solutions):
    answers = run_solutions("09")
    assert not answers["repaired"].violated
    assert answers["shorter"].violated and "info" in answers["shorter"].event
    assert answers["textbook"].violated and "lowest_bit(release) ≤ -54" in answers["textbook"].event
    assert answers["bounds"] == approx(np.log(np.array([500, 5000]) / 14.5), abs=0.05)
    assert answers["recovered"] == approx(answers["secrets"])


def test_solutions_10(run_solutions):
    answers = run_solutions("10")
    optimum, near, far = answers["optimum"], answers["near"].mean[-1], answers["far"].mean[-1]
    assert optimum < near < 1.2 * optimum and far / optimum == approx(1.4, abs=0.05)
    hasty, patient = answers["hasty"].regret[:, -1], answers["patient"].regret[:, -1]
    assert np.median(hasty) < np.median(patient) and hasty.mean() > 2 * patient.mean()
    assert answers["seen"].mean[-1] < 2
    assert answers["shuffled"].mean[-1] > 2 * answers["thompson"].mean[-1]


def test_solutions_11(run_solutions):
    answers = run_solutions("11")
    assert answers["leaky"].mean[-1] == approx(answers["sound"].mean[-1], rel=0.1)
    assert not answers["whole"].violated
    assert [audit.violated for audit in answers["parts"]] == [False, True]
    finals = answers["finals"]
    assert min(finals, key=lambda width: np.median(finals[width])) == 0.25
    by_mean = sorted(finals, key=lambda width: finals[width].mean())
    assert (by_mean[0], by_mean[-1]) == (1, 0.25)
    assert answers["gap"].difference < -answers["gap"].margin
