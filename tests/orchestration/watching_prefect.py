"""Helpers for tests that start rankwalk's processes and ask a Prefect server what happened."""

import os
import subprocess
import sys
import time
from contextlib import contextmanager, suppress

import httpx
import psutil

from rankwalk.workspace.runs import latest_run

RANKWALK = [sys.executable, "-m", "rankwalk"]


def eventually(condition, seconds=120):
    """The first true value of a condition. The deadline only keeps a failure from hanging."""
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.1)
    return value


def without_prefect(**more):
    return {key: value for key, value in os.environ.items() if "PREFECT" not in key} | more


def finished(words, **how):
    return subprocess.run(list(map(str, words)), capture_output=True, text=True, timeout=180, **how)


@contextmanager
def running(words, **how):
    process = psutil.Popen(list(map(str, words)), text=True, **how)
    try:
        yield process
    finally:
        with suppress(psutil.NoSuchProcess):
            for each in [*process.children(recursive=True), process]:
                with suppress(psutil.NoSuchProcess):
                    each.kill()
        process.communicate()


def ask(address, path, **body):
    return httpx.post(f"{address}/api/{path}", json=body, timeout=60).raise_for_status().json()


def flow_runs(address, workspace, **filters):
    runs = ask(address, "flow_runs/filter", sort="START_TIME_ASC", **filters)
    ours = (run for run in runs if run["parameters"].get("workspace") == str(workspace.root))
    return [run for run in ours if run["state_type"] != "SCHEDULED"]


def completed_by(address, workspace, deployment):
    named = {"name": {"like_": deployment}}
    runs = flow_runs(address, workspace, deployments=named)
    return [run for run in runs if run["state_type"] == "COMPLETED"]


def events(address, workspace, name):
    about = {"id": [f"rankwalk.workspace.{workspace.slug}"]}
    found = ask(address, "events/filter", filter={"event": {"name": [name]}, "resource": about})
    return [event["payload"] for event in found["events"]]


def counts(workspace, file):
    run = latest_run(workspace)
    return run is not None and f"inbox/{file}" in run.record.inputs
