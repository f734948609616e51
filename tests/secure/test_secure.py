"""Secret sharing, noise in shares, homomorphic sums and RSA."""

import math
import sys

import numpy as np
import pytest
from scipy import stats

from ldp_envs.secure import TextbookRSA, combine, secure_sum, split
from ldp_envs.secure.homomorphic import EncryptedSums
from ldp_envs.secure.noise import noise_plan, noise_share, noise_variance, user_report
from ldp_envs.secure.sharing import SharedSums


@pytest.fixture(params=["shares", "encrypted"])
def carrier(request):
    if request.param == "encrypted":
        pytest.importorskip("tenseal")
    return request.param


def test_sums_are_exact(carrier):
    assert secure_sum([4, -9, np.int64(2)], carrier=carrier) == -3
    assert secure_sum([], carrier=carrier) == 0


def test_the_largest_totals_fit_and_the_next_overflow(carrier):
    most = {"shares": 2**63 - 1, "encrypted": 549_755_740_160}[carrier]
    for sign in (1, -1):
        assert secure_sum([sign * (most - 1), sign], carrier=carrier) == sign * most
        with pytest.raises(ValueError, match="the total would overflow"):
            secure_sum(np.array([sign * most, sign]), carrier=carrier)
    with pytest.raises(ValueError, match="a value would overflow"):
        secure_sum([2**70, -(2**70)], carrier=carrier)


@pytest.mark.parametrize("value", [0.0, 1.0, 0.5, "1", math.nan])
def test_only_whole_numbers_are_carried(carrier, value):
    with pytest.raises(ValueError, match="fixed point"):
        secure_sum([value], carrier=carrier)


@pytest.mark.parametrize("servers", [1, 0, 2.5, 10**6])
def test_there_must_be_several_servers(servers):
    with pytest.raises(ValueError, match="servers must be"):
        split(1, servers)


def test_servers_add_their_own_shares():
    columns = zip(*(split(value, 4) for value in (10, -20, 7)), strict=True)
    assert combine(sum(column) % 2**64 for column in columns) == -3
    assert split(5, seed=1) == split(5, seed=1) != split(5, seed=2)
    assert split(5) != split(5)


@pytest.mark.parametrize("value", [0, 2**16])
def test_any_one_server_and_any_pair_see_uniform_bytes(value):
    sums = SharedSums(4000, servers=3)
    sums.reseed(value)
    for slot in range(4000):
        sums.deposit(slot, value)
    pairs = sums.held + np.roll(sums.held, 1, axis=0)
    for seen in (*sums.held, *pairs):
        for place in seen.view(np.uint8).reshape(-1, 8).T:
            assert stats.chisquare(np.bincount(place, minlength=256)).pvalue > 1e-4
    assert set(sums.held.sum(axis=0)) == {value}


def test_the_noise_plan():
    grid, scale = noise_plan(1024, 1.0)
    assert (grid, round(noise_variance(scale), 1)) == (32, 2047.8)
    assert noise_plan(1024, math.inf) == (2**16, 0)


def test_a_share_of_noise_is_negative_binomial():
    rng, n, scale = np.random.default_rng(0), 4, 3.0
    shares = np.minimum([noise_share(n, scale, rng) for _ in range(200_000)], 15)
    law = np.diff([0, *stats.nbinom.cdf(np.arange(15), 1 / n, 1 / (1 + scale)), 1])
    assert stats.chisquare(np.bincount(shares), law * 200_000).pvalue > 0.01


def test_the_shares_of_noise_add_up_to_a_discrete_laplace():
    rng, n, epsilon = np.random.default_rng(1), 8, 0.9
    grid, scale = noise_plan(n, epsilon)
    totals = [sum(user_report(0.0, n, grid, scale, rng) for _ in range(n)) for _ in range(20_000)]
    law = np.diff([0, *stats.dlaplace.cdf(np.arange(-15, 15), epsilon / 3), 1])
    assert stats.chisquare(np.bincount(np.clip(totals, -15, 15) + 15), law * 20_000).pvalue > 0.01


def test_flushing_a_half_full_batch_would_cost_more():
    grid, scale = noise_plan(1024, 1.0)
    half = stats.nbinom.pmf(np.arange(4000), 0.5, 1 / (1 + scale))
    log_law = np.log(np.correlate(half, half, "full")[3000:5000])
    assert (log_law[grid:] - log_law[:-grid]).max() == pytest.approx(2.58, abs=0.005)


def test_rewards_become_fixed_point_integers():
    rng = np.random.default_rng(0)
    reports = [user_report(unit, 4, 2**16, 0.0, rng) for unit in (0.0, 1.0)]
    assert reports == [0, 2**16] and {type(report) for report in reports} == {int}
    rounded = [user_report(0.3, 4, 2, 0.0, rng) for _ in range(20_000)]
    assert set(rounded) == {0, 1} and np.mean(rounded) == pytest.approx(0.6, abs=0.01)


def test_the_server_cannot_read_ciphertexts():
    pytest.importorskip("tenseal")
    sums = EncryptedSums()
    first, second = (sums.encrypt(1).serialize() for _ in range(2))
    assert first != second and len(first) == pytest.approx(88_000, rel=0.02)
    sums.deposit(0, 1)
    with pytest.raises(ValueError, match="secret_key"):
        sums.held[0].decrypt()


def test_4096_ciphertexts_add_up_exactly():
    pytest.importorskip("tenseal")
    sums = EncryptedSums()
    sums.deposit(0, -65_537)
    for _ in range(12):  # doubling: the ciphertexts' own noise then adds up in the worst way
        sums.held[0] = sums.held[0] + sums.held[0]
    assert sums.withdraw(0) == -65_537 * 4096


def test_rsa_multiplies_but_cannot_hide_a_click():
    pytest.importorskip("cryptography")
    key = TextbookRSA(1024)
    assert key.decrypt(key.encrypt(6) * key.encrypt(7) % key.modulus) == 42
    assert key.product([2, np.int64(2**62), 8]) == 2**66
    assert [key.encrypt(0), key.encrypt(1)] == [0, 1] and key.encrypt(9) == key.encrypt(9) != 9
    for values in ([2**600, 2**600], [-1]):
        with pytest.raises(ValueError, match="overflow"):
            key.product(values)


def test_a_missing_extra_is_named(monkeypatch):
    monkeypatch.setitem(sys.modules, "tenseal", None)
    monkeypatch.setitem(sys.modules, "cryptography.hazmat.primitives.asymmetric.rsa", None)
    for use in (TextbookRSA, lambda: secure_sum([1], carrier="encrypted")):
        with pytest.raises(ImportError, match="'crypto' extra"):
            use()
