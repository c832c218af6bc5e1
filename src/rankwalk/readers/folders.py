"""The files that paths and folders stand for."""

import os
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

from rankwalk.errors import InputError
from rankwalk.readers.settings import DEFAULT_TOPIC

_SYSTEM_NAMES = ("thumbs.db", "desktop.ini", "__macosx", "icon\r", "readme.md", "readme.txt")
_UNFINISHED = ("~", ".tmp", ".part", ".crdownload", ".swp", ".bak", ":zone.identifier")


def list_files(folder: Path) -> list[tuple[Path, str]]:
    """The files under a folder, each with its topic, but for hidden, lock and system files."""
    return [(Path(path), topic) for path, topic in walk_files(str(folder))]


def is_skipped(name: str) -> bool:
    """Whether a file or folder of this name is hidden, a lock, the system's or unfinished."""
    name = name.lower()
    return name.startswith((".", "~$")) or name.endswith(_UNFINISHED) or name in _SYSTEM_NAMES


def as_paths(source: Any) -> list[Path] | None:
    """The paths, if the source is one or a list of them."""
    parts = source if isinstance(source, list | tuple) else [source]
    return list(map(Path, parts)) if all(isinstance(p, str | os.PathLike) for p in parts) else None


def expand(paths: Iterable[Path]) -> list[tuple[Path, str]]:
    """Each file once, with its topic."""
    files: dict[tuple[int, int], tuple[Path, str]] = {}
    for path in paths:
        if not path.exists():
            raise InputError("there is no such file or folder", str(path))
        # A shell's * takes in the lock file of an open workbook.
        found = list_files(path) if path.is_dir() else [(path, DEFAULT_TOPIC)]
        if not found:
            raise InputError("there are no files in this folder", str(path))
        for file, topic in found:
            if not file.name.startswith("~$"):
                status = file.stat()
                files.setdefault((status.st_dev, status.st_ino or hash(file)), (file, topic))
    if not files:
        raise InputError("there are no files to read")
    return list(files.values())


def as_unicode(name: str) -> str:
    """A file's name may hold bytes that are not text."""
    return name if name.isascii() else os.fsencode(name).decode(errors="backslashreplace")


def walk_files(folder: str, within: tuple[str, ...] = ()) -> Iterator[tuple[str, str]]:
    """As `list_files`, with paths as text, as making a `Path` of each is slow."""
    try:
        with os.scandir(folder) as listing:
            entries = sorted(listing, key=lambda entry: entry.name)
    except FileNotFoundError:  # removed since its parent was listed
        return
    for entry in entries:
        name = entry.name.lower()
        if name.startswith((".", "~$")) or name.endswith(_UNFINISHED) or name in _SYSTEM_NAMES:
            continue
        if entry.is_dir(follow_symlinks=False):
            yield from walk_files(entry.path, (*within, entry.name))
        elif entry.is_file():
            yield entry.path, "/".join(within) or DEFAULT_TOPIC
