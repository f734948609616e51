# %% [markdown]
# # 8. Is this wrapper really private?
#
# Five wrappers each claim ε = 1, and each has a bug. **Can we find the leaks without reading the
# code?** An auditor feeds a wrapper one of two secrets many times, and looks for an event that is
# more than e^ε times likelier under one of them.

# %%
import inspect

import gymnasium as gym
import matplotlib.pyplot as plt
import numpy as np

import ldp_envs
from ldp_envs.audit import audit_wrapper, broken

ldp_envs.use_style()
DRAWS = 20_000
suspects = [
    broken.HalfNoise,
    broken.NoClipping,
    broken.RegretInInfo,
    broken.ReleasedTwice,
    broken.EnvStream,
]

# %%
audits = {}
for suspect in suspects:
    audits[suspect.__name__] = audit_wrapper(suspect, epsilon=1.0, draws=DRAWS)
    print(f"{suspect.__name__}: {audits[suspect.__name__]}\n")

# %% [markdown]
# All five are caught, each with the event that gives it away.
#
# ## Mend one
#
# `NoClipping` was caught with a reward far outside [0, 1]. Here is its code, and a repair.

# %%
print(inspect.getsource(broken.NoClipping))


class Mended(gym.RewardWrapper):
    def __init__(self, env, epsilon=1.0):
        super().__init__(env)
        self.scale = 1 / epsilon
        self.noise = np.random.default_rng()  # fresh entropy, which nobody can guess

    def reward(self, reward):
        return min(max(reward, 0.0), 1.0) + self.noise.laplace(0, self.scale)


audits["Mended"] = audit_wrapper(Mended, epsilon=1.0, draws=DRAWS)
print(audits["Mended"])

# %%
for name, audit in audits.items():
    plt.barh(name, audit.epsilon_lower_bound, color="C3" if audit.violated else "C0")
plt.axvline(1, color="black", linestyle=":", label="the claim")
plt.gca().invert_yaxis()
plt.gca().set(xlabel="ε is at least", title="What the audits prove")
plt.legend()
plt.savefig("08_audits.png")
plt.show()

# %% [markdown]
# The mended wrapper's bound is below its claim. That is not a proof of privacy: the auditor says
# only that it found no violation.
#
# ## Exercises
#
# 1. Mend the other four, and audit your repairs.
# 2. `NoClipping` has no finite ε. Why is its bound finite? How does it change with `DRAWS`?
# 3. `Mended` passes on whatever `info` it is given. Audit
#    `lambda env: Mended(gym.wrappers.RecordEpisodeStatistics(env))`.
# 4. Give `Mended` the fixed seed `default_rng(12345)`, and audit it. Who could remove its noise?
