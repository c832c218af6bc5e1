"""Spread NumPy work, which releases the interpreter's lock, over the cores."""

from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

import numpy as np
import polars as pl

Job = TypeVar("Job")
Result = TypeVar("Result")

_WORTH_THREADS = 200_000


def spread(work: Callable[[Job], Result], jobs: Sequence[Job], values: int) -> list[Result]:
    """The result of each job, with float warnings off: NaN and infinity are ordinary here."""

    def quietly(job: Job) -> Result:
        with np.errstate(all="ignore"):
            return work(job)

    if values < _WORTH_THREADS or len(jobs) < 2:
        with np.errstate(all="ignore"):
            return [work(job) for job in jobs]
    with ThreadPoolExecutor(min(pl.thread_pool_size(), 8)) as pool:
        return list(pool.map(quietly, jobs))
