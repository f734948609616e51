import math

import numpy as np
import pandas as pd
import pytest
from scipy.stats import binom, chisquare

from ldp_envs.cli import main
from ldp_envs.experiments.p2b import (
    Encoder,
    compare_starts,
    p2b_guarantee,
    sample_reports,
    shuffle_reports,
)
from ldp_envs.experiments.p2b.devices import fit_model, play_users
from ldp_envs.experiments.p2b.encoder import round_to_grid
from ldp_envs.experiments.p2b.experiment import final_rewards


@pytest.mark.parametrize(("threshold", "delta"), [(10, 7.568e-3), (20, 6.003e-4), (50, 9.241e-7)])
def test_check_values(threshold, delta):
    stated = p2b_guarantee(0.5, threshold)
    assert stated.epsilon == pytest.approx(math.log(2))
    assert stated.delta == pytest.approx(delta, rel=1e-4)
    assert stated.trust == "shuffle"
    assert "add or remove" in str(stated)


@pytest.mark.parametrize(("p", "threshold"), [(0.1, 1), (0.1, 12), (0.3, 5), (0.9, 1), (0.9, 30)])
def test_delta_is_the_largest_two_sided_hockey_stick_divergence(p, threshold):
    counts = binom.pmf(np.arange(301), np.arange(301)[:, None], p)
    seen = np.column_stack([counts[:, :threshold].sum(axis=1), counts[:, threshold:]])
    pairs = (seen[1:], seen[:-1]), (seen[:-1], seen[1:])
    worst = max(np.maximum(a - b / (1 - p), 0).sum(axis=1).max() for a, b in pairs)
    assert p2b_guarantee(p, threshold).delta == pytest.approx(worst, rel=1e-9)


@pytest.mark.parametrize("p", [0.01, 0.99])
def test_delta_is_never_stated_as_zero(p):
    assert 0 < p2b_guarantee(p, 1000).delta < 1e-4


def test_a_user_sends_at_most_one_step_with_the_stated_chance():
    steps = np.dstack(np.mgrid[:20_000, :4])
    users, chosen = sample_reports(steps, 0.3, rng=0).T
    assert len(set(users)) == len(users) == pytest.approx(6000, abs=200)
    np.testing.assert_allclose(np.bincount(chosen), 1500, atol=120)


