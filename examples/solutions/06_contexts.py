# %% [markdown]
# # Solutions to lesson 6: where should the noise go?

# %%
import math
from functools import partial

import gymnasium as gym
import numpy as np

import ldp_envs
from ldp_agents import LinUCB, LocalLinUCB, Uniform
from ldp_envs.experiments.floor import context_floor
from ldp_envs.mechanisms import KRR

HORIZON = 10_000
MANY_USERS = 400_000
SEEDS = 4
linear = partial(gym.make, "PrivateLinearBandit-v0", n_arms=5, dim=5, horizon=HORIZON)
raw, noised = linear(epsilon=math.inf), linear(epsilon=0.5, context_epsilon=0.5)
uniform_slope = ldp_envs.evaluate(raw, Uniform, SEEDS).mean[-1] / HORIZON


def shares_of_uniform(result):
    """The regret in each quarter of the episode, as a share of uniform play's."""
    quarter = result.steps[-1] / 4
    regret = np.interp(quarter * np.arange(1, 5), result.steps, result.mean)
    return np.diff(regret, prepend=0) / (quarter * uniform_slope)


# %% [markdown]
# ## Exercise 1
#
# > Predict the final slope of `NoisyChoice` from that of uniform play.
#
# Each of the four other arms is played with probability $1/(e + 4)$. That is the same as playing a
# uniformly random one of all five with probability $5/(e + 4) = 0.74$, and the chosen arm
# otherwise. Once the chosen arm is the best, the slope is 74% of uniform play's.


# %%
class NoisyChoice(LinUCB):
    def __init__(self, env, seed=None):
        super().__init__(env, seed=seed)
        self.response = KRR(1.0, env.action_space.n)

    def act(self, obs):
        return int(self.response.privatize(super().act(obs), self.rng))


output = shares_of_uniform(ldp_envs.evaluate(raw, NoisyChoice, SEEDS))
print(f"measured {output[-1]:.2f}, predicted {5 / (math.e + 4):.2f}")

# %% [markdown]
# More data cannot lower that slope, since the loss comes after the model has done its work.
#
# ## Exercise 2
#
# > `context_floor(noised)`, from `ldp_envs.experiments.floor`, gives the regret of an agent that
# > knows the true parameters and sees noisy contexts. Could any agent do much better than LinUCB?

# %%
floor = shares_of_uniform(context_floor(noised, SEEDS)).mean()
learner = shares_of_uniform(ldp_envs.evaluate(noised, LinUCB, SEEDS)).mean()
print(f"of uniform play's regret, the floor is {floor:.0%} and LinUCB has {learner:.0%}")

# %% [markdown]
# No. Even with nothing left to learn, an agent keeps about 91% of uniform play's regret, because a
# context noised at $\varepsilon = 1/2$ says so little about the user. LinUCB lies between that
# floor and uniform play, so a better learner could save less than a tenth.
#
# ## Exercise 3
#
# > `LocalLinUCB` trusts nobody. The user's device chooses the arm from the true context, and sends
# > noisy terms of $A$ and $b$. Does its curve bend? Try 400,000 users.
#
# After $t$ users the sums have grown like $t$, and their $t$ independent noises like $\sqrt{t}$. So
# the error of the fit should fall like $1/\sqrt{t}$, from a high start. This agent adds its own
# noise, so it takes an environment without any.

# %%
crowd = linear(epsilon=math.inf, horizon=MANY_USERS)
local = shares_of_uniform(ldp_envs.evaluate(crowd, partial(LocalLinUCB, delta=1e-5), SEEDS))
print("share of uniform play's regret in each quarter:", local.round(2))

# %% [markdown]
# It bends, and falls far below the floor of exercise 2, which binds only agents that choose from a
# noisy context. Local privacy does not rule out learning, but it needs hundreds of thousands of
# users where the curator needed thousands. The arm that a user is shown must stay on their device.
#
# ## Exercise 4
#
# > Remove the bonus, with `partial(LinUCB, alpha=0)`. Greedy play failed in lesson 2. Does it fail
# > on `raw`? Why?

# %%
greedy = ldp_envs.evaluate(raw, partial(LinUCB, alpha=0), SEEDS)
print(greedy, "\nshare of uniform play's regret by quarter:", shares_of_uniform(greedy).round(3))

# %% [markdown]
# It does not fail. Contexts here point in every direction, and an arm whose fit is too low for $x$
# is too high for $-x$. So a misjudged arm tends to be played for some users anyway, and their
# rewards correct the fit. The variety of the users explores for free. Where users are much alike,
# as in lesson 2 where they were all the same, the bonus is needed.
