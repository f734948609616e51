"""Which code and data stand behind a result, and how to carry a user's code to a worker."""

import functools
import hashlib
import inspect
import pickle
import sys
import warnings
from collections.abc import Callable, Mapping, Sequence
from importlib import metadata
from types import ModuleType
from typing import TypeAlias, TypeVar

import cloudpickle
import numpy as np

from ldp_envs.jit.marks import OUR_PACKAGES, source_hash
from ldp_envs.jit.source import is_installed
from ldp_envs.runs.fingerprint import fingerprint

T = TypeVar("T")
Json: TypeAlias = "Mapping[str, Json] | Sequence[Json] | str | float | None"


@functools.cache
def versions() -> dict[str, str]:
    """The packages that decide the numbers. A source hash tells an edited copy from a release."""
    found = {name: metadata.version(name) for name in ("gymnasium", "numba", "numpy", "scipy")}
    return {"ldp-envs": f"{metadata.version('ldp-envs')}+{source_hash('ldp_envs')[:12]}", **found}


def describe(value: object, ignoring: object = None) -> Json:
    """A setting as JSON that changes whenever the setting, or the code behind it, does."""
    if isinstance(value, np.ndarray | np.generic):
        return describe(value.tolist())
    if value is None or isinstance(value, bool | int | str):
        return value
    if isinstance(value, float):
        return value if np.isfinite(value) else str(value)
    if isinstance(value, list | tuple):
        return [describe(item) for item in value]
    if isinstance(value, Mapping):
        return {str(key): describe(item) for key, item in value.items()}
    if isinstance(value, functools.partial):
        return describe([value.func, value.args, value.keywords])
    code = value if inspect.isclass(value) or inspect.isfunction(value) else type(value)
    name = f"{code.__module__}:{code.__qualname__}"
    return {"object": name, "state": fingerprint(value, ignoring)}


def digest(*chunks: bytes) -> str:
    return hashlib.sha256(b"".join(hashlib.sha256(c).digest() for c in chunks)).hexdigest()[:32]


def portable(*objects: object) -> bytes:
    """A pickle with the user's own modules inside, so that a worker needs none of their files."""
    own = [module for name, module in list(sys.modules.items()) if is_users(name, module)]
    added = [m for m in own if m.__name__ not in cloudpickle.list_registry_pickle_by_value()]
    for module in added:
        cloudpickle.register_pickle_by_value(module)
    try:
        return bytes(cloudpickle.dumps(objects))
    finally:
        for module in added:
            cloudpickle.unregister_pickle_by_value(module)


def portable_if_possible(*objects: object) -> bytes | None:
    """For other processes on this machine, without which a run is only slower."""
    try:
        return portable(*objects)
    except (TypeError, pickle.PicklingError) as error:
        warnings.warn(
            f"Running on one core, because the parts cannot be copied: {error}", stacklevel=2
        )
        return None


def call_unpacked(function: Callable[..., T], pack: bytes, *arguments: object) -> T:
    """In a worker: the objects of a `portable` pack come first among the arguments."""
    return function(*pickle.loads(pack), *arguments)


def is_users(name: str, module: object) -> bool:
    """Whether this entry of `sys.modules` is from a file of the user's, and not installed."""
    if not isinstance(module, ModuleType):
        return False
    file = vars(module).get("__file__")
    if not isinstance(file, str) or not file.endswith(".py") or module.__name__ != name:
        return False
    return not is_installed(file) and name.partition(".")[0] not in (*OUR_PACKAGES, "__main__")
