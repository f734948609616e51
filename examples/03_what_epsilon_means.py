# %% [markdown]
# # 3. What does ε mean?
#
# **After this lesson you can**
#
# - state the definition of differential privacy, and check a mechanism against it;
# - estimate a click rate from reports that are partly lies;
# - say what $\delta$ allows, and why it must be tiny.
#
# In lesson 1 a coin protected Alice. Here is the general idea. A user's device does not send the
# click $x$, which is 1 or 0. It sends a random *release* $Y$ that depends on $x$, and the rule that
# makes the release is a *mechanism*. **How much can an observer learn from $Y$?**
#
# A mechanism is *$\varepsilon$-differentially private* if no outcome is much likelier under one
# secret than under the other. For every set $S$ of releases, and with $x$ and $x'$ in either order,
#
# $$P(Y \in S \mid x) \le e^\varepsilon \, P(Y \in S \mid x').$$
#
# By Bayes' rule, seeing $Y$ then multiplies anyone's *odds* on a click, the chance of a click
# divided by that of none, by at most $e^\varepsilon$. At $\varepsilon = 0$ the release says
# nothing, and at $\varepsilon = \infty$ it may say everything.

# %%
import math
from functools import partial

import matplotlib.pyplot as plt
import numpy as np
from scipy.stats import laplace, norm

import ldp_envs
from ldp_envs.mechanisms import Gaussian, Laplace, RandomizedResponse

ldp_envs.use_style()
rng = np.random.default_rng(0)
EPSILON = 1.0
USERS = 100_000

# %% [markdown]
# ## Randomised response: sometimes lie
#
# Alice's coin is the oldest mechanism (Warner 1965). It reports the true bit, except that it
# *flips* it with probability
#
# $$p = \frac{1}{e^\varepsilon + 1}.$$
#
# A report of 1 has probability $1 - p$ after a click and $p$ after none. The ratio $(1 - p)/p$ is
# exactly $e^\varepsilon$, as large as the definition allows. At $\varepsilon = 1$, $p$ is 27%.
#
# Flipping pulls the average towards ½: if a share $\mu$ of users click, a share $p + (1 - 2p)\mu$
# report 1. We undo that by releasing
#
# $$Y = \frac{\text{report} - p}{1 - 2p},$$
#
# whose expected value is $x$. Such a release is called *unbiased*.

# %%
flip = 1 / (math.exp(EPSILON) + 1)
clicks = rng.random(USERS) < 0.1
reports = clicks ^ (rng.random(USERS) < flip)  # ^ flips a bit where the right side is true
unbiased = (reports - flip) / (1 - 2 * flip)
print(f"clicked {clicks.mean():.3f}, reported {reports.mean():.3f}, estimate {unbiased.mean():.3f}")
print("our two releases:", np.unique(unbiased).round(2))
releases = RandomizedResponse(EPSILON).privatize(clicks, rng)
print("the library's:   ", np.unique(releases).round(2))

# %% [markdown]
# Any one user can deny their report, and yet many users together tell the truth.
#
# ## Adding noise, and the meaning of δ
#
# The *Laplace mechanism* releases $Y = x + Z$, where the noise $Z$ has the density
# $\frac{\varepsilon}{2} e^{-\varepsilon |z|}$. Moving $x$ by 1 changes the exponent by at most
# $\varepsilon$, so the ratio of the two densities never passes $e^\varepsilon$.
#
# The *Gaussian mechanism* adds normal noise with a standard deviation $\sigma$. Its ratio at the
# release $y$ is $e^{(y - 1/2)/\sigma^2}$, which passes every bound when $y$ is large enough. It
# meets only a weaker definition, *$(\varepsilon, \delta)$-differential privacy*:
#
# $$P(Y \in S \mid x) \le e^\varepsilon \, P(Y \in S \mid x') + \delta.$$
#
# So $\delta$ is the most probability by which the first inequality may fail. Real systems take
# $10^{-5}$ or less. We take 0.01, so that it is large enough to see.
#
# The left column of the picture shows each mechanism's releases under both secrets. The right one
# divides one by the other: lines are the formulas, and dots are counted from the library's
# releases.

# %%
DELTA = 0.01
MECHANISMS = {
    "randomised response": RandomizedResponse,
    "Laplace": Laplace,
    "Gaussian": partial(Gaussian, delta=DELTA),
}
bound, sigma = math.exp(EPSILON), Gaussian(EPSILON, DELTA).sigma
noises = {"Laplace": laplace(scale=1 / EPSILON), "Gaussian": norm(scale=sigma)}

# %% tags=["hide-input"]
y, edges = np.linspace(-7, 8, 600), np.linspace(-4, 5, 19)
ratios = {}
figure, panels = plt.subplots(3, 2, figsize=(6.4, 7), sharex=True)
for (left, right), (name, build) in zip(panels, MECHANISMS.items(), strict=True):
    without, with_click = (build(EPSILON).privatize(np.full(USERS, x), rng) for x in (0, 1))
    if name in noises:
        density_0, density_1 = noises[name].pdf(y), noises[name].pdf(y - 1)
        left.plot(y, density_0, label="no click")
        left.plot(y, density_1, "--", label="click")
        left.set(title=name, ylabel="probability density")
        right.plot(y, density_1 / density_0, color="C2")
        places = (edges[:-1] + edges[1:]) / 2
        counts_0, counts_1 = np.histogram(without, edges)[0], np.histogram(with_click, edges)[0]
    else:
        places, counts_0 = np.unique(without, return_counts=True)
        _, counts_1 = np.unique(with_click, return_counts=True)
        left.bar(places - 0.3, counts_0 / USERS, 0.6, label="no click")
        left.bar(places + 0.3, counts_1 / USERS, 0.6, label="click")
        left.set(title=name, ylabel="probability")
    ratios[name] = counts_1 / counts_0
    right.plot(places, ratios[name], "ko", markersize=4)
    right.axhspan(1 / bound, bound, color="C2", alpha=0.12)
    right.set(title="ratio", ylabel="click ÷ no click", yscale="log", ylim=(0.1, 10))
    right.set_yticks([1 / bound, 1, bound], [r"$e^{-\varepsilon}$", "1", r"$e^\varepsilon$"])
    right.minorticks_off()

