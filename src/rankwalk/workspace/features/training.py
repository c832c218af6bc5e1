"""Keep the current rank table in step with features/train."""

import shutil
from collections.abc import Mapping
from datetime import UTC, datetime
from pathlib import Path

from rankwalk.errors import InputError
from rankwalk.readers import scan_features
from rankwalk.tables.recipe import Recipe
from rankwalk.tables.storage import DamagedTableError, TableFile
from rankwalk.tables.training import blaming, fit_files
from rankwalk.workspace.features.inputs import (
    UNFINISHED,
    has_changed,
    identify,
    list_features,
    table_id,
    unfinished,
)
from rankwalk.workspace.features.records import Store, TableVersion, Training
from rankwalk.workspace.listing import Entry
from rankwalk.workspace.paths import Workspace

TRAIN = "features/train/"


def train(workspace: Workspace, recipe: Recipe, settle_seconds: float | None) -> Training:
    """Make sure that the store has the table of today's training files, and say which it is.

    All the files count or none: a table of some of them would shift every rank unnoticed. So
    after a fault, or with no files, the table stays the one that was in use.
    """
    store = Store(workspace)
    _clear_leftovers(store)
    before, entries = store.training(), list_features(workspace.training_features)
    kept = before.table if before.table and _is_stored(store, before.table) else None
    stamps = {file: source.stamp for file, source in before.sources.items()}
    fresh = {file: entry for file, entry in entries.items() if stamps.get(file) != entry.stamp}
    if not entries or unfinished(fresh, settle_seconds):
        waiting = f"{TRAIN}: a file is still being written" if entries else None
        return Training(table=kept, fault=waiting)
    sources = {}
    try:
        sources = {
            file: identify(entry, before.sources.get(file)) for file, entry in entries.items()
        }
        hashes = {file: source.sha256 for file, source in sources.items()}
        table = table_id(recipe, sources)
        if not _is_stored(store, table):
            _fit(entries, recipe, store.table_file(table))
            version = TableVersion(id=table, time=datetime.now(UTC), files=hashes)
            version.write(store.version_file(table))
    except (InputError, PermissionError) as error:
        return Training(table=kept, sources=sources, fault=str(error))
    return Training(table=table, sources=sources)


def _is_stored(store: Store, table: str) -> bool:
    """The version's record is written last, and so vouches for the table."""
    if not (TableVersion.read(store.version_file(table)) and store.table_file(table).exists()):
        return False
    try:
        TableFile(store.table_file(table))
    except DamagedTableError:
        return False
    return True


def _fit(entries: Mapping[str, Entry], recipe: Recipe, target: Path) -> None:
    files = {}
    for file, entry in entries.items():
        with blaming(TRAIN + file):
            files[TRAIN + file] = scan_features(Path(entry.path))
    target.parent.mkdir(parents=True, exist_ok=True)
    fit_files(files, recipe, target)
    for file in (file for file, entry in entries.items() if has_changed(entry)):
        target.unlink()
        raise InputError(UNFINISHED, TRAIN + file)


def _clear_leftovers(store: Store) -> None:
    """What a killed run left half written. The caller holds the lock."""
    for path in (store.drafts, *store.folder.glob(".*"), *store.files_folder.glob(".*")):
        if path.is_dir():
            shutil.rmtree(path, ignore_errors=True)
        else:
            path.unlink(missing_ok=True)
