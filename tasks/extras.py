"""What is added to a run's folder after it is published, because it takes too long to wait for."""

from pathlib import Path

import polars as pl
from prefect import task
from prefect.artifacts import create_image_artifact, create_table_artifact

from rankwalk.tasks.common import STEP, progress
from rankwalk.workspace.backtesting import add_backtest
from rankwalk.workspace.paths import Workspace
from rankwalk.workspace.runs import REPORT, Run


@task(name="backtest", task_run_name="backtest", **STEP)
def backtest(workspace: Workspace, folder: Path) -> None:
    add_backtest(run := Run(folder))
    summary = run.table("backtest").with_columns(pl.selectors.float().fill_nan(None).round(4))
    create_table_artifact(summary.to_dicts(), description="The methods on this history.")
    progress("backtest: the methods are compared in backtest.parquet")


@task(name="report", task_run_name="report", **STEP)
def report(workspace: Workspace, folder: Path) -> None:
    # Imported here, so that the consensus does not wait for the report's libraries.
    from rankwalk.report import save
    from rankwalk.report.plot import plot_address
    from rankwalk.report.published import case_of_run

    findings = save(case_of_run(workspace, Run(folder)), folder / REPORT)
    key = f"{'as-of-' if folder.parent == workspace.replays else ''}plot-{workspace.slug}"
    create_image_artifact(
        plot_address(findings), key, f"The top of the ranking; {REPORT} has more."
    )
    progress(f"report: {REPORT} is written")