def test_preferring_clicks_changes_which_step_is_sent_but_never_who_sends():
    steps = np.dstack([*np.mgrid[:30_000, :4], np.zeros((30_000, 4), int)])
    steps[:10_000, :2, 2] = steps[10_000:20_000, :, 2] = 1  # some clicks, all clicks, none
    users, chosen, _ = sample_reports(steps, 0.5, rng=0, prefer_clicks=True).T
    np.testing.assert_array_equal(users, sample_reports(steps, 0.5, rng=0)[:, 0])
    for group, shares in enumerate([[0.475, 0.475, 0.025, 0.025], [0.25] * 4, [0.25] * 4]):
        counts = np.bincount(chosen[users // 10_000 == group])
        assert chisquare(counts, counts.sum() * np.array(shares)).pvalue > 0.01


def test_the_threshold_counts_whole_tuples_and_the_order_tells_nothing():
    reports = np.array([[0, 0, 0]] * 3 + [[0, 0, 1]] * 2 + [[0, 1, 0]] + [[1, 1, 1]] * 4)
    kept = shuffle_reports(reports, 3, rng=0).tolist()
    assert sorted(kept) == [[0, 0, 0]] * 3 + [[1, 1, 1]] * 4
    assert kept == shuffle_reports(reports[::-1], 3, rng=0).tolist() != sorted(kept)
    assert shuffle_reports(reports[:0]).shape == shuffle_reports(reports, 5).shape == (0, 3)


def test_rounding_keeps_the_sum():
    rows = np.array([[1, 1, 1], [0, 0, 0], [1e308, 1e308, 0], [0.26, 0.27, 0.47]])
    expected = [[0.4, 0.3, 0.3], [0.4, 0.3, 0.3], [0.5, 0.5, 0], [0.2, 0.3, 0.5]]
    np.testing.assert_allclose(round_to_grid(rows), expected)


def test_everyone_builds_the_same_encoder_and_it_tells_topics_apart():
    encoder = Encoder(4, 4)
    np.testing.assert_array_equal(encoder.centroids, Encoder(4, 4).centroids)
    assert sorted(encoder.encode(7 * np.eye(4))) == [0, 1, 2, 3]


def test_each_user_runs_textbook_linucb_from_a_fresh_copy_of_the_model():
    rng = np.random.default_rng(0)
    past, taken, earned = rng.random((30, 4)), rng.integers(3, size=30), rng.integers(2, size=30)
    contexts, clicks = rng.random((5, 10, 4)), rng.random((5, 10, 3)) < 0.5
    actions = play_users(fit_model(past, taken, earned, 3), contexts, clicks, rng)
    for user in range(5):
        a = np.array([np.eye(4) + past[taken == k].T @ past[taken == k] for k in range(3)])
        b = np.array([earned[taken == k] @ past[taken == k] for k in range(3)])
        for x, click, action in zip(contexts[user], clicks[user], actions[user], strict=True):
            solved = np.linalg.inv(a) @ x
            assert action == np.argmax((solved * b).sum(axis=1) + np.sqrt(solved @ x))
            a[action] += np.outer(x, x)
            b[action] += click[action] * x


@pytest.mark.slow
def test_the_papers_one_draw_lies_within_the_spread_of_ours():
    """Theirs gave 0.0089, 0.0193 and 0.0163. Its W is unknown, and W decides the level."""
    scores = compare_starts("paper", seeds=3)
    last = scores[scores["users"] == 100_000].groupby("start")["reward"]
    mean, spread = last.mean(), last.std()
    for start, theirs in ("cold", 0.0089), ("warm non-private", 0.0193), ("warm private", 0.0163):
        assert mean[start] == pytest.approx(theirs, abs=2.5 * spread[start])
    assert 2 * mean["cold"] < mean["warm private"] < mean["warm non-private"]
    assert mean["no context"] > 0.85 * mean["warm non-private"]


def test_where_context_matters_the_codes_carry_it():
    final = final_rewards(compare_starts("topics", users=20_000, seeds=1)).loc["topics"]
    best = 0.5 * np.random.default_rng(0).dirichlet([0.2] * 10, 50_000).max(axis=1).mean()
    assert final[["cold", "no context"]].tolist() == pytest.approx([0.05, 0.05], abs=0.004)
    assert final[["warm non-private", "warm private"]].tolist() == pytest.approx(
        [best] * 2, rel=0.03
    )


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: p2b_guarantee(1.0), "participation"),
        (lambda: p2b_guarantee(0.5, 0), "threshold"),
        (lambda: Encoder(2, 12), "n_codes"),
        (lambda: Encoder(2, 2).encode([1, -1]), "negative"),
        (lambda: Encoder(2, 2).encode([1, math.nan]), "finite"),
        (lambda: Encoder(2, 2).encode([1, 1, 1]), "dim 2"),
        (lambda: shuffle_reports([[0.5, 1]]), "integers"),
        (lambda: sample_reports([[1, 2]]), "shape"),
        (lambda: compare_starts("papers"), "did you mean 'paper'"),
        (lambda: compare_starts(users=0), "users"),
    ],
)
def test_bad_input_is_named(call, message):
    with pytest.raises(ValueError, match=message):
        call()


def test_the_command_writes_the_table_and_the_figure(tmp_path, capsys):
    assert main(["reproduce", "p2b", "--users", "2", "--seeds", "1", "--out", str(tmp_path)]) == 0
    assert "ε = 0.6932 and δ = 0.007569" in capsys.readouterr().out
    assert len(pd.read_csv(tmp_path / "p2b.csv").groupby(["task", "start"])) == 8
    assert (tmp_path / "p2b.png").read_bytes().startswith(b"\x89PNG")
