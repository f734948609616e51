# %% [markdown]
# # Solutions to lesson 8: can a survey be more exact where it matters?

# %%
import matplotlib.pyplot as plt
import numpy as np

import ldp_envs
from ldp_envs.mechanisms import KRR, OUE, SubsetSelection, WeightedOptimal

ldp_envs.use_style()
rng = np.random.default_rng(0)
EPSILON, D = 2.0, 20
equal = np.ones(D)

# %% [markdown]
# ## Exercise 1
#
# > Make all the weights equal. Which mechanism does `WeightedOptimal` then match?

# %%
errors = {kind: kind(EPSILON, D).expected_error(equal) for kind in [KRR, OUE, SubsetSelection]}
errors[WeightedOptimal] = WeightedOptimal(EPSILON, equal).expected_error(equal)
for kind, error in errors.items():
    print(f"{kind.__name__}: {error:.2f}")

# %% [markdown]
# It matches subset selection, to within 1%. With no category to favour, the best sets all have one
# size and one chance, and that is subset selection.
#
# ## Exercise 2
#
# > Use `expected_error` to plot `KRR`, `OUE` and `SubsetSelection` from ε = 0.5 to 5. When does
# > `KRR` catch up with each?

# %%
levels = np.linspace(0.5, 5, 46)
curves = {}
for kind, dash in [(KRR, "-"), (OUE, "--"), (SubsetSelection, ":")]:
    curves[kind] = np.array([kind(level, D).expected_error(equal) for level in levels])
    plt.semilogy(levels, curves[kind], dash, label=kind.__name__)
plt.gca().set(xlabel="ε", ylabel="squared error per user")
plt.legend()
plt.savefig("08_solution.png")
plt.show()
caught = {kind: levels[curves[KRR] <= 1.0001 * curves[kind]][0] for kind in [OUE, SubsetSelection]}
print({kind.__name__: f"{level:.1f}" for kind, level in caught.items()})

# %% [markdown]
# KRR passes OUE near ε = 2.0. OUE leaves out the true category half of the time however large ε is,
# while KRR's $p$ tends to 1. From about ε = 2.6 the best subset has one member, so subset selection
# is KRR, and their lines coincide.
#
# ## Exercise 3
#
# > Survey users who all hold category 0 or 1. Some estimates are negative. Does `histogram(reports,
# > nonnegative=True)` lower the error? Is it still unbiased?

# %%
people, mechanism = np.repeat([0, 1], 1000), KRR(EPSILON, D)
truth = np.bincount(people, minlength=D)
surveys = [mechanism.privatize(people, rng) for _ in range(500)]
squared, bias = {}, {}
for nonnegative in [False, True]:
    misses = np.array([mechanism.histogram(r, nonnegative=nonnegative) for r in surveys]) - truth
    squared[nonnegative], bias[nonnegative] = np.mean(misses**2), misses[:, 2:].mean()
    print(
        f"nonnegative={nonnegative}: mean squared error {squared[nonnegative]:.0f}, "
        f"mean estimate of an empty category {bias[nonnegative]:.1f}"
    )

# %% [markdown]
# The error falls by more than half. The true histogram is non-negative and sums to $n$, so moving
# to the nearest such histogram can only bring us closer to it. The price is bias: an empty category
# can now be overestimated but never underestimated. The step uses only the reports, so it costs no
# privacy.
#
# ## Exercise 4
#
# > Write KRR and its estimate yourself, from the formulas, and check your error against
# > `expected_error`.
#
# A user tells the truth with probability $p$. Otherwise they add a random number from 1 to $D - 1$
# to their category, and wrap around, which gives each other category the chance $q$.

# %%
q = 1 / (np.exp(EPSILON) + D - 1)
p = np.exp(EPSILON) * q
people = np.repeat(np.arange(D), 100)
n = len(people)


def survey():
    lies = (people + rng.integers(1, D, n)) % D
    reports = np.where(rng.random(n) < p, people, lies)
    return (np.bincount(reports, minlength=D) - n * q) / (p - q)


mine = np.mean([np.sum((survey() - 100) ** 2) / n for _ in range(1000)])
print(f"{mine:.2f}, predicted {errors[KRR]:.2f}")

# %% [markdown]
# The two agree, up to the noise of 1,000 surveys.
