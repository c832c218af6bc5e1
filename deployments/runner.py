"""The process that does the slow work under `serve`: deployments' runs, reports and pruning."""

import asyncio
import gc
import os
import sys
import threading
import time
from collections.abc import Callable

from prefect.runner import Runner

from rankwalk.deployments.children import end_with_parent
from rankwalk.deployments.console import log_to_console, say
from rankwalk.deployments.definitions import deployments, nightly, remove_dead_deployments
from rankwalk.deployments.pruning import prune_runs
from rankwalk.errors import InputError
from rankwalk.flows.reporting import is_report_due, report_on_run
from rankwalk.flows.tracking import close_cut_off_runs
from rankwalk.workspace.paths import Workspace
from rankwalk.workspace.settings import load_settings

# Each look at a bucket is a request that is paid for.
DISK_SECONDS, BUCKET_SECONDS, PRUNE_SECONDS = 0.5, 3.0, 30.0


class Follower:
    """Follows the latest run, skipping those replaced meanwhile, and the settings' schedule."""

    def __init__(self, workspace: Workspace) -> None:
        self._workspace, self._reported = workspace, ""
        self._schedule = load_settings(workspace).schedule

    def __call__(self) -> None:
        workspace = self._workspace
        if (run := workspace.latest()) and run.id != self._reported:
            self._reported = run.id
            if is_report_due(workspace, run):
                report_on_run(str(workspace), run.id)
                gc.collect()
        if (schedule := load_settings(workspace).schedule) != self._schedule:
            nightly(workspace).apply()
            self._schedule = schedule


def repeat(job: Callable[[], None], seconds: float) -> None:
    """In a thread, for good. A fault is told once."""

    def loop() -> None:
        last_fault = ""
        while True:
            time.sleep(seconds)
            try:
                job()
            except Exception as error:
                if str(error) != last_fault:
                    say(f"rankwalk: {error}")
                last_fault = str(error)

    threading.Thread(target=loop, daemon=True).start()


def main(workspace: Workspace, own_server: bool) -> None:
    follower = Follower(workspace)  # first, so that it sees any later change of the schedule
    runner = Runner(pause_on_shutdown=False, query_seconds=2)
    with workspace.store.lease("deployments"):  # the watcher applies one of them too
        for deployment in deployments(workspace):
            runner.add_deployment(deployment)
    remove_dead_deployments(workspace, own_server)
    close_cut_off_runs(all_run_here=own_server)
    os.nice(10)  # a submission comes first
    gc.freeze()
    repeat(follower, DISK_SECONDS if workspace.local else BUCKET_SECONDS)
    if own_server:
        repeat(prune_runs, PRUNE_SECONDS)
    asyncio.run(runner.start())


if __name__ == "__main__":
    end_with_parent()
    log_to_console("progress")
    try:
        main(Workspace(sys.argv[1]), own_server=sys.argv[2] == "own")
    except InputError as error:
        sys.exit(f"rankwalk: {error}")
