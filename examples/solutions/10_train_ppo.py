# %% [markdown]
# # Solutions to lesson 10
#
# These need the `sb3` extra. We first train the lesson's `MlpPolicy` again.

# %%
import gymnasium as gym
import torch
from stable_baselines3 import PPO

import ldp_envs
from ldp_envs.sb3 import Pretrained, as_vec_env

torch.set_num_threads(1)
TRAINING_STEPS = 250_000
TESTS = 100
task = {"n_arms": 5, "horizon": 200, "epsilon": 1.0}
recipe = {"n_steps": 64, "batch_size": 512, "n_epochs": 4, "gamma": 0.9, "gae_lambda": 0.3}


def train(steps, **changes):
    envs = as_vec_env(gym.make_vec("PrivateBandit-v0", 32, **task | changes))
    return PPO("MlpPolicy", envs, learning_rate=1e-3, seed=0, **recipe).learn(steps)


def score(agent, seeds, **changes):
    env = gym.make("PrivateBandit-v0", **task | changes)
    result = ldp_envs.evaluate(env, agent, seeds, engine="python")
    print(result)
    return result


model = train(TRAINING_STEPS)

# %% [markdown]
# ## Exercise 1
#
# > Train for 30,000 steps on one fixed problem, `means=[0.3, 0.1, 0.9, 0.2, 0.4]`, and test the
# > likeliest actions on it. Why is the result meaningless? Test again with `shuffle=True`.

# %%
means = [0.3, 0.1, 0.9, 0.2, 0.4]
memoriser = Pretrained(train(30_000, means=means), deterministic=True)
seen = score(memoriser, 5, means=means)
shuffled = score(memoriser, 20, means=means, shuffle=True)
thompson = score("thompson", 20, means=means, shuffle=True)

# %% [markdown]
# On its own problem the policy has next to no regret, which no learner could manage. It has
# memorised that arm 2 is best, and the test leaves out what that cost. Deal the same means to other
# arms, and it has several times the regret of Thompson sampling.
#
# ## Exercise 2
#
# > Test the lesson's `MlpPolicy` at `horizon=2000`, without training again. Does it keep its
# > lead over Thompson sampling?

# %%
LONG_TESTS = 30
long = [score(agent, LONG_TESTS, horizon=2000) for agent in [Pretrained(model), "thompson"]]
print(ldp_envs.compare(*long))

# %% [markdown]
# No. PPO now has over twice Thompson sampling's regret, with a wide margin, since its runs differ
# greatly. It learned how little to explore when a mistake costs at most 200 steps. Thompson
# sampling needs no such tuning: it keeps exploring for as long as it is in doubt.
#
# ## Exercise 3
#
# > Compare `Pretrained(model, deterministic=True)`, which always plays the policy's likeliest arm,
# > with the sampled actions used here. Look at the worst runs as well as the mean.

# %%
sampled = score(Pretrained(model), TESTS)
likeliest = score(Pretrained(model, deterministic=True), TESTS)
print(ldp_envs.compare(likeliest, sampled))
for result in [sampled, likeliest]:
    print(result.agent, "worst five:", sorted(result.regret[:, -1].round().tolist())[-5:])

# %% [markdown]
# Playing the likeliest arm has a slightly higher mean and worse worst runs. That is what we would
# expect, since sampling is part of how this policy explores. But the difference is well within its
# margin: both have rare runs that lose four times the mean or more, and 100 tests are too few to
# tell them apart. `benchmarks/ppo.py` makes the same comparison on 1,000.
