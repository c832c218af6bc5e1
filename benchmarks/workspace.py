"""A workspace of 1,000 topics, each with 30 files and a truth: its first run, and one arrival."""

import statistics
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

import numpy as np

import rankwalk
from benchmarks.timing import report
from rankwalk.workspace.creating import create
from rankwalk.workspace.paths import Workspace

TOPICS, EXPERTS, ITEMS, LISTED, ARRIVALS = 1000, 30, 50, 20, 5
RANDOM = np.random.default_rng(0)


def send(workspace: Workspace, topic: int, expert: int) -> None:
    items = RANDOM.permutation(ITEMS)[:LISTED]
    items = items[np.argsort(items + RANDOM.normal(0, 5 + expert, LISTED))]
    path = Path(f"{workspace.inbox}/week{topic}/analyst{expert}.csv")
    path.parent.mkdir(exist_ok=True)
    path.write_text("item,rank\n" + "".join(f"stock{i},{r}\n" for r, i in enumerate(items, 1)))


def filled(folder: Path) -> Workspace:
    workspace = create(folder)
    for topic in range(TOPICS):
        for expert in range(EXPERTS):
            send(workspace, topic, expert)
    for topic in range(TOPICS - 1):  # the last is still open
        rows = "".join(f"week{topic},stock{item},{-item}\n" for item in range(ITEMS))
        (folder / "truth" / f"week{topic}.csv").write_text(f"topic,item,value\n{rows}")
    return workspace


def seconds(work: Callable[[], object]) -> float:
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        workspace = filled(Path(folder))
        first = seconds(workspace.update)
        combine = seconds(lambda: rankwalk.combine(workspace.inbox, truth=workspace.truth))
        report("first run, 31,000 files", first, "combine on the inbox", combine)
        for name, topic in {"open": TOPICS - 1, "first": 0}.items():
            times = []
            for expert in range(ARRIVALS):
                send(workspace, topic, expert)
                times.append(seconds(workspace.update))
            job = f"a file for the {name} topic"
            report(job, statistics.median(times), "combine on the inbox", combine)
        report("nothing new", seconds(workspace.update), "combine on the inbox", combine)


if __name__ == "__main__":
    main()
