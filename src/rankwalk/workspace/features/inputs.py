"""List feature files and tell which changed, reading only those whose stamp did."""

import hashlib
import json
import os
import time
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import asdict
from pathlib import Path

from rankwalk.readers import list_files
from rankwalk.tables.recipe import Recipe
from rankwalk.workspace.features.records import FeatureFile, Source
from rankwalk.workspace.listing import Entry, stamp_of
from rankwalk.workspace.paths import Workspace
from rankwalk.workspace.versions import digest, release

UNFINISHED = "it is still being written"


def list_features(folder: Path) -> dict[str, Entry]:
    """The files, by their path within the folder."""
    entries = {}
    for path, topic in list_files(folder) if folder.is_dir() else ():
        with suppress(FileNotFoundError):
            status = path.stat()
            name = os.fsencode(path.relative_to(folder)).decode(errors="backslashreplace")
            entries[name] = Entry(str(path), topic, status.st_uid, stamp_of(status))
    return dict(sorted(entries.items()))


def identify(entry: Entry, known: Source | None) -> Source:
    if known and known.stamp == entry.stamp:
        return known
    with Path(entry.path).open("rb") as file:
        return Source(stamp=entry.stamp, sha256=hashlib.file_digest(file, "sha256").hexdigest())


def table_id(recipe: Recipe, sources: Mapping[str, Source]) -> str:
    """The same training data and settings give the same name."""
    # Without defaults, so that a later release's new setting renames no table.
    defaults = asdict(Recipe())
    chosen = {name: value for name, value in asdict(recipe).items() if value != defaults[name]}
    hashes = sorted(source.sha256 for source in sources.values())
    return digest(json.dumps(chosen, sort_keys=True), *hashes)[:12]


def has_changed(entry: Entry) -> bool:
    path = Path(entry.path)
    return not path.exists() or stamp_of(path.stat()) != entry.stamp


def unfinished(entries: Mapping[str, Entry], settle_seconds: float | None) -> set[str]:
    """Wait for these files to rest, and name those that are still being written."""
    from rankwalk.workspace.settling import _rest_needed, open_for_writing

    if not entries:
        return set()
    time.sleep(max(_rest_needed(entry, settle_seconds) for entry in entries.values()))
    held = open_for_writing(entry.path for entry in entries.values())
    return {file for file, entry in entries.items() if entry.path in held or has_changed(entry)}


def result_stamp(path: Path) -> tuple[int, int] | None:
    return stamp_of(path.stat())[:2] if path.is_file() else None


def still_holds(workspace: Workspace, record: FeatureFile, table: str | None, output: str) -> bool:
    """Whether the same input would have the same outcome, and its result is as it was written."""
    made_alike = (record.table, record.output, record.release) == (table, output, release())
    return made_alike and record.result_stamp == result_stamp(
        workspace.ranked_features / record.result
    )
