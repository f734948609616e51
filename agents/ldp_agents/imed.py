"""IMED: indexed minimum empirical divergence (Honda and Takemura, JMLR 2015). It adds no privacy.

Try each arm once. Then play the smallest index, which for an arm with N pulls is

    N·kl(mean, best mean) + ln N.

It runs unchanged on the bits of randomised response. Other noise, of variance v, leaves [0, 1];
then the divergence is the Gaussian one, and any arm with N ≤ 4 ln t is pulled first, as in KL-UCB.
"""

import math

import numpy as np

from ldp_agents.parts import AveragingAgent, argmax, kl
from ldp_envs import compiled


@compiled
class IMED(AveragingAgent):
    """Plays the arm with the least evidence against it.

    >>> import gymnasium as gym, ldp_envs
    >>> env = gym.make("PrivateBandit-v0", means=[0.8, 0.2], epsilon=float("inf"))
    >>> result = ldp_envs.evaluate(env, IMED, seeds=2, engine="python")
    >>> round(result.mean[-1])  # the regret; uniform play's is about 300
    2
    """

    name = "imed"

    def act(self, obs: np.ndarray) -> int:
        forced = 4 * math.log(self.arms.t) if self.arms.noise > 0 else 0.0
        best = -math.inf
        for arm in range(self.n_arms):
            best = max(best, self.arms.means[arm])
        for arm in range(self.n_arms):
            mean, pulls = self.arms.means[arm], self.arms.pulls[arm]
            self.scores[arm] = -self.index(mean, pulls, best) if pulls > forced else math.inf
        return argmax(self.scores, self.rng)

    def index(self, mean: float, pulls: float, best: float) -> float:
        if mean == best:
            divergence = 0.0
        elif self.arms.noise > 0 or mean < 0 or best > 1:
            divergence = (best - mean) ** 2 / (2 * (0.25 + self.arms.noise))
        else:
            divergence = kl(mean, best) if best < 1 else math.inf
        return pulls * divergence + math.log(pulls)
