"""A file's cells: first as a page, just as they lie, then as a grid of named columns."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import islice, zip_longest

import numpy as np
import polars as pl
from numpy.typing import NDArray

from rankwalk.readers import limits
from rankwalk.readers.typed import decimal_mark, is_missing, is_number
from rankwalk.readers.words import Fit, Meaning, meaning

SAMPLE = 200  # rows that are looked at one by one
SURVEYED = 100_000  # rows that are looked at as columns, to tell the layout
_BATCH = 50_000

Row = list[str]
Indices = NDArray[np.intp]
Floats = NDArray[np.float64]
Mask = NDArray[np.bool_]


@dataclass(frozen=True)
class Page:
    """Text cells, null where blank. `head` has the first rows again, trimmed, to look at."""

    columns: list[pl.Series]
    head: list[Row]
    sheet: str | None = None
    separator: str | None = None

    @classmethod
    def of_rows(cls, rows: Iterable[Row], separator: str | None = None) -> "Page":
        rows, parts = iter(rows), []
        head: list[Row] = []
        height = width = 0
        while batch := list(islice(rows, _BATCH)):
            head = head or trimmed(batch[:SAMPLE])
            height, width = height + len(batch), max(width, *map(len, batch))
            limits.require_size(height, width)
            columns = list(zip_longest(*batch, fillvalue="")) or [("",) * len(batch)]
            parts.append(pl.DataFrame([_text(str(n), cells) for n, cells in enumerate(columns)]))
        parts = [pl.concat(parts, how="diagonal")] if len(parts) > 1 else parts
        return cls([cells for part in parts for cells in part], head, separator=separator)


@dataclass(eq=False)
class Column:
    index: int
    label: str  # as a person would call it; empty if it has no heading
    cells: pl.Series
    names: tuple[str, ...] = ()  # others that it answers to, from further header rows
    question: str = ""  # in a survey
    written: str = ""  # the heading in full, where `label` is only its part after the question

    @cached_property
    def meaning(self) -> Meaning:
        if self.index == 0 and not self.label and self.names and self.is_numeric:
            return meaning("index")  # as pandas and R write it, under an empty corner
        return meaning(self.label)

    @property
    def role(self) -> str | None:
        return self.meaning.role

    def means(self, *roles: str) -> bool:
        """Whether its whole name says that it has one of these roles."""
        return self.role in roles and self.meaning.fit < Fit.LOOSE and not self.question

    @property
    def title(self) -> str:
        return self.label or letters(self.index)

    @cached_property
    def sample(self) -> list[str]:
        """The first cells as trimmed text."""
        return _texts(self.cells)

    @cached_property
    def filled(self) -> list[str]:
        """The first cells that are not blank."""
        is_sparse = len(self.cells) > SAMPLE and not all(self.sample)
        return list(filter(None, _texts(self.cells.drop_nulls()) if is_sparse else self.sample))

    @cached_property
    def is_numeric(self) -> bool:
        if self.cells.dtype.is_numeric():
            return True
        values = {cell for cell in self.filled if not is_missing(cell)}
        return bool(values) and 2 * sum(map(is_number, values)) >= len(values)

    @property
    def is_text(self) -> bool:
        return not self.is_numeric and bool(self.filled)


@dataclass
class Grid:
    columns: list[Column]
    rows: Indices | range  # each row's number in the file
    sheet: str | None = None
    separator: str | None = None
    by_hand: bool = False  # cells may be padded, or left blank for "as above"
    titles: list[Row] = field(default_factory=list)
    row_word: str = "row"

    @classmethod
    def of_frame(cls, frame: pl.DataFrame, rows: Sequence[int] | pl.Series | None = None) -> "Grid":
        limits.require_size(frame.height, 1)
        columns = [Column(index, cells.name, cells) for index, cells in enumerate(frame)]
        return cls(columns, range(1, len(frame) + 1) if rows is None else np.array(rows, np.intp))

    def __len__(self) -> int:
        return len(self.rows) if self.columns else 0

    @property
    def has_header(self) -> bool:
        return any(column.label for column in self.columns)

    def number(self, row: int) -> int:
        return int(self.rows[row])

    def numbers(self, rows: Indices) -> Indices:
        return rows + self.rows.start if isinstance(self.rows, range) else self.rows[rows]

    def place(self, row: int, column: Column | None = None) -> str:
        if self.sheet is None:
            return f"{self.row_word} {self.number(row)}"
        where = f"cell {letters(column.index)}" if column else "row "
        return f"sheet {self.sheet!r}, {where}{self.number(row)}"

    def keeping(self, kept: Mask) -> "Grid":
        rows = np.flatnonzero(kept)
        columns = [replace(column, cells=column.cells.gather(rows)) for column in self.columns]
        return replace(self, columns=columns, rows=self.numbers(rows))

    @cached_property
    def decimal(self) -> str | None:
        """The decimal mark that the columns of numbers show."""
        numeric = (column for column in self.columns if column.is_numeric)
        cells = {cell for column in numeric for cell in column.filled}
        is_european = self.separator == ";" and any("," in cell for cell in cells)
        return decimal_mark(cells) or ("," if is_european else None)


def letters(index: int) -> str:
    """A column's name in a spreadsheet."""
    return (letters(index // 26 - 1) if index >= 26 else "") + chr(ord("A") + index % 26)


def trimmed(rows: Iterable[Sequence[str | None]]) -> list[Row]:
    return [[cell.strip() if cell else "" for cell in row] for row in rows]


def _text(name: str, cells: Iterable[str]) -> pl.Series:
    return pl.Series(name, [cell if cell.strip() else None for cell in cells], pl.String)


def _texts(cells: pl.Series) -> list[str]:
    return ["" if cell is None else str(cell).strip() for cell in cells.head(SAMPLE).to_list()]
