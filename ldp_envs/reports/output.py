"""A command's files in the user's folder. We overwrite only what we wrote.

Each folder keeps a list of the files that we put there, with their SHA-256. So a file that someone
else made, or has edited since, is never replaced. Lines are only ever added to the list, and before
their files are written, so a crash or a second run cannot make it wrong.
"""

import contextlib
import hashlib
from collections.abc import Iterable, Mapping
from pathlib import Path

from ldp_envs.core.files import write_atomically

LIST = ".ldp-envs-files"
_HEADING = "The files that ldp-envs wrote here, and may replace. Format 1."


def check_output(folder: str | Path, names: Iterable[str], inputs: Iterable[object] = ()) -> None:
    """Refuse, before the work starts, a folder where these files would replace someone else's.

    `inputs` are the files that the command reads. They are kept even if we wrote them.
    """
    folder = Path(folder).expanduser()
    for above in (folder, *folder.parents):
        if above.exists() and not above.is_dir():
            raise ValueError(f"--out must be a folder, but {above} is a file")
    read = [Path(each).expanduser() for each in inputs if isinstance(each, str | Path)]
    for path in (folder / name for name in names):
        if not path.exists():
            continue
        if any(each.exists() and path.samefile(each) for each in read):
            raise ValueError(f"{path} is an input and would be overwritten; choose another --out")
        with contextlib.suppress(PermissionError):  # it is open elsewhere; `write_output` says so
            _check_ours(path)


def write_output(folder: str | Path, files: Mapping[str, bytes]) -> list[Path]:
    """Write each content under its name. One file that is locked does not stop the others."""
    folder, locked = Path(folder).expanduser(), []
    check_output(folder, files)
    folder.mkdir(parents=True, exist_ok=True)
    _add_to_list(folder, [_line(name, content) for name, content in files.items()])
    for name, content in files.items():
        try:
            if (folder / name).exists():
                _check_ours(folder / name)
            write_atomically(folder / name, content)
        except PermissionError:
            locked.append(name)
    if locked:
        rest = " The other files are written." if len(locked) < len(files) else ""
        raise PermissionError(
            f"cannot write {', '.join(str(folder / name) for name in locked)}. If it is open in "
            f"Excel or another program, close it and run this again.{rest}"
        )
    return [folder / name for name in files]


def _check_ours(path: Path) -> None:
    lines = _read_list(path.parent)
    if not any(line.endswith(f"  {path.name}") for line in lines):
        why = "was not written by ldp-envs"
    elif _line(path.name, path.read_bytes()) not in lines:
        why = "has changed since ldp-envs wrote it"
    else:
        return
    raise ValueError(f"{path} {why}, so it is left alone; move it or choose another --out")


def _add_to_list(folder: Path, lines: list[str]) -> None:
    known = _read_list(folder)
    new = [line for line in (_HEADING, *lines) if line not in known]
    with (folder / LIST).open("a", encoding="utf-8") as file:
        file.write("".join(f"\n{line}" for line in new))


def _read_list(folder: Path) -> list[str]:
    file = folder / LIST
    return file.read_text("utf-8", errors="replace").splitlines() if file.exists() else []


def _line(name: str, content: bytes) -> str:
    return f"{hashlib.sha256(content).hexdigest()}  {name}"
