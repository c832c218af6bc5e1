"""A run in the making: the lease, its time, and the run that it builds on."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager, nullcontext, suppress
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta

from rankwalk import io
from rankwalk.errors import InputError
from rankwalk.workspace.faults import plain_disk_faults
from rankwalk.workspace.ledger import LEDGER, Ledger
from rankwalk.workspace.migration import migrated
from rankwalk.workspace.paths import FAILURE, Workspace
from rankwalk.workspace.runs import LATEST, RECORD, Run, latest_run, run_folders


@dataclass(frozen=True)
class Draft:
    """`as_of` makes it a replay of the past, which changes neither the ledger nor the latest."""

    workspace: Workspace
    time: datetime
    as_of: datetime | None
    ledger: Ledger
    base: Run | None  # the run whose unchanged topics this one takes over
    confirm_lease: Callable[[], None]


@contextmanager
def drafting(workspace: Workspace, as_of: datetime | None = None) -> Iterator[Draft]:
    """Hold the lease for the steps in the block, and note a failure for `status`."""
    noting = nullcontext() if as_of else _noting_failure(workspace)
    with workspace.store.lease("consensus") as confirm, noting, plain_disk_faults():
        ledger, folders = migrated(workspace), run_folders(workspace.runs)
        now = _now(ledger, folders)
        if as_of:
            if (as_of := as_of.astimezone(UTC)) > now:
                raise InputError(f"{as_of.astimezone().isoformat(' ', 'seconds')} is in the future")
            yield Draft(workspace, as_of, as_of, ledger.as_of(as_of), None, confirm)
        else:
            _clear_leftovers(workspace, folders)
            yield Draft(workspace, now, None, ledger, _base(workspace, folders), confirm)


def _now(ledger: Ledger, folders: list[io.Location]) -> datetime:
    """The time, but after every run and entry even if the clock was set back."""
    past = [ledger.last_change, *(datetime.fromisoformat(each.name) for each in folders[:1])]
    return max([datetime.now(UTC), *(time + timedelta(microseconds=1) for time in past if time)])


def _base(workspace: Workspace, folders: list[io.Location]) -> Run | None:
    """The latest run or, if that is damaged, the newest that is not."""
    if (latest := latest_run(workspace)) and latest.is_intact:
        return latest
    return next((run for run in map(Run, folders) if run.is_whole and run.is_intact), None)


def _clear_leftovers(workspace: Workspace, folders: list[io.Location]) -> None:
    """Remove what a killed run left. A run's record is written last, and so vouches for it."""
    for pattern in (LEDGER, FAILURE, LATEST, "store/cache/*", "store/readings/*"):
        io.remove_drafts(workspace.root, pattern)
    for run in folders:
        if (run / RECORD).is_file() or Run(run) == latest_run(workspace):
            break
        io.remove_folder(run)


@contextmanager
def _noting_failure(workspace: Workspace) -> Iterator[None]:
    try:
        yield
    except Exception as error:
        with suppress(OSError):
            now = datetime.now(UTC).astimezone().isoformat(" ", "seconds")
            workspace.store.write(FAILURE, f"{now}: {error}".encode(errors="replace"))
        raise
    workspace.store.remove(FAILURE)
