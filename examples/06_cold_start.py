# %% [markdown]
# # 6. How can a recommender learn about one user without spending all their privacy?
#
# A new user is shown 3 of 20 topics a step. Every click is released at ε = 1, but all the clicks
# are one person's, and their costs add up.

# %%
import gymnasium as gym
import matplotlib.pyplot as plt

import ldp_envs
from ldp_envs.experiments.p2b import compare_starts, p2b_guarantee
from ldp_envs.wrappers import PrivacyBudget

ldp_envs.use_style()
figure, (left, middle, right) = plt.subplots(1, 3, figsize=(14, 4))

# %%
SEEDS = 60
env = gym.make("PrivateColdStart-v0", epsilon=1.0)
print(ldp_envs.guarantee(env))
for name in ["uniform", "ucb", "thompson", "epsilon-greedy"]:
    result = ldp_envs.evaluate(env, name, SEEDS, engine="python")  # quicker than compiling
    print(result)
    result.plot(left)
left.set_title("One user, ε = 1 a click")

# %% [markdown]
# Thompson sampling halves the regret of uniform play, at a total of ε = 600 for the user.
#
# ## The budget runs out
#
# `PrivacyBudget` ends the episode before the total would pass a cap. A fixed total buys many very
# noisy clicks or a few clear ones. We measure the regret a step over the steps that it buys.

# %%
totals = [6, 30, 150, 600]
shares = []
for total in totals:
    capped = PrivacyBudget(env, epsilon=total)
    thompson, uniform = (ldp_envs.evaluate(capped, n, SEEDS) for n in ("thompson", "uniform"))
    shares.append(thompson.mean[-1] / uniform.mean[-1])
    print(f"total ε = {total}: {capped.steps_left} steps, {shares[-1]:.0%} of uniform's regret")
middle.semilogx(totals, shares, "o-")
middle.set_xticks(totals, map(str, totals))
middle.set(xlabel="the user's total ε", ylabel="Thompson's regret / uniform play's", ylim=(0, 1.15))
middle.set_title("Until the budget runs out")

# %% [markdown]
# A total of ε = 6, which is already weak, lasts two steps and teaches next to nothing. Learning a
# person's tastes and hiding them pull in opposite directions.
#
# ## Keep the learning on the device: P2B
#
# In P2B (Malekzadeh et al. 2020) each user's agent runs on their own device. Half of the users send
# a single coarse report through a shuffler, and later users start from a model of those reports.

# %%
USERS = 30_000
print(p2b_guarantee(participation=0.5, threshold=10))
scores = compare_starts("topics", users=USERS, seeds=2)
rates = scores.pivot_table("reward", index="users", columns="start")
print(rates.round(3))
for start, dash in [("warm non-private", "-"), ("warm private", "--"), ("cold", ":")]:
    right.semilogx(rates[start], dash, marker="o", label=start)
right.set(xlabel="earlier users", ylabel="a new user's click rate", ylim=(0, None), title="P2B")
right.legend()
figure.savefig("06_cold_start.png")
plt.show()

# %% [markdown]
# With enough earlier users, the private warm start earns several times the cold start's clicks and
# comes close to the non-private one, at ε = 0.69 for each user. With few, it gains little.
#
# ## Exercises
#
# 1. Fix the total at 60. Is it better spent at ε = 0.5, 1 or 4 a click?
# 2. Give the budget `delta=1e-5`, with ε = 0.1 a click. How many more steps does it last?
# 3. Raise P2B's `threshold` to 50. What happens to δ, and to the number of users needed?
# 4. Run `compare_starts("paper")`. Why does the "no context" start do so well there?
