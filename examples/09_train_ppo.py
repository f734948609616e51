# %% [markdown]
# # 9. Does PPO explore better than Thompson sampling?
#
# There are two fair ways to ask, with different answers. This lesson needs the `sb3` extra.

# %%
import gymnasium as gym
import matplotlib.pyplot as plt
import torch
from stable_baselines3 import PPO

import ldp_envs
from ldp_agents import Greedy, Thompson, Uniform
from ldp_envs.sb3 import Pretrained, as_vec_env, regret_while_learning

ldp_envs.use_style()
torch.set_num_threads(1)
figure, (left, right) = plt.subplots(1, 2, figsize=(12, 4.2))

# %% [markdown]
# ## Regret while learning
#
# PPO starts untrained on one problem, as Thompson sampling does, and every step counts.

# %%
HORIZON = 2048
env = gym.make("PrivateBandit-v0", means=[0.9, 0.7, 0.5, 0.3, 0.1], epsilon=1.0, horizon=HORIZON)
learning = {
    "Uniform": ldp_envs.evaluate(env, Uniform, 10, engine="python"),
    "PPO": regret_while_learning(env, PPO, seeds=3, n_steps=128, n_epochs=4, gamma=0),
    "Thompson": ldp_envs.evaluate(env, Thompson, 20, engine="python"),
}
for name, result in learning.items():
    print(result)
    result.plot(left, label=name)
left.set_title("While learning one problem, from step 0")

# %% [markdown]
# PPO has several times Thompson's regret.
#
# ## Train, then test on unseen problems
#
# Now every episode has five new arms, so there is no best arm to memorise. PPO trains on more than
# a thousand such episodes, free of charge, and is then tested on others.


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
for name, result in tested.items():
    print(result)
    result.plot(right, label=name)
right.set_title("After training, on unseen problems")
figure.savefig("09_ppo.png")
plt.show()

# %% [markdown]
# Trained PPO has caught up with Thompson sampling. But a greedy rule that needs no training does at
# least as well: in 200 steps, Thompson sampling explores too much. Always show simple baselines.
#
# ## Exercises
#
# 1. Train on one fixed problem (`instance_seed=0`) and test on it. Why is the result meaningless?
# 2. Test the trained policy at `horizon=5000`. Who wins now?
# 3. Test it at ε = 0.25 and at ε = 4, without training again.
# 4. Compare `Pretrained(model, deterministic=True)` with the sampled actions used here.
