# %% [markdown]
# # 7. Can we learn one user's tastes in private?
#
# **After this lesson you can**
#
# - add up the $\varepsilon$ of many releases by one person, and cap the total;
# - explain why the best agent depends on the horizon;
# - read a guarantee that has a $\delta$, and judge it.
#
# A *cold start* is a new user of whom nothing is known. Each step shows this user 3 of 20 topics,
# and they click each with a chance of its own, which the agent must learn. Every click passes
# through randomised response at $\varepsilon = 1$. Until now each step was a new person. Here all
# the clicks are one person's, and their costs add up, which is called *composition*:
#
# $$\varepsilon_{\text{total}} = 3 \times \text{steps} \times \varepsilon.$$
#
# We compare UCB and Thompson sampling with *ε-greedy*, which usually shows the topics with the best
# averages so far, and explores at random one time in ten. The ε of its name is that one in ten, and
# has nothing to do with privacy.

# %%
import gymnasium as gym
import matplotlib.pyplot as plt
import numpy as np

import ldp_envs
from ldp_envs.experiments.p2b import compare_starts, p2b_guarantee
from ldp_envs.wrappers import PrivacyBudget

ldp_envs.use_style()

# %%
SEEDS = 40
env = gym.make("PrivateColdStart-v0", epsilon=1.0, horizon=200)
print(ldp_envs.guarantee(env))
short = {}
for name in ["uniform", "ucb", "thompson", "epsilon-greedy"]:
    short[name] = ldp_envs.evaluate(env, name, SEEDS, engine="python")  # quicker than compiling
    print(f"{name}: regret {short[name].mean[-1]:.0f} ± {short[name].margin[-1]:.0f}")

# %% [markdown]
# ## Why ε-greedy wins
#
# The simplest learner has the least regret. To see why, count what there is to learn from. A
# released click has a standard deviation of about 1.1, and 200 steps give 600 of them, or 30 for
# each topic. Spread evenly, they would measure each topic's chance to within
#
# $$1.1 / \sqrt{30} \approx 0.2,$$
#
# while neighbouring topics differ by about $1/20$. So few topics can be ruled out in time. UCB and
# Thompson sampling keep trying every topic that might be the best, and the user leaves before that
# pays. ε-greedy settles early on topics that are merely good, which costs little when many are.
#
# If this is right, a user who stays longer should reverse the order. ε-greedy never stops
# exploring, so its regret stays above about a tenth of uniform play's. Thompson sampling explores
# less as it grows sure. We test that prediction over 20,000 steps.

# %%
patient = gym.make("PrivateColdStart-v0", epsilon=1.0, horizon=20_000)
long = {
    name: ldp_envs.evaluate(patient, name, seeds=20, checkpoints="log")
    for name in ["thompson", "epsilon-greedy"]
}
for name, result in long.items():
    print(f"{name}: regret {result.mean[-1]:.0f} ± {result.margin[-1]:.0f}")

# %% tags=["hide-input"]
figure, (top, bottom) = plt.subplots(2, figsize=(6.4, 7))
dashes = {"uniform": ":", "ucb": "-.", "thompson": "-", "epsilon-greedy": "--"}
for name, result in short.items():
    result.plot(top, linestyle=dashes[name])
top.set_title("A user who stays 200 steps")
for name, result in long.items():
    result.plot(bottom, linestyle=dashes[name])
bottom.axvline(200, color="grey", linewidth=1)
bottom.set(xscale="log", yscale="log", xlim=(20, None), ylim=(10, None))
bottom.set_title("A user who stays 20,000 steps")
figure.savefig("07_cold_start.png")
plt.show()

# %% [markdown]
# In the upper panel ε-greedy is lowest, and Thompson sampling has about half the regret of uniform
# play. In the lower one, where both axes are logarithmic and the grey line marks step 200, the
# curves cross near step 1,000. Which agent is best depends on the horizon.
#
# ## The budget runs out
#
# Those 200 steps cost the user a total of $\varepsilon = 600$, which protects nothing.
# `PrivacyBudget` ends the episode before the total would pass a cap. We ask it how many steps each
# cap buys, and read the winner's regret at that step.

# %%
totals, shares = [6, 30, 150, 600], []
for total in totals:
    steps = PrivacyBudget(env, epsilon=total).steps_left
    shares.append(short["epsilon-greedy"].mean[steps - 1] / short["uniform"].mean[steps - 1])
    print(f"total ε = {total}: {steps} steps, {shares[-1]:.0%} of uniform play's regret")

