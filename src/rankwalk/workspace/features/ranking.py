"""Keep results/features in step with features/incoming and the current table.

Stale results go before anything new is recorded, and a new result comes before its record. So
wherever a run stops, each file in results/features is current, and the next run does the rest.
"""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, datetime
from functools import partial

import polars as pl

from rankwalk import io
from rankwalk.errors import InputError
from rankwalk.progress import counting
from rankwalk.readers import scan_features
from rankwalk.tables.recipe import Output
from rankwalk.tables.storage import TableFile
from rankwalk.tables.streaming import rank_file
from rankwalk.tables.training import blaming
from rankwalk.workspace.features import inputs
from rankwalk.workspace.features.records import (
    INCOMING,
    INDEX,
    ColumnDrift,
    FeatureFile,
    Training,
    table_file,
)
from rankwalk.workspace.features.settings import FeatureSettings
from rankwalk.workspace.features.state import FeatureState
from rankwalk.workspace.paths import Workspace
from rankwalk.workspace.runs import run_id
from rankwalk.workspace.settling import UNFINISHED
from rankwalk.workspace.versions import release
from rankwalk.writers import TABLE_FORMATS, write_table

NO_TABLE = "there is no rank table yet; put training data in features/train"


@dataclass(frozen=True)
class Job:
    """A file to rank. It names all that it needs, so that a worker elsewhere can do it."""

    file: str
    entry: inputs.Entry
    source: io.Location
    table: io.Location
    target: io.Location
    output: Output


Applier = Callable[[list[Job]], list[pl.DataFrame | Exception]]


def apply_table(job: Job) -> pl.DataFrame:
    """Write a file's ranks, and give its drift."""
    with (
        io.local(job.source) as source,
        io.local(job.table) as table,
        io.replacing(job.target) as draft,
        blaming(job.file),
    ):
        write = partial(write_table, path=draft)
        rows = scan_features(source)
        return rank_file(source, rows, TableFile(table), job.output, draft, write).table


def apply_tables(jobs: list[Job]) -> list[pl.DataFrame | Exception]:
    """The drift of each file, or its fault."""
    outcomes: list[pl.DataFrame | Exception] = []
    for job in counting(jobs, "feature files"):
        try:
            outcomes.append(apply_table(job))
        except (InputError, OSError) as error:
            outcomes.append(error)
    return outcomes


def plan(
    workspace: Workspace, training: Training, settings: FeatureSettings, settle: float | None
) -> list[Job]:
    """Remove stale results, make the table current, and give the files that are due."""
    folder, output = workspace.ranked_features, settings.output
    io.remove_drafts(folder, "**/*")
    io.remove_drafts(workspace.root, INDEX)
    records, entries = FeatureFile.load_all(workspace), inputs.list_features(workspace, INCOMING)
    results = inputs.result_stamps(workspace)
    holding = {
        f: r for f, r in records.items() if inputs.still_holds(r, training.table, output, results)
    }
    due = {f: e for f, e in entries.items() if not _is_done(workspace, holding.get(f), e)}
    gone = [record for file, record in records.items() if file not in entries]
    if due or gone:
        workspace.store.remove(INDEX)
    for file in due:  # first, as this works on a full disk too
        io.remove(folder / _result_name(file))
    for record in gone:
        _withdraw(workspace, record)
    if training != Training.load(workspace):
        training.save(workspace)
    held = inputs.unfinished(workspace, due, settle) if training.table else set(due)
    jobs = []
    for file, entry in due.items():
        reason = (UNFINISHED if training.table else NO_TABLE) if file in held else None
        waiting = FeatureFile(file=file, result=_result_name(file), reason=reason)
        if waiting != records.get(file):
            waiting.save(workspace)
        if training.table and not reason:
            io.make_folder((target := folder / waiting.result).parent)
            table = table_file(workspace, training.table)
            jobs.append(Job(file, entry, workspace.root / entry.key, table, target, output))
    return jobs


def record(workspace: Workspace, jobs: list[Job], outcomes: list[pl.DataFrame | Exception]) -> None:
    """Note what became of each file. A fault that is not the file's own is raised afterwards."""
    results, faults = inputs.result_stamps(workspace), []
    for job, outcome in zip(jobs, outcomes, strict=True):
        name, now = _result_name(job.file), datetime.now(UTC)
        done = FeatureFile(
            file=job.file, result=name, table=job.table.stem, output=job.output, time=now
        )
        with suppress(PermissionError, FileNotFoundError):
            done.source = inputs.identify(workspace, job.entry, None)
        if inputs.has_changed(workspace, job.entry):
            io.remove(job.target)
            done = FeatureFile(file=job.file, result=name, reason=UNFINISHED, time=now)
        elif isinstance(outcome, pl.DataFrame):
            done.status, done.release, done.result_stamp = "ranked", release(), results.get(name)
            done.drift = [ColumnDrift(**row) for row in outcome.iter_rows(named=True)]
            done.rows = done.drift[0].values + done.drift[0].missing
        elif isinstance(outcome, InputError):
            done.status, done.release = "failed", release()
            done.reason = str(InputError(outcome.cause, place=outcome.place))
        elif isinstance(outcome, PermissionError | FileNotFoundError):
            done.status, done.reason = "failed", outcome.strerror
        else:
            faults.append(outcome)
            continue
        done.save(workspace)
    if faults:
        raise faults[0]


def write_index(state: FeatureState) -> None:
    """Write results/features.csv, which says which table made which result."""
    index = state.workspace.root / INDEX
    if state.records and not index.is_file():
        io.make_folder(index.parent)
        with io.replacing(index) as draft:
            write_table(state.files, draft)


def _is_done(workspace: Workspace, record: FeatureFile | None, entry: inputs.Entry) -> bool:
    """Whether a record that still holds is of the file's present content."""
    if not (record and record.source):
        return False
    try:
        source = inputs.identify(workspace, entry, record.source)
    except (PermissionError, FileNotFoundError):
        return False
    if source.sha256 == record.source.sha256 and source != record.source:
        with suppress(OSError):  # only spares the next run a hash
            record.model_copy(update={"source": source}).save(workspace)
    return source.sha256 == record.source.sha256


def _withdraw(workspace: Workspace, record: FeatureFile) -> None:
    """Set aside the result of a file that is gone, as it cannot be made again."""
    if (result := workspace.ranked_features / record.result).is_file():
        folder = f"features-withdrawn/{run_id(datetime.now(UTC))}-{record.table or 'unrecorded'}"
        io.move(result, workspace.results / folder / record.result)
    workspace.store.remove(record.key)


def _result_name(file: str) -> str:
    return file if file.lower().endswith(TABLE_FORMATS) else f"{file}.parquet"
