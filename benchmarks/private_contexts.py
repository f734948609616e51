"""Prints the regret table of docs/private-contexts.md."""

import math
from functools import partial

import gymnasium as gym

import ldp_envs
from ldp_agents import LDPSGD, JointLinUCB, LinUCB, LocalLinUCB, Uniform


def main() -> None:
    make = partial(gym.make, "PrivateLinearBandit-v0", epsilon=math.inf, horizon=100_000)
    shared = make(n_arms=10, features="arm", shared=True, instance_seed=None)
    settings = {"alpha": 0}, {}, {"published": True}
    noisy = [
        partial(kind, delta=1e-5, **setting)
        for kind in (JointLinUCB, LocalLinUCB)
        for setting in settings
    ]
    for agent in (Uniform, LinUCB, *noisy, LDPSGD):
        results = [ldp_envs.evaluate(env, agent, seeds=20) for env in (shared, make())]
        cells = [f"{result.mean[-1]:,.0f} ± {result.margin[-1]:,.0f}" for result in results]
        print(f"{results[0].agent:42}", *(f"{cell:>16}" for cell in cells))


if __name__ == "__main__":
    main()
