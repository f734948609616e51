"""Whose code is this: ours, a library's or the user's? No other module decides that."""

import functools
import site
import sysconfig
from collections.abc import Callable
from pathlib import PurePath
from types import FrameType, ModuleType

from ldp_envs.core.registry import unbound

_OUR_PACKAGES = ("ldp_envs", "ldp_agents")
_BUILDING_BLOCKS = ("gymnasium", "numpy", "builtins", "collections", "functools")
_LIBRARY_FOLDERS = {PurePath(sysconfig.get_path("stdlib")), PurePath(site.getusersitepackages())}
_LIBRARY_FOLDER_NAMES = {"site-packages", "dist-packages"}


def package_of(module: object) -> str:
    """From a module's name, such as "numpy" from "numpy.linalg"."""
    return str(module).partition(".")[0]


def is_our_module(name: object) -> bool:
    return package_of(name) in _OUR_PACKAGES


def is_ours(code: type | Callable[..., object]) -> bool:
    """Whether a class or function is part of ldp-envs."""
    return is_our_module(code.__module__)


def is_our_class(factory: Callable[..., object]) -> bool:
    """Whether it is one of our classes, even with some of its arguments fixed."""
    return isinstance(kind := unbound(factory), type) and is_ours(kind)


def is_building_block(kind: type) -> bool:
    """Whether a class is ours, or one of the few others that our own envs are made of."""
    return is_ours(kind) or package_of(kind.__module__) in _BUILDING_BLOCKS


@functools.cache
def is_installed(file: str) -> bool:
    """Whether a file belongs to Python or to an installed library."""
    return file.startswith("<frozen ") or any(
        folder in _LIBRARY_FOLDERS or folder.name in _LIBRARY_FOLDER_NAMES
        for folder in PurePath(file).parents
    )


def is_users_frame(frame: FrameType) -> bool:
    return _is_users(frame.f_globals.get("__name__"), frame.f_code.co_filename)


def is_users_module(name: str, module: object) -> bool:
    """Whether this entry of `sys.modules` was imported from a file of the user's."""
    if not isinstance(module, ModuleType) or module.__name__ != name or name == "__main__":
        return False
    file = vars(module).get("__file__")
    return isinstance(file, str) and file.endswith(".py") and _is_users(name, file)


def _is_users(module: object, file: str) -> bool:
    return not is_our_module(module) and not is_installed(file)
