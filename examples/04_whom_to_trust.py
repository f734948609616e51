# %% [markdown]
# # 4. Whom should users trust?
#
# | trust | the user relies on | the noise goes on |
# |---|---|---|
# | local | nobody | each report |
# | shuffle | a shuffler that hides who sent what | each report, but less of it |
# | secure | servers that do not all collude | each batch's sum, added in shares by the users |
# | central | a curator who sees everything | each batch's sum |
#
# **What does a user's trust buy, at the same ε?** The last cell needs the `crypto` extra.

# %%
import math

import gymnasium as gym
import matplotlib.pyplot as plt

import ldp_envs
from ldp_envs.secure import TextbookRSA, combine, secure_sum, split

ldp_envs.use_style()
MEANS = [0.75, 0.625, 0.5, 0.375, 0.25]
HORIZON = 100_000
SEEDS = 50

# %%
final = {}
for i, trust in enumerate(["local", "shuffle", "secure", "central"]):
    settings = {"trust": trust, "epsilon": 0.25, "delta": 1e-6, "horizon": HORIZON}
    env = gym.make("PrivateBandit-v0", means=MEANS, **settings)
    result = ldp_envs.evaluate(env, "klucb" if trust == "local" else "dp-klucb", SEEDS)
    print(f"{trust}: regret {result.mean[-1]:.0f}. {result.guarantee}")
    result.plot(label=trust, color=f"C{i}", linestyle=":" if trust == "central" else "-")
    final[trust] = result.mean[-1]
plt.title("KL-UCB and DP-KLUCB under four kinds of trust, ε = 0.25")
plt.savefig("04_trust.png")
plt.show()

# %% [markdown]
# Trusting nobody costs about ten times the regret of trusting a curator, and a shuffler lies in
# between. Secure aggregation matches the curator without needing one. How?
#
# ## Secret sharing
#
# Each user splits their number into random shares that add up to it modulo 2⁶⁴. Each server adds
# the shares that it holds. Only the servers' totals are put together.

# %%
clicks = [1, 0, 1, 1, 0]
shares = [split(click, servers=3) for click in clicks]
print("server 0 holds:", [int(user[0]) for user in shares])
totals = [sum(int(user[server]) for user in shares) % 2**64 for server in range(3)]
print("the totals combine to", combine(totals))

# %% [markdown]
# Server 0 holds only huge random numbers, and still the sum is exactly 3.
#
# ## Cryptography is not enough
#
# It hides the inputs, but not the result. Here are the first releases of a secure run with the
# noise turned off, on an arm that always pays.

# %%
env = gym.make("PrivateBandit-v0", means=[1.0], trust="secure", epsilon=math.inf)
env.reset()
print([env.step(0)[1] for _ in range(7)])
print(ldp_envs.guarantee(env))

# %% [markdown]
# The batches of 1, 2 and 4 users sum to 1, 2 and 4, so we know that all seven clicked.
#
# ## Computing under encryption
#
# A homomorphic scheme lets one server add, or multiply, numbers that it cannot read.

# %%
try:
    print("encrypted sum:", secure_sum(clicks, carrier="encrypted"))
    rsa = TextbookRSA()
    print("encrypted product of 6 and 7:", rsa.product([6, 7]))
    print("RSA encrypts a number the same way twice:", rsa.encrypt(7) == rsa.encrypt(7))
except ImportError as missing:
    print(missing)

# %% [markdown]
# ## Exercises
#
# 1. Redraw the picture at ε = 1. Is the shuffler still worth having?
# 2. Textbook RSA repeats itself. How would a server that has the public key read a click?
# 3. You know four users' clicks and the exact sum of five. What do you learn? And with Laplace
#    noise of scale 1/ε on the sum?
# 4. Time 200 steps with `carrier="encrypted"` and with `carrier="shares"`, under one seed. Compare
#    the rewards too.
