"""The steps of a run in their order, under the lock that admits one writer."""

import re
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext, suppress
from datetime import UTC, datetime, timedelta

from rankwalk.errors import InputError
from rankwalk.workspace.drafts import Draft
from rankwalk.workspace.faults import plain_disk_faults
from rankwalk.workspace.ingesting import ingest
from rankwalk.workspace.locks import lock
from rankwalk.workspace.paths import Workspace
from rankwalk.workspace.publishing import publish
from rankwalk.workspace.runs import Run
from rankwalk.workspace.solving import build_chains, solve_batch


def update(workspace: Workspace, as_of: datetime | None = None) -> Run:
    """Do what the consensus flow does, without Prefect."""
    with drafting(workspace, as_of) as draft:
        ingest(draft)
        batches = build_chains(draft) if draft.has_news else []
        return Run(publish(draft, [solve_batch(batch) for batch in batches]))


@contextmanager
def drafting(workspace: Workspace, as_of: datetime | None = None) -> Iterator[Draft]:
    """Hold the lock and a draft for the steps in the block, and note a failure for `status`."""
    with lock(workspace, "consensus"), nullcontext() if as_of else _noting_failure(workspace):
        draft = Draft.start(workspace, as_of)
        try:
            with plain_disk_faults():
                yield draft
        finally:
            draft.discard()


@contextmanager
def _noting_failure(workspace: Workspace) -> Iterator[None]:
    try:
        yield
    except Exception as error:
        with suppress(OSError):
            now = datetime.now(UTC).astimezone().isoformat(" ", "seconds")
            workspace.failure_file.write_text(f"{now}: {error}", "utf-8", "replace")
        raise
    workspace.failure_file.unlink(missing_ok=True)


def parse_time(text: str) -> datetime:
    """The last moment of the day, minute or second that is named; local unless it has an offset."""
    try:
        time = datetime.fromisoformat(text.strip())
    except ValueError:
        cure = "write it as 2026-03-01, 2026-03-01T17:30 or 2026-03-01T17:30:00+01:00"
        raise InputError(f"{text!r} is no time; {cure}") from None
    clock = re.search(r"\d[T ]([\d:.,]+)", text)
    digits = sum(map(str.isdigit, clock[1])) if clock else 0
    seconds = {0: 86_400, 2: 3_600, 4: 60, 6: 1}.get(digits)
    if seconds:
        time += timedelta(seconds=seconds, microseconds=-1)
    return time.astimezone()
