"""Follow the leader: play the category that has done best so far (Hannan 1957).

A survey report gives an unbiased reward for every category, whichever was played, and the
observation is the mean of those rewards. With such full information there is nothing to explore,
so the agent plays the observation's largest entry. Its regret stops growing.
"""

import numpy as np

from ldp_agents.parts import Agent, argmax
from ldp_envs import compiled


@compiled
class FollowTheLeader(Agent):
    """Plays the largest entry of a survey's estimated weighted histogram.

    >>> import gymnasium as gym, ldp_envs
    >>> env = gym.make("PrivateSurvey-v0", epsilon=2.0, horizon=500)
    >>> result = ldp_envs.evaluate(env, FollowTheLeader, seeds=2, engine="python")
    >>> round(result.mean[-1])  # the regret; uniform play's is 113
    5
    """

    name = "follow-the-leader"
    plays = ("report",)

    def act(self, obs: np.ndarray) -> int:
        self.scores[:] = obs
        return argmax(self.scores, self.rng)

    def update(self, obs: np.ndarray, action: int, reward: float, next_obs: np.ndarray) -> None:
        pass  # the observation remembers every report

    def columns(self) -> dict[str, np.ndarray]:
        return {"mean": self.scores}
