"""How soon a submission is in the consensus, and what the flow adds to the library's time."""

import os
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import numpy as np

from benchmarks.timing import best_time, command_time, report
from rankwalk.workspace.creating import create
from rankwalk.workspace.paths import Workspace
from rankwalk.workspace.updating import update

RANKWALK = [sys.executable, "-m", "rankwalk"]
COMBINE = [sys.executable, "-c", "import sys, rankwalk; rankwalk.combine(sys.argv[1])"]
EXPERTS, ITEMS, LISTED, SUBMISSIONS = 30, 50, 20, 9
RANDOM = np.random.default_rng(0)


def send(workspace: Workspace, topic: int, expert: int) -> None:
    items = RANDOM.permutation(ITEMS)[:LISTED]
    items = items[np.argsort(items + RANDOM.normal(0, 10, LISTED))]
    path = workspace.inbox / f"week{topic}" / f"analyst{expert}.csv"
    path.parent.mkdir(exist_ok=True)
    path.write_text("item,rank\n" + "".join(f"stock{i},{r}\n" for r, i in enumerate(items, 1)))


def filled(folder: Path, topics: int, with_truth: bool = False) -> Workspace:
    workspace = create(folder)
    for topic in range(topics):
        for expert in range(EXPERTS):
            send(workspace, topic, expert)
        if with_truth and topic < topics - 1:
            rows = "".join(f"week{topic},stock{item},{-item}\n" for item in range(ITEMS))
            (workspace.truth / f"week{topic}.csv").write_text(f"topic,item,value\n{rows}")
    return workspace


@contextmanager
def serving(workspace: Workspace) -> Iterator[str]:
    words = [*RANKWALK, "serve", str(workspace.root), "--port", "0"]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.DEVNULL}
    with subprocess.Popen(words, text=True, **pipes) as process:
        try:
            address = process.stdout.readline().split()[-1]
            time.sleep(15)  # until the watcher and the runner have imported Prefect
            yield address
        finally:
            process.terminate()


def latency(workspace: Workspace, topic: int, expert: int) -> float:
    before = workspace.latest.resolve()
    start = time.perf_counter()
    send(workspace, topic, expert)
    while workspace.latest.resolve() == before:
        time.sleep(0.005)
    seconds = time.perf_counter() - start
    time.sleep(1.5)
    return seconds


def time_submissions(folder: Path, topics: int, with_truth: bool) -> None:
    workspace = filled(folder, topics, with_truth)
    update(workspace)
    with serving(workspace):
        times = [latency(workspace, topics - 1, expert) for expert in range(SUBMISSIONS)]
    combine = command_time([*COMBINE, workspace.inbox], repeats=1)
    job = f"arrival to consensus, {topics * EXPERTS:,} files" + ", truths" * with_truth
    report(job, statistics.median(times), "combine on the inbox", combine)


def time_run_command(folder: Path) -> None:
    workspace = filled(folder / "run", 1)

    def run(**variables: str) -> None:
        for made in (workspace.store, workspace.runs.parent):
            shutil.rmtree(made, ignore_errors=True)
        words = [*RANKWALK, "run", workspace.root]
        subprocess.run(words, env=os.environ | variables, check=True, capture_output=True)

    home = {"PREFECT_HOME": str(folder / "prefect"), "DO_NOT_TRACK": "1"}
    home["PREFECT_SERVER_ANALYTICS_ENABLED"] = "false"
    home["PREFECT_SERVER_EPHEMERAL_STARTUP_TIMEOUT_SECONDS"] = "120"

    def python(code: str) -> None:
        words = [sys.executable, "-c", code]
        subprocess.run(words, env=os.environ | home, check=True, capture_output=True)

    empty_flow = best_time(lambda: python("import prefect; prefect.flow(lambda: 0)()"), 2, 30)
    report("run, no server", best_time(run, 3, 30), "an empty Prefect flow", empty_flow)
    library = command_time([*COMBINE, workspace.inbox])
    library += best_time(lambda: python("from prefect import flow, task"))
    with serving(filled(folder / "host", 1)) as address:
        ours = best_time(lambda: run(PREFECT_API_URL=f"{address}/api", **home), 5, 30)
    report("run, on a running server", ours, "combine + importing Prefect", library)


def main() -> None:
    os.environ.pop("PREFECT_API_URL", None)
    with tempfile.TemporaryDirectory() as folder:
        time_run_command(Path(folder))
        for topics, with_truth in ((1, False), (1000, False), (1000, True)):
            time_submissions(Path(folder, f"{topics}-{with_truth}"), topics, with_truth)


if __name__ == "__main__":
    main()
