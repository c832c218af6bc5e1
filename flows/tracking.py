"""Name the current flow run, and close the runs whose process was killed."""

import socket
from contextlib import suppress

import psutil
from prefect.client.orchestration import SyncPrefectClient, get_client
from prefect.client.schemas.filters import FlowFilter, FlowRunFilter, TaskRunFilter
from prefect.client.schemas.objects import FlowRun
from prefect.context import FlowRunContext
from prefect.states import Crashed

PIPELINE, REPORTING = "rankwalk-pipeline", "rankwalk-report"
OUR_FLOWS = FlowFilter.model_validate({"name": {"like_": "rankwalk-"}})
_HOST, _PROCESS = "rankwalk.host", "rankwalk.process"
_OPEN = {"state": {"type": {"any_": ["PENDING", "RUNNING", "CANCELLING"]}}}


def process_labels() -> dict[str, str]:
    return {_HOST: socket.gethostname(), _PROCESS: _identity(psutil.Process())}


def claim_run() -> None:
    """Label the current flow run with this process, so that a later one can tell if it died."""
    run, labels = _current_run(), process_labels()
    if not labels.items() <= run.labels.items():
        with get_client(sync_client=True) as client:
            client.update_flow_run_labels(run.id, {**labels})


def name_run(name: str) -> None:
    with get_client(sync_client=True) as client:
        client.set_flow_run_name(_current_run().id, name)


def close_cut_off_runs(all_run_here: bool = False) -> None:
    """Mark as crashed each open run whose process on this host is gone.

    With `all_run_here`, also those that name no host or another, as a container's name changes.
    """
    with get_client(sync_client=True) as client:
        open_runs = FlowRunFilter.model_validate(_OPEN)
        for run in client.read_flow_runs(flow_filter=OUR_FLOWS, flow_run_filter=open_runs):
            is_local = run.labels.get(_HOST) == socket.gethostname()
            if not _is_alive(str(run.labels[_PROCESS])) if is_local else all_run_here:
                _close(client, run)


def _current_run() -> FlowRun:
    context = FlowRunContext.get()
    assert context and context.flow_run, "only for use inside a flow"
    return context.flow_run


def _close(client: SyncPrefectClient, run: FlowRun) -> None:
    message = "Its process ended before the run did. The next run takes up the work."
    for task_run in client.read_task_runs(
        flow_run_filter=FlowRunFilter.model_validate({"id": {"any_": [run.id]}}),
        task_run_filter=TaskRunFilter.model_validate(_OPEN),
    ):
        client.set_task_run_state(task_run.id, Crashed(message=message), force=True)
    # Not forced: a run that has ended since it was read keeps its state.
    client.set_flow_run_state(run.id, Crashed(message=message))


def _identity(process: psutil.Process) -> str:
    """Process ids are used again, so the start goes with it: since boot, which no clock moves."""
    return f"{process.pid}:{process.create_time() - psutil.boot_time():.2f}"


def _is_alive(identity: str) -> bool:
    with suppress(psutil.NoSuchProcess):
        process = psutil.Process(int(identity.partition(":")[0]))
        return _identity(process) == identity and process.status() != psutil.STATUS_ZOMBIE
    return False
