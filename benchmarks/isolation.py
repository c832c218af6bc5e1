"""Time a job in a process of its own, where its memory can be seen and it can be given up on."""

import multiprocessing
import os
import re
from collections.abc import Callable
from dataclasses import dataclass
from multiprocessing.connection import Connection
from pathlib import Path

import polars as pl

from benchmarks.timing import best_time

WARM_UP_ROWS = 75


@dataclass(frozen=True)
class Cost:
    seconds: float
    megabytes: float = 0  # the peak, beyond the loaded table and libraries
    total_megabytes: float = 0
    fault: str = ""


def cost(job: Callable[[pl.DataFrame], object], table: Path, limit: float = 60) -> Cost:
    """The best of a few runs, after a warm-up on a few rows. Memory is read from Linux's /proc."""
    context = multiprocessing.get_context("spawn")
    ours, theirs = context.Pipe()
    process = context.Process(target=_measure, args=(job, table, theirs))
    process.start()
    theirs.close()
    try:
        ours.recv()
        found = ours.recv() if ours.poll(limit) else Cost(limit, fault="gave up")
        return found if found.fault or 4 * found.seconds > limit else ours.recv()
    except EOFError:
        return Cost(float("inf"), fault="failed")
    finally:
        process.kill()
        process.join()


def _measure(job: Callable[[pl.DataFrame], object], path: Path, parent: Connection) -> None:
    for stream in (1, 2):  # some peers print from C
        os.dup2(os.open(os.devnull, os.O_WRONLY), stream)
    from benchmarks.shapes import panel

    job(panel(15, WARM_UP_ROWS // 15, 15))
    table = pl.read_parquet(path)
    parent.send("ready")
    Path("/proc/self/clear_refs").write_text("5")
    before = _megabytes("VmRSS")
    first = best_time(lambda: job(table), 1)
    peak = _megabytes("VmHWM")
    parent.send(Cost(first, peak - before, peak))
    parent.send(Cost(min(first, best_time(lambda: job(table), 9, 0.7)), peak - before, peak))


def _megabytes(name: str) -> float:
    return int(re.search(rf"{name}:\s*(\d+)", Path("/proc/self/status").read_text())[1]) / 1000
