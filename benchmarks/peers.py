"""What a researcher would write or install instead: NumPy, JAX and river, all without privacy.

Each function plays `horizon` steps for each of `seeds` runs and returns the mean regret.
"""

import functools
from typing import Any

import numpy as np

MEANS = np.linspace(0.1, 0.9, 10)
ARMS, DIM = 10, 10


def unit_rows(vectors: Any) -> Any:
    return vectors / ((vectors**2).sum(-1, keepdims=True) ** 0.5)


THETAS = unit_rows(np.random.default_rng(0).standard_normal((ARMS, DIM)))


def numpy_ucb(seeds: int, horizon: int) -> float:
    rng, offsets = np.random.default_rng(0), np.arange(seeds) * ARMS
    pulls, sums, means, errors = np.zeros((4, seeds * ARMS))
    index = np.empty(seeds * ARMS)
    for t in range(horizon):
        np.multiply(errors, np.sqrt(2 * np.log(t + 1)), out=index)
        index += means
        arms = np.full(seeds, t) if t < ARMS else index.reshape(seeds, ARMS).argmax(1)
        cells = offsets + arms  # only the pulled arms' statistics are touched
        pulls[cells] = n = pulls[cells] + 1
        sums[cells] = total = sums[cells] + (rng.random(seeds) < MEANS[arms])
        means[cells], errors[cells] = total / n, 1 / np.sqrt(n)
    return float(pulls.reshape(seeds, ARMS).mean(0) @ (MEANS.max() - MEANS))


def numpy_everyday_ucb(seeds: int, horizon: int) -> float:
    """The UCB of `everyday_agents.py`, line for line, with a row for each seed."""
    rng, rows = np.random.default_rng(0), np.arange(seeds)
    pulls, means = np.zeros((seeds, ARMS), int), np.zeros((seeds, ARMS))
    for t in range(horizon):
        arms = t if t < ARMS else np.argmax(means + np.sqrt(2 * np.log(t + 1) / pulls), axis=1)
        rewards = rng.random(seeds) < MEANS[arms]
        pulls[rows, arms] += 1
        means[rows, arms] += (rewards - means[rows, arms]) / pulls[rows, arms]
    return float(pulls.mean(0) @ (MEANS.max() - MEANS))


def numpy_thompson(seeds: int, horizon: int) -> float:
    rng, rows = np.random.default_rng(0), np.arange(seeds)
    wins, losses = np.ones((2, seeds, ARMS))
    for _ in range(horizon):
        arms = rng.beta(wins, losses).argmax(1)
        rewards = rng.random(seeds) < MEANS[arms]
        wins[rows, arms] += rewards
        losses[rows, arms] += ~rewards
    return float((wins + losses - 2).mean(0) @ (MEANS.max() - MEANS))


def numpy_linucb(seeds: int, horizon: int) -> float:
    rng, rows, regret = np.random.default_rng(0), np.arange(seeds), 0.0
    inverses, estimates = np.tile(np.eye(DIM), (seeds, ARMS, 1, 1)), np.zeros((seeds, ARMS, DIM))
    for _ in range(horizon):
        x = unit_rows(rng.standard_normal((seeds, DIM)))
        column = x[:, :, None]
        us = (inverses.reshape(seeds, -1, DIM) @ column).reshape(seeds, ARMS, DIM)
        variances, predictions = (us @ column)[..., 0], (estimates @ column)[..., 0]
        arms = (predictions + np.sqrt(variances)).argmax(1)
        means = (1 + x @ THETAS.T) / 2
        y = 2.0 * (rng.random(seeds) < means[rows, arms]) - 1
        u = us[rows, arms]
        gain = u / (1 + variances[rows, arms, None])
        inverses[rows, arms] -= gain[:, :, None] * u[:, None, :]
        estimates[rows, arms] += gain * (y - predictions[rows, arms])[:, None]
        regret += (means.max(1) - means[rows, arms]).mean()
    return regret


@functools.cache
def _jax_program(problem: str, horizon: int) -> Any:
    """`vmap` over seeds of a `scan` over steps, in JAX's default float32."""
    import jax
    import jax.numpy as jnp

    jax.config.update("jax_threefry_partitionable", False)  # up to twice as fast on a CPU
    means, thetas = jnp.asarray(MEANS), jnp.asarray(THETAS)

    def pull(state: Any, arm: Any, uniform: Any) -> Any:
        chosen = jnp.arange(ARMS) == arm
        after = (state[0] + chosen, state[1] + chosen * (uniform < means[arm]))
        return (*after, state[2] + means.max() - means[arm]), None

    def ucb(state: Any, inputs: Any) -> Any:
        (pulls, sums, _), (t, _, coin) = state, inputs
        errors = jax.lax.rsqrt(pulls + 1e-12)
        index = (sums * errors + jnp.sqrt(2 * jnp.log(t + 1))) * errors
        return pull(state, index.argmax(), coin)

    def linucb(state: Any, inputs: Any) -> Any:
        (inverses, estimates, regret), (_, key, coin) = state, inputs
        x = unit_rows(jax.random.normal(key, (DIM,)))
        us, predictions, truth = inverses @ x, estimates @ x, (1 + thetas @ x) / 2
        arm = (predictions + jnp.sqrt(us @ x)).argmax()
        y = 2.0 * (coin < truth[arm]) - 1
        gain = us[arm] / (1 + us[arm] @ x)
        inverses = inverses.at[arm].add(-jnp.outer(gain, us[arm]))
        estimates = estimates.at[arm].add(gain * (y - predictions[arm]))
        return (inverses, estimates, regret + truth.max() - truth[arm]), None

    step = {"ucb": ucb, "linucb": linucb}[problem]
    start = (jnp.zeros(ARMS), jnp.zeros(ARMS), 0.0)
    if problem == "linucb":
        start = (jnp.tile(jnp.eye(DIM), (ARMS, 1, 1)), jnp.zeros((ARMS, DIM)), 0.0)

    def episode(seed: Any) -> Any:
        draws, coins = jax.random.split(jax.random.key(seed))
        keys, uniforms = jax.random.split(draws, horizon), jax.random.uniform(coins, (horizon,))
        inputs = jnp.arange(1.0, horizon + 1), keys, uniforms
        return jax.lax.scan(step, start, inputs)[0][2]

    return jax.jit(jax.vmap(episode))


def with_jax(problem: str, seeds: int, horizon: int) -> float:
    return float(_jax_program(problem, horizon)(np.arange(seeds)).mean())


def with_river(problem: str, seeds: int, horizon: int) -> float:
    from river import bandit, proba

    rng, arms, regret = np.random.default_rng(0), list(range(ARMS)), 0.0
    for seed in range(seeds):
        policy: Any = {
            "ucb": lambda s: bandit.UCB(delta=1, seed=s),
            "thompson": lambda s: bandit.ThompsonSampling(proba.Beta(), seed=s),
            "linucb": lambda s: bandit.LinUCBDisjoint(seed=s),
        }[problem](seed)
        for _ in range(horizon):
            means, context = MEANS, []
            if problem == "linucb":
                x = unit_rows(rng.standard_normal(DIM))
                means, context = (1 + THETAS @ x) / 2, [dict(enumerate(x.tolist()))]
            arm = policy.pull(arms, *context)
            policy.update(arm, *context, bool(rng.random() < means[arm]))
            regret += means.max() - means[arm]
    return regret / seeds
