"""What all tasks share: their retries, their progress lines and where they run."""

from typing import Any

from prefect import get_run_logger
from prefect.cache_policies import NO_CACHE
from prefect.task_runners import TaskRunner

from rankwalk.errors import InputError
from rankwalk.workspace.faults import may_pass
from rankwalk.workspace.settings import SETTINGS

# The workspace has a cache of its own, by content.
STEP: dict[str, Any] = {
    "cache_policy": NO_CACHE,
    "persist_result": False,
    "retries": 3,
    "retry_delay_seconds": [0.2, 1, 5],
    "retry_condition_fn": lambda _task, _run, state: may_pass(state.data),
}


def progress(line: str) -> None:
    """Log a line that the command line shows too."""
    get_run_logger().info("%s", line, extra={"progress": True})


def dask_runner(dask: int | str) -> TaskRunner[Any]:
    """So many local workers, or the scheduler at an address."""
    try:
        from prefect_dask.task_runners import DaskTaskRunner
    except ImportError:
        raise InputError("this needs the extra rankwalk[dask]", SETTINGS, "run.dask") from None
    if isinstance(dask, str):
        return DaskTaskRunner(address=dask)
    cluster = {"n_workers": dask, "threads_per_worker": 1, "host": "127.0.0.1"}
    return DaskTaskRunner(cluster_kwargs=cluster | {"dashboard_address": None})