# %% [markdown]
# A total of $\varepsilon = 6$, which is already weak, lasts two steps and teaches nothing. Learning
# a person's tastes and hiding them pull in opposite directions.
#
# ## Keep the learning on the device: P2B
#
# In P2B ("Privacy-Preserving Bandits", Malekzadeh et al., MLSys 2020) each user's agent runs on
# their own device, where it may see everything. Users help those who come later in three steps.
#
# 1. With probability $p$, a user sends one report of one step: a coarse code for their features,
#    the action and the reward. As in the authors' code, they prefer a step with a click. Which step
#    they send may depend on their data, but whether they send one may not.
# 2. A trusted *shuffler* mixes the reports, and drops any that fewer than `threshold` users sent.
# 3. The server fits a model to the rest. A new user starts from it, which is a *warm start*.
#
# Nobody adds noise. A user hides in the doubt over who reported: whatever the server sees, with
# probability $1 - p$ that user sent nothing. This gives
#
# $$\varepsilon = \ln \frac{1}{1 - p},$$
#
# which is 0.69 at $p = 1/2$. But the doubt can fail. Suppose that 9 other users could send the same
# report as you, and the threshold is 10. If all 10 of you happen to send it, it gets through, which
# is impossible without you. No $\varepsilon$ covers that, so the guarantee needs a $\delta$: for
# every event $E$ that the server can see,
#
# $$P_{\text{with you}}(E) \le e^\varepsilon \, P_{\text{without}}(E) + \delta,$$
#
# and the same with the two swapped. Our example shows that $\delta \ge 2^{-10} \approx 0.001$.
# `p2b_guarantee` finds the worst case over every number of users like you. `compare_starts` then
# measures what new users earn, on a task where the best action depends on a user's features.

# %%
stated = p2b_guarantee(participation=0.5, threshold=10)
print(stated)
scores = compare_starts("topics", users=10_000, seeds=2)
rates = scores.pivot_table("reward", index="users", columns="start")

# %% tags=["hide-input"]
figure, (top, bottom) = plt.subplots(2, figsize=(6.4, 6.4))
for start, style in [("warm non-private", "o-"), ("warm private", "s--"), ("cold", "^:")]:
    top.semilogx(rates[start], style, label=start)
top.set(xlabel="earlier users", ylabel="a new user's click rate", ylim=(0, None))
top.set_title(f"P2B at ε = {stated.epsilon:.2f}, δ = {stated.delta:.4f}")
top.legend()
thresholds = np.arange(5, 61, 5)
bottom.semilogy(thresholds, [p2b_guarantee(0.5, k).delta for k in thresholds], "o-", color="black")
bottom.set(xlabel="threshold", ylabel="δ", title="A larger crowd gives a smaller δ")
figure.savefig("07_p2b.png")
plt.show()

# %% [markdown]
# With few earlier users, hardly any report reaches the threshold, and the private warm start is
# no better than a cold one. From about 3,000 users it earns five times the cold start's clicks, as
# much as a warm start from raw reports.
#
# Read the whole guarantee, though: $\varepsilon = 0.69$ and $\delta = 0.0076$. A mechanism that
# published the data of one user in 130 would meet that $\delta$ too. The usual advice is to keep
# $\delta$ well below one over the number of users. The lower panel shows that a threshold of 50
# brings it to one in a million.
#
# ## Check yourself
#
# <details><summary>A user sends 3 clicks a step for 10 steps, each at ε = 0.5. What is their
# total?</summary>
#
# $3 \times 10 \times 0.5 = 15$. Their clicks together may multiply someone's odds by $e^{15}$,
# which is over three million.
#
# </details>
#
# <details><summary>Lesson 4 ran for 100,000 steps. Why was its total not 100,000 ε?</summary>
#
# Each step there was a different person, who released one click. Costs add up only within one
# person's data.
#
# </details>
#
# <details><summary>In P2B every user decides to report. What is left of the guarantee?</summary>
#
# Nothing. At $p = 1$ there is no doubt over who reported, and $\varepsilon$ is infinite.
#
# </details>
#
# ## Exercises
#
# 1. Fix the user's total at 60. Is it better spent at ε = 0.5, 1 or 4 a click? Compare Thompson
#    sampling's regret with uniform play's over the steps that the total buys.
# 2. Keep that total, and give the budget `delta=1e-5`, with ε = 0.1 a click. How many more steps
#    does it last?
# 3. Raise P2B's `threshold` to 50. What happens to δ, and to the number of users needed?
# 4. Run `compare_starts("paper", users=10_000, seeds=2)`, with and without `prefer_clicks=False`.
#    Why does the choice of step matter so much, and why does it leave the guarantee alone?
