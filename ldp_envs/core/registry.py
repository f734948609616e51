"""Parts by name. Commands, audits and tests all look here, so none keeps a list of its own."""

from collections.abc import Iterator, Mapping
from typing import Generic, TypeVar

from ldp_envs.checks import check_choice

T = TypeVar("T")


def squeeze(name: str) -> str:
    """The one rule for comparing names: case, hyphens, underscores and outer spaces do not count.

    >>> squeeze(" DP_KLUCB") == squeeze("dp-klucb")
    True
    """
    return name.strip().lower().replace("-", "").replace("_", "")


class Registry(Mapping[str, T], Generic[T]):
    """The parts of one kind, such as "agent", in the order in which they were added."""

    def __init__(self, kind: str) -> None:
        self.kind = kind
        self._parts: dict[str, T] = {}

    def add(self, name: str, part: T) -> None:
        """Adding a name again replaces its part, as running a notebook's cell again would."""
        self._parts[name] = part

    def spelling(self, name: str) -> str:
        """The registered form of a name that a user typed. A near miss gets a suggestion."""
        known = {squeeze(each): each for each in self}
        return check_choice(self.kind, known.get(squeeze(str(name)), name), self)

    def find(self, name: str) -> T:
        return self[self.spelling(name)]

    def __getitem__(self, name: str) -> T:
        return self._parts[name]

    def __iter__(self) -> Iterator[str]:
        return iter(self._parts)

    def __len__(self) -> int:
        return len(self._parts)
