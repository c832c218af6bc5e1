"""The two things that a watcher can do: run the consensus here, or emit an event for a worker."""

import gc
import sys
from pathlib import Path

import httpx
from prefect.client.orchestration import get_client
from prefect.events import Event, Resource

from rankwalk.deployments.children import RARE_COLLECTIONS, end_with_parent
from rankwalk.deployments.console import log_to_console, say
from rankwalk.deployments.watching import LONGEST_QUIET, Watcher
from rankwalk.errors import RankwalkError
from rankwalk.flows.consensus import update_consensus
from rankwalk.tasks.announcing import SUBMITTED, resource
from rankwalk.workspace.paths import Workspace
from rankwalk.workspace.runs import Run


def run_on_change(workspace: Workspace) -> None:
    """Run the flow in this process, which spares each submission the import of Prefect."""

    def run() -> bool:
        try:
            set_aside = Run(update_consensus(str(workspace.root))).record.rejected
        except RankwalkError as error:  # only another change can mend it
            say(f"rankwalk: {error}")
            return True
        except Exception as error:  # the server or the disk may be back soon
            say(f"rankwalk: {error}; will try again")
            return False
        for file in set_aside:
            if file.status != "superseded":
                say(str(file))
        return True

    Watcher(workspace).run(run)


def emit_on_change(workspace: Workspace) -> None:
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

    Watcher(workspace, least_quiet=LONGEST_QUIET).run(emit)


if __name__ == "__main__":
    end_with_parent()
    log_to_console()
    gc.freeze()
    gc.set_threshold(RARE_COLLECTIONS)
    run_on_change(Workspace(Path(sys.argv[1])))
