# %% [markdown]
# # Solutions to lesson 8

# %%
import gymnasium as gym
import numpy as np

from ldp_envs.audit import audit_agent, audit_wrapper, broken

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
# - F's event reads the reward alone, and is about 6 times as common under one secret as under the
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
# `rng.laplace(0, scale)` draws one number, and NumPy adds that same number to every sum. It cancels
# when the sums are compared. Each arm needs a draw of its own.


# %%
class LookOnce:
    def __init__(self, env, seed=None, epsilon=1.0):
        self.rng, self.epsilon = np.random.default_rng(seed), epsilon
        self.n_arms = env.action_space.n
        self.sums, self.t, self.best = np.zeros(self.n_arms), 0, 0

    def act(self, obs):
        if self.t < 2 * self.n_arms:
            return self.t % self.n_arms
        if self.t == 2 * self.n_arms:
            noise = self.rng.laplace(0, 1 / self.epsilon, size=self.n_arms)  # the repair
            self.best = np.argmax(self.sums + noise)
        return self.best

    def update(self, obs, action, reward, next_obs):
        self.sums[action] += min(max(reward, 0.0), 1.0)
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
# pass $\ln(n / 14.5)$, and ten times the draws add only $\ln 10 = 2.3$.
#
# ## Exercise 4
#
# > `Mended` passes on whatever `info` it is given. Audit
# > `lambda env: Mended(gym.wrappers.RecordEpisodeStatistics(env))`.


# %%
class Mended(gym.RewardWrapper):
    def __init__(self, env, epsilon=1.0, seed=None):
        super().__init__(env)
        self.scale = 1 / epsilon
        self.noise = np.random.default_rng(seed)

    def reward(self, reward):
        return min(max(reward, 0.0), 1.0) + self.noise.laplace(0, self.scale)


logged = audit_wrapper(
    lambda env: Mended(gym.wrappers.RecordEpisodeStatistics(env)), epsilon=1.0, draws=1000
)
print(logged)

# %% [markdown]
# It is a violation. The inner wrapper puts the sum of the raw rewards in `info`, and `Mended` hands
# that on. A privacy wrapper must drop all that it has not made private, as `PrivatizeReward` does.
#
# ## Exercise 5
#
# > To make `Mended` repeatable, a friend writes `default_rng(12345)`. Who can remove its noise?
#
# Anyone who has read the code can draw the same noise and subtract it.

# %%
friend = Mended(gym.make("CartPole-v1"), seed=12345)
secrets = [1.0, 0.0, 0.25]
released = [friend.reward(secret) for secret in secrets]
recovered = released - np.random.default_rng(12345).laplace(0, 1, size=3)
print(np.round(released, 2), "gives away", recovered.round(2))

# %% [markdown]
# The same holds for every seeded run in these lessons: it simulates privacy, and gives none.
