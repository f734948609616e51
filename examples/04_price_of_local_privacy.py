# %% [markdown]
# # 4. What does local privacy cost?
#
# **After this lesson you can**
#
# - predict from $\varepsilon$ how much regret local privacy adds, and test the prediction;
# - widen an agent's bonus to match the noise;
# - recognise the runs of an agent that ignores the noise.
#
# Under *local privacy* each user puts their own reward through a mechanism from lesson 3, and the
# agent sees only the release. Regret is still counted from the true means. **How much regret does
# the noise add, and what happens to an agent that ignores it?**
#
# ## A prediction
#
# Randomised response flips each click with probability $p = 1/(e^\varepsilon + 1)$. An arm with the
# mean $\mu$ then reports 1 with probability $p + (1 - 2p)\mu$. The arms keep their order, so the
# agents of lesson 2 can learn from the reported bits as they are. But every gap $\Delta$ between
# two arms shrinks to $s\Delta$, where
#
# $$s = 1 - 2p = \tanh(\varepsilon/2).$$
#
# An average of $N$ bits has an error of about $1/\sqrt{N}$, so seeing a gap of $s\Delta$ takes
# $1/s^2$ times as many pulls as seeing $\Delta$. Each of those pulls still loses the true gap. We
# therefore predict
#
# $$\frac{\text{private regret}}{\text{plain regret}} \approx \frac{1}{\tanh^2(\varepsilon/2)}.$$
#
# For small $\varepsilon$ this is about $4/\varepsilon^2$: halving $\varepsilon$ should nearly
# quadruple the regret.

# %%
import math
from functools import partial

import gymnasium as gym
import matplotlib.pyplot as plt
import numpy as np

import ldp_envs
from ldp_agents import UCB, Thompson

ldp_envs.use_style()
MEANS = [0.75, 0.625, 0.5, 0.375, 0.25]
HORIZON = 100_000
SEEDS = 100
bandit = partial(gym.make, "PrivateBandit-v0", means=MEANS, shuffle=True, horizon=HORIZON)

EPSILONS = [0.25, 0.5, 1, 2, 4]
results = {e: ldp_envs.evaluate(bandit(epsilon=e), Thompson, SEEDS) for e in [*EPSILONS, math.inf]}
baseline = results[math.inf].mean[-1]
measured = np.array([results[epsilon].mean[-1] for epsilon in EPSILONS]) / baseline
predicted = np.tanh(np.array(EPSILONS) / 2) ** -2
for epsilon, price, guess in zip(EPSILONS, measured, predicted, strict=True):
    print(f"ε = {epsilon}: {price:.1f} times the regret; predicted {guess:.1f}")

# %% tags=["hide-input"]
figure, (top, bottom) = plt.subplots(2, figsize=(6.4, 7))
for i, (epsilon, dash) in enumerate([(0.5, "-"), (1, "--"), (2, "-."), (math.inf, ":")]):
    label = "no privacy" if epsilon == math.inf else f"ε = {epsilon}"
    results[epsilon].plot(top, label=label, color=f"C{i}", linestyle=dash)
top.set_title("Thompson sampling under randomised response")

grid = np.geomspace(0.2, 5)
bottom.loglog(grid, np.tanh(grid / 2) ** -2, "k--", label=r"predicted: $1/\tanh^2(\varepsilon/2)$")
bottom.plot(EPSILONS, measured, "o", label="measured")
bottom.set_xticks(EPSILONS, map(str, EPSILONS))
bottom.set_yticks([1, 3, 10, 30, 100], ["1", "3", "10", "30", "100"])
bottom.minorticks_off()
bottom.set(xlabel="ε", ylabel="final regret ÷ that without privacy", title="The price of privacy")
bottom.legend()
figure.savefig("04_price.png")
plt.show()

