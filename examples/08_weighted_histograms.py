# %% [markdown]
# # 8. Can a survey be more exact where it matters?
#
# **After this lesson you can**
#
# - turn private reports into unbiased counts;
# - choose a mechanism for a question with many answers;
# - trade accuracy between the answers, at the same $\varepsilon$.
#
# A click has two values, but a survey's question may have many. Each of $n$ users holds one of $D =
# 20$ categories, and sends one private report. We want the *histogram*: how many users hold each
# category. An error in the first three counts, the *heavy* ones, costs us ten times as much as one
# in the *light* rest. With weights $w_j$ of 10 and 1, we want a small
#
# $$\text{error} = \frac{1}{n} \sum_j w_j^2 \, (\hat c_j - c_j)^2,$$
#
# where $c_j$ is the true count and $\hat c_j$ our estimate. **Can a mechanism use the weights, at
# the same ε?**
#
# ## From reports to counts
#
# In every mechanism below, a report names some of the categories. Say that it names category $j$
# with probability $p$ if the user holds $j$, and $q$ if not. If $R_j$ reports name $j$, then
#
# $$\hat c_j = \frac{R_j - nq}{p - q}$$
#
# is *unbiased*, which means right on average. For a rare category its variance is about
# $n \, q(1 - q) / (p - q)^2$. So we want $p$ far above $q$. Privacy limits that: no report may be
# more than $e^\varepsilon$ times as likely from one user as from another.

# %%
import matplotlib.pyplot as plt
import numpy as np

import ldp_envs
from ldp_envs.mechanisms import KRR, OUE, BiParties, SubsetSelection, WeightedOptimal

ldp_envs.use_style()
rng = np.random.default_rng(0)
EPSILON = 2.0
D = 20
weights = np.array([10.0] * 3 + [1.0] * 17)
holders = np.full(20_000, 5)  # many users who all hold category 5


def describe(named):
    """`named[user, j]` says whether that user's report names category j."""
    print("three reports:", *(np.flatnonzero(row) for row in named[:3]))
    p, q = named[:, 5].mean(), named[:, 6].mean()
    print(f"measured: p = {p:.2f}, q = {q:.2f}")
    return p, q


# %% [markdown]
# ## Three mechanisms that treat all categories alike
#
# **k-ary randomised response** (KRR) names one category. The true one is $e^\varepsilon$ times as
# likely as each other:
#
# $$p = \frac{e^\varepsilon}{e^\varepsilon + D - 1}, \qquad q = \frac{p}{e^\varepsilon}.$$
#
# With many categories, most reports are lies. Here $p = 0.28$ and $q = 0.04$.

# %%
krr = KRR(EPSILON, D)
chances = {"KRR": describe(krr.privatize(holders, rng)[:, None] == np.arange(D))}

# %% [markdown]
# **Optimised unary encoding** (OUE) tosses a separate coin for each category, with
#
# $$p = \frac{1}{2}, \qquad q = \frac{1}{e^\varepsilon + 1}.$$
#
# Changing a user's category changes two of the coins, and so the chance of a report by a factor of
# at most $\frac{p}{q} \cdot \frac{1 - q}{1 - p} = e^\varepsilon$. Neither $p$ nor $q$ depends on
# $D$, so OUE suits long lists. Here $q = 0.12$.

# %%
oue = OUE(EPSILON, D)
chances["OUE"] = describe(oue.privatize(holders, rng))

# %% [markdown]
# **Subset selection** names exactly $s$ categories. A set that holds the true one is
# $e^\varepsilon$ times as likely as a set that does not, so
#
# $$p = \frac{s e^\varepsilon}{s e^\varepsilon + D - s}, \qquad q = \frac{s - p}{D - 1}.$$
#
# KRR is the case $s = 1$. The best $s$ is near $D / (e^\varepsilon + 1)$, and with equal weights no
# mechanism does better. Here $s = 2$, $p = 0.45$ and $q = 0.08$.

# %%
subsets = SubsetSelection(EPSILON, D)
chances["SubsetSelection"] = describe(subsets.privatize(holders, rng))

# %% [markdown]
# ## Two that know the weights
#
# **BiParties** splits the report in two. The first part is KRR at $\varepsilon_h$ over a short
# list: the $k$ heaviest categories and "none of them". A short list makes KRR sharp. The second
# part has a bit for each other category, which passes through randomised response at
# $\varepsilon_l$. A heavy user and a light one differ in the first part and in one bit, and two
# light users differ in two bits, so privacy needs
#
# $$\varepsilon_h + \varepsilon_l \le \varepsilon, \qquad 2\varepsilon_l \le \varepsilon.$$
#
# The mechanism searches for the $k$ and the split with the least weighted error.

