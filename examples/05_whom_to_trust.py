# %% [markdown]
# # 5. Whom should users trust?
#
# **After this lesson you can**
#
# - name four trust models, and say whom a user relies on in each;
# - work out how much noise each leaves in an average;
# - add up secrets that no server can read, and say why the sum still needs noise.
#
# In lesson 4 users trusted nobody, and each added enough noise to hide alone. But the agent needs
# only sums. If someone can be trusted to add up a *batch* of $n$ rewards, one dose of noise can
# hide all $n$ users. A *trust model* says who that someone is. **What does trust buy, at the same
# ε?**
#
# - **Local:** nobody. Each report gets the full noise.
# - **Shuffle:** a *shuffler*, who hides who sent which report. Each report gets less noise.
# - **Secure:** several servers that do not all conspire. The sum gets the noise, and each user adds
#   a part of it.
# - **Central:** a *curator*, who sees every true reward, and adds the noise to the sum.
#
# ## The noise in a batch's mean
#
# Under local privacy $n$ independent noises add up, and averaging shrinks them only by $\sqrt{n}$.
# A curator adds Laplace noise of scale $1/\varepsilon$ once, since one user can move the sum by at
# most 1. So the noise in the mean has the standard deviation
#
# $$\text{local} \approx \frac{1}{\varepsilon \sqrt{n}}, \qquad
#   \text{central} = \frac{\sqrt{2}}{\varepsilon n}.$$
#
# Chance alone gives a mean of $n$ clicks an error of up to $1/(2\sqrt{n})$. The curator's noise
# soon falls below that, and local noise never does at a small $\varepsilon$. A shuffler lets each
# user hide among the others' flips, so that larger batches need fewer flips. That guarantee needs
# a $\delta$ (Feldman, McMillan and Talwar 2021).

# %%
import math
from functools import partial

import gymnasium as gym
import matplotlib.pyplot as plt
import numpy as np

import ldp_envs
from ldp_agents import DPKLUCB, KLUCB
from ldp_envs.secure import TextbookRSA, combine, secure_sum, split

ldp_envs.use_style()
MEANS = [0.75, 0.625, 0.5, 0.375, 0.25]
EPSILON = 0.25
HORIZON = 100_000
SEEDS = 20
TRUSTS = ["local", "shuffle", "secure", "central"]
bandit = partial(gym.make, "PrivateBandit-v0", means=MEANS, shuffle=True, horizon=HORIZON)
envs = {trust: bandit(trust=trust, epsilon=EPSILON, delta=1e-6) for trust in TRUSTS}

# %% [markdown]
# (`shuffle=True` deals the arms, as before. It has nothing to do with `trust="shuffle"`.)
#
# We play KL-UCB, which is UCB with a tighter bonus, on the local reports. On batches we play its
# relative DP-KLUCB (Azize et al. 2025), whose bonus also allows for the noise in a sum.

# %%
results = {}
for trust, env in envs.items():
    result = results[trust] = ldp_envs.evaluate(env, KLUCB if trust == "local" else DPKLUCB, SEEDS)
    print(f"{trust}: regret {result.mean[-1]:.0f} ± {result.margin[-1]:.0f}")
    print(result.guarantee, end="\n\n")

# %% tags=["hide-input"]
LINES = {
    "local": {"color": "C3", "linestyle": "-"},
    "shuffle": {"color": "C4", "linestyle": "--"},
    "secure": {"color": "C2", "linestyle": "-"},
    "central": {"color": "C0", "linestyle": ":", "linewidth": 3},
}
figure, (top, bottom) = plt.subplots(2, figsize=(6.4, 7))
sizes, noise = 2 ** np.arange(14), {}
for trust, env in envs.items():
    if trust == "local":
        noise[trust] = np.sqrt(math.exp(EPSILON) / sizes) / math.expm1(EPSILON)  # the exact form
    else:
        noise[trust] = np.array(ldp_envs.feedback(env).batches.deviations[: len(sizes)]) / sizes
    top.loglog(sizes, noise[trust], label=trust, **LINES[trust])
    results[trust].plot(bottom, label=trust, **LINES[trust])
top.loglog(sizes, 0.5 / np.sqrt(sizes), "-.", color="grey", label="chance alone")
top.set(xlabel="users in the batch", ylabel="standard deviation", title="Noise in a batch's mean")
top.legend()
bottom.set_title(f"Regret under four kinds of trust, ε = {EPSILON}")
figure.savefig("05_trust.png")
plt.show()

# %% [markdown]
# The upper panel shows that the shuffler is no help to a small batch, and a great help to a large
# one. The secure servers have the curator's noise, so their regrets differ only by luck. In the
# lower panel, trusting nobody costs more than ten times as much as trusting a curator, and the
# shuffler lies between.
#
# In a notebook, switch the trust model below, and then raise $\varepsilon$. When does trust stop
# being worth much?

# %% active="ipynb"
# from ldp_envs.widgets import explore
#
# explore(epsilon=0.25, trust="central")

# %% [markdown]
# ## Why the curves are staircases
#
# A reward may enter only one sum, or its values of $\varepsilon$ would add up. So each arm's
# rewards are held back in batches of 1, 2, 4, 8, ... pulls, and a sum is released when its batch is
# full. Small batches let the agent react early, and doubling keeps the doses of noise few: $N$
# pulls need only about $\log_2 N$ of them.
#
# The agent learns nothing in the middle of a batch, so it plays each batch to the end. During batch
# $k$ of an arm with the gap $\Delta$, regret climbs by
#
# $$\Delta \cdot 2^k, \qquad k = 0, 1, 2, \ldots,$$
#
# and during a batch of the best arm it stays flat. Here is one run under the shuffler.

