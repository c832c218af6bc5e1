"""What reading a file gives besides its rows: notes, an account of the layout, and faults."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from itertools import islice
from typing import Any

import polars as pl

from rankwalk.errors import InputError

FAULTS_KEPT = 200
_QUOTED_LENGTH = 60


@dataclass(frozen=True)
class Reading:
    """A long table, what the user should know of it, and how the source was understood."""

    table: pl.DataFrame
    notes: list[str] = field(default_factory=list)
    understood: list[str] = field(default_factory=list)
    spec: dict[str, Any] = field(default_factory=dict)
    names: pl.Series | None = None  # the distinct items, where reading has found them anyway
    is_bare: bool = False  # a plain list whose first line, read as an item, may be a heading


class FaultsError(InputError):
    """The first fault of a source, which carries all of them and what was understood so far."""

    faults: tuple[InputError, ...] = ()
    understood: tuple[str, ...] = ()


@dataclass
class Findings:
    """Collects what the steps of reading one source have to say."""

    notes: list[str] = field(default_factory=list)
    understood: list[str] = field(default_factory=list)
    faults: list[InputError] = field(default_factory=list)
    is_bare: bool = False

    def fault(self, cause: str, place: str | None = None) -> None:
        """Record a fault and go on, so that the user hears of all at once."""
        self.faults.append(InputError(cause, place=place))

    def error(self, file: str | None) -> FaultsError:
        first, more = self.faults[0], len(self.faults) - 1
        listed = "; `rankwalk check` lists them" if file else ""
        sequel = f" (and {counted(more, 'more fault')}{listed})" if more else ""
        error = FaultsError(first.cause + sequel, file, first.place)
        error.faults = tuple(InputError(each.cause, file, each.place) for each in self.faults)
        error.understood = tuple(self.understood)
        return error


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


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"
