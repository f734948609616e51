"""An id's `spec` as JSON, which holds an entry point only as the text "module:name"."""

import copy
from collections.abc import Callable
from typing import cast

import gymnasium as gym
from gymnasium.envs.registration import EnvSpec
from gymnasium.vector import VectorEnv

from ldp_envs.envs.screen import RENDER_MODES
from ldp_envs.layers.specs import PortableSpec

_ID = "registered_id"  # Gymnasium does not tell an entry point its id, so the JSON's kwargs do


class IdSpec(PortableSpec):
    """Its JSON names the two functions below, which look the id up again."""

    def to_json(self) -> str:
        plain = copy.copy(self)
        plain.entry_point = f"{__name__}:make_env"
        plain.vector_entry_point = f"{__name__}:make_vector_env"
        plain.kwargs = {_ID: self.id, **self.kwargs}
        return PortableSpec.to_json(plain)


def id_spec(spec: EnvSpec) -> IdSpec:
    """The same spec. One that came from JSON gets its entry points back."""
    same = IdSpec.of(spec)
    if _ID in same.kwargs:
        known = gym.spec(same.kwargs.pop(_ID))
        same.entry_point, same.vector_entry_point = known.entry_point, known.vector_entry_point
    return same


def make_env(registered_id: str, **arguments: object) -> gym.Env:
    return cast(Callable[..., gym.Env], gym.spec(registered_id).entry_point)(**arguments)


def make_vector_env(registered_id: str, **arguments: object) -> VectorEnv:
    return cast(Callable[..., VectorEnv], gym.spec(registered_id).vector_entry_point)(**arguments)


vars(make_env)["metadata"] = {"render_modes": RENDER_MODES}  # which `gym.make` reads
