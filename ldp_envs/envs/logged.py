"""`PrivateLoggedBandit-v0`."""

from collections.abc import Sequence

import numpy as np

from ldp_envs.checks import check_flag
from ldp_envs.datasets._bundled import Data
from ldp_envs.datasets._log import Blank, Log, load_log
from ldp_envs.datasets._options import OTHERS, Bounds, Columns, Header, Missing, Reading
from ldp_envs.problems.logged import LoggedRows


def logged_bandit(
    *,
    data: "Data | None" = None,
    action: str | None = None,
    reward: str | None = None,
    segment: str | None = None,
    rewards: Sequence[str] | None = None,
    user: str | None = None,
    period: str | None = None,
    bounds: Bounds = None,
    blank: Blank = None,
    minimize: bool = False,
    header: Header = None,
    columns: Columns = None,
    missing: Missing = None,
    decimal: str | None = None,
    encoding: str | None = None,
    horizon: int | None = None,
) -> LoggedRows:
    """The log of a randomised test: each pull privately pays the reward of an unused row.

    `action_names` names the actions, `segment_names` the observation's entries, and `notes` says
    which rows were left out.

    `header`, `columns`, `missing`, `decimal` and `encoding` say how to read the table, as in
    `load_labelled`.

    Args:
        data: A path or a DataFrame. By default it is a made-up log of three arms.
        action, reward: The columns of what each user was given, and of what that earned.
        rewards: In their place, a column for each arm. "*" takes all that have no other role.
        segment: A column that the agent sees.
        user: The column that says whose row it is. Each user is then drawn at most once, and pays
            the mean of their rows under their first action, so keep the rows in time order.
        period: A column, such as the day, within which the actions' shares stay the same. A period
            weighs the same in every arm, and the agent does not see it. A time counts as its date.
        bounds: The public `(low, high)` to which rewards are clipped, if it is not (0, 1).
        blank: What an empty reward means: 0, or "skip" to leave its row out.
        minimize: Whether less is better. A value x then pays `low + high - x`.
        horizon: Steps in an episode. By default it is the most that the rows allow.
    """
    reading = Reading.of(header, columns, missing, decimal, encoding)
    named = {"action": action, "segment": segment, "period": period, "user": user}
    roles = {role: name for role, name in named.items() if name is not None}
    if blank not in (None, 0, "skip") or blank is False:
        raise ValueError(f"blank must be 0 or 'skip', got {blank!r}")
    if data is not None:
        paying = _reward_columns(action, reward, rewards)
        if odd := [n for n in (*roles.values(), *(paying or ())) if not np.isscalar(n)]:
            raise ValueError(
                f"action, reward, segment, user and period each name one column, got {odd[0]!r}"
            )
        blank = 0 if blank is None and reading.missing == "keep" else blank
        log = load_log(data, roles, paying, bounds, blank, reading)
    elif not roles and reward is rewards is bounds is blank is None and reading == Reading():
        log = _example_log()
    else:
        raise ValueError("give data, the file or DataFrame that holds the log")
    return LoggedRows(log, horizon, check_flag("minimize", minimize))


def _reward_columns(
    action: str | None, reward: str | None, rewards: Sequence[str] | None
) -> list[str] | None:
    """Their names, or None for all that have no other role."""
    if rewards is None and action is not None and reward is not None:
        return [reward]
    if rewards is None or action is not None or reward is not None:
        raise ValueError(
            "a log needs both action and reward, the columns of what each user was given and what "
            "that earned; or else rewards alone, a column for each arm"
        )
    names = [rewards] if isinstance(rewards, str) or not np.iterable(rewards) else list(rewards)
    return None if names == [OTHERS] else names


def _example_log() -> Log:
    """A made-up test: 2,000 users each saw A, B or C, and 10%, 15% and 25% of them clicked."""
    actions, turn = np.divmod(np.arange(6000), 2000)
    clicks = turn < np.array([200, 300, 500])[actions]
    rewards, names = clicks.astype(float)[:, None], ("A", "B", "C")
    note = "This log is made up; give data to play your own."
    return Log("example", rewards, {"action": actions}, {"action": names}, notes=(note,))
