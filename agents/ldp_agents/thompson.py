"""Thompson sampling: draw a plausible mean for each arm, and play the largest (Thompson 1933).

Rewards in [0, 1] get a Beta(1 + wins, 1 + losses) posterior, and a fractional reward is a win with
that probability (Agrawal and Goyal 2012). On the bits of randomised response this is TS-CF (Gajane,
Urvoy and Kaufmann 2018). Other noise, of variance v, gets the Gaussian posterior
N(mean, (¼ + v)/N) once the arm has been tried.
"""

import math

import gymnasium as gym
import numpy as np

from ldp_agents.parts import AveragingAgent, BetaPosteriors, argmax
from ldp_envs import compiled


@compiled
class Thompson(AveragingAgent):
    """Plays each arm with the probability that it is the best.

    >>> import gymnasium as gym, ldp_envs
    >>> env = gym.make("PrivateBandit-v0", means=[0.8, 0.2], epsilon=2.0)
    >>> result = ldp_envs.evaluate(env, Thompson, seeds=2, engine="python")
    >>> round(result.mean[-1])  # the regret; uniform play's is 306
    5
    """

    name = "thompson"

    def __init__(self, env: gym.Env, *, seed: int | None = None) -> None:
        super().__init__(env, seed=seed)
        self.gaussian = self.arms.noise > 0 or self.feedback.release_range[1] == math.inf
        self.deviation = math.sqrt(0.25 + self.arms.noise)
        self.posteriors = BetaPosteriors(self.n_arms)

    def act(self, obs: np.ndarray) -> int:
        if not self.gaussian:  # a quick way to the arm with the largest `posteriors.draw(arm, rng)`
            return self.posteriors.largest_draw(self.rng)
        for arm in range(self.n_arms):
            error = self.deviation * self.arms.errors[arm] * self.rng.standard_normal()
            self.scores[arm] = self.arms.means[arm] + error if self.arms.pulls[arm] else math.inf
        return argmax(self.scores, self.rng)

    def update(self, obs: np.ndarray, action: int, reward: float, next_obs: np.ndarray) -> None:
        super().update(obs, action, reward, next_obs)
        if not self.gaussian:
            self.posteriors.count(action, self.rng.random() < self.arms.rescale(reward))

    def last_scores(self) -> np.ndarray:
        return super().last_scores() if self.gaussian else self.posteriors.finished_draws()
