"""Follow the leader: play the category that has done best so far (Hannan 1957).

A survey report gives an unbiased reward for every category, whichever was played, and the
observation is the mean of those rewards. With such full information there is nothing to explore,
so the agent plays the observation's largest entry. Its regret stops growing.
"""

import numpy as np

from ldp_agents._base import Agent, argmax
from ldp_envs._vectors import copy_into
from ldp_envs.jit import compilable


@compilable
class FollowTheLeader(Agent):
    """Plays the largest entry of a survey's estimated weighted histogram."""

    name = "follow-the-leader"
    plays = ("report",)
    reads_observation = True

    def act(self, obs: np.ndarray) -> int:
        copy_into(self.scores, obs)
        return argmax(self.scores, self.rng)

    def update(self, obs: np.ndarray, action: int, reward: float, next_obs: np.ndarray) -> None:
        pass  # the observation remembers every report

    def _columns(self) -> dict[str, np.ndarray]:
        return {"mean": self.scores}
