"""List feature files and tell which changed, reading only those whose stamp did."""

import hashlib
import json
from collections.abc import Mapping
from dataclasses import asdict
from typing import NamedTuple

from rankwalk import io
from rankwalk.readers import as_unicode, is_skipped
from rankwalk.tables import Recipe
from rankwalk.topics import in_natural_order
from rankwalk.workspace import settling
from rankwalk.workspace.features.records import FeatureFile, Source
from rankwalk.workspace.features.settings import FeatureSettings
from rankwalk.workspace.paths import Workspace
from rankwalk.workspace.versions import digest, release


class Entry(NamedTuple):
    key: str  # its path within the workspace
    stamp: io.Stamp


def list_features(workspace: Workspace, folder: str) -> dict[str, Entry]:
    """The files in their natural order, by their path within the folder."""
    found = workspace.store.list(folder, is_skipped)
    return {
        as_unicode(key[len(folder) :]): Entry(key, found[key]) for key in in_natural_order(found)
    }


def identify(workspace: Workspace, entry: Entry, known: Source | None) -> Source:
    if known and known.stamp == entry.stamp:
        return known
    with io.local(workspace.root / entry.key) as path, path.open("rb") as file:
        return Source(stamp=entry.stamp, sha256=hashlib.file_digest(file, "sha256").hexdigest())


def table_id(settings: FeatureSettings, sources: Mapping[str, Source]) -> str:
    """The same training data and settings give the same name."""
    # Without defaults, so that a later release's new setting renames no table.
    defaults, recipe = asdict(Recipe()), settings.recipe
    chosen = {name: value for name, value in asdict(recipe).items() if value != defaults[name]}
    chosen |= asdict(settings.walk) if settings.walk else {}
    hashes = sorted(source.sha256 for source in sources.values())
    return digest(json.dumps(chosen, sort_keys=True), *hashes)[:12]


def tables_for(
    entries: Mapping[str, Entry], table: str | None, settings: FeatureSettings
) -> dict[str, str | None]:
    """What ranks each incoming file. In a walk, that includes the incoming files before it."""
    tables = {}
    for file, entry in entries.items():
        tables[file] = table
        if table and settings.walk and not settings.within:
            table = digest(table, file, repr(entry.stamp[:2]))[:12]
    return tables


def has_changed(workspace: Workspace, entry: Entry) -> bool:
    return io.stamp(workspace.root / entry.key) != entry.stamp


def unfinished(
    workspace: Workspace, entries: Mapping[str, Entry], settle: float | None
) -> set[str]:
    """Wait for these files to rest, and name those that are still being written."""
    keys = settling.unfinished(workspace.root, dict(entries.values()), settle)
    return {file for file, entry in entries.items() if entry.key in keys}


def result_stamps(workspace: Workspace) -> dict[str, tuple[int, int]]:
    """Without the ctime, so that the results of a copied workspace still hold."""
    return {name: stamp[:2] for name, stamp in io.list_files(workspace.ranked_features).items()}


def still_holds(
    record: FeatureFile, table: str | None, output: str, results: Mapping[str, tuple[int, int]]
) -> bool:
    """Whether the same input would have the same outcome, and its result is as it was written."""
    made_alike = (record.table, record.output, record.release) == (table, output, release())
    return made_alike and record.result_stamp == results.get(record.result)
