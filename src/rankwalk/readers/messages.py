"""The wording that messages and notes share."""

import os
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from itertools import islice

_QUOTED_LENGTH = 60


def quoted(value: object) -> str:
    """A value as a message shows it: escaped, and cut if it is long."""
    if isinstance(value, str) and len(value) > _QUOTED_LENGTH:
        value = f"{value[: _QUOTED_LENGTH // 2]}...{value[-_QUOTED_LENGTH // 2 :]}"
    return repr(value)


def some(values: Iterable[object], total: int | None = None, shown: int = 5) -> str:
    """The first few values, and how many more there are."""
    values = list(values if total is None else islice(values, shown))
    rest = (total or len(values)) - shown
    return ", ".join(map(quoted, values[:shown])) + (f" and {rest:,} more" if rest > 0 else "")


def renamings(pairs: Sequence[tuple[str, ...]], shown: int = 3) -> str:
    """The first few old and new names."""
    first = ", ".join(f"{quoted(old)} as {quoted(new)}" for old, new in pairs[:shown])
    return first + f" and {len(pairs) - shown:,} more" * (len(pairs) > shown)


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def by_note(notes: Mapping[str, list[str]]) -> list[str]:
    """The notes of several files, each said once."""
    files = defaultdict(list)
    for file, own in notes.items():
        for note in own:
            files[note].append(file)
    return [
        f"{last} and {counted(len(rest), 'more file')}: {note}" if rest else f"{last}: {note}"
        for note, (*rest, last) in files.items()
    ]


def as_unicode(name: str) -> str:
    """A file's name may hold bytes that are not text."""
    return name if name.isascii() else os.fsencode(name).decode(errors="backslashreplace")
