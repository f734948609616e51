"""Noise on a grid: its check values, the chance of each cell, exact sums and the margin on ε."""

import bisect
import math
from fractions import Fraction
from functools import partial

import gymnasium as gym
import numpy as np
import pytest
from scipy import integrate, stats

import ldp_agents
import ldp_envs
from ldp_envs.mechanisms import Gaussian, GridNoise, Laplace, Piecewise, TreeCounter
from ldp_envs.mechanisms.recipes import from_recipe, to_recipe
from ldp_envs.wrappers import CentralRelease

MARGIN = 3e-7
WIDEST = 2 - 2**-40  # a scale with the most cells to it, and so the largest errors
CELL = 2.0**-16  # of scales from 1 to 2
raw = partial(gym.make, "PrivateBandit-v0", epsilon=math.inf)


class Script:
    """A generator whose first draws are given."""

    def __init__(self, *draws, then=None):
        self.draws, self.then = list(draws), then

    def random(self):
        return self.draws.pop(0)

    standard_normal = random

    def standard_exponential(self):
        return self.draws.pop(0) if self.draws else self.then.standard_exponential()


def count_of(cell, cell_at, count):
    """How many of the whole numbers below `count` a rising function sends to this cell."""

    def first_beyond(bound):
        low, high = 0, count
        while low < high:
            middle = (low + high) // 2
            low, high = (low, middle) if cell_at(middle) > bound else (middle + 1, high)
        return low

    return first_beyond(cell) - first_beyond(cell - 1)


def laplace_chance(cell, value):
    near = (abs(cell * CELL - value) - CELL / 2) / WIDEST
    return math.exp(-near) * -math.expm1(-CELL / WIDEST) / 2


@pytest.mark.parametrize(
    ("mechanism", "expected"),
    [
        (Laplace(1), [0.320098876953125, -0.3169708251953125, -1.501678466796875]),
        (Gaussian(1, 1e-5), [0.46905517578125, -0.192840576171875, 3.389190673828125]),
    ],
)
def test_the_check_values(mechanism, expected):
    assert mechanism.privatize([0, 0.3, 1], np.random.default_rng(0)).tolist() == expected


@pytest.mark.parametrize("scale", [1e-9, 0.3, 1.0, 7e8])
@pytest.mark.parametrize(("name", "draw"), [("scale", "laplace"), ("sigma", "normal")])
def test_a_release_is_numpys_own_rounded_to_the_grid(name, draw, scale):
    values = scale * np.random.default_rng(1).normal(0, 100, 2000)
    released = GridNoise(**{name: scale}).add_to_each(values, np.random.default_rng(0))
    real = getattr(np.random.default_rng(0), draw)(values, scale)
    cell = 2.0 ** (math.floor(math.log2(scale)) - 16)
    assert released.tolist() == (np.round(real / cell) * cell).tolist()


@pytest.mark.parametrize("value", [0.0, 0.3, 1e6 + 0.7])
@pytest.mark.parametrize("side", [-1, 1])
@pytest.mark.parametrize("scales", [0.001, 1, 12, 25, 30, 35.5])
def test_the_exact_chance_of_a_laplace_cell(value, side, scales):
    """Count all pairs of uniform draws that give the cell. Past 25 scales, one draw is too few."""
    noise, cell = GridNoise(scale=WIDEST), round((value + side * scales * WIDEST) / CELL)

    def cell_at(place):
        first, second = divmod(place, 2**53)
        uniform = first / 2**53 if side < 0 else 1 - (first + 1) / 2**53
        return -side * noise.add(value, Script(uniform, second / 2**53 if first else 1.0)) / CELL

    chance = count_of(-side * cell, cell_at, 2**105) / 2**106
    assert chance == pytest.approx(laplace_chance(cell, value), rel=3e-9, abs=0)


