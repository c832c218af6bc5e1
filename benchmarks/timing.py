"""Timing and printing that all benchmarks share."""

import subprocess
import time
from collections.abc import Callable, Sequence


def best_time(work: Callable[[], object], repeats: int = 5, budget: float = 5.0) -> float:
    """The least seconds of up to `repeats` runs, fewer once `budget` seconds are spent."""
    times: list[float] = []
    while len(times) < repeats and sum(times) < budget:
        start = time.perf_counter()
        work()
        times.append(time.perf_counter() - start)
    return min(times)


def command_time(command: Sequence[object], repeats: int = 5) -> float:
    """The least seconds of a whole process."""
    words = [str(word) for word in command]
    return best_time(lambda: subprocess.run(words, check=True, capture_output=True), repeats)


def report(job: str, ours: float, peer: str, theirs: float) -> None:
    """Print one line: our seconds, the peer's, and how many times faster we are."""
    line = f"{job:<52} {ours:9.4f} s   {peer:<30} {theirs:9.4f} s {theirs / ours:8.2f}x"
    print(line, flush=True)
