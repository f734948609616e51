"""DP-KLUCB: KL-UCB on batched releases (Azize, Wu, Honda, Orabona, Ito and Basu 2025).

An arm with N released pulls and noisy mean x has as its index, at step t, the largest q with

    d(x, q) ≤ ln t / N,

for the private divergence d of `private_kl`. Try each arm once; then play a whole batch of the arm
with the largest index, and choose again.
"""

import math

import numpy as np

from ldp_agents.parts import BatchAgent, argmax, private_upper_bound
from ldp_envs import compiled


@compiled
class DPKLUCB(BatchAgent):
    """Plays a whole batch of the arm with the highest private upper confidence bound.

    >>> import gymnasium as gym, ldp_envs
    >>> env = gym.make("PrivateBandit-v0", means=[0.8, 0.2], trust="central")
    >>> result = ldp_envs.evaluate(env, DPKLUCB, seeds=2, engine="python")
    >>> round(result.mean[-1])  # the regret; uniform play's is 306
    9
    """

    name = "dp-klucb"

    def act(self, obs: np.ndarray) -> int:
        if self.unfinished >= 0:
            return self.unfinished
        log_t = math.log(self.t)
        for arm in range(self.n_arms):
            mean, pulls = self.means[arm], self.released[arm]
            if pulls == 0:
                self.scores[arm] = math.inf
            else:
                self.scores[arm] = private_upper_bound(mean, log_t / pulls, self.laplace_epsilon)
        return argmax(self.scores, self.rng)
