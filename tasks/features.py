"""The steps of ranking feature files."""

import polars as pl
from prefect import task
from prefect.artifacts import create_table_artifact
from prefect.events import emit_event

from rankwalk.tasks.announcing import REJECTED, resource
from rankwalk.tasks.common import STEP, progress
from rankwalk.workspace.features import FeatureState, feature_state, ranking, training
from rankwalk.workspace.features.ranking import Batch
from rankwalk.workspace.paths import Workspace
from rankwalk.workspace.settings import load_settings

DRIFTED = "rankwalk.features.drifted"
# A task on Dask costs about 0.1 s, and each reads the table.
_BATCHES, _ROWS = 16, 500


@task(name="fit tables", task_run_name="fit tables", **STEP)
def fit_tables(workspace: Workspace) -> list[Batch]:
    """Fit if the training data changed, and return the files that are due."""
    settings = load_settings(workspace)
    settle = settings.run.settle_seconds
    trained = training.train(workspace, settings.features.recipe, settle)
    return ranking.plan(workspace, trained, settings.features.output, settle, _BATCHES)


@task(name="apply tables", task_run_name="apply tables", **STEP)
def apply_tables(batch: Batch) -> list[str]:
    return [record.file for record in ranking.rank_batch(batch)]


@task(name="show features", task_run_name="show features", **STEP)
def show_features(workspace: Workspace, done: set[str]) -> str | None:
    """Tell of the outcome, with events for the files just `done`. Returns a fault of the fit."""
    state = feature_state(workspace, load_settings(workspace).features)
    ranking.write_index(state)
    for line in state.lines():
        progress(f"features: {line}")
    _show(state)
    for file, reason in state.failed.filter(pl.col("file").is_in(done)).iter_rows():
        payload = {"file": f"features/incoming/{file}", "status": "rejected", "reason": reason}
        emit_event(REJECTED, resource(workspace), payload=payload)
    drifted = state.drift.filter("drifted", pl.col("file").is_in(done))
    for file, columns in drifted.group_by("file").agg("column").iter_rows():
        emit_event(DRIFTED, resource(workspace), payload={"file": file, "columns": columns})
    return state.fault


def _show(state: FeatureState) -> None:
    """Users' text goes into table cells only, which the UI does not read as Markdown."""
    drift = state.drift.sort("drifted", "distance", descending=True, nulls_last=True)
    files = state.files.sort(pl.col("status") == "ranked", maintain_order=True)
    tables = {
        "drift": (
            drift.with_columns(pl.selectors.float().round(4)),
            "The share of values outside the training range, and the distance from the training "
            "distribution: 0 is the same, 1 has nothing in common.",
        ),
        "features": (
            files.with_columns(pl.col("time").dt.to_string("%F %T UTC")),
            "Which table made which result, and why a file has none.",
        ),
    }
    for name, (table, description) in tables.items():
        if not table.is_empty():
            key = f"{name}-{state.workspace.slug}"
            create_table_artifact(table.head(_ROWS).to_dicts(), key, description)
