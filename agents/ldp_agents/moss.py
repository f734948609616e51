"""MOSS: optimism that ends once an arm has had its share of the horizon (Audibert and Bubeck 2009).

Try each arm once. Then play the highest index, which for one of K arms with N pulls is

    mean + √(2σ²·max(ln(T/(K·N)), 0)/N),

where T is the horizon and σ² = ¼ + v bounds a release's variance. The bits of randomised response
have v = 0. UCB's ln t keeps growing, so UCB returns to hopeless arms again and again, and MOSS does
not. The factor 2σ² is that of a Gaussian tail. The original has 1 in its place, and explores more.
"""

import math

import gymnasium as gym
import numpy as np

from ldp_agents.parts import AveragingAgent, argmax
from ldp_envs import compiled


@compiled
class MOSS(AveragingAgent):
    """Plays the highest mean plus a bonus, which is 0 once an arm has had its share of pulls.

    >>> import gymnasium as gym, ldp_envs
    >>> env = gym.make("PrivateBandit-v0", means=[0.8, 0.2], epsilon=2.0)
    >>> result = ldp_envs.evaluate(env, MOSS, seeds=2, engine="python")
    >>> round(result.mean[-1])  # the regret; uniform play's is 306
    10
    """

    name = "moss"

    def __init__(self, env: gym.Env, *, seed: int | None = None) -> None:
        super().__init__(env, seed=seed)
        self.share = self.known_horizon() / self.n_arms
        self.variance = 0.25 + self.arms.noise
        self.scores.fill(math.inf)

    def act(self, obs: np.ndarray) -> int:
        return argmax(self.scores, self.rng)

    def update(self, obs: np.ndarray, action: int, reward: float, next_obs: np.ndarray) -> None:
        super().update(obs, action, reward, next_obs)
        self.scores[action] = self.index(action)  # no other arm's has changed

    def index(self, arm: int) -> float:
        pulls = self.arms.pulls[arm]
        doubt = max(math.log(self.share / pulls), 0.0)
        return self.arms.means[arm] + math.sqrt(2 * self.variance * doubt / pulls)
