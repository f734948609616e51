"""Amplification by shuffling, against reference values and exact enumeration."""

import math

import numpy as np
import pytest
from scipy.stats import binom

from ldp_envs.accounting.shuffling import (
    _bisect,
    _delta_between,
    _is_private,
    largest_local_epsilon,
)


def shuffled_delta(n, local, epsilon):
    """The δ of the full sum, with no groups joined."""
    return _delta_between(n, local, epsilon, stride=1)[1]


def shuffled_epsilon(n, local, delta):
    """The least ε that `shuffled_delta` shows for n shuffled reports."""
    return _bisect(lambda epsilon: _is_private(n, local, epsilon, delta), local, 0.0)


@pytest.mark.parametrize(
    ("n", "local", "expected"), [(1000, 1, 0.18241), (10**4, 2, 0.15505), (10**5, 4, 0.16977)]
)
def test_amplified_epsilon(n, local, expected):
    assert shuffled_epsilon(n, local, 1e-6) == pytest.approx(expected, abs=6e-6)


@pytest.mark.parametrize(("batch", "expected"), [(0, 1.0), (8, 1.782), (14, 5.278), (23, 11.496)])
def test_each_batch_gets_the_largest_local_epsilon(batch, expected):
    local = largest_local_epsilon(2**batch, 1.0, 1e-6)
    assert local == pytest.approx(expected, abs=6e-4)
    assert shuffled_delta(2**batch, local, 1) <= 1e-6 < shuffled_delta(2**batch, local + 1e-4, 1)


def clone_delta(n, local, epsilon):
    """The definition, term by term."""
    q, clones, x = 1 / (1 + math.exp(-local)), np.arange(n)[:, None], np.arange(n + 1)
    stay, move = binom.pmf(x, clones, 0.5), binom.pmf(x - 1, clones, 0.5)
    excess = q * stay + (1 - q) * move - math.exp(epsilon) * ((1 - q) * stay + q * move)
    return (binom.pmf(clones, n - 1, math.exp(-local)) * np.maximum(excess, 0)).sum()


@pytest.mark.parametrize("case", [(1, 2, 1), (2, 1, 0.5), (40, 1, 0.3), (400, 0.5, 0.05)])
def test_delta_is_the_sum_in_its_definition(case):
    assert shuffled_delta(*case) == pytest.approx(clone_delta(*case), rel=1e-9)


@pytest.mark.parametrize(("n", "epsilon", "delta"), [(4, 1, 0.1), (64, 0.5, 1e-3), (256, 1, 1e-6)])
def test_shuffled_bits_are_private_whatever_the_others_hold(n, epsilon, delta):
    flip = 1 / (1 + math.exp(largest_local_epsilon(n, epsilon, delta)))
    counts = np.arange(n + 1)
    laws = np.array(
        [
            np.convolve(binom.pmf(counts, ones, 1 - flip), binom.pmf(counts, n - ones, flip))
            for ones in counts
        ]
    )
    for p, q in ((laws[1:], laws[:-1]), (laws[:-1], laws[1:])):
        assert np.maximum(p - math.exp(epsilon) * q, 0).sum(axis=1).max() <= delta


def test_flushing_a_half_full_batch_would_cost_more():
    local = largest_local_epsilon(2**14, 1.0, 1e-6)
    assert shuffled_epsilon(2**13, local, 1e-6) == pytest.approx(1.69, abs=0.005)
