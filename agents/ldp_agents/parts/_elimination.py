"""The phases that DP-SE and its robust form share (Sajed and Sheffet 2019)."""

import math

import gymnasium as gym
import numpy as np

from ldp_agents.parts._curator import CuratorAgent
from ldp_envs.checks import check_number


class EliminationAgent(CuratorAgent):
    """Pulls the active arms in rotation, and drops some after each phase. Write `plan` and `act`.

    A phase takes `rounds` rewards from each active arm. It then releases each arm's sum with a draw
    of its own, and drops the arms whose mean is more than `width` below the best. A reward joins
    one sum, and an unfinished phase releases nothing. So the episode is as private as one sum.

    `failure_probability` is 1/T by default; `ldp_envs.identify` makes it 0.01.
    """

    def __init__(
        self,
        env: gym.Env,
        *,
        seed: int | None = None,
        epsilon: float = 1.0,
        failure_probability: float | None = None,
    ) -> None:
        super().__init__(env, seed=seed, epsilon=epsilon)
        p = 1 / self.known_horizon() if failure_probability is None else failure_probability
        self.failure_probability = check_number("failure_probability", p, 1e-30, 1)
        self.order = self.rng.permutation(self.n_arms)  # the active arms come first
        self.n_active, self.turn, self.phase = self.n_arms, 0, 0
        self.rounds, self.width, self._n_full = 0.0, 0.0, 0
        self._sums, self._wanted = np.zeros((2, self.n_arms))  # of this phase; sums are not private
        self.sensitivity = 1.0  # of a sum of `clipped` rewards; `_sums` are exact in this unit
        self._begin_phase()

    def plan(self, level: float) -> tuple[float, float]:
        """The `rounds` and `width` of phase b = `self.phase`, given ℓ = ln(4Sb²/p) for S arms."""
        raise NotImplementedError

    def recommend(self) -> int | None:
        """The last arm standing, once there is only one."""
        return int(self.order[0]) if self.n_active == 1 else None

    def update(self, obs: np.ndarray, action: int, reward: float, next_obs: np.ndarray) -> None:
        self.check_arm(action)
        self.pulls[action] += 1
        self.turn = self.turn + 1 if self.turn + 1 < self.n_active else 0
        if self.n_active > 1 and self._wanted[action] > 0:
            self._sums[action] += self.grid_noise.summable(self.clipped(reward) / self.sensitivity)
            self._wanted[action] -= 1
            if self._wanted[action] == 0:
                self._n_full += 1
                if self._n_full == self.n_active:
                    self._drop_arms()
                    self._begin_phase()

    def _begin_phase(self) -> None:
        self.phase, self.turn, self._n_full = self.phase + 1, 0, 0
        level = math.log(4 * self.n_active * self.phase**2 / self.failure_probability)
        self.rounds, self.width = self.plan(level)
        for place in range(self.n_active):
            self._sums[self.order[place]], self._wanted[self.order[place]] = 0.0, self.rounds

    def _drop_arms(self) -> None:
        best, kept = -math.inf, 0
        for place in range(self.n_active):
            arm = self.order[place]
            self.means[arm] = self.release(self._sums[arm] * self.sensitivity) / self.rounds
            best = max(best, self.means[arm])
        for place in range(self.n_active):
            arm = self.order[place]
            if best - self.means[arm] <= self.width:
                self.order[place], self.order[kept] = self.order[kept], arm
                kept += 1
        self.n_active = kept

    def columns(self) -> dict[str, np.ndarray]:
        active = np.isin(np.arange(self.n_arms), self.order[: self.n_active])
        return super().columns() | {"active": active.astype(int)}