@pytest.mark.parametrize("scales", [37, 51, 60, 499])
@pytest.mark.parametrize(("side", "uniform"), [(-1, 0.0), (1, 1 - 2**-53)])
def test_laplace_noise_has_no_largest_draw(scales, side, uniform):
    noise, cell = GridNoise(scale=WIDEST), round(side * scales * WIDEST / CELL)
    restarts = int((scales - 52 * math.log(2)) // 16)

    def beyond(bound):
        def cell_at(place):
            return side * noise.add(0.3, Script(uniform, *[17.0] * restarts, place / 2**48)) / CELL

        return bisect.bisect_right(range(2**52), bound, key=cell_at) / 2**48

    near, far = beyond(side * cell - 1), beyond(side * cell)
    chance = 2**-53 * math.exp(-16 * restarts - near) * -math.expm1(near - far)
    assert chance == pytest.approx(laplace_chance(cell, 0.3), rel=5e-8, abs=0)


@pytest.mark.parametrize("value", [0.0, 0.3, -1e6 - 0.7])
@pytest.mark.parametrize("deviations", [-5.9, -1, 0, 0.5, 3, 5.9])
def test_the_normal_draws_that_give_a_cell_have_its_chance(value, deviations):
    noise, cell = GridNoise(sigma=WIDEST), round((value + deviations * WIDEST) / CELL)

    def beyond(bound):
        def cell_at(place):
            return noise.add(value, Script(place / 2**56 - 6)) / CELL

        return bisect.bisect_right(range(12 * 2**56), bound, key=cell_at) / 2**56 - 6

    chance = integrate.fixed_quad(stats.norm.pdf, beyond(cell - 1), beyond(cell))[0]
    middle = (cell * CELL - value) / WIDEST
    assert chance == pytest.approx(stats.norm.pdf(middle) * CELL / WIDEST, rel=3e-9, abs=0)


@pytest.mark.parametrize("side", [-1, 1])
def test_the_far_gaussian_tail_is_drawn_afresh_with_the_right_law(side):
    noise, rng = GridNoise(sigma=1.0), np.random.default_rng(0)
    far = [side * noise.add(0.0, Script(side * 6.5, then=rng)) for _ in range(40_000)]
    assert stats.kstest(far, stats.truncnorm(6, math.inf).cdf).pvalue > 0.01
    assert (
        noise.add(0.0, Script(6.5, *[17.0] * 6, 0.0, *[17.0] * 8, 1.0)) == 22
    )  # NumPy's ends at 14


@pytest.mark.parametrize("epsilon", [0.01, 1.0, 10.0])
@pytest.mark.parametrize("cell", [0, 1000, 2**20 - 1])
def test_the_exact_chance_of_a_piecewise_cell(epsilon, cell):
    mechanism, h = Piecewise(epsilon), math.exp((epsilon - MARGIN) / 2)
    reach = (h + 1) / (h - 1)

    def chance(value):
        def share(branch):
            def cell_at(place):
                released = mechanism.release(value, Script(branch, place / 2**53))
                return round(((released - 0.5) / reach + 0.5) * 2**20 - 0.5)

            return count_of(cell, cell_at, 2**53) / 2**53

        return mechanism.outside * share(0.0) + (1 - mechanism.outside) * share(1 - 2**-53)

    inside = h / (h + 1) / (reach - 1) * 2 * reach / 2**20
    near, far = (chance(0.0), chance(1.0))[:: 1 if cell < 2**19 else -1]
    assert (near, far) == pytest.approx((inside, inside / h**2), rel=3e-9, abs=0)
    assert math.log(near / far) < epsilon


def test_piecewise_releases_the_middles_of_its_cells():
    mechanism = Piecewise(1.0)
    least, most = mechanism.release_range
    places = (mechanism.privatize(np.linspace(0, 1, 500), rng=0) - least) / (most - least) * 2**20
    np.testing.assert_allclose(places % 1, 0.5, atol=1e-8)


@pytest.mark.parametrize("kind", [Laplace, Piecewise, partial(Gaussian, delta=1e-5)])
def test_without_privacy_nothing_is_rounded(kind):
    assert kind(math.inf).privatize([0.1, 1 / 3]).tolist() == [0.1, 1 / 3]
    assert GridNoise(epsilon=math.inf).summable(0.1) == 0.1


@pytest.mark.parametrize("sensitivity", [1.0, 0.3, 1e-7, 12345.678])
def test_sums_are_exact_and_within_the_stated_sensitivity(sensitivity):
    noise = GridNoise(epsilon=1.0, sensitivity=sensitivity)
    assert noise.sensitivity == pytest.approx(sensitivity, rel=2e-6)
    values = (sensitivity * np.random.default_rng(0).uniform(-1, 0, 500)).tolist()
    terms = [noise.summable(value) for value in values]
    assert Fraction(np.cumsum(terms)[-1]) == sum(map(Fraction, terms))
    assert max(noise.summable(x + sensitivity) - noise.summable(x) for x in values) <= (
        noise.sensitivity
    )


@pytest.mark.parametrize(("delta", "growth"), [(None, 100), (1e-5, 10)])
def test_a_vectors_rounding_is_added_to_its_sensitivity(delta, growth):
    noise = GridNoise(epsilon=1.0, delta=delta, draws=100, largest_sum=2**40)
    step = 2.0**-11
    assert noise.summable(0.51 * step) - noise.summable(0.49 * step) == step
    assert noise.sensitivity == 1 + growth * step


def test_a_batchs_total_moves_by_no_more_than_one_reward():
    class Totals(CentralRelease):
        def release_batch(self, arm, batch, total):
            return total

    def last_total(first):
        curator = Totals(gym.make("CartPole-v1"), 1.0, low=0, high=1)
        return [curator.release(0, reward) for reward in [0] * 7 + [first] + [0.1] * 7][-1]

    assert last_total(1.0) - last_total(0.0) == 1


@pytest.mark.parametrize(
    "name", ["AdaPUCB", "AdaCUCB", "DPSE", "RobustDPSE", "DPUCB", "DPTsallisINF"]
)
def test_a_curator_releases_exact_sums_on_a_grid(name, monkeypatch):
    noised, add = [], GridNoise.add
    monkeypatch.setattr(GridNoise, "add", lambda *given: noised.append(given[1]) or add(*given))
    settings = {"c": 0.1} if name == "RobustDPSE" else {}
    agent = getattr(ldp_agents, name)(raw(n_arms=2, horizon=4096), seed=0, **settings)
    for reward in np.random.default_rng(0).random(4096) / 7:
        agent.update(None, agent.act(None), reward, None)
    assert noised and all((total * 2**39).is_integer() for total in noised)


@pytest.mark.parametrize(
    ("epsilon", "draws", "spent", "stated"),
    [(1, 1, 1 - MARGIN, 1), (1, 10**6, 0.7, 1), (0.5, 10**6, 0.5, 0.8), (1e-9, 1, 1e-9, 3.01e-7)],
)
def test_the_noise_pays_the_margin_unless_that_takes_over_half(epsilon, draws, spent, stated):
    noise = GridNoise(epsilon=epsilon, draws=draws, largest_sum=1e-3)
    assert (1 / noise.scale, noise.epsilon) == pytest.approx((spent, stated), rel=1e-11, abs=0)


@pytest.mark.parametrize(
    ("kind", "draws"),
    [
        (Laplace, 1),
        (Piecewise, 1),
        (partial(Gaussian, delta=1e-5), 1),
        (partial(TreeCounter, horizon=8), 4),
    ],
)
def test_a_tiny_epsilon_is_stated_with_its_margin(kind, draws):
    mechanism = kind(1e-8)
    for same in mechanism, from_recipe(*to_recipe(mechanism)):
        assert same.epsilon == same.cost("reward").epsilon == 1e-8 + draws * MARGIN


def test_envs_and_agents_state_that_margin_too():
    for privacy in {"mechanism": "laplace"}, {"trust": "central"}:
        assert ldp_envs.guarantee(raw(epsilon=1e-8, **privacy)).epsilon == 1e-8 + MARGIN
    for name, draws in ("DPSE", 1), ("AdaCUCB", 1), ("DPUCB", 10):
        agent = getattr(ldp_agents, name)(raw(horizon=1000), epsilon=1e-8)
        assert agent.guarantee.epsilon == 1e-8 + draws * MARGIN
    assert Gaussian(rho=1e-18).epsilon == MARGIN


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({}, "one of epsilon"),
        ({"epsilon": 1, "scale": 1}, "one of epsilon"),
        ({"sigma": 1, "delta": 1e-5}, "one of epsilon"),
        ({"epsilon": 0}, "epsilon must"),
        ({"epsilon": 1, "delta": 2}, "delta must"),
        ({"epsilon": 1, "sensitivity": 0}, "sensitivity must"),
        ({"epsilon": 1, "draws": 0}, "draws must"),
        ({"scale": -1}, "scale must"),
    ],
)
def test_bad_arguments_are_named(arguments, message):
    with pytest.raises(ValueError, match=message):
        GridNoise(**arguments)


