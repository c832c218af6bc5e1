"""After publishing: add the slow files to a run's own folder, while newer runs go ahead.

`results/latest` may thus lack its report for a moment, but it never shows that of another run.
"""

from collections.abc import Iterator
from contextlib import contextmanager

from prefect import flow

from rankwalk import io
from rankwalk.errors import RankwalkError
from rankwalk.flows.tracking import REPORTING, claim_run
from rankwalk.tasks import workspaces
from rankwalk.workspace.features import last_change
from rankwalk.workspace.paths import Workspace
from rankwalk.workspace.runs import BACKTEST, REPORT, Run


@flow(name=REPORTING, flow_run_name="report of {run}", persist_result=False)
def report_on_run(workspace: str, run: str) -> None:
    """Write the report of a published run.

    Args:
        workspace: The workspace's folder or URL.
        run: The run's id, which is its folder's name.
    """
    claim_run()
    place = Workspace.at(workspace)
    add_slow_files(place, place.run(run), backtest=False, report=True)


def add_slow_files(workspace: Workspace, run: Run, backtest: bool, report: bool) -> None:
    """The backtest comes first, as the report shows it. Its failure does not stop the report."""
    try:
        if backtest and run.is_whole and not (run.folder / BACKTEST).exists():
            with _after_publishing(BACKTEST):
                workspaces.backtest(workspace, run)
    finally:
        if report:
            # The lease keeps a report begun before the backtest from replacing a later one.
            with workspace.store.lease("report"), _after_publishing(REPORT):
                if is_report_due(workspace, run):
                    workspaces.report(workspace, run)


def is_report_due(workspace: Workspace, run: Run) -> bool:
    """The report shows the backtest and the features, which change without a new run."""
    report, backtest = io.stamp(run.folder / REPORT), io.stamp(run.folder / BACKTEST)
    changed = max(last_change(workspace), backtest.modified if backtest else 0)
    return run.is_whole and (report is None or report.modified <= changed)


@contextmanager
def _after_publishing(file: str) -> Iterator[None]:
    try:
        yield
    except Exception as error:
        cause = f"the consensus is published, but {file} could not be made: {error}"
        raise RankwalkError(cause) from error
