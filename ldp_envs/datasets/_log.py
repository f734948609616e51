"""The log of a randomised test, as the arrays that a logged bandit needs."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from ldp_envs.checks import MAX_ARMS, MAX_DIM
from ldp_envs.datasets._bundled import Data, open_table
from ldp_envs.datasets._columns import (
    Bounds,
    Field,
    category_field,
    clipped,
    number_arms,
    number_categories,
    number_field,
    usable_rows,
    with_bounds,
)
from ldp_envs.datasets._features import ID_NAME
from ldp_envs.datasets._limits import check_size
from ldp_envs.datasets._options import OTHERS, Kind, Range, Reading, check_range
from ldp_envs.datasets._table import Table
from ldp_envs.datasets._text import NO_ANSWER, clean, listed, name_key

_BITS = {"yes": "1", "true": "1", "no": "0", "false": "0"}


@dataclass(frozen=True, eq=False)
class Log:
    """A row holds the reward of the action that it was given, or the reward of every action."""

    name: str
    rewards: np.ndarray  # rows × 1 with `actions`, and rows × arms without
    actions: np.ndarray | None  # positions in action_names
    action_names: tuple[str, ...]
    segments: np.ndarray  # positions in segment_names, or zeros if there are none
    segment_names: tuple[str, ...] = ()
    reward_range: Range = (0.0, 1.0)
    two_valued: bool = True
    notes: tuple[str, ...] = ()
    learned: tuple[str, ...] = ()  # what came from the rewards, as the guarantee names it


def example_log() -> Log:
    """A made-up test: 2,000 users each saw A, B or C, and 10%, 15% and 25% of them clicked."""
    actions, turn = np.divmod(np.arange(6000), 2000)
    clicks = turn < np.array([200, 300, 500])[actions]
    note = "This log is made up; give data to play your own."
    rewards = clicks.astype(float)[:, None]
    return Log("example", rewards, actions, ("A", "B", "C"), np.zeros(6000, int), notes=(note,))


def load_log(
    data: Data,
    action: str | None,
    reward: str | None,
    segment: str | None,
    rewards: Sequence[str] | None,
    bounds: Bounds,
    reading: Reading,
) -> Log:
    """Give `action` and `reward`, or `rewards`. A reward that is kept though missing counts 0."""
    paying = _reward_columns(action, reward, rewards)
    reading, pair = with_bounds(reading, bounds)
    grouping = [name for name in (action, segment) if name is not None]
    if several := [name for name in (*grouping, *(paying or ())) if not np.isscalar(name)]:
        raise ValueError(f"action, reward and segment each name one column, got {several[0]!r}")
    unsaid_reward = reading.of_others
    if pair and not unsaid_reward.is_declared:
        unsaid_reward = Kind("number", pair)
    reading = _only(reading, grouping, paying, unsaid_reward)
    table = open_table(data, reading)
    kinds = {table.find(name): kind for name, kind in reading.columns.items()}
    given, seen = (_group(table, name, kinds) for name in (action, segment))
    if paying is None:
        paying = [name for name in table.columns if not seen or name != seen.name]
        _check_no_identifiers(table, [name for name in paying if name not in kinds])
        kinds = dict.fromkeys(paying, unsaid_reward) | kinds
    if not given and len(paying) < 2:
        raise ValueError(f"rewards needs a column for each of 2 or more arms, got {paying}")
    paid = [_reward(table, table.find(name), kinds, pair) for name in paying]
    groups = [field for field in (given, seen) if field]
    _check_roles(table, groups, paid, kinds)

    if reading.keep_missing:
        paid = [replace(field, values=field.values.fillna(0.0)) for field in paid]
        seen = seen and _with_no_answer(seen)
    fields = [field for field in (given, seen, *paid) if field]
    keeps = any(field.values.hasnans for field in fields if field is not given)
    usable, notes = usable_rows(table, fields, keeps)
    if given:
        actions, action_names = number_arms(table, given, usable, "action")
    else:
        actions, action_names = None, tuple(field.name for field in paid)
        check_size(table.name, len(paid), MAX_ARMS, "columns of rewards")
    segments, segment_names = np.zeros(usable.sum(), int), tuple[str, ...]()
    if seen:
        segments, segment_names = number_categories(seen, usable)
        check_size(f"{table.name}, column {seen.name!r}", len(segment_names), MAX_DIM, "segments")

    values, (low, high), clip_notes = _within_range(paid, usable)
    declared = all(field.kind.is_declared for field in paid)
    bits = all(field.kind.categories for field in paid)
    may_be_blank = not given and table.position == "line"  # the reader skips a file's empty rows
    applies = {
        "choice of rows that have a reward": may_be_blank or not reading.keep_missing,
        "number of columns": reading.others and reading.header == 0,
        "rewards' range and whether they take only two values": not declared,
        "number format": not (bits or table.decimal_is_given),
    }
    return Log(
        table.name,
        values,
        actions,
        action_names,
        segments,
        segment_names,
        (low, high),
        two_valued=bits if declared else bool(np.isin(values, (low, high)).all()),
        notes=(*table.notes, *notes, *(n for field in fields for n in field.notes), *clip_notes),
        learned=(*filter(applies.get, applies), *table.learned),
    )


def _reward_columns(
    action: str | None, reward: str | None, rewards: Sequence[str] | None
) -> list[str] | None:
    """Their names, or None for all."""
    if rewards is None and action is not None and reward is not None:
        return [reward]
    if rewards is None or action is not None or reward is not None:
        raise ValueError(
            "a log needs both action and reward, the columns of what each user was given and what "
            "that earned; or else rewards alone, a column for each arm"
        )
    names = [rewards] if isinstance(rewards, str) or not np.iterable(rewards) else list(rewards)
    return None if names == [OTHERS] else names


def _only(
    reading: Reading, groups: list[str], paying: list[str] | None, unsaid_reward: Kind
) -> Reading:
    """Read just the columns that have a role, each with what the user said of it."""
    roles = dict.fromkeys(groups, Kind()) | dict.fromkeys(paying or (), unsaid_reward)
    said = {name_key(name) for name in reading.columns}
    unsaid = {clean(n): kind for n, kind in roles.items() if name_key(clean(n)) not in said}
    reading = replace(reading, columns={**reading.columns, **unsaid}, others=paying is None)
    return reading.needing(*roles)


def _group(table: Table, name: str | None, kinds: dict[str, Kind]) -> Field | None:
    if name is None:
        return None
    name = table.find(name)
    if kinds[name].holds == "number":
        raise ValueError(f"{name!r} holds categories; list them as text, such as ['0', '1']")
    return category_field(table, name, kinds[name])


def _reward(table: Table, name: str, kinds: dict[str, Kind], pair: Range | None) -> Field:
    """Numbers, yes and no, true and false, or two declared categories that pay 0 and 1."""
    kind = kinds[name]
    if kind.holds == "category":
        if kind.categories is None or len(kind.categories) != 2:
            raise ValueError(f"the reward {name!r} needs a range, or two categories for 0 and 1")
        field = category_field(table, name, kind)
        values = field.values.map({kind.categories[0]: 0.0, kind.categories[1]: 1.0})
        return Field(name, values.astype(float), replace(kind, range=(0.0, 1.0)))
    cells = table.cells[name]
    as_digits = cells.map({cell: _BITS.get(cell.lower(), cell) for cell in cells.unique()})
    otherwise = f", or name the words for 0 and 1, as in columns={ {name: ['lost', 'won']} }"
    table = replace(table, cells=as_digits.to_frame())
    return number_field(table, name, Kind("number", kind.range or pair), otherwise)


def _check_roles(
    table: Table, groups: list[Field], paid: list[Field], kinds: dict[str, Kind]
) -> None:
    """A reward that is also the action or the segment would be released without noise."""
    names = [field.name for field in (*groups, *paid)]
    if twice := sorted({name for name in names if names.count(name) > 1}):
        raise ValueError(f"{table.name}: {listed(twice)} is given twice; a column has one role")
    if idle := [name for name in kinds if name not in names]:
        raise ValueError(f"{listed(idle)} is not the action, the segment or a reward of this log")


def _check_no_identifiers(table: Table, names: list[str]) -> None:
    if ids := [name for name in names if ID_NAME.fullmatch(name) and table.cells[name].is_unique]:
        raise ValueError(
            f"{table.name}: {listed(ids)} seems to tell rows apart, and would be played as an arm; "
            "name the columns of rewards in place of '*'"
        )


def _with_no_answer(field: Field) -> Field:
    known = field.kind.categories
    if known and field.values.hasnans and NO_ANSWER not in known:
        field = replace(field, kind=replace(field.kind, categories=(*known, NO_ANSWER)))
    return replace(field, values=field.values.fillna(NO_ANSWER))


def _within_range(paid: list[Field], usable: np.ndarray) -> tuple[np.ndarray, Range, list[str]]:
    """The rewards, the range that holds them all, and notes on clipping."""
    columns, ends, notes = [], list[float](), []
    for field in paid:
        values = field.values.to_numpy()[usable]
        low, high = field.kind.range or (float(values.min()), float(values.max()))
        values, clip_notes = clipped(field.name, values, low, high)
        columns.append(values)
        ends += [low, high]
        notes += clip_notes
    is_fraction = min(ends) >= 0 and max(ends) <= 1 and not all(f.kind.range for f in paid)
    if is_fraction or min(ends) == max(ends):
        ends += [0.0, 1.0]
    whole = check_range("the rewards' range", (min(ends), max(ends)))
    return np.ascontiguousarray(np.column_stack(columns)), whole, notes
