"""Parts by name. Commands, audits and tests all look here, so none keeps a list of its own."""

import functools
import inspect
from collections.abc import Callable, Iterator, Mapping
from typing import Generic, TypeVar, cast

from ldp_envs.checks import check_choice, check_delta

T = TypeVar("T")
P = TypeVar("P")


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

    def entry(self, name: str) -> Callable[[P], P]:
        """`add` as a decorator, so that a part is named in its own file."""

        def add(part: P) -> P:
            self.add(name, cast(T, part))
            return part

        return add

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


def build(
    part: Callable[..., T],
    *args: object,
    given: Mapping[str, object],
    fallback: Mapping[str, object] | None = None,
) -> T:
    """Call a part with those arguments that its signature names.

    A `given` value wins over the part's own default unless it is None, and a `fallback` wins only
    over a default of None.

    >>> build(lambda a, b, c=3: (a, b, c), given={"a": 1, "z": 0}, fallback={"b": 2, "c": 0})
    (1, 2, 3)
    """
    chosen = {}
    for name, parameter in list(inspect.signature(part).parameters.items())[len(args) :]:
        unset = parameter.default is parameter.empty or parameter.default is None
        if given.get(name) is not None:
            chosen[name] = given[name]
        elif unset and (fallback or {}).get(name) is not None:
            chosen[name] = (fallback or {})[name]
        elif parameter.default is parameter.empty and name == "delta":
            check_delta(None, part_name(part))
    return part(*args, **chosen)


def unbound(part: Callable[..., T]) -> Callable[..., T]:
    """The class behind a `functools.partial`, which is how users fix a part's other arguments."""
    return part.func if isinstance(part, functools.partial) else part


def keywords_of(part: Callable[..., object]) -> list[str] | None:
    """The names of its parameters, or None if it takes any."""
    parameters = inspect.signature(part).parameters
    return None if any(p.kind is p.VAR_KEYWORD for p in parameters.values()) else list(parameters)


def part_name(part: Callable[..., object]) -> str:
    return getattr(unbound(part), "__name__", repr(part))
