"""Keep results/features in step with features/incoming and the current table.

Stale results go before anything new is recorded, and a new result comes before its record. So
wherever a run stops, each file in results/features is current, and the next run does the rest.
"""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, datetime
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

from rankwalk.errors import InputError
from rankwalk.readers import scan_features
from rankwalk.tables.recipe import Output
from rankwalk.tables.storage import TableFile
from rankwalk.tables.streaming import rank_file
from rankwalk.tables.training import blaming
from rankwalk.workspace.drafts import run_id
from rankwalk.workspace.features import inputs
from rankwalk.workspace.features.records import ColumnDrift, FeatureFile, Store, Training
from rankwalk.workspace.features.state import FeatureState
from rankwalk.workspace.listing import Entry
from rankwalk.workspace.paths import Workspace
from rankwalk.workspace.versions import release
from rankwalk.writers import write_table

NO_TABLE = "there is no rank table yet; put training data in features/train"
_WRITABLE = (".parquet", ".csv", ".tsv", ".json", ".jsonl", ".ndjson", ".xlsx")


@dataclass(frozen=True)
class Batch:
    """Files for one task to rank."""

    workspace: Workspace
    table: str
    output: Output
    files: Mapping[str, Entry]


def plan(
    workspace: Workspace, training: Training, output: Output, settle: float | None, batches: int
) -> list[Batch]:
    """Remove stale results, make the table current, and share out the files that are due."""
    store = Store(workspace)
    records, entries = store.files(), inputs.list_features(workspace.incoming_features)
    due = {
        file: entry
        for file, entry in entries.items()
        if not _is_done(workspace, records.get(file), entry, training.table, output)
    }
    gone = [record for file, record in records.items() if file not in entries]
    if due or gone:
        store.index_file.unlink(missing_ok=True)
    for file in due:  # first, as this works on a full disk too
        (workspace.ranked_features / _result_name(file)).unlink(missing_ok=True)
    for record in gone:
        _withdraw(workspace, record)
    if training != store.training():
        training.write(store.training_file)
    held = inputs.unfinished(due, settle) if training.table else set(due)
    for file in due:
        reason = (inputs.UNFINISHED if training.table else NO_TABLE) if file in held else None
        waiting = FeatureFile(file=file, result=_result_name(file), reason=reason)
        if waiting != records.get(file):
            waiting.write(store.record_file(file))
    ready = sorted(due.keys() - held, key=lambda file: (-due[file].stamp.size, file))
    return [
        Batch(workspace, str(training.table), output, {f: due[f] for f in ready[first::batches]})
        for first in range(min(batches, len(ready)))
    ]


def rank_batch(batch: Batch) -> list[FeatureFile]:
    """Rank each file. A fault in one is recorded, and stops no other."""
    store = Store(batch.workspace)
    table, records = TableFile(store.table_file(batch.table)), []
    store.drafts.mkdir(parents=True, exist_ok=True)
    for file, entry in batch.files.items():
        record = FeatureFile(
            file=file, result=_result_name(file), table=batch.table, output=batch.output
        )
        try:
            record.source = inputs.identify(entry, None)
            _rank(batch, table, entry, record)
            record.status, record.release = "ranked", release()
        except InputError as error:
            record.status = "failed"
            record.reason = str(InputError(error.cause, place=error.place))
            record.release = release()
        except (PermissionError, FileNotFoundError) as error:
            record.status, record.reason = "failed", error.strerror
        if record.status == "failed" and inputs.has_changed(entry):
            record = FeatureFile(file=file, result=record.result, reason=inputs.UNFINISHED)
        record.time = datetime.now(UTC)
        record.write(store.record_file(file))
        records.append(record)
    return records


def write_index(state: FeatureState) -> None:
    """Write results/features.csv, which says which table made which result."""
    index = Store(state.workspace).index_file
    if state.records and not index.exists():
        index.parent.mkdir(exist_ok=True)
        write_table(state.files, index)


def _rank(batch: Batch, table: TableFile, entry: Entry, record: FeatureFile) -> None:
    source, target = Path(entry.path), batch.workspace.ranked_features / record.result
    with TemporaryDirectory(dir=Store(batch.workspace).drafts) as folder, blaming(record.file):
        draft = Path(folder, f"draft{target.suffix}")
        write = partial(write_table, path=draft)
        drift = rank_file(source, scan_features(source), table, batch.output, draft, write)
        if inputs.has_changed(entry):
            raise InputError(inputs.UNFINISHED)
        target.parent.mkdir(parents=True, exist_ok=True)
        draft.replace(target)
    record.drift = [ColumnDrift(**row) for row in drift.table.iter_rows(named=True)]
    record.rows = record.drift[0].values + record.drift[0].missing
    record.result_stamp = inputs.result_stamp(target)


def _is_done(
    workspace: Workspace, record: FeatureFile | None, entry: Entry, table: str | None, output: str
) -> bool:
    if not (record and record.source and inputs.still_holds(workspace, record, table, output)):
        return False
    if record.source.stamp == entry.stamp:
        return True
    try:
        source = inputs.identify(entry, record.source)
    except (PermissionError, FileNotFoundError):
        return False
    if source.sha256 != record.source.sha256:
        return False
    with suppress(OSError):  # only spares the next run a hash
        record.model_copy(update={"source": source}).write(
            Store(workspace).record_file(record.file)
        )
    return True


def _withdraw(workspace: Workspace, record: FeatureFile) -> None:
    """Set aside the result of a file that is gone, as it cannot be made again."""
    store, result = Store(workspace), workspace.ranked_features / record.result
    if result.exists():
        folder = store.withdrawn / f"{run_id(datetime.now(UTC))}-{record.table or 'unrecorded'}"
        (folder / record.result).parent.mkdir(parents=True, exist_ok=True)
        result.replace(folder / record.result)
    store.record_file(record.file).unlink()


def _result_name(file: str) -> str:
    return file if file.lower().endswith(_WRITABLE) else f"{file}.parquet"
