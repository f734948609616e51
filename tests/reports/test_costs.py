"""What the page says of ε, and of what privacy costs."""

import math
from dataclasses import replace

import numpy as np
import pytest
from scipy import stats

from ldp_envs.accounting import Guarantee, Release
from ldp_envs.play import ratio_with_interval
from ldp_envs.reports.costs import costs_of_privacy
from ldp_envs.reports.privacy import meanings
from ldp_envs.store import Record

INF = math.inf


def changed(cell, arguments=None, **fields):
    configuration = replace(cell.record.configuration, arguments=arguments or {})
    return replace(cell, record=replace(cell.record, configuration=configuration, **fields))


def test_a_paired_test_just_rejects_each_end_of_the_interval():
    rng = np.random.default_rng(0)
    plain = rng.gamma(5, size=8)
    private = 3 * plain + rng.gamma(2, size=8)
    ratio, low, high = ratio_with_interval(private, plain)
    assert low < ratio < high and ratio == pytest.approx(private.sum() / plain.sum())
    for end in low, high:
        assert stats.ttest_rel(private, end * plain).pvalue == pytest.approx(0.05)


@pytest.mark.parametrize(
    ("private", "plain", "shown"),
    [
        ((30, 33, 36), (10, 11, 12), ["3.00×", "3.00 to 3.00", "22.0 ± 5.0"]),
        ((30, 33, 36, 999), (10, 11, 12), ["3.00×", "3.00 to 3.00", "22.0 ± 5.0"]),
        ((50,), (4,), ["12.5×", "–", "46.0"]),
        ((5, 5), (0, 0), ["–", "–", "5.0 ± 0.0"]),
        ((-2, -2), (-7, -7), ["–", "–", "5.0 ± 0.0"]),
        ((-2, -2), (3, 3), ["–", "–", "-5.0 ± 0.0"]),
        ((5, 5, 14), (0, 0, 9), ["–", "–", "5.0 ± 0.0"]),
    ],
)
def test_the_multiple_is_given_where_it_means_something(cell, private, plain, shown):
    costs = costs_of_privacy([cell(finals=private), cell(finals=plain, epsilon=INF, trust="none")])
    assert costs.table.rows == [["ucb", "1", *shown]]
    assert ("no multiple" in costs.caption) == (shown[0] == "–")


def test_each_cell_meets_its_own_agent_problem_and_trust_model(cell):
    cells, expected = [], []
    for i, (agent, arms, trust) in enumerate(
        (a, n, t) for a in "ab" for n in (2, 3) for t in ("local", "central")
    ):
        for final, epsilon, name in (120, 1, trust), (i + 20, INF, f"none ({trust})"):
            cells.append(changed(cell(agent, [final], epsilon, name, n=arms), {"trust": trust}))
        expected.append(f"{120 / (i + 20):.2f}×")
    assert [row[-3] for row in costs_of_privacy(cells).table.rows] == expected


def test_noised_contexts_are_not_the_run_without_privacy(cell):
    def at(final, epsilon, context):
        made = cell("ucb", [final], epsilon, context_epsilon=context)
        return changed(made, {"context_epsilon": context})

    rows = costs_of_privacy([at(8, 1, 2), at(4, INF, 2), at(2, INF, "inf")]).table.rows
    assert [row[-3] for row in rows] == ["4.00×", "2.00×"]
    assert "context_epsilon" in costs_of_privacy([at(8, 1, 2), at(4, INF, 2)]).caption


def test_without_a_run_to_compare_with_it_says_how_to_get_one(cell):
    plain = cell(epsilon=INF, trust="none")
    assert costs_of_privacy([plain]) is None
    alone = costs_of_privacy([cell()])
    assert not alone.table.rows and "add inf" in alone.caption
    assert "no run of own without" in costs_of_privacy([cell(), cell("own"), plain]).caption


def test_epsilon_is_explained_for_the_guarantee_at_hand(cell):
    (local,) = meanings([cell(epsilon=e).record for e in (1, 0.5, INF)])
    assert "ε = 0.5 " in local and "1.65 times" in local and "δ" not in local
    fields = {"guarantee_delta": 1e-6, "protected": "each row's reward", "total_epsilon": 3}
    other = changed(cell("own", trust="central"), **fields).record
    _, central = meanings([cell().record, other])
    for words in "(own)", "one row's reward", "2.72 times", "δ = 1e-06", "raw data", "ε is 3":
        assert words in central
    reused = changed(cell(), guarantee_epsilon=4, total_epsilon=4).record
    assert "at ε = 1 comes to ε = 4" in meanings([reused])[0] and "54.6" in meanings([reused])[0]
    assert "exp(ε) times" in meanings([cell(epsilon=1000).record])[0]
    assert "no privacy" in meanings([cell(epsilon=INF).record])[0]


@pytest.mark.parametrize(
    ("epsilon", "clicks", "total"), [(1, 1, 1), (1, 600, 600), (1e-6, 20, 2e-5), (1, INF, INF)]
)
def test_a_record_that_has_its_total_only_in_words_keeps_it(cell, epsilon, clicks, total):
    stated = Guarantee((Release("reward", epsilon),), "local", "click", clicks)
    stored = cell(epsilon=epsilon, stated=str(stated)).record.to_json()
    del stored["protected"], stored["total_epsilon"]
    assert Record.from_json(stored).total_epsilon == pytest.approx(total)
