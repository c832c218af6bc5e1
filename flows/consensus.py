"""From the inbox to a published consensus."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from prefect import flow

from rankwalk.tasks import announcing
from rankwalk.tasks.common import dask_runner
from rankwalk.tasks.consensus import build_chain, ingest, publish, solve
from rankwalk.workspace.drafts import Draft
from rankwalk.workspace.faults import plain_disk_faults
from rankwalk.workspace.ingesting import NothingUsableError
from rankwalk.workspace.paths import Workspace
from rankwalk.workspace.runs import Run
from rankwalk.workspace.updating import drafting, parse_time

# A task on Dask costs about 0.1 s, so topics go in few batches.
BATCHES_PER_WORKER, BATCHES_ON_A_CLUSTER = 2, 32


@flow(name="rankwalk-consensus", persist_result=False)
def update_consensus(workspace: str, as_of: str | None = None) -> Path:
    """Publish the consensus of the files now in the inbox, and nothing slower.

    Args:
        workspace: The workspace's folder.
        as_of: A past time, such as 2026-03-01T17:30, to reproduce under results/as-of.
    """
    with announcing_failure(workspace) as place:
        return make_consensus(place, as_of)


def make_consensus(workspace: Workspace, as_of: str | None) -> Path:
    """The tasks of a consensus, as part of the flow that calls this."""
    with drafting(workspace, parse_time(as_of) if as_of else None) as draft:
        ingest(draft)
        folder = publish(draft, _solve_changed(draft) if draft.has_news else [])
        if draft.has_news and not as_of:
            announcing.announce_publication(workspace, Run(folder), draft.base)
    announcing.show(workspace, folder)
    return folder


@contextmanager
def announcing_failure(folder: str) -> Iterator[Workspace]:
    """Open a workspace, and emit events if the block fails."""
    workspace = Workspace(Path(folder).expanduser().resolve())
    try:
        with plain_disk_faults():
            yield Workspace.at(folder)
    except Exception as error:
        if isinstance(error, NothingUsableError):
            announcing.announce_rejections(workspace, error.set_aside)
        announcing.announce_failure(workspace, error)
        raise


def _solve_changed(draft: Draft) -> list[Path]:
    if (dask := draft.running.dask) is None:
        return [solve(batch) for batch in build_chain(draft, 1)]
    most = BATCHES_ON_A_CLUSTER if isinstance(dask, str) else BATCHES_PER_WORKER * dask
    batches = build_chain(draft, most)
    if len(batches) < 2:  # one submission should not wait for a cluster
        return [solve(batch) for batch in batches]
    with dask_runner(dask) as runner:
        futures = [runner.submit(solve, {"batch": batch}) for batch in batches]
        return [future.result() for future in futures]
