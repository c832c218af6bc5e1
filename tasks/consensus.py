"""The steps of a consensus run. Their work lies in a draft folder; they pass its paths."""

from pathlib import Path

from prefect import task

from rankwalk.tasks.common import STEP, progress
from rankwalk.workspace import ingesting, publishing, solving
from rankwalk.workspace.drafts import Draft


@task(name="ingest", task_run_name="ingest", **STEP)
def ingest(draft: Draft) -> None:
    progress(f"ingest: {ingesting.ingest(draft)}")


@task(name="build chain", task_run_name="build chain", **STEP)
def build_chain(draft: Draft, batches: int) -> list[Path]:
    paths = solving.build_chains(draft, batches)
    progress(f"build chain: batches of changed topics: {len(paths)}")
    return paths


@task(name="solve", task_run_name="solve", **STEP)
def solve(batch: Path) -> Path:
    folder = solving.solve_batch(batch)
    progress(f"solve: {folder.name} is solved")
    return folder


@task(name="publish", task_run_name="publish", **STEP)
def publish(draft: Draft, solved: list[Path]) -> Path:
    folder = publishing.publish(draft, solved)
    progress(f"publish: {folder if draft.has_news else 'nothing new, so no new copy'}")
    return folder
