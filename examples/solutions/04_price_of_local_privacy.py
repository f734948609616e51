# %% [markdown]
# # Solutions to lesson 4: what does local privacy cost?

# %%
import math
from functools import partial

import gymnasium as gym
import numpy as np

import ldp_envs
from ldp_agents import UCB, Thompson

MEANS = [0.75, 0.625, 0.5, 0.375, 0.25]
HORIZON = 100_000
SEEDS = 100
bandit = partial(gym.make, "PrivateBandit-v0", means=MEANS, shuffle=True, horizon=HORIZON)

# %% [markdown]
# ## Exercise 1
#
# > Noise slows learning by $1/s^2$, so perhaps it is fairer to give the private agent $1/s^2$ times
# > the horizon. Do that, with 2,000 steps for the agent without privacy. Does the prediction fit
# > better at small $\varepsilon$?
#
# If the private run is the same run in slow motion, its regret at step $t/s^2$ should be $1/s^2$
# times the other's at step $t$.

# %%
baseline = ldp_envs.evaluate(bandit(epsilon=math.inf, horizon=2000), Thompson, SEEDS).mean[-1]
fits = []
for epsilon in [0.25, 0.5, 1]:
    slowdown = math.tanh(epsilon / 2) ** -2
    env = bandit(epsilon=epsilon, horizon=round(2000 * slowdown))
    price = ldp_envs.evaluate(env, Thompson, SEEDS).mean[-1] / baseline
    fits.append(price / slowdown)
    print(f"ε = {epsilon}: {price:.1f} times the regret; predicted {slowdown:.1f}")

# %% [markdown]
# The shortfall at small $\varepsilon$ is gone. In the lesson every agent had 100,000 steps, which
# at $\varepsilon = 0.25$ are worth only $100{,}000\,s^2 \approx 1{,}500$ steps without noise. That
# agent was at an earlier point of its curve. The measured price is now above the prediction, by a
# fifth to a third. The prediction took all bits to be equally noisy, but reported bits have means
# near ½, where a bit varies most: its variance is ¼, against 3/16 for the best arm's true clicks.
#
# ## Exercise 2
#
# > Repeat the second experiment at $\varepsilon = 1$. Compare the medians, and then the worst runs.
# > Which agent would you use?

# %%
laplace = bandit(epsilon=1, mechanism="laplace")
final = {}
for bound in ["variance", "ignore"]:  # the first is the default, which knows the noise
    runs = final[bound] = ldp_envs.evaluate(laplace, partial(UCB, bound=bound), SEEDS).regret[:, -1]
    print(f"{bound}: median {np.median(runs):.0f}, mean {runs.mean():.0f}, worst {runs.max():.0f}")

# %% [markdown]
# The agent that ignores the noise has the lower median, since it explores less and usually gets
# away with it. Its worst run is many times worse than the other's worst. A website gets only one
# run, so the wider bonus is insurance, and a test with a few seeds could easily miss the need.
#
# ## Exercise 3
#
# > `bound="theorem"` gives UCB a bonus for which a regret bound has been proved under Laplace noise
# > (Ren, Zhou, Liu and Shroff 2020). What does the proof cost at $\varepsilon = 1$?
#
# The bonus is $w \sqrt{\ln t / N}$. With the noise variance $v = 2$, the default has
# $w = \sqrt{2(1/4 + v)} = 2.1$ and the theorem has $w = \sqrt{2} + 4\sqrt{v} = 7.1$. A worse arm's
# pulls grow like $w^2$, so in the long run we expect 11 times the regret.

# %%
proved = ldp_envs.evaluate(laplace, partial(UCB, bound="theorem"), SEEDS)
cost_of_proof = proved.mean[-1] / final["variance"].mean()
print(f"{cost_of_proof:.1f} times the regret")

# %% [markdown]
# It costs about seven times the regret here. That is less than 11 because, as in exercise 1, the
# slower agent is at an earlier point of its curve. Proofs use cautious constants, so a comparison
# of two algorithms should say which constants each one ran with.
#
# ## Exercise 4
#
# > Predict how much more regret Thompson sampling has under Laplace noise than under randomised
# > response, at $\varepsilon = 1$. Check with `ldp_envs.compare`.
#
# Both releases are unbiased, so the gaps are the same, and the pulls needed grow with the variance
# of a release. That is about $1/4 + 2 = 2.25$ under Laplace noise, and $1/(4s^2) = 1.17$ under
# randomised response. We predict 1.9 times the regret.

# %%
noised = ldp_envs.evaluate(laplace, Thompson, SEEDS)
flipped = ldp_envs.evaluate(bandit(epsilon=1), Thompson, SEEDS)
gap = ldp_envs.compare(noised, flipped)
print(f"{noised.mean[-1] / flipped.mean[-1]:.1f} times the regret")
print(f"a difference of {gap.difference:.0f} ± {gap.margin:.0f}")

# %% [markdown]
# The ratio is near the prediction. The 95% interval of the difference lies above 0, so luck is an
# unlikely cause. For clicks, randomised response gives the same privacy for less regret.
