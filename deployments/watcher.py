"""The two things that a watcher can do: run the consensus here, or emit an event for a worker."""

import gc
import sys
from typing import cast
from uuid import UUID

import httpx
from prefect.client.orchestration import get_client
from prefect.events import Event, Resource
from prefect.exceptions import TerminationSignal
from prefect.flow_engine import run_flow
from prefect.states import Pending

from rankwalk.deployments.children import RARE_COLLECTIONS, end_with_parent
from rankwalk.deployments.console import log_to_console, say
from rankwalk.deployments.definitions import on_submission
from rankwalk.deployments.watching import LONGEST_QUIET, watch
from rankwalk.errors import RankwalkError
from rankwalk.flows.pipeline import run_pipeline
from rankwalk.flows.tracking import process_labels
from rankwalk.readers import is_skipped
from rankwalk.tasks.alerts import SUBMITTED, recipients, resource
from rankwalk.workspace.paths import INBOX, Workspace


def run_on_change(workspace: Workspace, poll_seconds: float) -> None:
    """Run the submission deployment in this process, which spares each run the imports."""
    deployment: UUID | None = None

    def run() -> bool:
        nonlocal deployment
        try:
            deployment = deployment or _apply(workspace)
            # A new workspace has not failed while it awaits its first list.
            if workspace.latest() or workspace.store.list(INBOX, is_skipped):
                _run_here(deployment)
        except RankwalkError as error:  # only another change can mend it
            say(f"rankwalk: {error}")
        except Exception as error:  # the server or the disk may be back soon
            say(f"rankwalk: {error}; will try again")
            deployment = None  # which someone may have deleted
            return False
        finally:
            gc.collect()  # a run's tables hang in reference cycles, and are large but few
        return True

    watch(workspace, run, poll_seconds)


def emit_on_change(workspace: Workspace, poll_seconds: float) -> None:
    """Emit the event on which the submission deployment runs."""

    def emit() -> bool:
        event = Event(event=SUBMITTED, resource=Resource(resource(workspace)))
        try:  # `emit_event` would report success with the server down
            with get_client(sync_client=True) as client:
                client.request("POST", "/events", json=[event.model_dump(mode="json")])
        except httpx.HTTPError as error:
            say(f"rankwalk: the Prefect server did not take the event ({error}); will try again")
            return False
        say(f"emitted {SUBMITTED}")
        return True

    watch(workspace, emit, poll_seconds, least_quiet=LONGEST_QUIET)


def _apply(workspace: Workspace) -> UUID:
    with workspace.store.lease("deployments"):  # the runner applies it too
        return cast(UUID, on_submission(workspace).apply())


def _run_here(deployment: UUID) -> None:
    with get_client(sync_client=True) as client:
        flow_run = client.create_flow_run_from_deployment(
            deployment,
            parameters={"report": False},  # which the runner writes, while the next run goes ahead
            state=Pending(),  # no runner or worker takes up a pending run
            name="checking the inbox",
            labels={**process_labels()},
        )
    run_flow(run_pipeline, flow_run, flow_run.parameters)


if __name__ == "__main__":
    end_with_parent()
    log_to_console("progress", "problem")
    try:
        recipients()  # so that a mistyped address shows now, and not at the first alert
    except RankwalkError as error:
        say(f"rankwalk: {error}")
    gc.freeze()
    gc.set_threshold(RARE_COLLECTIONS)
    try:
        run_on_change(Workspace(sys.argv[1]), float(sys.argv[2]))
    except TerminationSignal:
        sys.exit()
