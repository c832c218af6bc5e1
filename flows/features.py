"""From features/train and features/incoming to results/features."""

from prefect import flow
from prefect.task_runners import ThreadPoolTaskRunner

from rankwalk.errors import InputError
from rankwalk.tasks.features import apply_tables, fit_tables, show_features
from rankwalk.workspace.paths import Workspace


# Two threads only: each file already uses every core, and takes its own share of memory.
@flow(name="rankwalk-features", persist_result=False, task_runner=ThreadPoolTaskRunner(2))
def rank_features(workspace: str) -> None:
    """Fit rank tables on new training data, and apply them to new feature files.

    The caller holds the workspace's lock for features.

    Args:
        workspace: The workspace's folder.
    """
    place = Workspace.at(workspace)
    futures = [apply_tables.submit(batch) for batch in fit_tables(place)]
    for future in futures:
        future.wait()  # so that no task writes on after a failure has released the lock
    if fault := show_features(place, {file for future in futures for file in future.result()}):
        raise InputError(fault)
