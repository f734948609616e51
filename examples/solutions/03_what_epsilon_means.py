# %% [markdown]
# # Solutions to lesson 3: what does ε mean?

# %%
import math

import numpy as np
from scipy.stats import binom

from ldp_envs.mechanisms import Gaussian, Laplace, RandomizedResponse

rng = np.random.default_rng(0)
USERS = 200_000
response = RandomizedResponse(1.0)
flip = 1 / (math.e + 1)

# %% [markdown]
# ## Exercise 1
#
# > Derive the bound from the definition of $\varepsilon$-privacy. What does $\delta$ add to it?
#
# Let $S$ be the releases on which the observer guesses "clicked". The guess is right with
# probability $a = P(Y \in S \mid 1)$ after a click, and $b = P(Y \notin S \mid 0)$ after none. The
# definition, applied to $S$ and then to all other releases, gives
#
# $$a \le e^\varepsilon (1 - b) + \delta, \qquad b \le e^\varepsilon (1 - a) + \delta.$$
#
# Half of the users click, so the accuracy is $A = (a + b)/2$. Averaging the two inequalities gives
# $A \le e^\varepsilon (1 - A) + \delta$, and so
#
# $$A \le \frac{e^\varepsilon + \delta}{e^\varepsilon + 1}.$$
#
# With $\delta = 0$ this is the bound, and $\delta$ raises it by at most $\delta/2$.
#
# ## Exercise 2
#
# > Each user releases the same click eleven times, by randomised response at $\varepsilon = 1$. How
# > often is a guess from the majority right?
#
# It is right when at most five of the eleven reports are flipped, which is a binomial probability.

# %%
clicks = rng.integers(2, size=USERS)
ones = sum(response.privatize(clicks, rng) > 0.5 for _ in range(11))
majority = np.mean((ones > 5) == clicks)
print(f"simulated {majority:.3f}, exact {binom.cdf(5, 11, flip):.3f}")

# %% [markdown]
# The observer is right 95% of the time, far above the bound of 73%. Ratios of independent releases
# multiply, so their values of $\varepsilon$ add up, here to 11. This is called *composition*, and
# it is why each user in our bandits reports only once.
#
# ## Exercise 3
#
# > Only 1% of users click. One of them reports 1 at $\varepsilon = 1$. How likely is it that this
# > user clicked?
#
# The odds were 1 to 99, and the report multiplies them by $e$. The probability is $e/(e + 99)$.

# %%
clicks = rng.random(USERS) < 0.01
suspicion = clicks[response.privatize(clicks, rng) > 0.5].mean()
print(f"simulated {suspicion:.3f}, exact {math.e / (math.e + 99):.3f}")

# %% [markdown]
# It is only 2.7%: nearly every report of 1 is a flipped 0. Privacy limits how far a belief can
# move, and where it ends depends on where it began.
#
# ## Exercise 4
#
# > How many users does each mechanism need to estimate a click rate near 10% with a standard error
# > of 0.01, at $\varepsilon = 1$?
#
# The mean of $n$ releases of variance $v$ has the standard error $\sqrt{v/n}$, so we need
# $n = v/0.01^2$. Here $v$ is the clicks' own variance, 0.09, plus that of the noise. The noise has
# the variance $p(1 - p)/(1 - 2p)^2 = 0.92$ under randomised response with the flip probability $p$,
# $2/\varepsilon^2 = 2$ under Laplace noise, and $\sigma^2 = 3.53$ under the lesson's Gaussian.

# %%
clicks = rng.random(USERS) < 0.1
mechanisms = {"response": response, "Laplace": Laplace(1.0), "Gaussian": Gaussian(1.0, 0.01)}
needed = {name: m.privatize(clicks, rng).var() / 0.01**2 for name, m in mechanisms.items()}
for name, users in needed.items():
    print(f"{name}: {users:,.0f} users")

# %% [markdown]
# Randomised response needs about 10,000 users, Laplace noise 21,000 and Gaussian noise 36,000.
# Without privacy 900 would do.
#
# ## Exercise 5
#
# > A mechanism publishes the true click with probability 0.01, and otherwise says nothing. Which
# > $(\varepsilon, \delta)$ does it meet? Would you use it?
#
# The worst set $S$ holds the releases that break the ratio $e^\varepsilon$, so the smallest
# $\delta$ is the sum of their excess probabilities.

# %%
after_click = np.array([0.0, 0.01, 0.99])  # the chances of "0", "1" and silence
after_none = np.array([0.01, 0.0, 0.99])
deltas = [np.maximum(after_click - math.exp(e) * after_none, 0).sum() for e in (0, 1, 10)]
print("the smallest δ at ε = 0, 1 and 10:", np.array(deltas))

# %% [markdown]
# It meets $(0, 0.01)$, which on paper is stronger than the lesson's Gaussian mechanism. Yet among a
# million users it exposes ten thousand completely. The definition does not say how badly a
# mechanism may fail within its $\delta$. So $\delta$ should be far below one over the number of
# users.
