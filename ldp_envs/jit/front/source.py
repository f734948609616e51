"""The syntax tree of a function. A file can be edited after its import, so the text is checked."""

import __future__

import ast
import functools
import linecache
import pickle
from collections.abc import Callable, Iterator
from types import CodeType, FunctionType

from ldp_envs.jit.fallback import NotCompilableError, Place
from ldp_envs.usercode import is_ours, nested_code

_KEPT = "__source__"  # on the function, where it travels with it to a worker that has no files
_TIMED = ("<timed exec>", "<magic-timeit>")  # IPython's names for the code of %%time and %%timeit
_CELL_MAGIC = "get_ipython().run_cell_magic"


def tree_of(function: FunctionType) -> ast.FunctionDef:
    """A new tree of the code that is loaded, with the line numbers of its file."""
    code, text = function.__code__, ""
    for text in _texts(function):
        if found := _find(code, code.co_filename, text):
            if not is_ours(function):
                vars(function)[_KEPT] = text
            tree: ast.FunctionDef = pickle.loads(found)
            return tree
    why = "has changed since it was imported" if text else "is in no file or notebook"
    place = Place(code.co_filename, code.co_firstlineno)
    raise NotCompilableError(f"the source of {function.__qualname__} {why}", place)


def _texts(function: FunctionType) -> Iterator[str]:
    file = function.__code__.co_filename
    yield vars(function).get(_KEPT, "")
    yield "".join(linecache.getlines(file, function.__globals__))
    linecache.checkcache(file)
    yield "".join(linecache.getlines(file, function.__globals__))
    if file.startswith(_TIMED) and (shell := function.__globals__.get("get_ipython")):
        yield from map(shell().transform_cell, _timed_cells())


def _timed_cells() -> Iterator[str]:
    """The latest first. IPython keeps such a cell as one call, whose last argument is its body."""
    for name in reversed(list(linecache.cache)):
        lines = linecache.getlines(name)
        if len(lines) == 1 and lines[0].startswith(f"{_CELL_MAGIC}('time"):
            yield ast.literal_eval(lines[0].removeprefix(_CELL_MAGIC))[-1]


@functools.lru_cache(maxsize=4096)
def _find(code: CodeType, file: str, text: str) -> bytes | None:
    """The pickled definition of `code`, if `text` compiles to the same instructions."""
    flags = code.co_flags & __future__.annotations.compiler_flag
    for split in (_as_module, _as_cell, _as_function):
        for candidate, node in _definitions(text, flags, split).get(code.co_firstlineno, ()):
            if _instructions(candidate) == _instructions(code):
                return pickle.dumps(_as_definition(node))
    return None


def _as_module(module: ast.Module) -> list[ast.Module]:
    return [module]


def _as_cell(module: ast.Module) -> list[ast.Module]:
    """A notebook compiles one statement at a time."""
    return [ast.Module([each], []) for each in module.body]


def _as_function(module: ast.Module) -> list[ast.Module]:
    """%%timeit makes its cell the body of a function."""
    unit = ast.parse("def timed(): pass")
    (definition,) = unit.body
    assert isinstance(definition, ast.FunctionDef)
    definition.body += module.body
    return [unit]


@functools.lru_cache(maxsize=256)
def _definitions(
    text: str, flags: int, split: Callable[[ast.Module], list[ast.Module]]
) -> dict[int, list[tuple[CodeType, ast.FunctionDef | ast.Lambda]]]:
    """By first line, each function's code and tree. A line with two lambdas has neither."""
    try:
        module = ast.parse(text)
        codes = [compile(unit, "", "exec", flags, dont_inherit=True) for unit in split(module)]
    except SyntaxError:
        return {}
    nodes: dict[tuple[int, str], list[ast.FunctionDef | ast.Lambda]] = {}
    for node in ast.walk(module):
        if isinstance(node, ast.FunctionDef):
            first = (node.decorator_list[0] if node.decorator_list else node).lineno
            nodes[first, node.name] = [node]
        elif isinstance(node, ast.Lambda):
            nodes.setdefault((node.lineno, "<lambda>"), []).append(node)
    found: dict[int, list[tuple[CodeType, ast.FunctionDef | ast.Lambda]]] = {}
    for code in (inner for outer in codes for inner in nested_code(outer)):
        if len(matches := nodes.get((code.co_firstlineno, code.co_name), [])) == 1:
            found.setdefault(code.co_firstlineno, []).append((code, matches[0]))
    return found


def _instructions(code: CodeType) -> list[object]:
    def constants(each: CodeType) -> list[object]:
        return [(type(c), c) for c in each.co_consts if not isinstance(c, CodeType)]

    return [(c.co_code, c.co_names, c.co_varnames, constants(c)) for c in nested_code(code)]


def _as_definition(node: ast.FunctionDef | ast.Lambda) -> ast.FunctionDef:
    if isinstance(node, ast.FunctionDef):
        return node
    (definition,) = ast.parse("def anonymous(): pass").body
    assert isinstance(definition, ast.FunctionDef)
    definition.args = node.args
    definition.body = [ast.copy_location(ast.Return(node.body), node)]
    return ast.copy_location(definition, node)
