# %% [markdown]
# # 6. Where should the noise go?
#
# **After this lesson you can**
#
# - write LinUCB, which learns the best arm for each kind of user;
# - say what noise on an agent's input, model or output protects;
# - predict which of the three an agent can outgrow.
#
# So far one arm was best for everyone. Now each user arrives with a *context*, a vector $x$ of
# *features* such as age or interests, and the best arm depends on it. The context can be as
# sensitive as the click. **Should the noise go on the agent's input, on its model, or on its
# output?**
#
# ## LinUCB
#
# No two users are alike, so the agent cannot keep an average for each. It assumes that each arm $a$
# has a secret vector of *parameters* $\theta_a$, and that the expected reward is linear in the
# context. We write a click as $y = 1$ and no click as $y = -1$, and assume
# $E[y] = \theta_a \cdot x$.
#
# For each arm the agent keeps two sums over the users who were given that arm,
#
# $$A = I + \sum x x^\top, \qquad b = \sum y \, x.$$
#
# Then $\hat\theta = A^{-1} b$ is the least-squares fit. The identity matrix $I$ keeps the fit near
# 0 while data are few, which is called *ridge regression*. LinUCB (Li, Chu, Langford and Schapire
# 2010) adds a bonus to the prediction, as UCB did, and plays the arm with the highest
#
# $$\text{score} = \hat\theta \cdot x + \sqrt{x^\top A^{-1} x}.$$
#
# The bonus is large when the arm has met few users like this one. If every user had the single
# feature $x = 1$, then $A$ would be $1 + N$, and the bonus would shrink like UCB's $1/\sqrt{N}$.

# %%
import math
from functools import partial

import gymnasium as gym
import matplotlib.pyplot as plt
import numpy as np

import ldp_envs
from ldp_agents import JointLinUCB, LinUCB, Thompson, Uniform
from ldp_envs.mechanisms import KRR

ldp_envs.use_style()


class PlainLinUCB:
    def __init__(self, env, seed=None):
        arms, dim = env.action_space.n, env.observation_space.shape[0]
        self.A = np.array([np.eye(dim) for _ in range(arms)])
        self.b = np.zeros((arms, dim))

    def predict(self, x):
        """Each arm's predicted y, and its bonus."""
        solved = np.linalg.inv(self.A) @ x  # a row A⁻¹x for each arm
        return np.sum(self.b * solved, axis=1), np.sqrt(solved @ x)

    def act(self, obs):  # the observation is the user's context
        predictions, bonuses = self.predict(obs)
        return np.argmax(predictions + bonuses)

    def update(self, obs, action, reward, next_obs):
        self.A[action] += np.outer(obs, obs)
        self.b[action] += (2 * reward - 1) * obs


# %% [markdown]
# To watch it learn we take three arms and two features. Each context has length 1, so it is a point
# on a circle, and one angle describes the user.

# %%
THETAS = np.array([[0.8, 0.0], [-0.4, 0.7], [-0.4, -0.7]])
env = gym.make("PrivateLinearBandit-v0", theta=THETAS, epsilon=math.inf, horizon=1000)
angles = np.arange(361)
circle = np.column_stack([np.cos(np.radians(angles)), np.sin(np.radians(angles))])
truth = circle @ THETAS.T

agent, learned = PlainLinUCB(env), {}
obs, _ = env.reset(seed=0)
for users in range(1, 1001):
    action = agent.act(obs)
    next_obs, reward, *_ = env.step(action)
    agent.update(obs, action, reward, next_obs)
    obs = next_obs
    if users in (20, 1000):
        learned[users] = np.stack([agent.predict(x) for x in circle], axis=1)

# %% tags=["hide-input"]
figure, panels = plt.subplots(2, figsize=(6.4, 6), sharex=True, sharey=True)
for axes, (users, (fits, bonuses)) in zip(panels, learned.items(), strict=True):
    chosen = np.argmax(fits + bonuses, axis=1)
    for arm, (fit, bonus) in enumerate(zip(fits.T, bonuses.T, strict=True)):
        axes.plot(angles, truth[:, arm], ":", color=f"C{arm}")
        axes.plot(angles, fit, color=f"C{arm}", label=f"arm {arm}")
        axes.fill_between(angles, fit, fit + bonus, color=f"C{arm}", alpha=0.2, linewidth=0)
    axes.scatter(angles, np.full(len(angles), -1.3), c=[f"C{arm}" for arm in chosen], marker="|")
    axes.set(title=f"LinUCB after {users:,} users", ylabel="expected y")
axes.set_xlabel("the user's context, as an angle (°)")
axes.legend(loc="upper center", ncols=3)
figure.savefig("06_linucb.png")
plt.show()

# %% [markdown]
# Dotted lines are the truth, solid lines are the fits, and the shading on top of a fit is its
# bonus. The strip along the bottom shows which arm each user would get. After 20 users the fits are
# rough and the bonuses wide. After 1,000 the bonuses are thin, and nearly every user gets the arm
# whose dotted line is highest.
#
# ## LinUCB on real data
#
# Each step now shows the measurements of one of the Palmer penguins. The arms are the three
# species, and the reward says only whether the guess was right, so regret counts wrong guesses. The
# library's `LinUCB` follows the rule above, and widens its bonus when rewards are noised.

