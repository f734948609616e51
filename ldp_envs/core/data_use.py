"""Whose data a problem holds, and how often an episode uses it."""

import math
from collections.abc import Iterable
from dataclasses import dataclass

from ldp_envs.accounting import Guarantee, Release
from ldp_envs.checks import check_count, check_flag


@dataclass(frozen=True)
class DataUse:
    """What a guarantee needs to know of a problem. `DataUse()` says: each step is a new user.

    Attributes:
        unit: What neighbouring inputs differ in, such as "user", "row" or "click".
        uses: The most steps of one episode that depend on one unit.
        units_per_user: How many units one person gives in an episode; infinite if unknown.
        caveats: Sentences that every guarantee about this problem carries.
        shared: Whether every copy of the problem holds the same people, as with a table. A vector
            env then counts all its sub-envs. If not given it is True, unless each step is a user.
    """

    unit: str = "user"
    uses: int = 1
    units_per_user: float = 1
    caveats: tuple[str, ...] = ()
    shared: bool | None = None

    def __post_init__(self) -> None:
        if not isinstance(self.unit, str):
            raise ValueError(f'unit must be a word such as "user" or "row", got {self.unit!r}')
        object.__setattr__(self, "uses", check_count("uses", self.uses))
        if self.units_per_user != math.inf:
            units = check_count("units_per_user", self.units_per_user)
            object.__setattr__(self, "units_per_user", units)
        new_users = (self.unit, self.uses, self.units_per_user) == ("user", 1, 1)
        shared = not new_users if self.shared is None else check_flag("shared", self.shared)
        object.__setattr__(self, "shared", shared)
        one_sentence = isinstance(self.caveats, str)
        object.__setattr__(self, "caveats", (self.caveats,) if one_sentence else (*self.caveats,))

    def guarantee(self, releases: Iterable[Release], trust: str) -> Guarantee:
        """The guarantee of one unit, given what all of its `uses` cost together.

        >>> print(DataUse("row", uses=2).guarantee([Release("reward", 0.5, count=2)], "local"))
        Each row's reward has local differential privacy with ε = 1.
        """
        return Guarantee(tuple(releases), trust, self.unit, self.units_per_user, self.caveats)


UNDECLARED = DataUse(caveats=("This assumes that each step is a new user.",))
