"""Each lesson shows what its prose says, in the one run that the site shows too."""

import math

import numpy as np
import pytest
from pytest import approx

from ldp_envs import compare

pytestmark = pytest.mark.slow


def final(results):
    return {name: result.mean[-1] for name, result in results.items()}


def late_share(result):
    """The share of the regret that falls in the second half: ½ for a straight line."""
    return 1 - np.interp(result.steps[-1] / 2, result.steps, result.mean) / result.mean[-1]


def test_the_attack_is_sure_without_privacy_and_meets_the_bound_with_it(lesson_variables):
    lesson = lesson_variables("01")
    assert lesson["open_share"] == 1
    epsilons, shares = [*lesson["epsilons"], 1], [*lesson["shares"], lesson["private_share"]]
    for epsilon, share in zip(epsilons, shares, strict=True):
        bound = math.exp(epsilon) / (1 + math.exp(epsilon))
        assert share == approx(bound, abs=2.5 * math.sqrt(bound * (1 - bound) / lesson["NIGHTS"]))
    high, clicked = lesson["private_counts"] >= 5, lesson["clicked"]
    assert high[clicked].mean() / high[~clicked].mean() == approx(math.e, rel=0.12)


def test_greedy_has_the_best_median_and_the_worst_mean(lesson_variables):
    lesson = lesson_variables("02")
    greedy, ucb, thompson = lesson["results"].values()
    assert {greedy.engine, ucb.engine, thompson.engine} == {"compiled"}
    assert np.median(greedy.regret[:, -1]) < thompson.mean[-1] < ucb.mean[-1] < greedy.mean[-1]
    assert late_share(greedy) > 0.45 and late_share(thompson) < late_share(ucb) < 0.3
    assert np.mean(thompson.pulls.argmax(axis=1) == 0) < 0.35  # the arms are shuffled
    bars, best = lesson["ucb"], lesson["truth"].means.argmax()
    assert np.ptp(bars.scores()) < 0.03 and bars.pulls[best] > bars.pulls.sum() / 2


def test_the_ratio_stays_in_the_band_except_for_delta(lesson_variables):
    lesson = lesson_variables("03")
    ratios, accuracy, cap = lesson["ratios"], lesson["accuracy"], lesson["cap"]
    assert lesson["unbiased"].mean() == approx(0.1, abs=0.02)
    assert ratios["randomised response"] == approx([1 / math.e, math.e], rel=0.03)
    assert np.median(ratios["Laplace"][-8:]) == approx(math.e, rel=0.05)
    assert ratios["Gaussian"][-1] > math.e and lesson["crossing"] == approx(4, abs=0.05)
    assert lesson["beyond_1"] == approx(0.054, abs=5e-4) and lesson["excess"] == approx(
        0.01, rel=1e-5
    )
    assert accuracy["randomised response"] == approx(cap, abs=0.01)
    assert all(accuracy["Gaussian"][2:] < accuracy["Laplace"][2:])
    assert all(accuracy["Laplace"][2:] < cap[2:])


def test_the_price_follows_the_prediction_and_ignoring_noise_fails(lesson_variables):
    lesson = lesson_variables("04")
    fit = lesson["measured"] / lesson["predicted"]
    assert 0.45 < fit[0] < 0.8 and fit[2:] == approx(1, abs=0.25)
    assert lesson["stuck"]["knows the noise"] < 0.15
    assert lesson["stuck"]["ignores the noise"] == approx(0.5, abs=0.2)
    assert late_share(lesson["aware"]) < 0.4 < 0.45 < late_share(lesson["naive"])


def test_trust_lowers_regret_and_stairs_begin_where_batches_end(lesson_variables):
    lesson = lesson_variables("05")
    regret, noise, sizes = final(lesson["results"]), lesson["noise"], lesson["sizes"]
    assert regret["local"] > regret["shuffle"] > 2 * regret["central"] > regret["secure"]
    assert regret["local"] > 10 * regret["central"]
    assert noise["central"] == approx(math.sqrt(2) / (0.25 * sizes), rel=1e-5)  # the margin
    assert noise["secure"] == approx(noise["central"], rel=0.01)
    assert noise["local"] == approx(1 / (0.25 * np.sqrt(sizes)), rel=0.01)
    assert noise["shuffle"][:4] == approx(noise["local"][:4], rel=0.01)
    assert noise["shuffle"][-1] < noise["local"][-1] / 10
    gaps = lesson["gaps"]
    climbs = np.flatnonzero((gaps[:-1] == 0) & (gaps[1:] > 0))
    assert len(climbs) > 3 and set(climbs) <= set(lesson["ends"])
    assert lesson["exact_sums"] == [1, 0, 2, 0, 0, 0, 4]


