"""A run's tables in the Prefect UI.

Users' text goes into table cells only, which the UI does not read as Markdown.
"""

from collections.abc import Mapping

import polars as pl
from prefect.artifacts import create_link_artifact, create_table_artifact
from prefect.client.orchestration import get_client
from prefect.client.schemas.filters import ArtifactCollectionFilter

from rankwalk.readers import DEFAULT_TOPIC
from rankwalk.workspace import site_address
from rankwalk.workspace.features import FeatureState
from rankwalk.workspace.overview import overview
from rankwalk.workspace.paths import Workspace
from rankwalk.workspace.runs import REPORT, Run

# What a person will scroll through. The run's folder has the rest.
_TOPICS, _ITEMS = 5, 40
_ROWS = (_TOPICS + 1) * _ITEMS
_REPORT = "The report of this run."
_DESCRIPTIONS = {
    "consensus": "The latest and changed topics.",
    "experts": "The weight that each expert had.",
    "changes": "The files that caused this run.",
    "rejected": "Files that do not fully count.",
    "notes": "What to know about this result.",
    "backtest": "The methods on this history.",
    "features": "Each file's result, or why not.",
    "drift": "The distance from the training data: 0 is the same, 1 has nothing in common.",
}


def key(workspace: Workspace, name: str, run: Run | None = None) -> str:
    return f"{'as-of-' if run and run.is_replay else ''}{name}-{workspace.slug}"


def show_tables(
    workspace: Workspace, tables: Mapping[str, pl.DataFrame], run: Run | None = None
) -> None:
    """An empty table is shown only to take the place of one that had rows."""
    keys = {name: key(workspace, name, run) for name in tables}
    empty = [keys[name] for name, table in tables.items() if table.is_empty()]
    skipped = set(empty) - _with_rows(empty)
    for name, table in tables.items():
        if keys[name] not in skipped:
            rows = table.head(_ROWS).with_columns(pl.selectors.float().round(4))
            create_table_artifact(rows.to_dicts(), keys[name], _DESCRIPTIONS[name])


def show_run(workspace: Workspace, run: Run, is_new: bool) -> None:
    ranking, experts = _leading_topics(run)
    tables = {
        "changes": changed_files(run) if is_new else pl.DataFrame(),
        "consensus": ranking if is_new else ranking.drop("move"),
        "experts": experts,
        "rejected": rejected_table(run.rejected),
        "notes": pl.DataFrame({"note": run.notes}),
    }
    show_tables(workspace, tables, run)
    site = None if run.is_replay else site_address.recorded(workspace)
    if site:
        link = f"{site}/owner/reports/{run.id}"
        create_link_artifact(link, "Open the report", key(workspace, "report"), _REPORT)
    else:  # a web page cannot link to a file
        place = [{"report": str(run.folder / REPORT)}]
        create_table_artifact(place, key(workspace, "report", run), _REPORT)


def show_features(state: FeatureState) -> None:
    files = state.files.sort(pl.col("status") == "ranked", maintain_order=True)
    files = files.with_columns(pl.col("time").dt.to_string("%F %T UTC"))
    drift = state.drift.sort("drifted", "distance", descending=True, nulls_last=True)
    tables = {
        "features": to_front(files, "file", "status", "reason"),
        "drift": to_front(drift, "drifted", "file", "column", "distance"),
    }
    show_tables(state.workspace, tables)


def changed_files(run: Run) -> pl.DataFrame:
    """Why a run happened: the files that count, then those newly set aside or gone from there."""
    record, before = run.record, set(run.before.record.rejected if run.before else ())
    changes = {"added": record.added, "changed": record.changed, "removed": record.removed}
    rows = [(change, file) for change, files in changes.items() for file in files]
    rows += [(each.status, each.file) for each in record.rejected if each not in before]
    gone = {each.file for each in before} - {each.file for each in record.rejected}
    rows += [("removed", file) for file in sorted(gone - record.inputs.keys() - {*record.removed})]
    return pl.DataFrame(rows, {"change": pl.String, "file": pl.String}, orient="row")


def rejected_table(set_aside: pl.DataFrame) -> pl.DataFrame:
    """Faults come first, as a long history of superseded files would hide them."""
    rows = set_aside.sort(pl.col("status") != "rejected", maintain_order=True)
    return to_front(rows, "file", "reason", "place", "status")


def to_front(table: pl.DataFrame, *columns: str) -> pl.DataFrame:
    """The UI shows only the first few columns without scrolling."""
    return table.select(*columns, pl.exclude(columns))


def _leading_topics(run: Run) -> tuple[pl.DataFrame, pl.DataFrame]:
    """The ranking and the experts of the latest topic, and of those that changed."""
    shown = [overview(run, _TOPICS, _ITEMS, _ITEMS)]
    topics = run.table("topics")["topic"]
    latest = topics.filter(topics != DEFAULT_TOPIC).last()
    if latest is not None and latest not in shown[0].ranking["topic"]:
        shown.insert(0, overview(run, 1, _ITEMS, _ITEMS, topic=str(latest)))
    return pl.concat(each.ranking for each in shown), pl.concat(each.experts for each in shown)


def _with_rows(keys: list[str]) -> set[str]:
    if not keys:
        return set()
    wanted = ArtifactCollectionFilter.model_validate({"key": {"any_": keys}})
    with get_client(sync_client=True) as client:
        latest = client.read_latest_artifacts(artifact_filter=wanted)
    return {artifact.key for artifact in latest if artifact.data != "[]"}
