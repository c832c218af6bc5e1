"""Tell whether files are whole: half a list would pass for a short one."""

import os
import time
from collections.abc import Iterable, Mapping
from contextlib import suppress
from pathlib import Path

import psutil

from rankwalk import io

BRIEF_SECONDS, PATIENT_SECONDS = 0.1, 3.0
UNFINISHED = "it is still being written"
_BLOCK = 4096


def unfinished(
    folder: io.Location, stamps: Mapping[str, io.Stamp], settle_seconds: float | None
) -> set[str]:
    """Wait for a folder's files to rest, and name those that changed or are open for writing."""
    if not stamps or isinstance(folder, io.Url):  # an object appears whole or not at all
        return set()
    paths = {name: f"{folder}/{name}" for name in stamps}
    time.sleep(max(_rest_needed(paths[name], stamps[name], settle_seconds) for name in stamps))
    held = open_for_writing(paths.values())
    return {name for name, path in paths.items() if path in held or _stamp(path) != stamps[name]}


def open_for_writing(paths: Iterable[str]) -> set[str]:
    """Those of the paths that a process which we may inspect is writing to."""
    modes: dict[str, set[str | None]] = {}
    for process in psutil.process_iter():
        with suppress(psutil.Error, OSError):
            for file in process.open_files():
                modes.setdefault(file.path, set()).add(getattr(file, "mode", None))
    names = {path.rpartition("/")[2] for path in modes}
    suspects = (path for path in paths if path.rpartition("/")[2] in names)
    return {
        path
        for path in suspects
        if any(_is_writer(mode, path) for mode in modes.get(os.path.realpath(path), ()))
    }


def is_cut_short(content: bytes, earlier: bytes) -> bool:
    """Whether a file is its earlier version broken off inside a line, as by a failed copy."""
    rest = earlier[len(content) :]
    at_line_end = content.endswith((b"\n", b"\r")) or rest.startswith((b"\n", b"\r"))
    return earlier.startswith(content) and len(rest.splitlines()) > 1 and not at_line_end


def _is_writer(mode: str | None, path: str) -> bool:
    """macOS tells no mode. There, an open file counts as written to while it keeps changing."""
    if mode is not None:
        return mode != "r"
    return (stamp := _stamp(path)) is not None and _age(stamp) < PATIENT_SECONDS


def _rest_needed(path: str, stamp: io.Stamp, settle_seconds: float | None) -> float:
    """The seconds for which a file must yet stay unchanged."""
    rest = PATIENT_SECONDS if settle_seconds is None else settle_seconds
    if settle_seconds is None and _age(stamp) < rest and stamp.size % _BLOCK:
        # We cannot see other users' processes, and a copy from afar pauses between blocks.
        with suppress(FileNotFoundError):
            rest = BRIEF_SECONDS if os.getuid() in (0, Path(path).stat().st_uid) else rest
    return max(0, rest - _age(stamp))


def _stamp(path: str) -> io.Stamp | None:
    with suppress(FileNotFoundError, NotADirectoryError):
        return io.disk_stamp(os.stat(path))  # noqa: PTH116
    return None


def _age(stamp: io.Stamp) -> float:
    return max(0, time.time() - stamp.changed / 1e9)
