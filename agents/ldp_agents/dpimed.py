"""DP-IMED: indexed minimum empirical divergence on batched releases (Azize et al. 2025).

An arm with N released pulls and noisy mean x has the index

    N·d(x, x*) + ln N,

where x* is the largest mean and d the private divergence of `private_kl`. Try each arm once; then
play a whole batch of the arm with the smallest index, and choose again. Early noise can sink
the best arm for a long time, so read its median regret beside its mean.
"""

import math

import numpy as np

from ldp_agents.parts import BatchAgent, argmax, private_kl
from ldp_envs import compiled


@compiled
class DPIMED(BatchAgent):
    """Plays a whole batch of the arm with the least evidence against it.

    >>> import gymnasium as gym, ldp_envs
    >>> env = gym.make("PrivateBandit-v0", means=[0.8, 0.2], trust="central")
    >>> result = ldp_envs.evaluate(env, DPIMED, seeds=2, engine="python")
    >>> round(result.mean[-1])  # the regret; uniform play's is 306
    4
    """

    name = "dp-imed"

    def act(self, obs: np.ndarray) -> int:
        if self.unfinished >= 0:
            return self.unfinished
        best = 0.0
        for arm in range(self.n_arms):
            best = max(best, self.means[arm])
        for arm in range(self.n_arms):
            pulls = self.released[arm]
            if pulls == 0:
                self.scores[arm] = math.inf
            else:
                divergence = private_kl(self.means[arm], best, self.laplace_epsilon)
                self.scores[arm] = -(pulls * divergence + math.log(pulls))
        return argmax(self.scores, self.rng)
