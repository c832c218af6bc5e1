"""All of rankwalk's threads. NumPy and I/O release the interpreter's lock, so they are enough."""

import os
import threading
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from typing import TypeVar

from rankwalk.progress import counting

A = TypeVar("A")
B = TypeVar("B")
_NAME = "rankwalk-core"
# Requests wait on the network and not on a core, so many can be under way.
_REQUESTS_AT_ONCE = 16


def on_cores(
    work: Callable[[A], B], jobs: Iterable[A], worthwhile: bool = True, label: str | None = None
) -> list[B]:
    """The results of the jobs, in order. With a `label`, such as "columns", they are counted.

    Two kinds of caller run the jobs in turn, as their waiting for the pool could deadlock: the
    pool's own threads, and those of a library such as polars, which Python names "Dummy".
    """
    jobs = list(jobs)
    if (
        not worthwhile
        or len(jobs) < 2
        or threading.current_thread().name.startswith((_NAME, "Dummy-"))
    ):
        results: Iterable[B] = map(work, jobs)
    else:
        results = _pool(os.getpid()).map(work, jobs)
    return list(counting(results, label, len(jobs)) if label else results)


def at_once(request: Callable[[A], B], arguments: list[A]) -> list[B]:
    """The results, in order, of calls that wait for a disk or a network."""
    if len(arguments) < 2:
        return [request(argument) for argument in arguments]
    with ThreadPoolExecutor(_REQUESTS_AT_ONCE) as pool:
        return list(pool.map(request, arguments))


@cache
def _pool(process: int) -> ThreadPoolExecutor:
    """One for each process, as a forked child has none of its parent's threads."""
    return ThreadPoolExecutor(min(os.cpu_count() or 1, 8), _NAME)
