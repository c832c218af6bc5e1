"""Tell Prefect of a run: tables for its UI, and events for its automations."""

from collections.abc import Iterable
from pathlib import Path

import polars as pl
from prefect import task
from prefect.artifacts import create_table_artifact
from prefect.events import emit_event

from rankwalk.tasks.common import STEP
from rankwalk.workspace.overview import overview
from rankwalk.workspace.paths import Workspace
from rankwalk.workspace.runs import Run, SetAside

SUBMITTED, PUBLISHED = "rankwalk.inbox.changed", "rankwalk.consensus.published"
REJECTED, FAILED = "rankwalk.file.rejected", "rankwalk.run.failed"
_TOPICS, _ROWS, _FILES = 5, 40, 200


def resource(workspace: Workspace) -> dict[str, str]:
    return {
        "prefect.resource.id": f"rankwalk.workspace.{workspace.slug}",
        "prefect.resource.name": workspace.root.name,
    }


@task(name="show", task_run_name="show", **STEP)
def show(workspace: Workspace, folder: Path) -> None:
    """Users' text goes into table cells only, which the UI does not read as Markdown."""
    run = Run(folder)
    picture = overview(run, _TOPICS, _ROWS, _ROWS)
    prefix = "as-of-" if folder.parent == workspace.replays else ""
    tables = {
        "consensus": (picture.ranking, picture.headline),
        "experts": (picture.experts, "The weight that each list had."),
        "rejected": (run.rejected.head(_FILES), "Files that do not count, or not in full."),
        "notes": (pl.DataFrame({"note": run.notes[:_FILES]}), "What to know about this result."),
    }
    for name, (table, description) in tables.items():
        if not table.is_empty():
            create_table_artifact(table.to_dicts(), f"{prefix}{name}-{workspace.slug}", description)


def announce_publication(workspace: Workspace, run: Run, before: Run | None) -> None:
    emit_event(PUBLISHED, resource(workspace), payload={"run": run.folder.name})
    already_told = set(before.record.rejected if before else ())
    announce_rejections(workspace, (row for row in run.record.rejected if row not in already_told))


def announce_rejections(workspace: Workspace, files: Iterable[SetAside]) -> None:
    for file in files:
        if file.status == "rejected":
            emit_event(REJECTED, resource(workspace), payload=file.model_dump())


def announce_failure(workspace: Workspace, error: BaseException) -> None:
    emit_event(FAILED, resource(workspace), payload={"reason": str(error)[:10_000]})
