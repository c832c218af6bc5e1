"""How soon a submission is in the consensus, and what the flow adds to the library's time.

With `AWS_ENDPOINT_URL` and a bucket, `--bucket s3://BUCKET/PREFIX` times a workspace there.
`--soak 1000` instead follows the memory and the database of `serve`, for about 15 minutes.
"""

import os
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from argparse import ArgumentParser
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import numpy as np
import psutil

from benchmarks.timing import best_time, command_time, report
from rankwalk import Workspace, io
from rankwalk.deployments.home import Home
from rankwalk.deployments.hosting import NO_TELEMETRY
from rankwalk.workspace.creating import create

RANKWALK = [sys.executable, "-m", "rankwalk"]
COMBINE = [sys.executable, "-c", "import sys, rankwalk; rankwalk.combine(sys.argv[1])"]
EXPERTS, ITEMS, LISTED, SUBMISSIONS = 30, 50, 20, 7
POLL_SECONDS = 0.1
RANDOM = np.random.default_rng(0)


def ranking() -> bytes:
    items = RANDOM.permutation(ITEMS)[:LISTED]
    items = items[np.argsort(items + RANDOM.normal(0, 10, LISTED))]
    return ("item,rank\n" + "".join(f"stock{i},{r}\n" for r, i in enumerate(items, 1))).encode()


def filled(place: str, topics: int, with_truth: bool = False) -> Workspace:
    workspace = create(place)
    for topic in range(topics):
        folder = workspace.inbox / f"week{topic}"
        for expert in range(EXPERTS):
            put(folder / f"analyst{expert}.csv", ranking())
        if with_truth and topic < topics - 1:
            rows = "".join(f"week{topic},stock{item},{-item}\n" for item in range(ITEMS))
            put(workspace.truth / f"week{topic}.csv", f"topic,item,value\n{rows}".encode())
    workspace.update()
    return workspace


def put(place: io.Location, content: bytes) -> None:
    """As a plain copy would: on a disk, with no flush and no rename."""
    io.make_folder(place.parent)
    place.write_bytes(content) if isinstance(place, Path) else io.write(place, content)


@contextmanager
def serving(workspace: Workspace) -> Iterator[psutil.Popen]:
    words = [*RANKWALK, "serve", str(workspace), "--port", "0", "--poll", str(POLL_SECONDS)]
    with psutil.Popen(words, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as process:
        try:
            latency(workspace, 0, 0)
            await_report(workspace)
            yield process
        finally:
            process.terminate()


def latency(workspace: Workspace, topic: int, expert: int) -> float:
    before, start = workspace.latest().id, time.perf_counter()
    put(workspace.inbox / f"week{topic}" / f"analyst{expert}.csv", ranking())
    while workspace.latest().id == before:
        time.sleep(0.01)
    return time.perf_counter() - start


def await_report(workspace: Workspace) -> None:
    while not (workspace.latest().folder / "report.html").exists():
        time.sleep(0.1)


def time_submissions(place: str, topics: int, with_truth: bool = False) -> None:
    workspace, times = filled(place, topics, with_truth), []
    with serving(workspace):
        for expert in range(SUBMISSIONS):
            time.sleep(1)
            times.append(latency(workspace, topics - 1, expert))
    combine = command_time([*COMBINE, str(workspace.inbox)], repeats=1)
    job = f"arrival to consensus, {topics * EXPERTS:,} files" + ", truths" * with_truth
    job += "" if workspace.local else ", in a bucket"
    report(job, statistics.median(times), "combine on the inbox", combine)


def time_run_command(folder: Path) -> None:
    workspace = filled(str(folder / "run"), 1)

    def run() -> None:
        for made in (workspace.root / "store", workspace.root / "results"):
            shutil.rmtree(made)
        subprocess.run([*RANKWALK, "run", str(workspace)], check=True, capture_output=True)

    def empty_flow() -> None:
        words = [sys.executable, "-c", "import prefect; prefect.flow(lambda: 0)()"]
        variables = NO_TELEMETRY | {"PREFECT_HOME": str(folder / "prefect")}
        variables["PREFECT_SERVER_EPHEMERAL_STARTUP_TIMEOUT_SECONDS"] = "120"
        subprocess.run(words, env=os.environ | variables, check=True, capture_output=True)

    ours, theirs = best_time(run, 2, 30), best_time(empty_flow, 2, 30)
    report("run, no server", ours, "an empty Prefect flow", theirs)


def soak(folder: Path, submissions: int) -> None:
    """Each submission replaces one of 30 lists and gets a run of its own. Sizes are in MB."""
    workspace = filled(str(folder / "soak"), 1)
    database = Home.of(workspace).folder / "prefect.db"
    with serving(workspace) as process:
        for number in range(1, submissions + 1):
            latency(workspace, 0, number % EXPERTS)
            if number % 100 == 0:
                sizes = {
                    child.cmdline()[3].rpartition(".")[2]: child.memory_info().rss
                    for child in process.children()
                } | {"database": database.stat().st_size}
                row = ", ".join(f"{name} {size / 1e6:.1f}" for name, size in sorted(sizes.items()))
                print(f"{number:>5} submissions: {row}", flush=True)


def main(arguments: list[str] | None = None) -> None:
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("--bucket", metavar="URL")
    parser.add_argument("--soak", type=int, metavar="SUBMISSIONS")
    chosen = parser.parse_args(arguments or [])
    os.environ.pop("PREFECT_API_URL", None)
    with tempfile.TemporaryDirectory() as folder:
        os.environ["XDG_STATE_HOME"] = folder
        if chosen.soak:
            soak(Path(folder), chosen.soak)
        elif chosen.bucket:
            time_submissions(chosen.bucket, 1)
        else:
            time_run_command(Path(folder))
            time_submissions(f"{folder}/small", 1)
            time_submissions(f"{folder}/large", 1000, with_truth=True)


if __name__ == "__main__":
    main(sys.argv[1:])
