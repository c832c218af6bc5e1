"""What is added to a run's folder after it is published, because it takes too long to wait for."""

from pathlib import Path

import polars as pl
from prefect import task
from prefect.artifacts import create_table_artifact

from rankwalk.tasks.common import STEP, progress
from rankwalk.workspace.backtesting import add_backtest
from rankwalk.workspace.runs import Run


@task(name="backtest", task_run_name="backtest", **STEP)
def backtest(folder: Path) -> None:
    add_backtest(run := Run(folder))
    summary = run.table("backtest").with_columns(pl.selectors.float().fill_nan(None).round(4))
    create_table_artifact(summary.to_dicts(), description="The methods on this history.")
    progress("backtest: the methods are compared in backtest.parquet")
