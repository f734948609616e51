# %% [markdown]
# # 10. Does PPO explore better than Thompson sampling?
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
# There are two fair ways to compare it with Thompson sampling, and they give different answers.
# This lesson needs the `sb3` extra, which installs stable-baselines3.

# %%
import gymnasium as gym
import matplotlib.pyplot as plt
import torch
from stable_baselines3 import PPO

import ldp_envs
from ldp_agents import Greedy, Thompson, Uniform
from ldp_envs.sb3 import Pretrained, as_vec_env, regret_while_learning, train

ldp_envs.use_style()
torch.set_num_threads(1)

# %% [markdown]
# ## Regret while learning
#
# PPO starts untrained on one problem, as Thompson sampling does, and every step counts.

# %%
HORIZON = 2048
means = [0.9, 0.7, 0.5, 0.3, 0.1]
env = gym.make("PrivateBandit-v0", means=means, shuffle=True, epsilon=1.0, horizon=HORIZON)
learning = {
    "Uniform": ldp_envs.evaluate(env, Uniform, 10, engine="python"),
    "PPO": regret_while_learning(env, PPO, seeds=3, n_steps=128, n_epochs=4, gamma=0),
    "Thompson": ldp_envs.evaluate(env, Thompson, 20, engine="python"),
}
print(*learning.values(), sep="\n")

# %% [markdown]
# PPO has several times Thompson sampling's regret. It must learn from scratch that rewarded arms
# are worth repeating, while Thompson sampling was built knowing what a bandit is.
#
# ## Train, then test on unseen problems
#
# Now every episode has five new arms, so there is no best arm to memorise. PPO trains on more than
# a thousand such episodes, free of charge, and is then tested on others. The recipe's
# `gamma` says how much later rewards count, which is what can make exploring worth its while. We
# add a simple baseline, which tries each arm five times and then always plays the best average.


# %%
def PatientGreedy(env, seed):
    return Greedy(env, seed=seed, tries=5)


TRAINING_STEPS = 250_000
TESTS = 200
task = {"n_arms": 5, "horizon": 200, "epsilon": 1.0}
envs = as_vec_env(gym.make_vec("PrivateBandit-v0", 32, **task))
recipe = {"n_steps": 64, "batch_size": 512, "n_epochs": 4, "gamma": 0.9, "gae_lambda": 0.3}
model = PPO("MlpPolicy", envs, learning_rate=1e-3, seed=0, **recipe).learn(TRAINING_STEPS)

env = gym.make("PrivateBandit-v0", **task)
agents = {"Thompson": Thompson, "Greedy, 5 tries": PatientGreedy, "PPO": Pretrained(model)}
tested = {
    name: ldp_envs.evaluate(env, agent, TESTS, engine="python") for name, agent in agents.items()
}
print(*tested.values(), sep="\n")
gaps = {name: ldp_envs.compare(tested["PPO"], tested[name]) for name in list(agents)[:2]}
print(*gaps.values(), sep="\n")

# %% [markdown]
# Trained PPO is ahead of Thompson sampling. But so is the greedy rule, which needs no training, and
# the printed difference between those two is within its margin. In 200 steps Thompson sampling
# explores too much, as it did in lesson 7, and PPO has learned to explore less. Without the simple
# baseline, we might have believed that it had found something deep.
#
# ## The same algorithm, with a network built for the job
#
# `MlpPolicy` must discover for each of the five arms anew what makes an arm worth pulling. The
# library's `ArmPolicy` has one small network that scores every arm, so each step teaches it about
# all of them. Its training helps in two more ways. A step is a *decision*, which pulls an arm
# several times, so an episode is shorter. And the reward is minus the true regret, which has no
# noise. That is allowed only because the problems are made up: in the test it sees releases alone.

# %%
DECISIONS = 200_000
tested["PPO, ArmPolicy"] = ldp_envs.evaluate(env, Pretrained(train(env, DECISIONS)), TESTS)
for name in ["Thompson", "Greedy, 5 tries"]:
    print(ldp_envs.compare(tested["PPO, ArmPolicy"], tested[name]))

# %%
figure, (left, right) = plt.subplots(1, 2, figsize=(12, 4.2))
for axes, results in [(left, learning), (right, tested)]:
    for name, result in results.items():
        result.plot(axes, label=name, **({"color": "C3", "ls": "--"} if name == "PPO" else {}))
left.set_title("While learning one problem, from step 0")
right.set_title("After training, on unseen problems")
figure.savefig("10_ppo.png")
plt.show()

# %% [markdown]
# On the left, PPO stays nearer to uniform play than to Thompson sampling. On the right, `ArmPolicy`
# ends well below Thompson sampling. It is below the greedy rule too, though 200 tests are too few
# to be sure of that. Part of its lead is knowledge that those two lack: it has learned how the
# means are drawn, and when the episode ends. On problems of another kind it can lose badly, as the
# manual's page on reinforcement learning shows.
#
# ## Exercises
#
# 1. Train for 30,000 steps on one fixed problem, `means=[0.3, 0.1, 0.9, 0.2, 0.4]`, and test the
#    likeliest actions on it. Why is the result meaningless? Test again with `shuffle=True`.
# 2. Test the lesson's `MlpPolicy` at `horizon=2000`, without training again. Does it keep its
#    lead over Thompson sampling?
# 3. Compare `Pretrained(model, deterministic=True)`, which always plays the policy's likeliest arm,
#    with the sampled actions used here. Look at the worst runs as well as the mean.
