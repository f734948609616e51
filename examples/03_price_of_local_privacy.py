# %% [markdown]
# # 3. What does local privacy cost?
#
# Under local privacy each user randomises their own reward, and the agent learns from the noisy
# reports. **How much regret does that add, and what if the agent ignores the noise?**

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

# %% [markdown]
# ## The price
#
# Randomised response multiplies every gap between two arms by tanh(ε/2). Telling two arms apart
# takes a number of pulls proportional to 1/gap², so we expect 1/tanh²(ε/2) times the regret.

# %%
figure, (left, right) = plt.subplots(1, 2, figsize=(11, 4))
final = {}
for epsilon, dash in [(0.5, "-"), (1, "--"), (2, "-."), (math.inf, ":")]:
    env = gym.make("PrivateBandit-v0", means=MEANS, epsilon=epsilon, horizon=HORIZON)
    result = ldp_envs.evaluate(env, Thompson, SEEDS)
    result.plot(left, label=f"ε = {epsilon}", linestyle=dash)
    final[epsilon] = result.mean[-1]
for epsilon, regret in final.items():
    measured, predicted = regret / final[math.inf], math.tanh(epsilon / 2) ** -2
    print(f"ε = {epsilon}: regret {regret:.0f}, {measured:.1f} times; predicted {predicted:.1f}")
left.set_title("Thompson sampling under randomised response")

# %% [markdown]
# The prediction is close, and a little high. Halving ε from 1 to 0.5 more than triples the regret.
#
# ## Ignoring the noise
#
# Laplace noise at ε = 0.25 has a standard deviation of 5.7, on rewards of 0 or 1. UCB normally
# widens its confidence bounds to match; `bound="ignore"` keeps those meant for noiseless rewards.

# %%
env = gym.make("PrivateBandit-v0", means=MEANS, epsilon=0.25, mechanism="laplace", horizon=HORIZON)
aware = ldp_envs.evaluate(env, UCB, SEEDS)
naive = ldp_envs.evaluate(env, partial(UCB, bound="ignore"), SEEDS)
for result, label, dash in [(aware, "knows the noise", "-"), (naive, "ignores it", "--")]:
    stuck = np.mean(result.regret[:, -1] > 0.12 * HORIZON)
    print(f"UCB that {label}: regret {result.mean[-1]:.0f}; {stuck:.0%} of runs miss the best arm")
    result.plot(right, label=label, linestyle=dash)
right.set_title("UCB under Laplace noise, ε = 0.25")
figure.savefig("03_price.png")
plt.show()

# %% [markdown]
# The naive agent's curve is a straight line. In about half its runs, regret is as high as if it
# had never played the best arm. The curve of the agent that knows the noise bends.
#
# ## Exercises
#
# 1. Repeat the second experiment at ε = 1. Compare the means, and then the worst runs.
# 2. Try `bound="theorem"`, the width that has a proof. What does the proof cost?
# 3. Compare `mechanism="rr"`, `"laplace"` and `"piecewise"` with `rewards="beta"`, at ε = 1 and 5.
