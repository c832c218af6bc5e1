"""Keep results/features in step with features/incoming and the current table.

Stale results go before anything new is recorded, and a new result comes before its record. So
wherever a run stops, each file in results/features is current, and the next run does the rest.
"""

from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, datetime
from itertools import takewhile

import polars as pl

from rankwalk import io
from rankwalk.errors import InputError
from rankwalk.progress import counting
from rankwalk.table_files import apply_file, walk_file
from rankwalk.tables import DRIFT_SCHEMA
from rankwalk.workspace.features import inputs
from rankwalk.workspace.features.records import (
    INDEX,
    ColumnDrift,
    FeatureFile,
    Training,
    table_file,
)
from rankwalk.workspace.features.settings import FeatureSettings
from rankwalk.workspace.features.state import FeatureState
from rankwalk.workspace.paths import INCOMING, TRAIN, Workspace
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
    settings: FeatureSettings
    history: dict[str, io.Location]  # for a walk, which has no table: the files before this one


Applier = Callable[[list[Job]], list[pl.DataFrame | Exception]]


def apply_table(job: Job) -> pl.DataFrame:
    """Write a file's ranks, and give its drift."""
    settings, history = job.settings, dict(job.history)
    if not (walk := settings.walk):
        return apply_file(job.source, job.table, job.target, settings.output)
    while True:
        try:
            walk_file(
                job.source, job.target, walk, settings.recipe, settings.output, history=history
            )
            return pl.DataFrame(schema=DRIFT_SCHEMA)
        except InputError as error:  # an incoming file that fails is no history for later ones
            if not (error.file in history and error.file.startswith(INCOMING)):
                raise
            del history[error.file]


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
    folder = workspace.ranked_features
    io.remove_drafts(folder, "**/*")
    io.remove_drafts(workspace.root, INDEX)
    records, entries = FeatureFile.load_all(workspace), inputs.list_features(workspace, INCOMING)
    tables = inputs.tables_for(entries, training.table, settings)
    results, due = inputs.result_stamps(workspace), {}
    for file, entry in entries.items():
        known = records.get(file)
        holds = known and inputs.still_holds(known, tables[file], settings.output, results)
        if not (known and holds and _is_same(workspace, known, entry)):
            due[file] = entry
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
    held = set(due) if held and settings.walk else held  # half a file is no history either
    jobs = []
    for file, entry in due.items():
        reason = (UNFINISHED if training.table else NO_TABLE) if file in held else None
        waiting = FeatureFile(file=file, result=_result_name(file), reason=reason)
        if waiting != records.get(file):
            waiting.save(workspace)
        if (table := tables[file]) and not reason:
            io.make_folder((target := folder / waiting.result).parent)
            source, stored = workspace.root / entry.key, table_file(workspace, table)
            history = _history(workspace, training, entries, file) if settings.walk else {}
            jobs.append(Job(file, entry, source, stored, target, settings, history))
    return jobs


def record(workspace: Workspace, jobs: list[Job], outcomes: list[pl.DataFrame | Exception]) -> None:
    """Note what became of each file. A fault that is not the file's own is raised afterwards."""
    results, faults = inputs.result_stamps(workspace), []
    for job, outcome in zip(jobs, outcomes, strict=True):
        name, now = _result_name(job.file), datetime.now(UTC)
        done = FeatureFile(
            file=job.file, result=name, table=job.table.stem, output=job.settings.output, time=now
        )
        with suppress(PermissionError, FileNotFoundError):
            done.source = inputs.identify(workspace, job.entry, None)
        if inputs.has_changed(workspace, job.entry):
            io.remove(job.target)
            done = FeatureFile(file=job.file, result=name, reason=UNFINISHED, time=now)
        elif isinstance(outcome, pl.DataFrame):
            done.status, done.release, done.result_stamp = "ranked", release(), results.get(name)
            done.drift = [ColumnDrift(**row) for row in outcome.iter_rows(named=True)]
            done.rows = next((each.values + each.missing for each in done.drift), None)
        elif isinstance(outcome, InputError):
            done.status, done.release = "failed", release()
            other = outcome.file if outcome.file in job.history else None
            done.reason = str(InputError(outcome.cause, other, outcome.place))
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
        write_table(state.files, index)


def _is_same(workspace: Workspace, record: FeatureFile, entry: inputs.Entry) -> bool:
    """Whether a record is of the file's present content."""
    if not record.source:
        return False
    try:
        source = inputs.identify(workspace, entry, record.source)
    except (PermissionError, FileNotFoundError):
        return False
    if source.sha256 == record.source.sha256 and source != record.source:
        with suppress(OSError):  # only spares the next run a hash
            record.model_copy(update={"source": source}).save(workspace)
    return source.sha256 == record.source.sha256


def _history(
    workspace: Workspace, training: Training, incoming: Mapping[str, inputs.Entry], file: str
) -> dict[str, io.Location]:
    keys = [TRAIN + name for name in training.sources]
    keys += [incoming[name].key for name in takewhile(file.__ne__, incoming)]
    return {key: workspace.root / key for key in keys}


def _withdraw(workspace: Workspace, record: FeatureFile) -> None:
    """Set aside the result of a file that is gone, as it cannot be made again."""
    if (result := workspace.ranked_features / record.result).is_file():
        folder = f"features-withdrawn/{run_id(datetime.now(UTC))}-{record.table or 'unrecorded'}"
        io.move(result, workspace.results / folder / record.result)
    workspace.store.remove(record.key)


def _result_name(file: str) -> str:
    return file if file.lower().endswith(TABLE_FORMATS) else f"{file}.parquet"
