# %% [markdown]
# # Solutions to lesson 7: can we learn one user's tastes in private?

# %%
import gymnasium as gym

import ldp_envs
from ldp_envs.experiments.p2b import compare_starts, p2b_guarantee
from ldp_envs.wrappers import PrivacyBudget

# %% [markdown]
# ## Exercise 1
#
# > Fix the user's total at 60. Is it better spent at ε = 0.5, 1 or 4 a click? Compare Thompson
# > sampling's regret with uniform play's over the steps that the total buys.
#
# A released click has a noise variance of $e^\varepsilon / (e^\varepsilon - 1)^2$, on top of the
# click's own variance of at most $1/4$. A total of 60 buys $60 / \varepsilon$ clicks. Dividing
# their number by their variance tells how much they teach, in clicks without noise.

# %%
SEEDS = 200
worth, shares = {}, {}
for epsilon in [0.5, 1, 4]:
    env = gym.make("PrivateColdStart-v0", epsilon=epsilon)
    worth[epsilon] = 60 / epsilon * 0.25 / (0.25 + ldp_envs.feedback(env).noise_variance)
    capped = PrivacyBudget(env, epsilon=60)
    thompson, uniform = (
        ldp_envs.evaluate(capped, name, SEEDS, engine="python") for name in ["thompson", "uniform"]
    )
    shares[epsilon] = thompson.mean[-1] / uniform.mean[-1]
    print(
        f"ε = {epsilon}: {thompson.steps[-1]} steps, worth {worth[epsilon]:.0f} clear clicks, "
        f"{shares[epsilon]:.0%} of uniform play's regret"
    )

# %% [markdown]
# It hardly matters. Each choice is worth between 7 and 11 clear clicks, for 20 topics, and leaves
# over 80% of uniform play's regret. The middle choice teaches a little more than the others.
# Halving a small ε doubles the clicks but quadruples their noise variance, and a large ε pays for
# more clarity than a single click can use.
#
# ## Exercise 2
#
# > Keep that total, and give the budget `delta=1e-5`, with ε = 0.1 a click. How many more steps
# > does it last?

# %%
env = gym.make("PrivateColdStart-v0", epsilon=0.1, horizon=5000)
lasts = [PrivacyBudget(env, epsilon=60, delta=delta).steps_left for delta in [0, 1e-5]]
print(lasts)

# %% [markdown]
# It lasts over nine times as long. With $\delta = 0$ the budget must allow for the worst case, in
# which every release points towards the truth. In fact nearly half point away, and they mostly
# cancel. A small $\delta$ lets the budget ignore the runs of luck in which they do not.
#
# ## Exercise 3
#
# > Raise P2B's `threshold` to 50. What happens to δ, and to the number of users needed?

# %%
private = {}
for threshold in [10, 50]:
    scores = compare_starts("topics", users=30_000, seeds=1, threshold=threshold)
    private[threshold] = scores[scores["start"] == "warm private"].set_index("users")["reward"]
    print(f"threshold {threshold}: δ = {p2b_guarantee(0.5, threshold).delta:.1e}")
    print(private[threshold].round(3))

# %% [markdown]
# δ falls from 0.0076 to below one in a million, and ε stays as it was. A report now needs five
# times as many senders to get through, so the same click rate takes about five times the users.
#
# ## Exercise 4
#
# > Run `compare_starts("paper", users=10_000, seeds=2)`, with and without `prefer_clicks=False`.
# > Why does the choice of step matter so much, and why does it leave the guarantee alone?

# %%
gains = {}
for prefer in [True, False]:
    scores = compare_starts("paper", users=10_000, seeds=2, prefer_clicks=prefer)
    last = scores[scores["users"] == 10_000].groupby("start")["reward"].mean()
    gains[prefer] = last["warm private"] / last["cold"]
    print(f"prefer_clicks={prefer}: {gains[prefer]:.1f} times the cold start's clicks")

# %% [markdown]
# On this task under 1% of a cold user's steps have a click. If users send a random step, too few
# send any one clicked report, so the shuffler drops the clicks and the warm start gains nothing.
# Preferring clicks makes them about ten times as common among the reports.
#
# The guarantee holds whichever report a user would send. It rests only on the coin that decides
# whether they send it, and on the threshold.
