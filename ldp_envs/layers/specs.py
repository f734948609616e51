"""Gymnasium's `spec`, with a `to_json` that also takes mechanisms, arrays and paths."""

import copy
import dataclasses
import os
from typing import Any, Self

import numpy as np
from gymnasium.envs.registration import EnvSpec

from ldp_envs.mechanisms.base import Mechanism
from ldp_envs.mechanisms.recipes import to_recipe


class PortableSpec(EnvSpec):
    """`kwargs` holds the objects that were given; only their JSON differs."""

    @classmethod
    def of(cls, spec: EnvSpec) -> Self:
        same = cls(spec.id)
        vars(same).update(vars(spec), kwargs=dict(spec.kwargs))
        return same

    def to_json(self) -> str:
        plain = copy.copy(self)
        plain.kwargs = _as_json(self.kwargs)
        plain.additional_wrappers = tuple(
            dataclasses.replace(wrapper, kwargs=_as_json(wrapper.kwargs))
            for wrapper in self.additional_wrappers
        )
        return EnvSpec.to_json(plain)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, EnvSpec) and vars(self) == vars(other)


def _as_json(value: Any) -> Any:
    if isinstance(value, Mechanism):
        return _as_json(to_recipe(value))
    if isinstance(value, np.ndarray | np.generic):
        return value.tolist()
    if isinstance(value, dict):
        return {key: _as_json(each) for key, each in value.items()}
    if isinstance(value, list | tuple):
        return [_as_json(each) for each in value]
    return os.fspath(value) if isinstance(value, os.PathLike) else value
