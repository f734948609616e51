"""Reads a sweep's settings from a TOML file."""

import os
import re
import tomllib
from pathlib import Path
from typing import Any

_MAX_BYTES = 10_000_000
_MAX_DEPTH = 16  # of tables and lists. The parser's time grows with the square of a key's parts.
_KEY_PART = r"""(?:[\w-]++|"(?:[^"\\\n]|\\.)*+"|'[^'\n]*+')"""
_DEEP_KEY = re.compile(rf"(?:^|[\[{{,])(?:[ \t]*+{_KEY_PART}[ \t]*+\.){{{_MAX_DEPTH}}}", re.M)


def read_settings(file: str | Path) -> dict[str, Any]:
    """A TOML file's settings. A file of data or code that lies beside it is found from anywhere."""
    path = Path(file).expanduser()
    if not (settings := _parse(path)):
        raise ValueError(f'{path} has no settings; write some, such as agents = ["ucb"]')
    return _with_files_in(path.parent, settings)


def _parse(path: Path) -> dict[str, Any]:
    with path.open("rb") as file:
        content = file.read(_MAX_BYTES + 1)
    if len(content) > _MAX_BYTES:
        raise ValueError(f"{path} is past the limit of {_MAX_BYTES // 10**6} MB for a TOML file")
    try:
        text = content.decode("utf-8-sig")
        settings = None if _DEEP_KEY.search(text) else tomllib.loads(text)
    except RecursionError:
        settings = None
    except ValueError as error:
        raise ValueError(f"{path} is not valid TOML in UTF-8: {error}") from None
    if settings is None or not _is_within(settings, _MAX_DEPTH):
        raise ValueError(
            f"{path} is nested too deeply: keys and lists may have {_MAX_DEPTH} levels"
        )
    return settings


def _is_within(setting: object, levels: int) -> bool:
    if not isinstance(setting, dict | list):
        return True
    inner = setting.values() if isinstance(setting, dict) else setting
    return levels > 0 and all(_is_within(value, levels - 1) for value in inner)


def _with_files_in(folder: Path, setting: Any, key: str = "") -> Any:
    """The setting, with each path to data, a model or code in the folder made to lead there."""
    if isinstance(setting, dict):
        return {name: _with_files_in(folder, value, name) for name, value in setting.items()}
    if isinstance(setting, list):
        return [_with_files_in(folder, value, key) for value in setting]
    if isinstance(setting, str) and (key == "data" or setting.lower().endswith(".zip")):
        file = folder / Path(setting).expanduser()
        return str(file) if os.path.isfile(file) else setting  # noqa: PTH113
    if isinstance(setting, str) and ":" in setting and folder.resolve() != Path.cwd().resolve():
        module, _, name = setting.rpartition(":")
        if os.path.isfile(file := folder / f"{module.removesuffix('.py')}.py"):  # noqa: PTH113
            return f"{file}:{name}"
    return setting
