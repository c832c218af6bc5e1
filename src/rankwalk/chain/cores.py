"""Use every core. NumPy releases the interpreter's lock, so threads are enough."""

import os
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

A = TypeVar("A")
B = TypeVar("B")


def on_cores(work: Callable[[A], B], jobs: Iterable[A], worthwhile: bool = True) -> list[B]:
    """The results of the jobs, in order."""
    jobs = list(jobs)
    if not worthwhile or len(jobs) < 2:
        return [work(job) for job in jobs]
    with ThreadPoolExecutor(min(os.cpu_count() or 1, 8)) as pool:
        return list(pool.map(work, jobs))