# %%
parties = BiParties(EPSILON, weights)
print(f"k = {parties.k}, ε_h = {parties.epsilon_heavy:.2f}, ε_l = {parties.epsilon_light:.2f}")

# %% [markdown]
# **WeightedOptimal** is subset selection with sets of any size. Each set $S$ has a base chance
# $b_S$. A user reports it with probability $e^\varepsilon b_S$ if it holds their category, and
# $b_S$ if not.
#
# Any such table is private, so a numerical search is free to choose the $b_S$ for a small weighted
# error. Its estimate also weighs each set by how much it tells. We can look at what it chose.

# %%
optimal = WeightedOptimal(EPSILON, weights)
sizes = {}
for kind, category in [("heavy", 0), ("light", 5)]:
    naming = optimal.sets[:, category] > 0
    often = optimal.table[category, naming]
    sizes[kind] = np.average(optimal.sets[naming].sum(axis=1), weights=often)
    print(f"a report that names a {kind} category names {sizes[kind]:.1f} in all, on average")

# %% [markdown]
# A heavy category is named alone, so its reports are easy to read. Light ones are named in
# crowds, where they are confused with each other rather than with the heavy ones.
#
# ## The comparison
#
# We survey the same 2,000 users many times with each mechanism. `expected_error` gives the exact
# mean of the error, as a check on the simulation.

# %%
SURVEYS = 1000
people = np.repeat(np.arange(D), 100)
truth = np.bincount(people)
simulated, predicted, typical = {}, {}, {}
for mechanism in [krr, oue, subsets, parties, optimal]:
    name = type(mechanism).__name__
    counts = [mechanism.histogram(mechanism.privatize(people, rng)) for _ in range(SURVEYS)]
    squared = np.mean((counts - truth) ** 2, axis=0)
    simulated[name] = weights**2 @ squared / len(people)
    predicted[name], typical[name] = mechanism.expected_error(weights), np.sqrt(squared)
    print(f"{name}: {simulated[name]:.0f}, predicted {predicted[name]:.0f}")

# %% tags=["hide-input"]
figure, (top, bottom) = plt.subplots(2, figsize=(6.4, 6.4), height_ratios=[2, 3])
for i, name in enumerate(simulated):
    top.barh(name, simulated[name], color=f"C{i}")
    bottom.plot(typical[name], marker="os^vD"[i], markersize=4, color=f"C{i}", label=name)
top.invert_yaxis()
top.set(xlabel="weighted squared error per user", title=f"What we care about, at ε = {EPSILON:g}")
bottom.set(xlabel="category (0, 1 and 2 are heavy)", ylabel="root mean squared error of a count")
bottom.set(title="Where the error goes", xticks=range(0, D, 2), ylim=(0, None))
figure.legend(loc="outside lower center", ncols=3)
figure.savefig("08_histograms.png")
plt.show()

# %% [markdown]
# `WeightedOptimal` has the least weighted error. The lower panel shows the trade. The first three
# mechanisms have flat lines, and the two that know the weights count the heavy categories better
# and the light ones worse. `BiParties` pays so much on the light ones that it loses to plain subset
# selection: knowing the weights is no help unless the mechanism spends its ε well.
#
# ## Check yourself
#
# <details><summary>Of 1,000 reports, 100 name a category. With p = 0.28 and q = 0.04, how many
# users hold it?</summary>
#
# About $(100 - 40) / 0.24 = 250$.
#
# </details>
#
# <details><summary>A question has 10,000 possible answers. KRR or OUE?</summary>
#
# OUE. Under KRR, $p - q$ shrinks as the list grows, and almost no report is true. OUE's chances
# stay as they are.
#
# </details>
#
# <details><summary>Does a user in a heavy category have a weaker guarantee?</summary>
#
# No. The bound $e^\varepsilon$ holds for every report and every two categories. The weights move
# the error, and leave the guarantee alone.
#
# </details>
#
# ## Exercises
#
# 1. Make all the weights equal. Which mechanism does `WeightedOptimal` then match?
# 2. Use `expected_error` to plot `KRR`, `OUE` and `SubsetSelection` from ε = 0.5 to 5. When does
#    `KRR` catch up with each?
# 3. Survey users who all hold category 0 or 1. Some estimates are negative. Does
#    `histogram(reports, nonnegative=True)` lower the error? Is it still unbiased?
# 4. Write KRR and its estimate yourself, from the formulas, and check your error against
#    `expected_error`.
