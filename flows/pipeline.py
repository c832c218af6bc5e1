"""The flow that is deployed: a workspace's update, with a task for each of its steps."""

from typing import cast

from prefect import flow

from rankwalk.flows.outcome import Outcome
from rankwalk.flows.reporting import add_slow_files
from rankwalk.flows.steps import steps_as_tasks
from rankwalk.flows.tracking import PIPELINE, claim_run, close_cut_off_runs
from rankwalk.workspace.paths import Workspace
from rankwalk.workspace.runs import Run
from rankwalk.workspace.updating import update_all


@flow(name=PIPELINE, persist_result=False)
def run_pipeline(
    workspace: str,
    as_of: str | None = None,
    backtest: bool = False,
    features: bool = True,
    report: bool = True,
) -> Run | None:
    """Publish the consensus, rank the feature files, and add the slower results.

    Args:
        workspace: The workspace's folder or URL.
        as_of: A past time, such as 2026-03-01T17:30, to reproduce under results/as-of.
        backtest: Compare the methods on the workspace's history.
        features: Fit and apply rank tables.
        report: Write report.html.
    """
    claim_run()
    place = Workspace(workspace)
    outcome = Outcome(place, as_of)
    try:
        try:
            with steps_as_tasks(Workspace.at(place), outcome) as steps:
                update_all(place, as_of or None, steps, features)
            outcome.tell()
        finally:  # also if the features fail: no result waits for another's input to be mended
            if outcome.run:
                add_slow_files(place, outcome.run, backtest, report)
    except Exception as error:
        outcome.note_failure(error)
        raise
    finally:
        close_cut_off_runs()
    return cast(Run | None, outcome.final_state())  # Prefect gives callers the state's data