@pytest.mark.parametrize("value", [math.nan, math.inf])
def test_what_is_no_number_is_not_released(value):
    with pytest.raises(ValueError, match="nothing was released"):
        GridNoise(epsilon=1).add(value, np.random.default_rng(0))


def test_an_array_is_sent_to_the_method_for_arrays():
    with pytest.raises(TypeError, match="add_to_each"):
        GridNoise(epsilon=1).add(np.zeros(1), np.random.default_rng(0))


@ldp_envs.compiled
class NoisyLeader:
    def __init__(self, env, seed=None, delta=None):
        self.noise, self.rng = GridNoise(epsilon=1.0, delta=delta), ldp_envs.make_rng(seed)
        self.sums = np.zeros(env.action_space.n)

    def act(self, obs):
        return int(np.argmax(self.noise.add_to_each(self.sums, self.rng)))

    def update(self, obs, action, reward, next_obs):
        term = self.noise.summable(reward / 10)
        if term * 2**21 % 1:
            raise ValueError("the rounding was optimised away")
        self.sums[action] += term


@pytest.mark.slow
@pytest.mark.parametrize("delta", [None, 1e-5])
def test_a_users_compiled_agent_gets_the_same_releases(delta):
    play = partial(ldp_envs.evaluate, raw(), partial(NoisyLeader, delta=delta), 2, workers=1)
    assert play(engine="compiled").regret.tolist() == play(engine="python").regret.tolist()


