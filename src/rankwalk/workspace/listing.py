"""List the files that a consensus is made of, and tell which changed, without reading them."""

import json
import os
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from stat import S_ISREG
from typing import NamedTuple

from rankwalk.errors import InputError
from rankwalk.readers.folders import as_unicode, walk_files
from rankwalk.workspace.paths import Workspace

INBOX, TRUTH = "inbox/", "truth/"


class Stamp(NamedTuple):
    """Any write changes it, even one that puts the modification time back."""

    size: int
    modified: int
    changed: int


class Entry(NamedTuple):
    path: str
    topic: str
    owner: int
    stamp: Stamp


def stamp_of(status: os.stat_result) -> Stamp:
    return Stamp(status.st_size, status.st_mtime_ns, status.st_ctime_ns)


def list_inputs(workspace: Workspace) -> dict[str, Entry]:
    """The files of inbox/ and truth/, by their path within the workspace."""
    entries, start = {}, len(str(workspace.root)) + 1
    for folder in filter(Path.is_dir, (workspace.inbox, workspace.truth)):
        for path, topic in walk_files(str(folder)):
            try:
                status = os.stat(path)  # noqa: PTH116
            except (FileNotFoundError, NotADirectoryError):
                continue
            if S_ISREG(status.st_mode):
                entry = Entry(path, as_unicode(topic), status.st_uid, stamp_of(status))
                entries[as_unicode(path[start:])] = entry
    return entries


def require_inbox(workspace: Workspace) -> None:
    if not workspace.inbox.is_dir():
        cure = "restore or create it; no list was withdrawn"
        raise InputError(f"this folder is missing; {cure}", str(workspace.inbox))


def known_hashes(workspace: Workspace, entries: Mapping[str, Entry]) -> dict[str, str]:
    """The content hash of each file that is as the last run found it."""
    stamps = _load_stamps(workspace)
    return {
        file: known[0]
        for file, entry in entries.items()
        if (known := stamps.get(file)) and tuple(known[1:]) == entry.stamp
    }


def save_stamps(entries: Mapping[str, Entry], hashes: Mapping[str, str], path: Path) -> None:
    path.write_text(json.dumps({file: (sha, *entries[file].stamp) for file, sha in hashes.items()}))


def unseen_changes(workspace: Workspace) -> dict[str, Stamp | None]:
    """The files that were added, changed or removed (None) since the last run."""
    entries = list_inputs(workspace)
    known = known_hashes(workspace, entries)
    removed = dict.fromkeys(_load_stamps(workspace).keys() - entries.keys())
    return removed | {file: entry.stamp for file, entry in entries.items() if file not in known}


def _load_stamps(workspace: Workspace) -> dict[str, tuple[str, int, int, int]]:
    with suppress(FileNotFoundError, ValueError):
        return dict(json.loads(workspace.stamps_file.read_bytes()))
    return {}
