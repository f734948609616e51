"""Three ways to run tasks side by side. Each yields `(task's index, result)` as they finish."""

import threading
from collections.abc import Callable, Generator, Sequence
from concurrent.futures import ThreadPoolExecutor, as_completed
from typing import TypeVar

from ldp_envs.checks import import_extra

T = TypeVar("T")
Tasks = Sequence[tuple[object, ...]]  # the arguments of each call
Finished = Generator[tuple[int, T], None, None]


def cores() -> int:
    import joblib

    return int(joblib.cpu_count())  # unlike os.cpu_count, it respects affinity and containers


def in_threads(function: Callable[..., T], tasks: Tasks, workers: int) -> Finished[T]:
    """For work without the GIL. In a thread, `function` also gets an event that says stop."""
    if workers == 1:
        yield from ((i, function(*task)) for i, task in enumerate(tasks))
        return
    stop = threading.Event()
    with ThreadPoolExecutor(workers) as pool:
        try:
            futures = {pool.submit(function, *task, stop): i for i, task in enumerate(tasks)}
            for future in as_completed(futures):
                yield futures.pop(future), future.result()
        finally:
            stop.set()
            pool.shutdown(cancel_futures=True)


def in_processes(function: Callable[..., T], tasks: Tasks, workers: int) -> Finished[T]:
    """With one worker, it runs in this process."""
    import joblib

    parallel = joblib.Parallel(workers, return_as="generator_unordered", max_nbytes=None)
    return parallel(joblib.delayed(_numbered)(i, function, *task) for i, task in enumerate(tasks))


def on_dask(function: Callable[..., T], tasks: Tasks, address: str) -> Finished[T]:
    """The scheduler runs a task again if its worker dies."""
    distributed = import_extra("distributed", "dask")
    try:
        client = distributed.Client(address, timeout=10, set_as_default=False)
    except OSError as error:
        raise OSError(f"no Dask scheduler answers at {address}") from error
    with client:
        futures = (
            client.submit(_numbered, i, function, *task, pure=False) for i, task in enumerate(tasks)
        )
        for future in distributed.as_completed(futures, loop=client.loop):
            yield future.result()


def _numbered(index: int, function: Callable[..., T], *args: object) -> tuple[int, T]:
    return index, function(*args)
