"""Read files only once they are whole: half a list would pass for a short one."""

import os
import time
from collections.abc import Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass, field

import psutil

from rankwalk.workspace.listing import Entry, stamp_of

BRIEF_SECONDS, PATIENT_SECONDS = 0.1, 3.0
_BLOCK = 4096


@dataclass
class Fetched:
    """Files by name: those read whole, and those not. A file that vanished is in none."""

    contents: dict[str, bytes] = field(default_factory=dict)
    unfinished: list[str] = field(default_factory=list)
    unreadable: dict[str, str] = field(default_factory=dict)


def fetch(entries: Mapping[str, Entry], settle_seconds: float | None) -> Fetched:
    """Read the files that stay as they were listed, and that no process is writing to."""
    fetched = Fetched()
    if not entries:
        return fetched
    time.sleep(max(_rest_needed(entry, settle_seconds) for entry in entries.values()))
    held = open_for_writing(entry.path for entry in entries.values())
    for file, entry in entries.items():
        try:
            with open(entry.path, "rb") as opened:  # noqa: PTH123
                content = opened.read()
                whole = stamp_of(os.fstat(opened.fileno())) == entry.stamp
        except (FileNotFoundError, NotADirectoryError):
            continue
        except PermissionError:
            fetched.unreadable[file] = "rankwalk has no permission to read it"
            continue
        if whole and entry.path not in held:
            fetched.contents[file] = content
        else:
            fetched.unfinished.append(file)
    return fetched


def open_for_writing(paths: Iterable[str]) -> set[str]:
    """Those of the paths that a process which we may inspect is writing to."""
    written = set()
    for process in psutil.process_iter():
        with suppress(psutil.Error, OSError):
            written |= {f.path for f in process.open_files() if getattr(f, "mode", "w") != "r"}
    names = {path.rpartition("/")[2] for path in written}
    suspects = (path for path in paths if path.rpartition("/")[2] in names)
    return {path for path in suspects if os.path.realpath(path) in written}


def is_cut_short(content: bytes, earlier: bytes) -> bool:
    """Whether a file is its earlier version broken off inside a line, as by a failed copy."""
    rest = earlier[len(content) :]
    at_line_end = content.endswith((b"\n", b"\r")) or rest.startswith((b"\n", b"\r"))
    return earlier.startswith(content) and len(rest.splitlines()) > 1 and not at_line_end


def _rest_needed(entry: Entry, settle_seconds: float | None) -> float:
    """The seconds for which a file must yet stay unchanged."""
    # We cannot see other users' processes, and a copy from afar pauses between blocks.
    doubtful = os.getuid() not in (0, entry.owner) or entry.stamp.size % _BLOCK == 0
    rest = PATIENT_SECONDS if doubtful else BRIEF_SECONDS
    age = time.time() - entry.stamp.changed / 1e9
    return max(0, (rest if settle_seconds is None else settle_seconds) - max(0, age))
