"""`PrivateLoggedBandit-v0`."""

from collections.abc import Sequence

from ldp_envs.datasets._bundled import Data
from ldp_envs.datasets._columns import Bounds
from ldp_envs.datasets._log import example_log, load_log
from ldp_envs.datasets._options import Columns, Header, Missing, Reading
from ldp_envs.envs.assembly import Noise, Privacy, Trust
from ldp_envs.envs.base import PrivateEnv
from ldp_envs.problems.env import ProblemEnv
from ldp_envs.problems.logged import LoggedRows, unplayed_segments


class PrivateLoggedBandit(PrivateEnv):
    """The log of a randomised test: each pull privately pays the reward of an unused row.

    Give the columns `action` and `reward`, or `rewards`, one for each arm. With `segment`, the
    agent sees that column. `action_names` names the actions, `segment_names` the observation's
    entries, and `notes` says which rows were left out.

    `header`, `columns`, `missing`, `decimal` and `encoding` say how to read the table, as in
    `load_labelled`. The arguments on privacy, and `render_mode`, are as in `PrivateBandit-v0`.

    Args:
        data: A path or a DataFrame. By default it is a made-up log of three arms.
        bounds: The public `(low, high)` of a reward, to which rewards are clipped.
        horizon: Steps in an episode. By default it is the most that the rows allow.
    """

    def __init__(
        self,
        *,
        data: "Data | None" = None,
        action: str | None = None,
        reward: str | None = None,
        segment: str | None = None,
        rewards: Sequence[str] | None = None,
        bounds: Bounds = None,
        header: Header = None,
        columns: Columns = None,
        missing: Missing = "drop",
        decimal: str | None = None,
        encoding: str | None = None,
        trust: Trust = "local",
        epsilon: float | None = None,
        delta: float | None = None,
        mechanism: Noise = None,
        horizon: int | None = None,
        render_mode: str | None = None,
    ) -> None:
        reading = Reading.of(header, columns, missing, decimal, encoding)
        if data is not None:
            log = load_log(data, action, reward, segment, rewards, bounds, reading)
        elif action is reward is segment is rewards is bounds is None and reading == Reading():
            log = example_log()
        else:
            raise ValueError("give data, the file or DataFrame that holds the log")
        problem = LoggedRows(log, horizon)
        self.action_names, self.segment_names = log.action_names, log.segment_names
        self.notes = log.notes + unplayed_segments(log, problem)
        privacy = Privacy(epsilon, delta, mechanism, trust)
        super().__init__(ProblemEnv(problem), privacy, render_mode, log.action_names)
