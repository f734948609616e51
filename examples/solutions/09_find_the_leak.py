# %% [markdown]
# # Solutions to lesson 9: is it really private?

# %%
import gymnasium as gym
import numpy as np

import ldp_envs
from ldp_envs.audit import audit_agent, audit_mechanism, audit_wrapper, broken
from ldp_envs.mechanisms import GridNoise

DRAWS = 10_000

# %% [markdown]
# ## Exercise 1
#
# > From the printed evidence alone, say what is wrong with B, C, E and F. Then check with
# > `inspect.getsource`.
#
# - B's event combines the release with an observation. The auditor's env shows its own random
#   draws there, and those should tell nothing about the noise. B seeds its noise with the env's
#   seed, so the two streams are the same.
# - C's event uses both the reward and a second number in `info`, and its bound lies between 1 and
#   2. It releases two noisy copies, and each costs ε.
# - E's event reads `info` alone, and never fails. It logs the regret, which is the raw reward by
#   another name.
# - F's event reads the reward alone, and is about 7 times as common under one secret as under the
#   other, where $e^1 = 2.7$ is allowed. F clips and adds noise, but only half enough.

# %%
answers = {
    "B": broken.EnvStream,
    "C": broken.ReleasedTwice,
    "E": broken.RegretInInfo,
    "F": broken.HalfNoise,
}
for letter, wrapper in answers.items():
    print(letter, wrapper.__doc__)

# %% [markdown]
# ## Exercise 2
#
# > Find the bug in `LookOnce`, mend it, and audit the repair.
#
# `draw` is one number, and NumPy adds that same number to every sum. It cancels when the sums are
# compared. Each arm needs a draw of its own.


# %%
class LookOnce:
    def __init__(self, env, seed=None, epsilon=1.0):
        self.rng, self.noise = ldp_envs.make_rng(seed), GridNoise(epsilon=epsilon)
        self.n_arms = env.action_space.n
        self.sums, self.t, self.best = np.zeros(self.n_arms), 0, 0

    def act(self, obs):
        if self.t < 2 * self.n_arms:
            return self.t % self.n_arms
        if self.t == 2 * self.n_arms:
            self.best = np.argmax(self.noise.add_to_each(self.sums, self.rng))  # the repair
        return self.best

    def update(self, obs, action, reward, next_obs):
        self.sums[action] += self.noise.summable(min(max(reward, 0.0), 1.0))
        self.t += 1


repaired = audit_agent(LookOnce, epsilon=1.0, horizon=7, draws=DRAWS)
print(repaired)

# %% [markdown]
# The audit finds no violation. Its bound is well below 1, since an action tells less than the noisy
# sums behind it.
#
# ## Exercise 3
#
# > Suspect A has no finite ε. Why is its bound finite? How does it change with `draws`?

# %%
bounds = [
    audit_wrapper(broken.NoClipping, epsilon=1.0, draws=draws).epsilon_lower_bound
    for draws in [1000, DRAWS]
]
print(np.round(bounds, 2))

# %% [markdown]
# An event that was never seen in the $n$ counted draws may still have a small chance. To be wrong
# only once in a million audits, the auditor must allow it about $q = 14.5 / n$. So the bound cannot
# pass $\ln(n / 14.5)$, and ten times the draws add only $\ln 10 = 2.3$. Even code with no noise
# would pass a claim above that, so the auditor refuses to test one.
#
# ## Exercise 4
#
# > A friend writes `Mended` in fewer lines, as a `gym.RewardWrapper` whose method `reward` is our
# > `release`. Audit that. What leaks?


# %%
class Shorter(gym.RewardWrapper):
    def __init__(self, env, epsilon=1.0, seed=None):
        super().__init__(env)
        self.noise, self.rng = GridNoise(epsilon=epsilon), ldp_envs.make_rng(seed)

    def reward(self, reward):
        return self.noise.add(min(max(reward, 0.0), 1.0), self.rng)


shorter = audit_wrapper(Shorter, epsilon=1.0, draws=1000)
print(shorter)

# %% [markdown]
# A `RewardWrapper` hands on the inner env's `info`, and the auditor's env puts the raw reward
# there. Real ones do too: `RecordEpisodeStatistics` adds the sum of the raw rewards. A privacy
# wrapper must drop all that it has not made private, as `PrivatizeReward` does.
#
# ## Exercise 5
#
# > To make `Mended` repeatable, a friend writes `make_rng(12345)`. Who can remove its noise?
#
# Anyone who has read the code can draw the same noise and subtract it.

# %%
friend = Shorter(gym.make("CartPole-v1"), seed=12345)
secrets = [1.0, 0.0, 0.25]
released = [friend.reward(secret) for secret in secrets]
recovered = released - GridNoise(epsilon=1.0).add_to_each(np.zeros(3), ldp_envs.make_rng(12345))
print(np.round(released, 2), "gives away", recovered.round(2))

# %% [markdown]
# The same holds for every seeded run in these lessons: it simulates privacy, and gives none.
#
# ## Exercise 6
#
# > Replace `GridNoise` by `clipped + rng.laplace(0, 1 / epsilon)`, as in a textbook, and audit
# > that. Which releases give the reward away?


# %%
class Textbook:
    epsilon = 1.0

    def privatize(self, clipped, rng):
        return clipped + rng.laplace(0, 1 / self.epsilon)


textbook = audit_mechanism(Textbook(), draws=DRAWS)
print(textbook)

# %% [markdown]
# It is a violation, though the formula is right for real numbers. Floats are closer together near
# 0. The sum of 1 and any float is a multiple of $2^{-53}$, but the sum of 0 and a small float need
# not be. So a release with a lower bit set cannot have come from a 1. `GridNoise` rounds every
# release to one public grid, which leaves no such trace.
