# %% [markdown]
# # 11. Is my new algorithm any good?
#
# **After this lesson you can**
#
# - argue that an algorithm is private, and audit its code;
# - compare it fairly with published ones;
# - find out which of your ideas earned the gain.
#
# ## The idea
#
# Our agent is a trusted curator. It sees raw rewards, and the arms that it plays must hide them.
# AdaP-UCB (Azize and Basu, NeurIPS 2022) does that by playing an arm for a whole *batch* of steps,
# with batches that double in size. It adds Laplace noise to each batch's sum, and judges an arm by
# its last batch alone. That throws away half of the rewards. **Why not keep every noisy sum?**
#
# Say that an arm has had $B$ batches, with $N$ rewards in all, and that its noisy sums add up to
# $S$. A reward in $[0, 1]$ has a variance of at most $1/4$, and Laplace noise of scale
# $1 / \varepsilon$ has $2 / \varepsilon^2$. So the estimate $S / N$ has a variance of at most
#
# $$V = \frac{N / 4 + 2B / \varepsilon^2}{N^2}.$$
#
# As in UCB, at step $t$ we give the next batch to the arm with the largest *index*
#
# $$\frac{S}{N} + \sqrt{2 V \ln t}.$$
#
# We call this `PooledUCB`. Its bonus treats the noise as if it were Gaussian, so we claim no
# theorem about its regret. Nor is pooling our invention: the library's `dp-klucb` also keeps every
# batch.
#
# ## Why it is private
#
# A user's reward is clipped to $[0, 1]$ and joins one batch, so it moves one sum by at most 1. That
# sum is released once, with noise of scale $1 / \varepsilon$, which costs $\varepsilon$. Every
# choice of an arm is computed from released sums alone. Computing with what is already released is
# called *post-processing*, and costs nothing more. So pooling is free.
#
# ## The code
#
# `@ldp_envs.compiled` turns the class into machine code when it first plays. `guarantee` states our
# claim, which every result then carries. With `pool=False` the agent forgets all but an arm's last
# batch. Switching off one idea to see what it is worth is called an *ablation*.
#
# `GridNoise` adds the Laplace noise, and `summable` keeps the sums exact. Without them, the
# rounding of floats would break the argument above.

# %%
import math
from functools import partial

import gymnasium as gym
import matplotlib.pyplot as plt
import numpy as np

import ldp_envs
from ldp_agents import AdaPKLUCB, AdaPUCB
from ldp_envs.accounting import Release
from ldp_envs.audit import audit_agent
from ldp_envs.mechanisms import GridNoise

ldp_envs.use_style()


@ldp_envs.compiled
class PooledUCB:
    adds_own_noise = True

    def __init__(self, env, seed=None, epsilon=1.0, pool=True):
        self.rng, self.epsilon, self.pool = ldp_envs.make_rng(seed), epsilon, pool
        self.noise = GridNoise(epsilon=epsilon)
        self.guarantee = ldp_envs.Guarantee((Release("reward", epsilon),), trust="central")
        self.sums, self.counts, self.batches = np.zeros((3, env.action_space.n))  # S, N and B
        self.sizes = np.ones(env.action_space.n)  # of each arm's next batch
        self.t, self.arm, self.filled, self.raw_sum = 1, 0, 0, 0.0

    def act(self, obs):
        if self.filled == 0:
            self.arm = self.choose()
        return self.arm

    def choose(self):
        if self.counts.min() == 0:
            return np.argmin(self.counts)
        variance = (self.counts / 4 + 2 * self.batches / self.epsilon**2) / self.counts**2
        return np.argmax(self.sums / self.counts + np.sqrt(2 * variance * math.log(self.t)))

    def update(self, obs, action, reward, next_obs):
        self.t += 1
        self.filled += 1
        self.raw_sum += self.noise.summable(min(max(reward, 0.0), 1.0))
        if self.filled == self.sizes[action]:
            self.release(action)

    def release(self, arm):
        if not self.pool:
            self.sums[arm] = self.counts[arm] = self.batches[arm] = 0.0
        self.sums[arm] += self.noise.add(self.raw_sum, self.rng)
        self.counts[arm] += self.filled
        self.batches[arm] += 1
        self.sizes[arm] *= 2
        self.filled, self.raw_sum = 0, 0.0


# %% [markdown]
# ## Audit it
#
# The argument was about the idea, and the audit of lesson 9 tests the code. An audit that finds
# nothing means little unless it could have found something. Its line "Power" says what it would
# have seen in the arms, but arms show less than the sums behind them. So we also run a *control*:
# the same agent with a quarter of the noise, which still claims $\varepsilon = 1$.