@pytest.mark.parametrize("settings", [{"sigma": 0.3}, {"sigma": 0.0}, {"scale": 0.3}])
def test_an_array_gets_the_releases_that_its_entries_would_get_in_turn(settings):
    noise, values = GridNoise(**settings), np.linspace(-1e6, 1e6, 37, dtype=np.float32) / 7
    rng = np.random.default_rng(0)
    in_turn = [noise.add(value, rng) for value in values]
    assert noise.add_to_each(values, np.random.default_rng(0)).tolist() == in_turn
    for beyond in math.nan, math.inf, 1.7e308:  # the last has no finite place on the grid
        with pytest.raises(ValueError, match="nothing was released"):
            noise.add_to_each(np.array([0.0, beyond]), rng)
    with pytest.raises(TypeError, match="flat array"):
        noise.add_to_each(np.zeros((2, 2)), rng)


def test_releases_are_the_same_in_place_and_in_a_narrower_array():
    noise, values = GridNoise(sigma=3.0), np.linspace(-5, 5, 5000)
    expected = noise.add_to_each(values, np.random.default_rng(0))
    narrow, in_place = np.empty(len(values), np.float32), values.copy()
    noise.add_into(values, np.random.default_rng(0), narrow)
    noise.add_into(in_place, np.random.default_rng(0), in_place)
    assert in_place.tolist() == expected.tolist()
    assert narrow.tolist() == expected.astype(np.float32).tolist()
