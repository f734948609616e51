"""Lazy-DP-TS: Thompson sampling on each arm's last batch alone (Hu and Hegde, UAI 2022).

Try each arm once. Then at step t, an arm whose last batch had n pulls and noisy mean x gets

    m = clip(x + 3 ln t/(εn), 0, 1),

which is optimistic enough to cover the noise. Draw Beta(mn + 1, (1 − m)n + 1) for each arm and play
the largest. Unlike the other agents for batches, it chooses anew at every step.
"""

import math

import numpy as np

from ldp_agents.parts import BatchAgent, argmax
from ldp_envs import compiled


@compiled
class LazyDPTS(BatchAgent):
    """Thompson sampling on each arm's last released batch, shifted up to cover its noise.

    >>> import gymnasium as gym, ldp_envs
    >>> env = gym.make("PrivateBandit-v0", means=[0.8, 0.2], trust="central")
    >>> result = ldp_envs.evaluate(env, LazyDPTS, seeds=2, engine="python")
    >>> round(result.mean[-1])  # the regret; uniform play's is 306
    76
    """

    name = "lazy-dp-ts"

    def act(self, obs: np.ndarray) -> int:
        shift = 3 * math.log(self.t) / self.laplace_epsilon
        for arm in range(self.n_arms):
            n = self.last_size[arm]
            if n == 0:
                self.scores[arm] = math.inf
            else:
                m = min(max(self.last_mean[arm] + shift / n, 0.0), 1.0)
                self.scores[arm] = self.rng.beta(m * n + 1, (1 - m) * n + 1)
        return argmax(self.scores, self.rng)