allowed, actual = bound * noises["Gaussian"].pdf(y), noises["Gaussian"].pdf(y - 1)
panels[2, 0].fill_between(y, allowed, actual, where=actual > allowed, color="C3", label="δ")
for left in panels[:, 0]:
    left.legend(loc="upper left", handlelength=1.2, fontsize=9, borderaxespad=0)
for axes in panels[-1]:
    axes.set_xlabel("release y")
figure.suptitle(f"Three mechanisms at ε = {EPSILON:g}. The band is what ε allows.")
figure.savefig("03_releases.png")
plt.show()

# %%
crossing = 0.5 + EPSILON * sigma**2  # where the Gaussian ratio reaches e^ε
beyond_0, beyond_1 = noises["Gaussian"].sf([crossing, crossing - 1])
excess = beyond_1 - bound * beyond_0
print(f"Beyond y = {crossing:.1f}: {beyond_1:.3f} − e^ε × {beyond_0:.3f} = {excess:.3f}")

# %% [markdown]
# Both releases of randomised response lie on the edges of the band. Laplace noise reaches the edges
# and stays there. Gaussian noise leaves the band on both sides. After a click 5.4% of its releases
# land beyond $y = 4$, where $\varepsilon$ alone would allow 4.4%. The excess is $\delta = 0.01$,
# the area of the red sliver. Notice that $\delta$ is smaller than the chance of leaving the band.
#
# ## The best guess
#
# Suppose that half of the users click. The best guess is then "clicked" whenever the ratio is above
# 1, which for all three mechanisms means $Y > 1/2$. The bound of lesson 1 holds for every
# $\varepsilon$-private mechanism: no observer is right more often than
#
# $$\frac{e^\varepsilon}{e^\varepsilon + 1}.$$

# %%
epsilons = np.array([0.1, 0.5, 1, 1.5, 2, 3, 4, 5])
clicks = rng.integers(2, size=20_000)
accuracy = {}
for name, build in MECHANISMS.items():
    guesses = [build(epsilon).privatize(clicks, rng) > 0.5 for epsilon in epsilons]
    accuracy[name] = np.mean(guesses == clicks, axis=1)

# %% tags=["hide-input"]
cap = np.exp(epsilons) / (np.exp(epsilons) + 1)
figure, axes = plt.subplots(figsize=(6.4, 4))
axes.plot(epsilons, cap, color="0.8", linewidth=7, label="the bound")
for name, line in zip(accuracy, ["o-", "s--", "^:"], strict=True):
    axes.plot(epsilons, accuracy[name], line, label=name)
axes.set(xlabel="ε", ylabel="share of correct guesses", title="How well an observer guesses")
axes.legend()
figure.savefig("03_guesses.png")
plt.show()

# %% [markdown]
# Randomised response sits on the bound, as Eve found. Laplace and Gaussian noise stay below it,
# because many of their releases fall inside the band and say less than they might. That makes them
# less useful for a single bit, as exercise 4 shows. Their use is for numbers that are not bits,
# such as the sums of lesson 5.
#
# All of this was about one release. If the same click is released again with fresh noise, each
# release can multiply the odds by $e^\varepsilon$. So the $\varepsilon$s add up.
#
# ## Check yourself
#
# <details><summary>Your odds on a click are 1 to 4. You see a release at ε = ln 2. How sure can you
# become?</summary>
#
# The odds at most double, to 1 to 2. So the probability goes from 1/5 to at most 1/3.
#
# </details>
#
# <details><summary>A device reports every click truly, and tosses a fair coin when there was none.
# Is it ε-private?</summary>
#
# No, for no finite $\varepsilon$. A report of 0 never follows a click, so the ratio is infinite: it
# proves that there was none.
#
# </details>
#
# <details><summary>At ε = 1, 40% of many users report a click. What share clicked?</summary>
#
# $(0.40 - 0.27) / (1 - 2 \times 0.27)$, which is about 28%.
#
# </details>
#
# ## Exercises
#
# 1. Derive the bound from the definition of $\varepsilon$-privacy. What does $\delta$ add to it?
# 2. Each user releases the same click eleven times, by randomised response at $\varepsilon = 1$.
#    How often is a guess from the majority right?
# 3. Only 1% of users click. One of them reports 1 at $\varepsilon = 1$. How likely is it that this
#    user clicked?
# 4. How many users does each mechanism need to estimate a click rate near 10% with a standard error
#    of 0.01, at $\varepsilon = 1$?
# 5. A mechanism publishes the true click with probability 0.01, and otherwise says nothing. Which
#    $(\varepsilon, \delta)$ does it meet? Would you use it?
