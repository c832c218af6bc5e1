"""The flows that are deployed: the whole pipeline, and the part that a submission needs."""

from contextlib import ExitStack
from pathlib import Path

from prefect import flow

from rankwalk.flows.consensus import announcing_failure, make_consensus
from rankwalk.flows.extras import make_extras
from rankwalk.readers import list_files
from rankwalk.tasks.common import dask_runner
from rankwalk.workspace.locks import lock
from rankwalk.workspace.paths import Workspace
from rankwalk.workspace.settings import load_settings


@flow(name="rankwalk-pipeline", persist_result=False)
def run_pipeline(
    workspace: str, as_of: str | None = None, backtest: bool = False, features: bool = True
) -> Path | None:
    """Publish the consensus, rank the feature files, and add the slower results.

    Args:
        workspace: The workspace's folder.
        as_of: A past time, such as 2026-03-01T17:30, to reproduce under results/as-of.
        backtest: Compare the methods on the workspace's history.
        features: Fit and apply rank tables.
    """
    with announcing_failure(workspace) as place:
        has_features = features and not as_of and _has_files(place.features)
        if has_features and not (_has_files(place.inbox) or place.ledger_file.exists()):
            _rank_features(place)  # a workspace for rank tables alone
            return None
        with ExitStack() as afterwards:  # no job waits for another's input to be mended
            try:
                folder = make_consensus(place, as_of)
                afterwards.callback(make_extras, place, folder, backtest)
            finally:
                if has_features:
                    _rank_features(place)
        return folder


def _has_files(folder: Path) -> bool:
    return folder.is_dir() and bool(list_files(folder))


def _rank_features(workspace: Workspace) -> None:
    from rankwalk.flows.features import rank_features

    dask = load_settings(workspace).run.dask
    ranking = rank_features.with_options(task_runner=dask_runner(dask)) if dask else rank_features
    with lock(workspace, "features"):
        ranking(str(workspace.root))