# %%
wrong = {}
figure, axes = plt.subplots(figsize=(6.4, 4))
for kind, epsilon, dash in [(Thompson, math.inf, "-"), (LinUCB, 1, "--"), (LinUCB, math.inf, "-")]:
    env = gym.make("PrivateDatasetBandit-v0", data="penguins", epsilon=epsilon)
    result = ldp_envs.evaluate(env, kind, seeds=5, engine="python")  # too short to compile
    label = f"{kind.__name__}, " + ("no privacy" if epsilon == math.inf else f"ε = {epsilon}")
    result.plot(axes, label=label, linestyle=dash)
    wrong[label] = result.mean[-1]
axes.set_title("Guessing the species of 333 penguins")
figure.savefig("06_penguins.png")
plt.show()
print(ldp_envs.guarantee(gym.make("PrivateDatasetBandit-v0", data="penguins", epsilon=1)))

# %% [markdown]
# Thompson sampling ignores the features, and is wrong more often than right. LinUCB beats it even
# with private rewards. But read the guarantee: only the reward is protected, and the agent still
# sees every feature.
#
# ## Three places for noise
#
# A user's data flow through the agent in three stages, and we can spend $\varepsilon = 1$ at any:
#
# $$\text{input } (x, y) \to \text{model } (A, b) \to \text{output}$$
#
# - **Input.** Each user noises their context and their reward, at $\varepsilon = 1/2$ each. Nobody
#   is trusted. But the agent must choose from a noisy $x$, so even with the true parameters it
#   would often choose wrongly.
# - **Model.** A curator sees the true data, and adds Gaussian noise to the running sums $A$ and $b$
#   (after Shariff and Sheffet 2018). The arm is chosen from the noisy sums and the true $x$. This
#   protects a user from anyone who sees the model or the other users' arms, and is called *joint*
#   privacy. The sums grow with every user, while their noise hardly does.
# - **Output.** The model is exact, and the chosen arm goes through randomised response: among $K$
#   arms it is kept with probability $e^\varepsilon/(e^\varepsilon + K - 1)$, and otherwise swapped
#   for another. This protects a user from someone who sees their one arm, and not from anyone who
#   sees the model.
#
# The three promises differ, although each has $\varepsilon = 1$. We expect noise on the input or
# the output to spoil a fixed share of decisions for ever, and noise on the model to be outgrown.


# %%
class NoisyChoice(PlainLinUCB):
    def __init__(self, env, seed=None):
        super().__init__(env)
        self.rng = np.random.default_rng(seed)
        self.response = KRR(1.0, env.action_space.n)  # randomised response among K values

    def act(self, obs):
        return int(self.response.privatize(super().act(obs), self.rng))


HORIZON = 12_000
linear = partial(gym.make, "PrivateLinearBandit-v0", n_arms=5, dim=5, horizon=HORIZON)
raw, noised = linear(epsilon=math.inf), linear(epsilon=0.5, context_epsilon=0.5)
runs = {  # an env, an agent and a number of seeds; the library's agents are faster than ours
    "uniform play": (raw, Uniform, 10),
    "noise on the input": (noised, LinUCB, 10),
    "noise on the output": (raw, NoisyChoice, 2),
    "noise on the model": (raw, partial(JointLinUCB, epsilon=1, delta=1e-5), 10),
    "no noise": (raw, PlainLinUCB, 2),
}
results, slopes = {}, {}
for label, (env, agent, seeds) in runs.items():
    result = results[label] = ldp_envs.evaluate(env, agent, seeds, checkpoints=100)
    slopes[label] = (result.mean[-1] - result.mean[-26]) / (HORIZON / 4)  # in the last quarter
    print(f"{label}: final slope {slopes[label]:.3f}")

# %% tags=["hide-input"]
lines = [("grey", ":"), ("C3", "-."), ("C1", "-"), ("C0", "--"), ("C4", "-")]
figure, axes = plt.subplots(figsize=(6.4, 4))
for (label, result), (colour, dash) in zip(results.items(), lines, strict=True):
    result.plot(axes, label=label, color=colour, linestyle=dash)
axes.set_title("Five arms, five features, ε = 1")
figure.savefig("06_contexts.png")
plt.show()

# %% [markdown]
# With noise on the input, the agent is hardly better than *uniform play*, which picks arms at
# random. Noise on the output gives a straight line too, about three quarters as steep. With noise
# on the model the curve bends, as predicted. So put the noise on what is learned from many users,
# and let each decision use the true context.
#
# ## Check yourself
#
# <details><summary>An arm has met thousands of young users and no old ones. For whom is its bonus
# large?</summary>
#
# For an old user. The bonus measures how little the arm knows about contexts like this one.
#
# </details>
#
# <details><summary>Why can a million users not make up for noise on the input?</summary>
#
# They make the model exact. But each decision still rests on one user's noisy context.
#
# </details>
#
# <details><summary>With noise on the model, what does someone learn who sees the arm that you were
# shown?</summary>
#
# Possibly a lot, since it was chosen from your true context. Joint privacy hides you in the model
# and in the other users' arms, and not in your own.
#
# </details>
#
# ## Exercises
#
# 1. Predict the final slope of `NoisyChoice` from that of uniform play.
# 2. `context_floor(noised)`, from `ldp_envs.experiments.floor`, gives the regret of an agent that
#    knows the true parameters and sees noisy contexts. Could any agent do much better than LinUCB?
# 3. `LocalLinUCB` trusts nobody. The user's device chooses the arm from the true context, and sends
#    noisy terms of $A$ and $b$. Does its curve bend? Try 400,000 users.
# 4. Remove the bonus, with `partial(LinUCB, alpha=0)`. Greedy play failed in lesson 2. Does it fail
#    on `raw`? Why?
