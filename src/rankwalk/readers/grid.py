"""A file's cells, just as they lie."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import islice, zip_longest

import numpy as np
import polars as pl
from numpy.typing import NDArray

from rankwalk.errors import InputError
from rankwalk.readers import limits

HEAD = 200  # the rows that are looked at one by one
NUMBERED = "\0#"  # begins an expert who has only a number; the file's name takes the zero's place
_BATCH = 50_000
Row = list[str]
Indices = NDArray[np.intp]
Floats = NDArray[np.float64]
Mask = NDArray[np.bool_]


@dataclass
class Grid:
    """Columns of cells, null where blank."""

    format: str
    columns: list[pl.Series]
    names: list[str] | None = None  # where the format names its columns
    is_typed: bool = True  # by a person, so that names may be padded or damaged
    sheet: str | None = None
    separator: str | None = None
    numbers: pl.Series | None = None  # of the rows in the file, unless they count from 1
    row_word: str = "row"
    unlisted: str | None = None  # where the format implies it
    notes: list[str] = field(default_factory=list)
    flaw: InputError | None = None  # matters only if this grid is read

    @classmethod
    def of_rows(cls, format: str, rows: Iterable[Row], separator: str | None = None) -> "Grid":
        rows, parts = iter(rows), []
        height = width = 0
        while batch := list(islice(rows, _BATCH)):
            height, width = height + len(batch), max(width, *map(len, batch))
            limits.require_size(height, width)
            columns = list(zip_longest(*batch, fillvalue="")) or [("",) * len(batch)]
            parts.append([_text(str(n), cells) for n, cells in enumerate(columns)])
        if len(parts) > 1:
            parts = [pl.concat(map(pl.DataFrame, parts), how="diagonal").get_columns()]
        return cls(format, parts[0] if parts else [], separator=separator)

    @classmethod
    def of_frame(cls, format: str, frame: pl.DataFrame, numbers: pl.Series | None = None) -> "Grid":
        limits.require_size(frame.height, 1)
        return cls(format, frame.get_columns(), frame.columns, is_typed=False, numbers=numbers)

    def __len__(self) -> int:
        return len(self.columns[0]) if self.columns else 0

    @cached_property
    def head(self) -> list[Row]:
        return self.rows(0, HEAD)

    def rows(self, start: int, count: int) -> list[Row]:
        """Some rows as trimmed text."""
        columns = (trimmed(cells.slice(start, count).to_list()) for cells in self.columns)
        return list(map(list, zip(*columns, strict=True)))

    def number(self, row: int) -> int:
        return int(row + 1 if self.numbers is None else self.numbers[int(row)])

    def place(self, row: int, column: int | None = None) -> str:
        if self.sheet is None:
            return f"{self.row_word} {self.number(row)}"
        where = "row " if column is None else f"cell {letters(column)}"
        return f"sheet {self.sheet!r}, {where}{self.number(row)}"


def letters(index: int) -> str:
    """A column's name in a spreadsheet."""
    return (letters(index // 26 - 1) if index >= 26 else "") + chr(ord("A") + index % 26)


def trimmed(cells: Sequence[object]) -> Row:
    return ["" if cell is None else str(cell).strip() for cell in cells]


def _text(name: str, cells: Iterable[str]) -> pl.Series:
    return pl.Series(name, [cell if cell.strip() else None for cell in cells], pl.String)
