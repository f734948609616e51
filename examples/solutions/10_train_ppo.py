# %% [markdown]
# # Solutions to lesson 10: can a network learn to explore?
#
# These need the `sb3` extra.

# %%
from functools import partial

import gymnasium as gym
import numpy as np
import torch
from stable_baselines3 import PPO

import ldp_envs
from ldp_envs.sb3 import Pretrained, train

torch.set_num_threads(1)
bandit = partial(gym.make, "PrivateBandit-v0", n_arms=5, horizon=200, epsilon=1.0)


def score(env, agent, seeds):
    result = ldp_envs.evaluate(env, agent, seeds)
    print(result, f"median {np.median(result.regret[:, -1]):.1f}")
    return result


# %% [markdown]
# ## Exercise 1
#
# > On two arms the best possible play is known. Train with `n_arms=2, horizon=100`, and compare the
# > policy and Thompson sampling with `ldp_envs.optimal_regret(env)`.

# %%
two = bandit(n_arms=2, horizon=100)
optimum = ldp_envs.optimal_regret(two)
print(f"the optimum: {optimum:.2f}")
near, far = (score(two, agent, 10_000) for agent in [Pretrained(train(two, 200_000)), "thompson"])

# %% [markdown]
# No agent can average less than 4.60. Thompson sampling has about 40% more, and the policy under
# 20% more. So a few seconds of practice close over half of the distance to the best possible rule.
#
# ## Exercise 2
#
# > Test the lesson's policy at `horizon=20_000`, without training again. Does it keep its lead over
# > Thompson sampling? Compare the medians as well as the means.

# %%
policy = Pretrained(train(bandit(), 200_000))
hasty, patient = (score(bandit(horizon=20_000), agent, 500) for agent in [policy, "thompson"])
print(ldp_envs.compare(hasty, patient))

# %% [markdown]
# No. Its median run is still the better one, but its mean is far worse, like Greedy's in lesson 2.
# It learned how little to explore when a mistake costs at most 200 steps, and some of its runs now
# stay on a worse arm for thousands. Thompson sampling keeps exploring for as long as it is in
# doubt.
#
# ## Exercise 3
#
# > Train stable-baselines3's own `PPO("MlpPolicy", env)` for 20,000 steps on one fixed problem,
# > `means=[0.3, 0.1, 0.9, 0.2, 0.4]`. Test `Pretrained(model, deterministic=True)` on it. Why is
# > the result meaningless? Test again with `shuffle=True`.

# %%
means = [0.3, 0.1, 0.9, 0.2, 0.4]
model = PPO("MlpPolicy", bandit(means=means), seed=0).learn(20_000)
memoriser = Pretrained(model, deterministic=True)
seen = score(bandit(means=means), memoriser, 50)
shuffled = score(bandit(means=means, shuffle=True), memoriser, 50)
thompson = score(bandit(means=means, shuffle=True), "thompson", 50)

# %% [markdown]
# On its own problem the policy has next to no regret, which no learner could manage. It has
# memorised that arm 2 is best, and the test leaves out what that cost. Deal the same means to other
# arms, and it has over twice the regret of Thompson sampling.
