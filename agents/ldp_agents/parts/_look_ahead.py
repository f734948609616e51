"""A shortcut for index agents, which skips most comparisons and never changes a choice.

While one arm leads, the others learn nothing, so their indices a few steps from now bound their
indices until then. A leader above that bound needs no comparison with each.
"""

import math

import gymnasium as gym
import numpy as np

from ldp_agents.parts._arms import IndexAgent

_STEPS_AHEAD, _SHARE_AHEAD = 32, 1024  # it looks 32 + t/1024 steps ahead
_ROUNDING = 1e-6  # an index may come from a root finder


class LookAhead(IndexAgent):
    """Speeds up an agent that plays the highest index: `class Fast(LookAhead, Mine)`.

    An arm's index must never fall as ln t grows, nor change when another arm is pulled. Each time
    that t doubles, both are checked.
    """

    def __init__(self, env: gym.Env, *, seed: int | None = None, **settings: object) -> None:
        super().__init__(env, seed=seed, **settings)
        self._leader, self._log_since = 0, 0.0  # from when all arms were last compared
        self._bound = math.inf  # no other arm's index passes this ...
        self._until, self._log_until = 0, 0.0  # ... up to this step
        self._next_check = 1

    def act(self, obs: np.ndarray) -> int:
        t = self.arms.t
        if t <= self._until and self.index(self._leader, self._log_since) > self._bound:
            return self._leader
        if t >= self._next_check and self._until > 0:
            self._next_check = 2 * t
            self._check_bound()
        self._log_since, self._leader = math.log(self.arms.t), super().act(obs)
        ahead = _STEPS_AHEAD + t // _SHARE_AHEAD
        self._until = t + ahead
        self._log_until = self._log_since + ahead / t  # at least ln(until)
        self._bound = self._best_rival(self._log_until)
        return self._leader

    def update(self, obs: np.ndarray, action: int, reward: float, next_obs: np.ndarray) -> None:
        super().update(obs, action, reward, next_obs)
        if action != self._leader:
            self._until = 0

    def _best_rival(self, log_t: float) -> float:
        best = -math.inf
        for arm in range(self.n_arms):
            if arm != self._leader:
                best = max(best, self.index(arm, log_t))
        return best

    def _check_bound(self) -> None:
        for log_t in (self._log_since, self._log_until):
            if self._best_rival(log_t) > self._bound + _ROUNDING:
                raise ValueError(
                    "this index falls with time or depends on other arms, so LookAhead would play "
                    "the wrong arm; put it in a subclass or a copy of the agent, without LookAhead"
                )
