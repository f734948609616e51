"""Discounted Thompson sampling: forget old rewards, to track means that move.

After Raj and Kalyani (arXiv, 2017). Every step multiplies each arm's count N and sum S by
`discount`, then adds the new reward. So the agent remembers about 1/(1 − discount) steps, and an
arm that it has left grows uncertain again. Draw

    Beta(1 + S, 1 + N − S)

for each arm and play the largest. Noise of variance v that leaves [0, 1] gets a Gaussian posterior
instead. Its prior is N(½, 1/12), which has the moments of Beta(1, 1) and is worth k = 12(¼ + v)
rewards: draw from N((S + k/2)/(N + k), (¼ + v)/(N + k)).
"""

import math

import gymnasium as gym
import numpy as np

from ldp_agents.parts import Agent, argmax
from ldp_envs import compiled
from ldp_envs.checks import check_number


@compiled
class DiscountedThompson(Agent):
    """Thompson sampling that forgets, for means that drift or switch.

    Each step multiplies the weight of every past reward by `discount`.

    >>> import gymnasium as gym, ldp_envs
    >>> env = gym.make("PrivateBandit-v0", n_arms=2, switch_every=250, epsilon=2.0)
    >>> result = ldp_envs.evaluate(env, DiscountedThompson, seeds=2, engine="python")
    >>> round(result.mean[-1])  # the regret; uniform play's is 152
    53
    """

    name = "discounted-thompson"

    def __init__(self, env: gym.Env, *, seed: int | None = None, discount: float = 0.995) -> None:
        super().__init__(env, seed=seed)
        self.discount = check_number("discount", discount, 0, 1)
        self.counts, self.sums = np.zeros(self.n_arms), np.zeros(self.n_arms)
        self.low, self.span, noise = self.feedback.unit_scale()
        self.variance = 0.25 + noise
        self.gaussian = noise > 0 or self.feedback.release_range[1] == math.inf

    def act(self, obs: np.ndarray) -> int:
        k = 12 * self.variance
        for arm in range(self.n_arms):
            n, s = self.counts[arm], self.sums[arm]
            if self.gaussian:
                error = math.sqrt(self.variance / (n + k))
                self.scores[arm] = (s + k / 2) / (n + k) + error * self.rng.standard_normal()
            else:
                self.scores[arm] = self.rng.beta(1 + s, 1 + n - s)
        return argmax(self.scores, self.rng)

    def update(self, obs: np.ndarray, action: int, reward: float, next_obs: np.ndarray) -> None:
        self.check_step(action, reward)
        for arm in range(self.n_arms):
            self.counts[arm] *= self.discount
            self.sums[arm] *= self.discount
        self.counts[action] += 1
        self.sums[action] += (reward - self.low) / self.span

    def columns(self) -> dict[str, np.ndarray]:
        means = self.sums / np.where(self.counts > 0, self.counts, math.nan)
        return {"weight": self.counts, "mean": self.low + self.span * means}
