"""The process that does the slow work under `serve`: deployments' runs, and each run's extras."""

import os
import sys
import threading
import time
from pathlib import Path

from prefect import serve

from rankwalk.deployments.children import end_with_parent
from rankwalk.deployments.console import log_to_console, say
from rankwalk.deployments.definitions import deployments
from rankwalk.errors import InputError
from rankwalk.flows.extras import add_extras, extras_due
from rankwalk.workspace.paths import Workspace
from rankwalk.workspace.settings import load_settings

POLL_SECONDS = 0.5


def follow(workspace: Workspace) -> None:
    """Follow the latest run, skipping those replaced meanwhile, and the settings' schedule."""
    schedule, finished, last_fault = load_settings(workspace).schedule, None, ""
    while True:
        time.sleep(POLL_SECONDS)
        try:
            if (latest := workspace.latest.resolve()) != finished:
                finished = latest
                if extras_due(workspace, latest, with_backtest=False):
                    add_extras(str(workspace.root), str(latest))
            if (wanted := load_settings(workspace).schedule) != schedule:
                for deployment in deployments(workspace):
                    deployment.apply()
                schedule = wanted
        except Exception as error:
            if str(error) != last_fault:
                say(f"rankwalk: {error}")
            last_fault = str(error)


if __name__ == "__main__":
    end_with_parent()
    log_to_console()
    os.nice(10)  # a submission comes first
    place = Workspace(Path(sys.argv[1]))
    try:
        defined = deployments(place)
    except InputError as error:
        sys.exit(f"rankwalk: {error}")
    threading.Thread(target=follow, args=[place], daemon=True).start()
    serve(*defined, pause_on_shutdown=False, print_starting_message=False, query_seconds=2)
