# %% [markdown]
# # 2. What does ε mean?
#
# A user clicked (1) or did not (0). These two possibilities are *neighbouring inputs*. A mechanism
# is ε-private if no outcome is more than e^ε times likelier under one than under the other.
# **How well can an observer then guess whether the user clicked?**

# %%
import math

import matplotlib.pyplot as plt
import numpy as np

import ldp_envs
from ldp_envs.mechanisms import Gaussian, Laplace, RandomizedResponse

ldp_envs.use_style()
rng = np.random.default_rng(0)
USERS = 20_000
MECHANISMS = {
    "randomised response": RandomizedResponse,
    "Laplace": Laplace,
    "Gaussian, δ = 1e-5": lambda epsilon: Gaussian(epsilon, delta=1e-5),
}

# %% [markdown]
# ## What the observer sees
#
# Each panel shows the releases at ε = 1 of many users who did not click, and of many who did.

# %%
figure, panels = plt.subplots(1, 3, figsize=(11, 3.2))
for axes, (name, build) in zip(panels, MECHANISMS.items(), strict=True):
    releases = [build(1.0).privatize(np.full(USERS, click), rng) for click in (0, 1)]
    print(f"{name}: mean release {releases[0].mean():.2f} and {releases[1].mean():.2f}")
    weights = np.full((USERS, 2), 1 / USERS)
    axes.hist(releases, 40, weights=weights, histtype="step", lw=2, label=["no click", "click"])
    axes.set(title=name, xlabel="released value", ylabel="share of users")
panels[1].legend()
plt.savefig("02_releases.png")
plt.show()

# %% [markdown]
# The two distributions overlap, so one release says little. Yet the means are close to 0 and 1:
# every release is an unbiased estimate, and many users together tell the truth.
#
# ## The best guess
#
# Suppose half of the users click. With these mechanisms the best guess is "clicked" when the
# release is above ½. Pure ε-privacy caps any observer's accuracy at e^ε/(e^ε + 1).

# %%
epsilons = [0.1, 0.5, 1, 2, 3, 5]
clicks = rng.integers(2, size=USERS)
accuracy = {}
plt.figure()
for name, build in MECHANISMS.items():
    guesses = [build(epsilon).privatize(clicks, rng) > 0.5 for epsilon in epsilons]
    accuracy[name] = np.mean(guesses == clicks, axis=1)
    print(f"{name}: right {accuracy[name][2]:.0%} of the time at ε = 1")
    plt.plot(epsilons, accuracy[name], "o-", label=name)
cap = [math.exp(epsilon) / (math.exp(epsilon) + 1) for epsilon in epsilons]
plt.plot(epsilons, cap, "k:", label="the cap")
plt.gca().set(xlabel="ε", ylabel="share of correct guesses", title="How well an observer guesses")
plt.legend()
plt.savefig("02_guesses.png")
plt.show()

# %% [markdown]
# Randomised response sits on the cap: about 73% at ε = 1, and almost certainty at ε = 5. Laplace
# and Gaussian noise stay below it, so for a single bit they hide more than their ε promises.
#
# ## Exercises
#
# 1. Derive the cap from the definition of ε-privacy.
# 2. Each user releases the same click ten times at ε = 1. How often is the average's guess right?
# 3. Only 1% of users click. After a positive report at ε = 1, how likely is it that this one did?
# 4. Compare each mechanism's `noise_variance` at ε = 1. Which needs the fewest users for a mean?
