# %% [markdown]
# # 5. Where should the noise go when users have features?
#
# A contextual agent sees each user's features before it chooses. Now the features are sensitive as
# well. **Should we noise the input, the model's parameters or the output?**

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
figure, (left, right) = plt.subplots(1, 2, figsize=(12, 4.2))

# %% [markdown]
# ## LinUCB on real data
#
# Each step shows one of the Palmer penguins' measurements. The agent guesses the species, and
# learns only whether it was right. Regret counts the wrong guesses.

# %%
for kind, epsilon, dash in [(Thompson, math.inf, "-"), (LinUCB, 1, "--"), (LinUCB, math.inf, "-")]:
    env = gym.make("PrivateDatasetBandit-v0", data="penguins", epsilon=epsilon)
    result = ldp_envs.evaluate(env, kind, seeds=50, engine="python")  # quicker than compiling
    print(result)
    result.plot(left, label=f"{kind.__name__}, ε = {epsilon}", linestyle=dash)
left.set_title("333 penguins")
print(ldp_envs.guarantee(gym.make("PrivateDatasetBandit-v0", epsilon=1)))

# %% [markdown]
# Thompson sampling ignores the features and is wrong most of the time. LinUCB uses them, and beats
# it even with private rewards. But read the guarantee: the features are visible.
#
# ## Three places for noise
#
# We move to a synthetic problem with many more users, and spend ε = 1 in each of three ways.
#
# - **Input.** Each user noises their features and reward, at ε = ½ each. Nobody is trusted.
# - **Model parameters.** A curator sees the raw data and noises the regression's sums. That
#   protects a user from everyone who sees the model or other users' arms.
# - **Output.** The model is exact, and the chosen arm goes through randomised response. That
#   protects a user from whoever sees their one arm, and from nobody who sees the model.


# %%
class NoisyChoice(LinUCB):
    def __init__(self, env, seed=None):
        super().__init__(env, seed=seed)
        self.response = KRR(1.0, self.n_arms)

    def act(self, obs):
        return int(self.response.privatize(super().act(obs), self.rng))


HORIZON = 20_000
linear = partial(gym.make, "PrivateLinearBandit-v0", horizon=HORIZON)
raw, noised = linear(epsilon=math.inf), linear(epsilon=0.5, context_epsilon=0.5)
runs = {
    "uniform play": (raw, Uniform, {}),
    "noise on the input": (noised, LinUCB, {"linestyle": "-."}),
    "noise on the output": (raw, NoisyChoice, {"color": "C1"}),
    "noise on the parameters": (raw, partial(JointLinUCB, epsilon=1, delta=1e-5), {}),
    "no noise": (raw, LinUCB, {}),
}
final = {}
for label, (env, agent, line) in runs.items():
    engine = "compiled" if "parameters" in label else "python"
    result = ldp_envs.evaluate(env, agent, seeds=3, engine=engine)
    late = np.diff(result.mean[[-51, -1]])[0] / np.diff(result.steps[[-51, -1]])[0]
    print(f"{label}: regret {result.mean[-1]:.0f}, {late:.3f} a step at the end")
    result.plot(right, label=label, **line)
    final[label] = result.mean[-1]
right.set_title("Five arms, five features, ε = 1")
figure.savefig("05_contexts.png")
plt.show()

# %% [markdown]
# Noise on the input or on the output spoils every single decision, so both curves are straight
# lines. Noise on the parameters is outgrown as data accumulates, and that curve bends.
#
# ## Exercises
#
# 1. `NoisyChoice` keeps its arm with probability e/(e + 4). Predict its slope from uniform play's.
# 2. `context_floor(noised)`, from `ldp_envs.experiments.floor`, is the regret of an agent that
#    knows the true parameters. Add it to the picture. Could any agent do much better than LinUCB?
# 3. `LocalLinUCB` trusts nobody, yet chooses on the user's device from the raw features. Add it,
#    and raise the horizon until its curve bends.
# 4. Try `data="anes96"`, or a table of your own with `data="file.csv", label="column"`.
