# %% [markdown]
# # 7. Can a survey be more exact where it matters?
#
# Each user privately reports one of 20 categories. We care ten times as much about the first three
# counts as about the rest. **Can a mechanism use that, at the same ε?**

# %%
import matplotlib.pyplot as plt
import numpy as np

import ldp_envs
from ldp_envs.mechanisms import KRR, OUE, BiParties, SubsetSelection, WeightedOptimal

ldp_envs.use_style()
rng = np.random.default_rng(0)
EPSILON = 2.0
weights = np.array([10.0] * 3 + [1.0] * 17)
people = np.repeat(np.arange(20), 100)
truth = np.bincount(people)

mechanisms = [
    KRR(EPSILON, 20),
    OUE(EPSILON, 20),
    SubsetSelection(EPSILON, 20),
    BiParties(EPSILON, weights),
    WeightedOptimal(EPSILON, weights),
]

# %% [markdown]
# The first three treat all categories alike, and the last two know the weights. The error that we
# care about is Σ (weight × error of the count)², divided by the number of users.

# %%
SURVEYS = 2000
figure, (left, right) = plt.subplots(1, 2, figsize=(12, 4))
simulated = {}
for i, mechanism in enumerate(mechanisms):
    name = type(mechanism).__name__
    counts = [mechanism.histogram(mechanism.privatize(people, rng)) for _ in range(SURVEYS)]
    squared = np.mean((counts - truth) ** 2, axis=0)
    simulated[name] = weights**2 @ squared / len(people)
    print(f"{name}: {simulated[name]:.0f}, predicted {mechanism.expected_error(weights):.0f}")
    left.barh(name, simulated[name], color=f"C{i}")
    right.plot(np.sqrt(squared), "o-", markersize=3, color=f"C{i}", label=name)
left.invert_yaxis()
left.set(xlabel="weighted squared error per user", title=f"What we care about, at ε = {EPSILON:g}")
right.set(xlabel="category (0, 1 and 2 are heavy)", ylabel="typical error of a count")
right.set(title="Where the error goes", xticks=range(0, 20, 2), ylim=(0, None))
right.legend(loc="upper left", bbox_to_anchor=(1, 1))
figure.savefig("07_histograms.png")
plt.show()

# %% [markdown]
# `WeightedOptimal` has the least weighted error. The right panel shows the trade: it counts the
# three heavy categories better than any other mechanism, and the light ones worse than those that
# ignore the weights.
#
# ## Exercises
#
# 1. Make all the weights equal. Which mechanism does `WeightedOptimal` then match?
# 2. Use `expected_error` to plot every mechanism from ε = 0.5 to 5. When does `KRR` catch up?
# 3. Some estimates are negative. Does `histogram(reports, nonnegative=True)` lower the error? Is it
#    still unbiased for a category that nobody holds?
# 4. Run `ldp-envs histogram penguins --column island --epsilon 1`. What is the warning about?
