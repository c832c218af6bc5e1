"""Helpers for tests that start rankwalk's processes and ask a Prefect server what happened."""

import json
import os
import subprocess
import sys
import time
from contextlib import contextmanager, suppress
from dataclasses import dataclass

import httpx
import psutil

from rankwalk import Workspace, io

RANKWALK = [sys.executable, "-m", "rankwalk"]


def eventually(condition, seconds=180):
    """The first true value of a condition. The deadline only keeps a failure from hanging."""
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.2)
    return value


def without_prefect(**more):
    return {key: value for key, value in os.environ.items() if "PREFECT" not in key} | more


def finished(words, **how):
    return subprocess.run(list(map(str, words)), capture_output=True, text=True, timeout=300, **how)


def succeed(words, **how):
    result = finished(words, **how)
    assert result.returncode == 0, result.stdout + result.stderr
    return result.stdout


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


def copied(workspace, place):
    """A workspace with the same files, in a folder or a bucket."""
    for file in io.list_files(workspace.root):
        io.write(io.locate(place) / file, (workspace.root / file).read_bytes())
    return Workspace(place)


def counts(workspace, file):
    run = workspace.latest()
    return run is not None and f"inbox/{file}" in run.record.inputs


@dataclass
class Api:
    """A Prefect server, as it concerns one workspace."""

    address: str
    password: str
    workspace: object

    def __post_init__(self):
        self.client = httpx.Client(auth=tuple(self.password.split(":")), timeout=60, verify=False)

    def ask(self, path, **body):
        return self.client.post(f"{self.address}/api/{path}", json=body).raise_for_status().json()

    def runs(self, deployment=None):
        """The pipeline's runs, oldest first."""
        filters = {"deployments": {"name": {"like_": deployment}}} if deployment else {}
        pipeline = {"name": {"any_": ["rankwalk-pipeline"]}}
        runs = self.ask("flow_runs/filter", sort="START_TIME_ASC", flows=pipeline, **filters)
        ours = (run for run in runs if run["parameters"]["workspace"] == str(self.workspace))
        return [run for run in ours if run["state_type"] != "SCHEDULED"]

    def completed(self, deployment=None):
        return [run for run in self.runs(deployment) if run["state_type"] == "COMPLETED"]

    def deployments(self):
        found = self.ask("deployments/filter")
        return [each for each in found if each["parameters"]["workspace"] == str(self.workspace)]

    def task_names(self, run):
        tasks = self.ask("task_runs/filter", flow_runs={"id": {"any_": [run["id"]]}})
        return {task["task_key"].partition("-")[0] for task in tasks}

    def warnings(self, run):
        wanted = {"flow_run_id": {"any_": [run["id"]]}, "level": {"ge_": 30, "le_": 30}}
        return [log["message"] for log in self.ask("logs/filter", logs=wanted)]

    def artifact(self, name):
        """The latest with a key, or None."""
        key = {"key": {"any_": [f"{name}-{self.workspace.slug}"]}}
        return next(iter(self.ask("artifacts/latest/filter", artifacts=key)), None)

    def table(self, name):
        artifact = self.artifact(name)
        return artifact and json.loads(artifact["data"])

    def events(self, name):
        about = {"id": [f"rankwalk.workspace.{self.workspace.slug}"]}
        found = self.ask("events/filter", filter={"event": {"name": [name]}, "resource": about})
        return [event["payload"] for event in found["events"]]
