"""Use every core. NumPy releases the interpreter's lock, so threads are enough."""

import os
import threading
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from typing import TypeVar

A = TypeVar("A")
B = TypeVar("B")
_NAME = "rankwalk-core"


def on_cores(work: Callable[[A], B], jobs: Iterable[A], worthwhile: bool = True) -> list[B]:
    """The results of the jobs, in order. Jobs of a job stay on its core."""
    jobs = list(jobs)
    if not worthwhile or len(jobs) < 2 or threading.current_thread().name.startswith(_NAME):
        return [work(job) for job in jobs]
    return list(_pool(os.getpid()).map(work, jobs))


@cache
def _pool(process: int) -> ThreadPoolExecutor:
    """One for each process, as a forked child has none of its parent's threads."""
    return ThreadPoolExecutor(min(os.cpu_count() or 1, 8), _NAME)
