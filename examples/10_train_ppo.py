# %% [markdown]
# # 10. Can a network learn to explore?
#
# **After this lesson you can**
#
# - say how PPO improves a policy;
# - train a policy that beats Thompson sampling under local privacy;
# - test it fairly, on fresh problems and against a simple rule.
#
# UCB and Thompson sampling were designed by people. **Can a program find a better rule by
# practice?**
#
# PPO (proximal policy optimisation, Schulman et al. 2017) is a general method of reinforcement
# learning. Its *policy* is a neural network with weights $\theta$, which turns an observation $o$
# into a chance $\pi_\theta(a \mid o)$ for each arm $a$. It plays for a while, and estimates each
# action's *advantage* $A$: how much better things went after it than expected. Then it takes small
# steps that make the actions with a positive advantage likelier:
#
# $$\theta \leftarrow \theta + \eta \, A \, \nabla_\theta \ln \pi_\theta(a \mid o).$$
#
# The number $\eta$ is the size of a step. "Proximal" means that PPO stops pushing on a chance that
# has already moved far. The observation here sums up each arm's pulls and released rewards, so a
# policy could learn a rule such as UCB.
#
# This lesson needs the `sb3` extra, which installs stable-baselines3 and torch.

# %%
from functools import partial

import gymnasium as gym
import matplotlib.pyplot as plt
import numpy as np

import ldp_envs
from ldp_agents import Greedy, Thompson, Uniform

try:
    import torch
    from stable_baselines3 import PPO

    from ldp_envs.sb3 import Pretrained, regret_while_learning, train
except ImportError:
    raise ImportError(
        "This lesson needs the sb3 extra. "
        'In a clone, run: make lessons EXTRAS=sb3, or: pip install ".[sb3]"'
    ) from None

ldp_envs.use_style()
torch.set_num_threads(1)

# %% [markdown]
# ## Learning on the job
#
# First, PPO starts untrained on one problem, as Thompson sampling does, and every step counts.

# %%
means = [0.9, 0.7, 0.5, 0.3, 0.1]
env = gym.make("PrivateBandit-v0", means=means, shuffle=True, epsilon=1.0, horizon=2048)
learning = {
    "Uniform": ldp_envs.evaluate(env, Uniform, 5, engine="python"),
    "PPO": regret_while_learning(env, PPO, seeds=3, n_steps=128, n_epochs=4, gamma=0),
    "Thompson": ldp_envs.evaluate(env, Thompson, 10, engine="python"),
}
for name, result in learning.items():
    print(f"{name}: regret {result.mean[-1]:.0f} ± {result.margin[-1]:.0f}")

# %% [markdown]
# PPO has several times Thompson sampling's regret. It must learn from scratch that rewarded arms
# are worth repeating, while Thompson sampling was built knowing what a bandit is.
#
# ## Practice first
#
# So let it practise, on made-up problems. Each episode has five new arms, with means drawn
# uniformly from 0 to 1, so there is no best arm to memorise. The only thing to learn is *how to
# explore*. The library's `train` runs PPO with three aids:
#
# - One small network scores every arm, so each step teaches it about all of them.
# - A step is a *decision*, which pulls an arm several times. Episodes are then short, and it is
#   easier to tell which choice mattered.
# - The reward is minus the true regret, which has no noise. That is allowed only because the
#   problems are made up. The policy itself sees nothing but releases.

# %%
env = gym.make("PrivateBandit-v0", n_arms=5, horizon=200, epsilon=1.0)
model = train(env, decisions=200_000)

# %% tags=["hide-input"]
began, _, regrets = model.learning_curve.T
parts = np.array_split(np.arange(len(began)), 15)
practice = [regrets[part].mean() for part in parts]
figure, axes = plt.subplots(figsize=(6.4, 3.4))
axes.plot([began[part].mean() for part in parts], practice, "ko-")
axes.set(xlabel="decisions of practice", ylabel="mean regret of an episode", ylim=(0, None))
axes.set_title(f"PPO practises on {len(began):,} episodes")
figure.savefig("10_practice.png")
plt.show()

# %% [markdown]
# At first the policy plays at random. By the end it has about a third of that regret.
#
# ## The test
#
# `Pretrained` freezes the policy, and we test it on 2,000 problems that it has never met. Beside
# Thompson sampling we put a simple rule, which tries each arm five times and then always plays the
# best average. All three meet the same problems, so `compare` can take the difference problem by
# problem. Its ± is a 95% confidence interval, about two standard errors each way.

# %%
agents = {
    "Thompson": Thompson,
    "Greedy, 5 tries": partial(Greedy, tries=5),
    "PPO": Pretrained(model),
}
tested = {name: ldp_envs.evaluate(env, agent, seeds=2000) for name, agent in agents.items()}
for name, result in tested.items():
    print(f"{name}: regret {result.mean[-1]:.1f} ± {result.margin[-1]:.1f}")

gaps = {name: ldp_envs.compare(tested["PPO"], tested[name]) for name in agents if name != "PPO"}
for name, gap in gaps.items():
    print(f"PPO − {name}: {gap.difference:.1f} ± {gap.margin:.1f}")

# %% tags=["hide-input"]
figure, axes = plt.subplots(figsize=(6.4, 4))
for name, result in tested.items():
    result.plot(axes, label=name)
axes.set_title("After practice, on fresh problems, at ε = 1")
figure.savefig("10_ppo.png")
plt.show()

# %% [markdown]
# The trained policy wins. It has about 30% less regret than Thompson sampling, a lead of more than
# ten standard errors. The simple rule shows where part of that comes from: in 200 steps Thompson
# sampling explores too much, as it did in lesson 7, and merely exploring less helps. But the policy
# is clearly ahead of that rule too.
#
# It also knows what the others were never told: how the means are drawn, and when the episode ends.
# So the claim is "better on problems like those it practised on", and exercise 2 tries others.
#
# ## Check yourself
#
# <details><summary>PPO lost the first comparison and won the second. What changed?</summary>
#
# In the first, all its learning counted as regret. In the second it practised free of charge, with
# three aids, and only the test counted. The two kinds of number must never share a table.
#
# </details>
#
# <details><summary>Why must the test use fresh problems?</summary>
#
# A policy can memorise the problems that it practised on. That shows nothing about how it explores.
#
# </details>
#
# <details><summary>Could we call train on real users' clicks, and keep their guarantee?</summary>
#
# No. Training reads the true regret, which is not private. Train on made-up problems, and let only
# the finished policy meet real users.
#
# </details>
#
# ## Exercises
#
# 1. On two arms the best possible play is known. Train with `n_arms=2, horizon=100`, and compare
#    the policy and Thompson sampling with `ldp_envs.optimal_regret(env)`.
# 2. Test the lesson's policy at `horizon=20_000`, without training again. Does it keep its lead
#    over Thompson sampling? Compare the medians as well as the means.
# 3. Train stable-baselines3's own `PPO("MlpPolicy", env)` for 20,000 steps on one fixed problem,
#    `means=[0.3, 0.1, 0.9, 0.2, 0.4]`. Test `Pretrained(model, deterministic=True)` on it. Why is
#    the result meaningless? Test again with `shuffle=True`.