# %%
DRAWS = 2000
audit = audit_agent(PooledUCB, epsilon=1.0, horizon=7, draws=DRAWS)
control = audit_agent(partial(PooledUCB, epsilon=4.0), epsilon=1.0, horizon=7, draws=DRAWS)
print(audit, control, sep="\n\n")

# %% [markdown]
# The control is caught, and our agent is not. That is evidence and no proof: exercise 1 has a bug
# that this audit misses.
#
# ## Compare it
#
# The env adds no noise, since these agents add their own. We use five evenly spaced arms, dealt
# anew for each seed, and the AdaP paper's two algorithms as the *baselines* to beat. All agents
# meet the same seeds, so `compare` can take the difference seed by seed, and give its 95% interval.
# `engine="compiled"` makes it an error if an agent cannot be compiled.

# %%
HORIZON = 100_000
SEEDS = 50
means = [0.75, 0.625, 0.5, 0.375, 0.25]
env = gym.make("PrivateBandit-v0", means=means, shuffle=True, epsilon=math.inf, horizon=HORIZON)
agents = {
    "AdaP-UCB": AdaPUCB,
    "AdaP-KLUCB": AdaPKLUCB,
    "ours, without pooling": partial(PooledUCB, pool=False),
    "ours": PooledUCB,
}
levels = [0.1, 0.3, 1.0, 3.0]
results = {
    (name, epsilon): ldp_envs.evaluate(
        env, partial(agent, epsilon=epsilon), SEEDS, engine="compiled"
    )
    for name, agent in agents.items()
    for epsilon in levels
}
ours = results["ours", 1.0]
print(ours.guarantee)
for name in list(agents)[:-1]:
    gap = ldp_envs.compare(ours, results[name, 1.0])
    print(f"ours − {name}: {gap.difference:.0f} ± {gap.margin:.0f}")

# %% tags=["hide-input"]
figure, (top, bottom) = plt.subplots(2, figsize=(6.4, 7))
for i, name in enumerate(agents):
    line = {"color": f"C{i}", "linestyle": [":", "-.", "--", "-"][i], "label": name}
    results[name, 1.0].plot(top, **line)
    row = [results[name, epsilon] for epsilon in levels]
    bottom.errorbar(levels, [r.mean[-1] for r in row], [r.margin[-1] for r in row], **line)
top.set_title("At ε = 1")
bottom.set(xscale="log", yscale="log", xlabel="ε", ylabel="final regret", title="At each ε")
bottom.set_xticks(levels, map(str, levels))
ticks = [100, 300, 1000, 3000]
bottom.set_yticks(ticks, map(str, ticks))
bottom.minorticks_off()
figure.savefig("11_comparison.png")
plt.show()

# %% [markdown]
# Our agent has a fraction of either baseline's regret, at every ε. The upper panel's curves are
# staircases, since regret stands still during each long batch of the best arm.
#
# It is tempting to write "pooling cuts regret sixfold". The ablation shows that this is false:
# without pooling, our agent keeps nearly all of its lead. Most of the gain comes from our narrow
# bonus, where the baselines use the wide ones that their theorems need. Pooling itself saves about
# 30% at ε = 1. At ε = 0.3 and below it shows no gain, since each old batch brings few rewards and a
# whole draw of noise. That smaller claim, on this one problem, is what we have shown.
#
# ## Check yourself
#
# <details><summary>The agent uses each noisy sum in thousands of decisions. Why does that cost no
# more ε?</summary>
#
# The noise is drawn once. Every later use is post-processing of that one release.
#
# </details>
#
# <details><summary>Why audit an agent that we know to be broken?</summary>
#
# To show that the audit can catch an agent of this kind. Otherwise a pass might only mean that it
# is blind.
#
# </details>
#
# <details><summary>A method with three new ideas beats its baseline. Which idea works?</summary>
#
# The comparison cannot say. Switch the ideas off one at a time, and measure again.
#
# </details>
#
# ## Exercises
#
# 1. Plant a common bug: give a batch's sum the noise that suits its mean, of scale
#    `1 / (epsilon * filled)`. Does the regret give it away? Does `audit_agent`? Then audit one
#    batch's release alone, with `audit_mechanism`.
# 2. Multiply the bonus by 0.25, 0.5, 1 and 2. Compare the median, the mean and the worst of 200
#    seeds. Which would you report?
# 3. Run your agent on a harder problem, with 20 arms of which two are close:
#    `n_arms=20, rival=0.02` in place of `means` and `shuffle`. Does pooling still help?
