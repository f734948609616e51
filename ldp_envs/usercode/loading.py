"""Imports a user's code from a path such as "module:name" or "folder/file.py:name".

Python keeps one module of each name, but `old/agent.py` and `new/agent.py` are two, and so are the
`helper.py` beside each. So while a folder is imported from, other folders' modules of the same
names are set aside.
"""

import ast
import contextlib
import functools
import importlib
import importlib.util
import sys
from collections import defaultdict
from collections.abc import Iterator
from importlib.machinery import PathFinder
from pathlib import Path
from types import ModuleType
from typing import Any

from ldp_envs.usercode.failures import CodeError, describe_failure
from ldp_envs.usercode.origin import is_users_module, package_of

# For each folder, the modules that were imported from it here, and their files' contents then.
_IMPORTED: defaultdict[Path, dict[str, tuple[ModuleType, bytes]]] = defaultdict(dict)


def import_object(path: str) -> Any:
    """What the path names."""
    module, name = import_module_of(path), path.rpartition(":")[2].strip()
    try:
        return functools.reduce(getattr, name.split("."), module)
    except AttributeError as error:
        raise ValueError(f"cannot load {path!r}: {error}") from None


def import_module_of(path: str) -> ModuleType:
    """The module before the path's colon. The current folder is searched last."""
    name = path.rpartition(":")[0].strip()
    importlib.invalidate_caches()
    if name.endswith(".py"):
        file = Path(name).expanduser().absolute()
        if not file.is_file():
            raise ValueError(f"cannot load {path!r}: there is no file {name}")
        with _importing_from(file.parent.resolve(), path):
            return _import_file(file.parent.resolve() / file.name)
    package, here = package_of(name), Path.cwd().resolve()
    elsewhere = [each for each in sys.path if Path(each).resolve() not in {*_IMPORTED, here}]
    is_local = _holds(here, package) and not PathFinder.find_spec(package, elsewhere)
    if not (is_local or package in sys.modules or (package and importlib.util.find_spec(package))):
        raise ValueError(f"cannot load {path!r}: no module {name!r} is installed or in this folder")
    with _importing_from(here, path) if is_local else _running_users_code(path):
        return importlib.import_module(name)


def imported(value: object) -> Any:
    """The object behind a path. Anything else, such as a name of ours, stays as it is."""
    return import_object(value) if isinstance(value, str) and ":" in value else value


def _import_file(file: Path) -> ModuleType:
    """Under its own name, unless that is a library's, as for `random.py`, or is no name."""
    name = file.stem
    if "." in name or (name in sys.modules and _file_of(sys.modules[name]) != file):
        name = f"{name.replace('.', '_')}_of_user"
    if name not in sys.modules or _file_of(sys.modules[name]) != file:
        spec = importlib.util.spec_from_file_location(name, file)
        assert spec and spec.loader
        sys.modules[name] = module = importlib.util.module_from_spec(spec)
        try:
            spec.loader.exec_module(module)
        except BaseException:
            del sys.modules[name]
            raise
    return sys.modules[name]


@contextlib.contextmanager
def _importing_from(folder: Path, path: str) -> Iterator[None]:
    """Imports find this folder's files first, as when Python runs a script there."""
    own = _IMPORTED[folder]
    if any(_source(module) != source for module, source in own.values()):  # edited since
        for name, (module, _) in own.items():
            if sys.modules.get(name) is module:
                del sys.modules[name]
        own.clear()
    aside = {name: sys.modules.pop(name) for name in _namesakes(folder)}
    sys.modules.update({name: own[name][0] for name in own if name not in sys.modules})
    before, no_bytecode = set(sys.modules), sys.dont_write_bytecode
    sys.path.insert(0, str(folder))
    sys.dont_write_bytecode = True  # its time stamp misses an edit within the same second
    try:
        with _running_users_code(path):
            yield
    finally:
        sys.path.remove(str(folder))
        sys.dont_write_bytecode = no_bytecode
        for name in sys.modules.keys() - before:
            module = sys.modules[name]
            if is_users_module(name, module) and _file_of(module).is_relative_to(folder):
                own[name] = module, _source(module)
        sys.modules.update(aside)
        if str(folder) not in sys.path:
            sys.path.append(str(folder))  # for imports inside functions
    _check_late_imports(folder)


def _namesakes(folder: Path) -> list[str]:
    """The user's modules from elsewhere that would be taken for this folder's."""
    return [
        name
        for name, module in list(sys.modules.items())
        if is_users_module(name, module)
        and _holds(folder, package := package_of(name))
        and _file_of(module) != folder / f"{package}.py"
        and not _file_of(module).is_relative_to(folder / package)
    ]


def _check_late_imports(folder: Path) -> None:
    """An import inside a function runs later, when it could find another folder's file."""
    for module, source in _IMPORTED[folder].values():
        for name in _imports_in_functions(source):
            found = importlib.util.find_spec(name) if _holds(folder, name) else None
            if found and found.origin and folder not in Path(found.origin).resolve().parents[:2]:
                raise ValueError(
                    f"{_file_of(module)} imports {name} inside a function, where it would get "
                    f"{found.origin}; import it at the top of the file"
                )


def _imports_in_functions(source: bytes) -> Iterator[str]:
    functions = (n for n in ast.walk(ast.parse(source)) if isinstance(n, ast.FunctionDef))
    for node in (inner for function in functions for inner in ast.walk(function)):
        if isinstance(node, ast.Import):
            yield from (package_of(alias.name) for alias in node.names)
        elif isinstance(node, ast.ImportFrom) and not node.level:
            yield package_of(node.module)


@contextlib.contextmanager
def _running_users_code(path: str) -> Iterator[None]:
    try:
        yield
    except (Exception, SystemExit) as error:
        raise CodeError(f"cannot load {path!r}: {describe_failure(error)}") from error


def _holds(folder: Path, package: str) -> bool:
    return (folder / f"{package}.py").is_file() or any((folder / package).glob("*.py"))


def _file_of(module: ModuleType) -> Path:
    file = Path(getattr(module, "__file__", None) or "built in")
    return file.parent.resolve() / file.name


def _source(module: ModuleType) -> bytes:
    return _file_of(module).read_bytes() if _file_of(module).is_file() else b""
