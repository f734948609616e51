"""UCB: play the arm whose mean could plausibly be highest (Auer, Cesa-Bianchi and Fischer 2002).

At step t = 1, 2, ..., an arm with N pulls has the index

    mean + width·√(ln t / N),    width = √2.

On the bits of randomised response this is LDP-UCB-B (Ren, Zhou, Liu and Shroff 2020). Other noise,
of variance v, has heavier tails. Then any arm with N ≤ 4 ln t is pulled first, and `bound`
sets the width:

    "variance"   √(2(¼ + v))   does well, but has no theorem
    "theorem"    √2 + 4√v      LDP-UCB-L of Ren et al., proved for Laplace noise (v = 2/ε²)
    "ignore"     √2            and no forced pulls: shows how an agent that ignores noise fails
"""

import math

import gymnasium as gym

from ldp_agents._index import IndexAgent
from ldp_envs.checks import check_choice
from ldp_envs.jit import compilable


@compilable
class UCB(IndexAgent):
    """Plays the highest upper confidence bound."""

    name = "ucb"
    width: float
    forcing: bool

    def __init__(self, env: gym.Env, *, seed: int | None = None, bound: str = "variance") -> None:
        super().__init__(env, seed=seed)
        noise = self.arms.noise
        widths = {
            "variance": math.sqrt(2 * (0.25 + noise)),
            "theorem": math.sqrt(2) + 4 * math.sqrt(noise),
            "ignore": math.sqrt(2),
        }
        self.forcing = check_choice("bound", bound, widths) != "ignore" and noise > 0
        self.width = widths[bound] if noise > 0 else math.sqrt(2)

    def index(self, arm: int, log_t: float) -> float:
        if self.arms.pulls[arm] <= (4 * log_t if self.forcing else 0.0):
            return math.inf
        return self.arms.means[arm] + self.width * math.sqrt(log_t) * self.arms.errors[arm]