def test_only_noise_on_the_model_is_outgrown(lesson_variables):
    lesson = lesson_variables("06")
    assert np.mean(lesson["chosen"] == lesson["truth"].argmax(axis=1)) > 0.9
    blind, private, plain = lesson["wrong"].values()
    assert blind > 333 / 2 > private > plain
    uniform, on_input, on_output, on_model, no_noise = lesson["slopes"].values()
    assert on_input > 0.9 * uniform and on_output > 0.65 * uniform
    assert no_noise < on_model < 0.3 * uniform


def test_the_horizon_decides_the_winner_and_a_warm_start_needs_a_crowd(lesson_variables):
    lesson = lesson_variables("07")
    short, long = final(lesson["short"]), final(lesson["long"])
    assert short["epsilon-greedy"] < short["thompson"] < short["ucb"] < short["uniform"]
    assert short["thompson"] / short["uniform"] == approx(0.5, abs=0.08)
    assert long["epsilon-greedy"] > 2 * long["thompson"]
    thompson, greedy = lesson["long"].values()
    assert 500 < thompson.steps[thompson.mean > greedy.mean][-1] < 2000
    assert lesson["shares"][0] > 0.9 and lesson["shares"][-1] < 0.45
    assert lesson["stated"].epsilon == approx(math.log(2))
    assert lesson["stated"].delta == approx(0.0076, abs=5e-5)
    few, many = lesson["rates"].iloc[0], lesson["rates"].iloc[-1]
    assert few["warm private"] < 1.1 * few["cold"]
    assert many["warm private"] > max(4.5 * many["cold"], 0.95 * many["warm non-private"])


def test_weights_move_the_error_to_the_light_categories(lesson_variables):
    lesson = lesson_variables("08")
    e = math.exp(2)
    p = 2 * e / (2 * e + 18)
    formulas = [(e / (e + 19), 1 / (e + 19)), (0.5, 1 / (e + 1)), (p, (2 - p) / 19)]
    assert np.allclose(list(lesson["chances"].values()), formulas, atol=0.01)
    assert lesson["sizes"]["heavy"] < 1.1 and lesson["sizes"]["light"] > 5
    predicted, typical = lesson["predicted"], lesson["typical"]
    assert lesson["simulated"] == approx(predicted, rel=0.15)
    assert min(predicted, key=predicted.get) == "WeightedOptimal"
    assert predicted["BiParties"] > predicted["SubsetSelection"]
    for name in ["BiParties", "WeightedOptimal"]:
        assert typical[name][:3].mean() < typical["KRR"].mean() < typical[name][3:].min()


def test_the_audits_catch_all_but_the_sound_wrappers(lesson_variables):
    lesson = lesson_variables("09")
    audits = lesson["audits"]
    assert [name for name, audit in audits.items() if not audit.violated] == ["D", "A, mended"]
    for name in ("A", "the agent"):  # a threshold may sit on the most extreme draw that chose it
        assert min(audits[name].hits) == 0 and max(audits[name].hits) >= 2490
    assert not any("lowest_bit" in audit.event for audit in audits.values() if audit.violated)
    assert "obs" in audits["B"].event and "info" in audits["C"].event
    assert "info" in audits["E"].event and "info" not in audits["F"].event
    names = [lesson["suspects"][letter].__name__ for letter in "ABCEF"]
    assert names == ["NoClipping", "EnvStream", "ReleasedTwice", "RegretInInfo", "HalfNoise"]
    assert not any(name in str(audit) for name in names for audit in audits.values())


def test_ppo_loses_on_the_job_and_wins_after_practice(lesson_variables):
    lesson = lesson_variables("10")
    learning, tested = final(lesson["learning"]), final(lesson["tested"])
    assert learning["Uniform"] > learning["PPO"] > 3 * learning["Thompson"]
    assert lesson["practice"][-1] / lesson["practice"][0] == approx(1 / 3, abs=0.07)
    assert tested["PPO"] / tested["Thompson"] == approx(0.7, abs=0.06)
    thompson, greedy = (-1.96 * gap.difference / gap.margin for gap in lesson["gaps"].values())
    assert thompson > 10 and greedy > 3  # standard errors


def test_the_new_agent_passes_its_audit_and_pooling_is_a_small_part_of_its_lead(lesson_variables):
    lesson = lesson_variables("11")
    assert lesson["control"].violated and not lesson["audit"].violated
    assert lesson["ours"].engine == "compiled" and lesson["ours"].guarantee.epsilon == 1
    regret = final(lesson["results"])
    for epsilon in lesson["levels"]:
        ucb, klucb, forgetful, ours = (regret[name, epsilon] for name in lesson["agents"])
        assert max(ours, forgetful) < min(ucb, klucb) / 2
    assert regret["ours", 1] / regret["ours, without pooling", 1] == approx(0.7, abs=0.1)
    gap = compare(lesson["results"]["ours", 0.1], lesson["results"]["ours, without pooling", 0.1])
    assert gap.difference + gap.margin > 0
