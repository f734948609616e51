# %% [markdown]
# # 9. Is it really private?
#
# **After this lesson you can**
#
# - test a privacy claim without reading the code;
# - go from an audit's evidence to the bug, and mend it;
# - say what a passed audit does not prove.
#
# A *wrapper* sits between an environment and its agent, and can put each reward through a
# mechanism. Six wrappers each claim to release a reward at $\varepsilon = 1$. **Can we find which
# of them leak, and how, without reading their code?** The claim says that for any two rewards $x$
# and $x'$, and any *event* $E$, such as "the release is above 1.5",
#
# $$P(E \mid x) \le e^\varepsilon \, P(E \mid x').$$
#
# One event that breaks this refutes it. An *auditor* is Eve from lesson 1, working for us. It picks
# two rewards, the *secrets*, and feeds each to the wrapper many times. It uses half of these draws
# to look for a telling event, and counts that event in the other half, so that a lucky find cannot
# fool it. From the counts it takes a cautious low value $p$ for the larger chance and a cautious
# high value $q$ for the smaller. Then
#
# $$\varepsilon \ge \ln \frac{p}{q}.$$
#
# If that bound is above the claim, the auditor reports a *violation*. It accuses a sound wrapper at
# most once in a million audits.

# %%
import inspect

import gymnasium as gym
import matplotlib.pyplot as plt
import numpy as np

import ldp_envs
from ldp_envs.audit import audit_agent, audit_wrapper, broken
from ldp_envs.mechanisms import GridNoise, Laplace
from ldp_envs.wrappers import PrivatizeReward

ldp_envs.use_style()
DRAWS = 5000

# %% [markdown]
# The next cell hides one sound wrapper among five that are broken on purpose, and gives each a
# letter in place of its name. Do not read it yet.


# %% tags=["hide-input"]
def sound(env):
    return PrivatizeReward(env, Laplace(1.0))


classes = [getattr(broken, name) for name in sorted(broken.__all__)]
wrappers = [sound, *(each for each in classes if issubclass(each, gym.Wrapper))]
suspects = dict(zip("DBFAEC", wrappers, strict=True))

# %%
audits = {}
for letter in sorted(suspects):
    audits[letter] = audit_wrapper(suspects[letter], epsilon=1.0, draws=DRAWS)
    print(f"Suspect {letter}: {audits[letter]}\n")

# %% [markdown]
# ## Read the evidence
#
# Five are caught, each with the event that gives it away. In an event, `step1.reward` is what the
# first step released, `obs` is an observation, and `info` is the dictionary of extras that a step
# returns. A long sum matters only for its largest terms.
#
# Take suspect A. The secrets lie far outside $[0, 1]$, and its release lies just as far out, so the
# event nearly always happens under one and never under the other. Noise of scale $1 / \varepsilon$
# hides a change of 1, but not a change of a billion. So we guess that A forgets to *clip* the
# reward, which means to move it into $[0, 1]$. Only now do we look, and mend it. `GridNoise` is
# Laplace noise that is safe in floating point (exercise 6). The inner env's `info` may hold raw
# rewards, so we pass none of it on.

# %%
print(inspect.getsource(suspects["A"]))


# %%
class Mended(gym.Wrapper):
    def __init__(self, env, epsilon=1.0):
        super().__init__(env)
        self.noise = GridNoise(epsilon=epsilon)
        self.rng = ldp_envs.make_rng()  # unseeded, so its audit varies a little

    def reset(self, *, seed=None, options=None):
        obs, _ = self.env.reset(seed=seed, options=options)
        return obs, {}

    def step(self, action):
        obs, reward, terminated, truncated, _ = self.env.step(action)
        return obs, self.release(reward), terminated, truncated, {}

    def release(self, reward):
        return self.noise.add(min(max(reward, 0.0), 1.0), self.rng)


audits["A, mended"] = audit_wrapper(Mended, epsilon=1.0, draws=DRAWS)
print(audits["A, mended"])

# %% [markdown]
# ## Audit an agent
#
# Some agents read raw rewards and add the noise themselves. Their claim is that the arms shown to
# everyone else hide any one user's reward. This one tries each arm twice, and then plays
#
# $$\text{the arm with the largest } S_a + Z_a$$
#
# for good, where $S_a$ is the sum of arm $a$'s rewards, and $Z_a$ is Laplace noise of scale
# $1/\varepsilon$. A user moves one sum by at most 1, and the sums are looked at once, so the idea
# is sound. Is the code? `audit_agent` plays many short episodes that differ in one user's reward,
# and looks for an event in the later actions.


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
            draw = self.noise.add(0.0, self.rng)
            self.best = np.argmax(self.sums + draw)
        return self.best

    def update(self, obs, action, reward, next_obs):
        self.sums[action] += self.noise.summable(min(max(reward, 0.0), 1.0))
        self.t += 1


audits["the agent"] = audit_agent(LookOnce, epsilon=1.0, horizon=7, draws=DRAWS)
print(audits["the agent"])

# %% tags=["hide-input"]
figure, axes = plt.subplots(figsize=(6.4, 3.8))
for name, audit in audits.items():
    axes.barh(name, audit.epsilon_lower_bound, color="C3" if audit.violated else "C0")
axes.axvline(1, color="black", linestyle=":", label="the claim")
axes.invert_yaxis()
axes.set(xlabel="ε is at least", title="What the audits show")
axes.legend(loc="center right", bbox_to_anchor=(1, 0.62))
figure.savefig("09_audits.png")
plt.show()

# %% [markdown]
# Five wrappers and the agent reach past the claim. The agent's choice follows one user's reward
# every time, as if it had no noise. The bars of D and of the mended wrapper stop short of the
# claim. That is no proof of privacy: an audit says only that it found no violation. Its lines
# "Power" and "Tried" say how large a leak it would have found, and where it looked.
#
# ## Check yourself
#
# <details><summary>An event has the chance 0.6 under one secret and 0.1 under the other. Can ε be
# 1?</summary>
#
# No. The ratio is 6, so $\varepsilon \ge \ln 6 \approx 1.8$.
#
# </details>
#
# <details><summary>Why does the auditor count its event on fresh draws?</summary>
#
# Among very many events, some look telling by luck. Luck does not repeat on new draws, and a leak
# does.
#
# </details>
#
# <details><summary>An audit finds no violation. Is the code private?</summary>
#
# We cannot tell. The leak may be too rare for these draws, or lie where the auditor did not look.
# Only a proof covers every event.
#
# </details>
#
# ## Exercises
#
# 1. From the printed evidence alone, say what is wrong with B, C, E and F. Then check with
#    `inspect.getsource`.
# 2. Find the bug in `LookOnce`, mend it, and audit the repair.
# 3. Suspect A has no finite ε. Why is its bound finite? How does it change with `draws`?
# 4. A friend writes `Mended` in fewer lines, as a `gym.RewardWrapper` whose method `reward` is our
#    `release`. Audit that. What leaks?
# 5. To make `Mended` repeatable, a friend writes `make_rng(12345)`. Who can remove its noise?
# 6. Replace `GridNoise` by `clipped + rng.laplace(0, 1 / epsilon)`, as in a textbook, and audit
#    that. Which releases give the reward away?
