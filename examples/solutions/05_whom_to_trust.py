# %% [markdown]
# # Solutions to lesson 5: whom should users trust?
#
# Exercise 4 needs the `crypto` extra.

# %%
import math
from functools import partial

import gymnasium as gym
import numpy as np
from scipy.special import expit

import ldp_envs
from ldp_envs.secure import TextbookRSA

MEANS = [0.75, 0.625, 0.5, 0.375, 0.25]
HORIZON = 100_000
SEEDS = 50
bandit = partial(gym.make, "PrivateBandit-v0", means=MEANS, shuffle=True, horizon=HORIZON)

# %% [markdown]
# ## Exercise 1
#
# > Compare the local, shuffle and central models at $\varepsilon = 1$. Is the shuffler still worth
# > having?

# %%
results = {}
for trust, agent in [("local", "klucb"), ("shuffle", "dp-klucb"), ("central", "dp-klucb")]:
    results[trust] = ldp_envs.evaluate(bandit(trust=trust, epsilon=1, delta=1e-6), agent, SEEDS)
    print(trust, results[trust])
gap = ldp_envs.compare(results["shuffle"], results["local"])
print(f"shuffle less local: {gap.difference:.0f} ± {gap.margin:.0f}")

# %% [markdown]
# With these agents it is not: the shuffler now has more regret than local privacy. At
# $\varepsilon = 1$ a worse arm is dropped after some hundreds or a few thousand pulls, so most of
# its batches are too small to hide in. The agent gains little, and still pays for playing whole
# batches. The curator remains far ahead of both.
#
# ## Exercise 2
#
# > A run ends with an arm at 1,023 pulls and a gap of 0.125. How much regret has that arm cost, and
# > how high would its next stair be? Check in `result.pulls` that pulls stop at such numbers.
#
# Ten whole batches make $1 + 2 + \dots + 512 = 2^{10} - 1 = 1023$ pulls, which cost
# $1023 \times 0.125 \approx 128$. The next batch has 1,024 pulls, so that one stair would be 128
# high, as much as all the arm's earlier stairs together.

# %%
pulls = results["central"].pulls
print(pulls[:3])
unfinished = np.sum(np.log2(pulls + 1) % 1 != 0, axis=1)
print("the most arms in one run whose pulls are not 2^k − 1:", unfinished.max())

# %% [markdown]
# In each run only one arm has another count, the one whose batch the horizon cut short. So the
# price of batches is that an arm may get up to twice the pulls that it needed.
#
# ## Exercise 3
#
# > You know the clicks of four users and the exact sum of five. What do you learn? How sure can you
# > become when the sum has Laplace noise of scale $1/\varepsilon$, at $\varepsilon = 0.25$?
#
# Subtracting the four clicks from the exact sum leaves the fifth. With noise, it leaves $y$, the
# fifth click plus Laplace noise, which is the Laplace mechanism of lesson 3. From even odds, the
# logarithm of your odds on a click becomes $\varepsilon (|y| - |y - 1|)$.

# %%
epsilon, rng = 0.25, np.random.default_rng(0)
y = rng.integers(2, size=10_000) + rng.laplace(scale=1 / epsilon, size=10_000)
belief = expit(epsilon * (abs(y) - abs(y - 1)))  # expit turns log odds into a probability
print(f"your belief in a click stays between {belief.min():.3f} and {belief.max():.3f}")

# %% [markdown]
# You never get beyond $e^\varepsilon/(e^\varepsilon + 1) = 56\%$. The curator's guarantee holds
# even against someone who knows every other user's reward.
#
# ## Exercise 4
#
# > Users encrypt 2 for no click and 3 for a click with textbook RSA. How can a server count the
# > clicks by multiplying? How can it read each click, with only the public key?
#
# With $c$ clicks among $n$ users the product is $2^{n-c} \, 3^c$, from which the holder of the
# secret key finds $c$, as long as the product stays below the modulus. But the server can also
# encrypt 3 itself, and compare.

# %%
rsa, clicks = TextbookRSA(), [1, 0, 1, 1, 0]
sent = [rsa.encrypt(2 + click) for click in clicks]
product = rsa.decrypt(rsa.multiply(sent))
counted = round(math.log(product / 2 ** len(sent), 3 / 2))
read = [int(ciphertext == rsa.encrypt(3)) for ciphertext in sent]
print(f"the product {product} means {counted} clicks; the server reads {read}")

# %% [markdown]
# A cipher can hide a value that is easy to guess only if encryption is random, so that the same
# value looks different each time. The one behind `carrier="encrypted"` is.
