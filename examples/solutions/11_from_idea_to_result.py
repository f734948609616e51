# %% [markdown]
# # Solutions to lesson 11: is my new algorithm any good?
#
# Here is the lesson's agent with two more switches: `bug` for exercise 1, and `width` for
# exercise 2.

# %%
import math
from functools import partial

import gymnasium as gym
import numpy as np

import ldp_envs
from ldp_envs.accounting import Release
from ldp_envs.audit import audit_agent, audit_mechanism
from ldp_envs.mechanisms import GridNoise


@ldp_envs.compiled
class PooledUCB:
    adds_own_noise = True

    def __init__(self, env, seed=None, epsilon=1.0, pool=True, bug=False, width=1.0):
        self.rng, self.epsilon, self.pool = ldp_envs.make_rng(seed), epsilon, pool
        self.noise = GridNoise(epsilon=epsilon)
        self.guarantee = ldp_envs.Guarantee((Release("reward", epsilon),), trust="central")
        self.bug, self.width = bug, width
        self.sums, self.counts, self.batches = np.zeros((3, env.action_space.n))
        self.sizes = np.ones(env.action_space.n)
        self.t, self.arm, self.filled, self.raw_sum = 1, 0, 0, 0.0

    def act(self, obs):
        if self.filled == 0:
            self.arm = self.choose()
        return self.arm

    def choose(self):
        if self.counts.min() == 0:
            return np.argmin(self.counts)
        variance = (self.counts / 4 + 2 * self.batches / self.epsilon**2) / self.counts**2
        bonus = self.width * np.sqrt(2 * variance * math.log(self.t))
        return np.argmax(self.sums / self.counts + bonus)

    def update(self, obs, action, reward, next_obs):
        self.t += 1
        self.filled += 1
        self.raw_sum += self.noise.summable(min(max(reward, 0.0), 1.0))
        if self.filled == self.sizes[action]:
            self.release(action)

    def release(self, arm):
        if not self.pool:
            self.sums[arm] = self.counts[arm] = self.batches[arm] = 0.0
        shrink = self.filled if self.bug else 1  # the noise is this many times too small
        self.sums[arm] += self.noise.add(self.raw_sum * shrink, self.rng) / shrink
        self.counts[arm] += self.filled
        self.batches[arm] += 1
        self.sizes[arm] *= 2
        self.filled, self.raw_sum = 0, 0.0


HORIZON = 100_000
DRAWS = 10_000
means = [0.75, 0.625, 0.5, 0.375, 0.25]
env = gym.make("PrivateBandit-v0", means=means, shuffle=True, epsilon=math.inf, horizon=HORIZON)

# %% [markdown]
# ## Exercise 1
#
# > Plant a common bug: give a batch's sum the noise that suits its mean, of scale `1 / (epsilon *
# > filled)`. Does the regret give it away? Does `audit_agent`? Then audit one batch's release
# > alone, with `audit_mechanism`.

# %%
buggy = partial(PooledUCB, bug=True)
sound, leaky = (ldp_envs.evaluate(env, agent, 200) for agent in [PooledUCB, buggy])
print(sound, leaky, sep="\n")
whole = audit_agent(buggy, epsilon=1.0, horizon=7, draws=DRAWS)
print(whole)

# %% [markdown]
# Neither does. The regret hardly moves. The auditor aims at an agent's first choices, and those
# rest on batches of one reward, for which the two scales agree.
#
# So we aim a test at a later batch. The class below feeds arm 0 its batches of 1, 2 and 4 rewards,
# with the secret in the last. It returns that batch's noisy sum, which our argument says is
# private.


# %%
class ThirdBatch:
    epsilon = 1.0

    def __init__(self, factory):
        self.factory = factory

    def privatize(self, value, rng):
        agent = self.factory(env, seed=int(rng.integers(2**62)))
        for reward in [0.0] * 6:
            agent.update(None, 0, reward, None)
        before = agent.sums[0]
        agent.update(None, 0, value, None)
        return agent.sums[0] - before


parts = [audit_mechanism(ThirdBatch(agent), draws=DRAWS // 4) for agent in [PooledUCB, buggy]]
print(*parts, sep="\n\n")

# %% [markdown]
# The sound agent passes, and the bug is caught: a batch of 4 has a quarter of the noise that it
# needs. Test each step of a privacy argument, as well as the whole.
#
# ## Exercise 2
#
# > Multiply the bonus by 0.25, 0.5, 1 and 2. Compare the median, the mean and the worst of 200
# > seeds. Which would you report?

# %%
finals = {}
for width in [0.25, 0.5, 1.0, 2.0]:
    final = ldp_envs.evaluate(env, partial(PooledUCB, width=width), 200).regret[:, -1]
    finals[width] = final
    print(
        f"{width}: median {np.median(final):.0f}, mean {final.mean():.0f}, worst {max(final):.0f}"
    )

# %% [markdown]
# The narrowest bonus has the best median and the worst mean. It usually settles on the best arm at
# once, but now and then it gives up on that arm for good, and loses tens of thousands. Report the
# mean with its interval, since regret is defined as an expectation, and show the spread too. By the
# mean, the width of 1 is best. Had we picked it from these runs, we would have to test it on new
# seeds.
#
# ## Exercise 3
#
# > Run your agent on a harder problem, with 20 arms of which two are close: `n_arms=20, rival=0.02`
# > in place of `means` and `shuffle`. Does pooling still help?

# %%
harder = gym.make("PrivateBandit-v0", n_arms=20, rival=0.02, epsilon=math.inf, horizon=HORIZON)
pooled, forgetful = (
    ldp_envs.evaluate(harder, partial(PooledUCB, pool=pool), 100) for pool in [True, False]
)
gap = ldp_envs.compare(pooled, forgetful)
print(pooled, forgetful, gap, sep="\n")

# %% [markdown]
# Yes. The rival takes thousands of pulls to tell from the best arm, and at that size the Laplace
# noise is small beside the rewards' own. Keeping all the rewards is then a plain gain.