# %%
env = envs["shuffle"]
agent = DPKLUCB(env, seed=0)
obs, _ = env.reset(seed=0)
means, played = ldp_envs.ground_truth(env).means, []
for _ in range(HORIZON):
    action = agent.act(obs)
    next_obs, reward, *_ = env.step(action)
    agent.update(obs, action, reward, next_obs)
    obs = next_obs
    played.append(means[action])
gaps = means.max() - np.array(played)

# %% tags=["hide-input"]
figure, (top, bottom) = plt.subplots(2, figsize=(6.4, 5), sharex=True)
top.plot(played, "|", color="C4")
top.set(ylabel="mean of the arm played", yticks=MEANS, title="One run of DP-KLUCB")
bottom.plot(np.cumsum(gaps), color="C4")
best_steps = np.flatnonzero(gaps == 0)  # its batches end at its pulls number 1, 3, 7, 15, ...
ends = best_steps[2 ** np.arange(1, int(math.log2(len(best_steps) + 1)) + 1) - 2]
bottom.plot(ends, np.cumsum(gaps)[ends], "ko", markersize=4, label="a batch of the best arm ends")
bottom.legend(loc="lower right")
bottom.set(xlabel="step", ylabel="regret so far")
figure.savefig("05_staircase.png")
plt.show()

# %% [markdown]
# Each climb below lines up with a visit to worse arms above. The flat stretches are made of the
# best arm's batches, each twice as long as the one before. Only at a dot, where one ends, does the
# agent choose again. Sometimes it stays, and sometimes $\ln t$ has raised a worse arm's bonus
# enough to earn it another batch. All runs have the same batch sizes, so their dots fall at about
# the same steps, and the stairs survive averaging.
#
# ## A sum without a curator
#
# In *secret sharing*, each user splits their number $x$ into one *share* for each server. All but
# the last are uniformly random, and the last is chosen so that
#
# $$x = r_1 + r_2 + r_3 \pmod{2^{64}}.$$
#
# Any two of the three shares are pure noise. Each server adds up the shares that it holds, and only
# the servers' totals are put together. This is called *secure aggregation*.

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
# Secret sharing hides the inputs, but not what the result says about them. Here are the first
# releases of a secure run with the noise turned off, on an arm that always pays. A step that does
# not fill a batch gives 0.

# %%
env = gym.make("PrivateBandit-v0", means=[1.0], trust="secure", epsilon=math.inf)
env.reset()
exact_sums = [env.step(0)[1] for _ in range(7)]
print(exact_sums)
print(ldp_envs.guarantee(env))

# %% [markdown]
# The batches of 1, 2 and 4 users sum to 1, 2 and 4, so we know that all seven clicked. That is why
# each user also adds a small part of the noise before sharing. The parts add up to a whole-number
# version of the curator's noise, and nobody ever holds the exact sum.
#
# ## Computing under encryption
#
# A *homomorphic* cipher $E$ lets a single server compute on numbers that it cannot read. Some
# ciphers can add. Textbook RSA, $E(m) = m^e \bmod N$ with the public key $(e, N)$, can multiply:
# $E(a) \, E(b) = E(ab) \pmod N$. This cell needs the `crypto` extra.

# %%
try:
    print("encrypted sum:", secure_sum(clicks, carrier="encrypted"))
    rsa = TextbookRSA()
    print("encrypted product of 6 and 7:", rsa.product([6, 7]))
    print("RSA encrypts a number the same way twice:", rsa.encrypt(7) == rsa.encrypt(7))
except ImportError:
    print("This cell needs the crypto extra. The rest of the lesson does not.")
    print('In a clone, run: make lessons EXTRAS=crypto, or: pip install ".[crypto]"')

# %% [markdown]
# ## Check yourself
#
# <details><summary>A batch grows from 100 users to 10,000. By how much does the noise in its mean
# shrink?</summary>
#
# Tenfold under local privacy, and a hundredfold under a curator.
#
# </details>
#
# <details><summary>Why not release an arm's noisy sum after every pull?</summary>
#
# Each reward would then enter many sums, and each of them would cost its user another
# $\varepsilon$.
#
# </details>
#
# <details><summary>No server can read a report. Is that differential privacy?</summary>
#
# Not by itself. An exact sum can give its parts away, however safely it was computed. It needs
# noise too.
#
# </details>
#
# ## Exercises
#
# 1. Compare the local, shuffle and central models at $\varepsilon = 1$. Is the shuffler still worth
#    having?
# 2. A run ends with an arm at 1,023 pulls and a gap of 0.125. How much regret has that arm cost,
#    and how high would its next stair be? Check in `result.pulls` that pulls stop at such numbers.
# 3. You know the clicks of four users and the exact sum of five. What do you learn? How sure can
#    you become when the sum has Laplace noise of scale $1/\varepsilon$, at $\varepsilon = 0.25$?
# 4. Users encrypt 2 for no click and 3 for a click with textbook RSA. How can a server count the
#    clicks by multiplying? How can it read each click, with only the public key?
