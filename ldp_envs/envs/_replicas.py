"""Many independent copies of one env, laid out so that a loop over them is fast."""

import io
import pickle
from collections.abc import Iterable
from types import FunctionType
from typing import Any, TypeVar

import gymnasium as gym
import numpy as np

T = TypeVar("T")
_NEVER_COPIED = (gym.Space, type, FunctionType)  # pickle could not find a notebook's code by name


def replicate(original: T, count: int, shared: Iterable[object] = ()) -> list[T]:
    """Deep copies in which each array is a row of one block, which suits the processor's caches.

    Spaces, code, read-only arrays (a dataset's rows) and the objects in `shared` are not copied.
    """
    same = {id(item) for item in shared if hasattr(item, "__dict__")}
    versions: dict[int, Any] = {}  # by an object's id, what each copy has in its place
    alive = []  # an id is unique only while its object lives

    class Saver(pickle.Pickler):
        def persistent_id(self, item: Any) -> int | None:
            array = type(item) is np.ndarray
            if not (array or id(item) in same or isinstance(item, _NEVER_COPIED)):
                return None
            if id(item) not in versions:
                alive.append(item)
                own = array and item.flags.writeable
                versions[id(item)] = np.repeat(item[None], count, 0) if own else [item] * count
            return id(item)

    class Loader(pickle.Unpickler):
        def __init__(self, index: int) -> None:
            super().__init__(io.BytesIO(saved.getvalue()))
            self.mine = {
                key: each[index] if isinstance(each, list) else each[index, ...]
                for key, each in versions.items()
            }

        def persistent_load(self, key: int) -> object:
            return self.mine[key]

    saved = io.BytesIO()
    Saver(saved).dump(original)
    return [Loader(index).load() for index in range(count)]