# %% [markdown]
# In the upper panel every curve bends, so the agent learns at each $\varepsilon$, only more slowly.
# The shading is a 95% confidence interval for the mean of the runs. In the lower one, where both
# axes are logarithmic, the dots follow the prediction from almost no cost at $\varepsilon = 4$ to
# dozens of times the regret at 0.25. At small $\varepsilon$ they fall below it, and exercise 1
# finds out why.
#
# ## Try it
#
# In a notebook, the sliders below redraw the regret as you move them. Predict each change first.
# What does halving $\varepsilon$ do? And halving the gap? Leave the trust model for lesson 5.

# %% active="ipynb"
# from ldp_envs.widgets import explore
#
# explore()

# %% [markdown]
# ## Ignoring the noise
#
# Reported bits are still 0 or 1, so UCB's bonus still fits them. Laplace noise is different. It has
# the variance $v = 2/\varepsilon^2$, which is 32 at $\varepsilon = 0.25$, while a click's own
# variance is at most ¼. Averages are now far less certain, and the library's UCB widens its bonus
# to match:
#
# $$\text{bonus} = \sqrt{\frac{2 (1/4 + v) \ln t}{N}}.$$
#
# It also pulls each arm at least $4 \ln t$ times, because a few Laplace draws can be wild. With
# `bound="ignore"` it does neither, and is the UCB of lesson 2.

# %%
env = bandit(epsilon=0.25, mechanism="laplace")
aware = ldp_envs.evaluate(env, UCB, SEEDS)
naive = ldp_envs.evaluate(env, partial(UCB, bound="ignore"), SEEDS)

runs, stuck = {"knows the noise": aware, "ignores the noise": naive}, {}
for label, result in runs.items():
    stuck[label] = np.mean(result.regret[:, -1] > 0.12 * HORIZON)  # the smallest gap is 0.125
    print(f"UCB that {label}: regret {result.mean[-1]:,.0f}; {stuck[label]:.0%} of runs are stuck")

# %% tags=["hide-input"]
figure, panels = plt.subplots(2, figsize=(6.4, 6), sharey=True)
for axes, (label, result), colour in zip(panels, runs.items(), ["C2", "C3"], strict=True):
    axes.plot(result.steps, result.regret.T, color=colour, alpha=0.25, linewidth=0.7)
    result.plot(axes, label="mean", color="black")
    axes.set(title=f"UCB that {label}: {SEEDS} runs at ε = 0.25", ylabel="regret so far")
figure.savefig("04_ignoring.png")
plt.show()

# %% [markdown]
# The agent that ignores the noise behaves like Greedy in lesson 2. One very negative release sinks
# an arm's average further than the small bonus can make up. In about half of the runs that befalls
# the best arm, and regret climbs a straight line. The agent that knows the noise pays for a long
# exploration in every run, but its runs stay together and bend.
#
# ## Check yourself
#
# <details><summary>A site lowers ε from 0.2 to 0.1. About how many times as many visitors does it
# need to find the best arm?</summary>
#
# Four times. At a small $\varepsilon$ the pulls needed grow like $4/\varepsilon^2$.
#
# </details>
#
# <details><summary>Can randomised response make a worse arm the best one, on average?</summary>
#
# No. Each mean $\mu$ becomes $p + (1 - 2p)\mu$, and $1 - 2p$ is positive. The gaps shrink, and the
# order stays.
#
# </details>
#
# <details><summary>Does the agent that ignores the noise put the users' privacy at risk?</summary>
#
# No. It sees only releases, so nothing that it does can reveal more than they do. It only learns
# badly.
#
# </details>
#
# ## Exercises
#
# 1. Noise slows learning by $1/s^2$, so perhaps it is fairer to give the private agent $1/s^2$
#    times the horizon. Do that, with 2,000 steps for the agent without privacy. Does the prediction
#    fit better at small $\varepsilon$?
# 2. Repeat the second experiment at $\varepsilon = 1$. Compare the medians, and then the worst
#    runs. Which agent would you use?
# 3. `bound="theorem"` gives UCB a bonus for which a regret bound has been proved under Laplace
#    noise (Ren, Zhou, Liu and Shroff 2020). What does the proof cost at $\varepsilon = 1$?
# 4. Predict how much more regret Thompson sampling has under Laplace noise than under randomised
#    response, at $\varepsilon = 1$. Check with `ldp_envs.compare`.
