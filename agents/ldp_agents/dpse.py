"""DP-SE: private successive elimination (Sajed and Sheffet, ICML 2019).

In phase b = 1, 2, ..., with S arms active, let ℓ = ln(4Sb²/p) and ℓ′ = ℓ + ln 2. Pull the active
arms in rotation,

    R = 1 + ⌊max(32·4ᵇ·ℓ′, 8·2ᵇ·ℓ/ε)⌋

times each. An arm's mean is this phase's sum plus Lap(1/ε), over R. Drop the arms that lie more
than 2√(ℓ′/(2R)) + 2ℓ/(εR) below the best mean. p is `failure_probability`.

For best-arm identification it stops when one arm is left. `EliminationAgent` runs the phases, and
says why they are ε-private.
"""

import math

import numpy as np

from ldp_agents.parts import EliminationAgent
from ldp_envs import compiled


@compiled
class DPSE(EliminationAgent):
    """Pulls the arms in rotation, and drops those whose noisy mean is clearly worse.

    `failure_probability` is 1/horizon by default.

    >>> import functools, gymnasium as gym, ldp_envs
    >>> env = gym.make("PrivateBandit-v0", means=[0.8, 0.2], epsilon=float("inf"), horizon=4000)
    >>> agent = functools.partial(DPSE, epsilon=1.0)
    >>> result = ldp_envs.evaluate(env, agent, seeds=2, engine="python")
    >>> round(result.mean[-1])  # the regret; uniform play's is about 1200
    850
    """

    name = "dp-se"

    def act(self, obs: np.ndarray) -> int:
        return self.order[self.turn]

    def plan(self, level: float) -> tuple[float, float]:
        gap, chance_level = 0.5**self.phase, level + math.log(2)
        rounds = 1 + np.floor(max(32 * chance_level / gap**2, 8 * level / (self.epsilon * gap)))
        chance, noise = math.sqrt(chance_level / (2 * rounds)), level / (self.epsilon * rounds)
        return rounds, 2 * chance + 2 * noise
