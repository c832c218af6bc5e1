"""What all tasks share: their retries, and their progress lines."""

import os
from typing import Any, TypeGuard

from prefect import get_run_logger
from prefect.cache_policies import NO_CACHE

from rankwalk.io import Url
from rankwalk.workspace.faults import may_pass

Place = str | os.PathLike[str] | Url


def task_options(name: str) -> dict[str, Any]:
    return {
        "name": name,
        "task_run_name": name,
        # Prefect's cache goes by the arguments, and a path stays the same when its file changes.
        "cache_policy": NO_CACHE,
        "persist_result": False,
        "retries": 3,
        "retry_delay_seconds": [0.2, 1, 5],
        "retry_condition_fn": lambda _task, _run, state: may_pass(state.data),
    }


def is_place(value: object) -> TypeGuard[Place]:
    return isinstance(value, str | os.PathLike | Url)


def progress(line: str) -> None:
    """Log a line that the command line shows too."""
    get_run_logger().info("%s", line, extra={"progress": True})
