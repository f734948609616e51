"""AdaP-TT: private top-two sampling (Azize, Jourdan, Al Marjani and Basu, NeurIPS 2023).

An arm releases the noisy mean m of its last n rewards whenever its pulls N double. With s pulls in
released batches, the leader i has the largest m + √(ln s/(2n)) + ln s/(εn). A fair coin picks it or
its challenger, as in TTUCB, with k = 1/(1 + √s). Name the arm i with the best m once, for every j,

    (mᵢ − mⱼ)² / (2h) ≥ ln((1 + ln nᵢ)(1 + ln nⱼ)/p) + h·(ln(1/p)/ε)²,    h = 1/nᵢ + 1/nⱼ.

p is `failure_probability`. The threshold is the heuristic that the authors run, with no theorem.
`DoublingAgent` keeps the batches, and says why they are ε-private.
"""

import math

import gymnasium as gym
import numpy as np

from ldp_agents.parts import DoublingAgent, argmax, challenger, evidence
from ldp_envs import compiled
from ldp_envs.checks import check_number


@compiled
class AdaPTT(DoublingAgent):
    """Samples a leader and its closest rival, until their noisy means can be told apart.

    >>> import gymnasium as gym, ldp_envs
    >>> env = gym.make("PrivateBandit-v0", means=[0.8, 0.2], epsilon=float("inf"))
    >>> result = ldp_envs.identify(env, AdaPTT, seeds=2, engine="python")
    >>> result.stopping_times.tolist(), result.correct.tolist()
    ([559, 549], [True, True])
    """

    name = "adap-tt"

    def __init__(
        self,
        env: gym.Env,
        *,
        seed: int | None = None,
        epsilon: float = 1.0,
        failure_probability: float = 0.01,
    ) -> None:
        super().__init__(env, seed=seed, epsilon=epsilon)
        p = check_number("failure_probability", failure_probability, 1e-30, 1)
        self.failure_probability = p

    def act(self, obs: np.ndarray) -> int:
        if self.pulls.min() == 0:
            return argmax(-self.pulls, self.rng)
        level, slack = math.log(self.released.sum()), 1 / (1 + math.sqrt(self.released.sum()))
        for arm, n in enumerate(self.sizes):
            bonus = math.sqrt(level / (2 * n)) + level / (self.epsilon * n)
            self.scores[arm] = self.means[arm] + bonus
        leader = argmax(self.scores, self.rng)
        if self.rng.random() < 0.5:
            return leader
        return challenger(leader, self.means, self.pulls, slack, self.scores, self.rng)

    def recommend(self) -> int | None:
        if self.pulls.min() == 0:
            return None
        best = int(self.means.argmax())
        for arm in range(self.n_arms):
            gap, n, other = self.means[best] - self.means[arm], self.sizes[best], self.sizes[arm]
            if arm != best and evidence(gap, n, other) < self.threshold(n, other):
                return None
        return best

    def threshold(self, n: float, other: float) -> float:
        p, looks = self.failure_probability, (1 + math.log(n)) * (1 + math.log(other))
        return math.log(looks / p) + (1 / n + 1 / other) * (math.log(p) / self.epsilon) ** 2
