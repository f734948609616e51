"""A time limit on a user's code. Only ending its process stops a compiled loop."""

import importlib
import pickle
import tempfile
import warnings
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, TypeVar

from ldp_envs.usercode import portable

if TYPE_CHECKING:
    from joblib.externals.loky import ProcessPoolExecutor

T = TypeVar("T")
_END = "\0"  # of a warning, which may have several lines


class StoppedError(Exception):
    """The call ran out of time, or its process died."""


class Worker:
    """Makes calls in a process of its own, each within `timeout` seconds; with None, here."""

    def __init__(self, timeout: float | None) -> None:
        self.timeout = timeout
        self._pool: ProcessPoolExecutor | None = None

    def call(self, function: Callable[..., T], *args: object) -> T:
        if self.timeout is None:
            return function(*args)
        from joblib.externals import loky

        if self._pool is None:
            self._pool = loky.ProcessPoolExecutor(1)
            self._pool.submit(_import_the_suite).result()  # starting up is not the agent's time
        with tempfile.TemporaryDirectory() as folder:
            log = Path(folder, "warnings")
            log.touch()
            try:
                job = self._pool.submit(_unpack, portable(function, *args), log)
                return job.result(self.timeout)
            except (loky.TimeoutError, loky.BrokenProcessPool) as error:
                self.close()
                if isinstance(error, loky.TimeoutError):
                    raise StoppedError(f"timed out after {self.timeout:g} s") from None
                raise StoppedError("the agent's process crashed or was killed") from None
            finally:
                for message in log.read_text("utf-8", "replace").split(_END)[:-1]:
                    warnings.warn(message, stacklevel=2)

    def close(self) -> None:
        if self._pool is not None:
            self._pool.shutdown(kill_workers=True)
            self._pool = None


def _import_the_suite() -> None:
    importlib.import_module("ldp_envs.experiments.suite")


def _unpack(call: bytes, log: Path) -> object:
    """The call's value. Warnings go to `log` at once, as one may say why the call never returns."""
    function, *args = pickle.loads(call)
    with log.open("w", encoding="utf-8", errors="replace") as file, warnings.catch_warnings():
        warnings.showwarning = lambda text, *_, **__: print(text, end=_END, file=file, flush=True)
        return function(*args)
