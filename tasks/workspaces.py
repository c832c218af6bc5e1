"""The tasks that only a workspace needs: they read its inbox, and write to its results."""

import polars as pl
from prefect import task
from prefect.artifacts import create_image_artifact

from rankwalk.errors import InputError
from rankwalk.readers import counted
from rankwalk.tasks import artifacts
from rankwalk.tasks.common import progress, task_options
from rankwalk.workspace import ingesting, publishing
from rankwalk.workspace.backtesting import add_backtest
from rankwalk.workspace.drafts import Draft
from rankwalk.workspace.features import ranking
from rankwalk.workspace.ingesting import Ingested
from rankwalk.workspace.paths import Workspace
from rankwalk.workspace.runs import BACKTEST, REPORT, Run
from rankwalk.workspace.solving import Solved


@task(**task_options("ingest inbox"))
def ingest_inbox(draft: Draft) -> Ingested:
    """`ingest` for a workspace: it reads only what changed, and sets bad files aside."""
    ingested = ingesting.ingest(draft)
    news = "" if ingested.is_new else "; nothing new"
    progress(f"ingest: {counted(ingested.files_read, 'file')} read{news}")
    return ingested


@task(**task_options("publish"))
def publish(draft: Draft, ingested: Ingested, solved: Solved) -> Run:
    run = publishing.publish(draft, ingested, solved)
    progress(f"publish: {run.folder}")
    return run


@task(**task_options("walk forward"))
def walk_forward(job: ranking.Job) -> pl.DataFrame:
    """`apply_table` for a workspace that ranks each period by those before it."""
    return ranking.apply_table(job)


@task(**task_options("backtest"))
def backtest(workspace: Workspace, run: Run) -> None:
    try:
        add_backtest(run)
    except InputError as error:  # too few lists so far, which is no reason to fail every night
        progress(f"backtest: there is none; {error}")
        artifacts.show_tables(workspace, {"backtest": pl.DataFrame()}, run)
        return
    summary = run.table("backtest").with_columns(pl.selectors.float().fill_nan(None))
    table = artifacts.to_front(summary, "method", "verdict")
    artifacts.show_tables(workspace, {"backtest": table}, run)
    progress(f"backtest: the methods are compared in {BACKTEST}")


@task(**task_options("report"))
def report(workspace: Workspace, run: Run) -> None:
    # Imported here, so that the consensus does not wait for the report's libraries.
    from rankwalk.report import save
    from rankwalk.report.plot import plot_address
    from rankwalk.report.published import from_run

    analysis = save(from_run(workspace, run), run.folder / REPORT)
    key = artifacts.key(workspace, "plot", run)
    create_image_artifact(plot_address(analysis), key, "The top of the ranking.")
    progress(f"report: {REPORT} is written")
