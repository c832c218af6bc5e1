"""A table's columns as inference sees them: a name, the first cells, and what they are like."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
import polars as pl

from rankwalk.readers.grid import HEAD, Floats, Grid, Indices, Row, letters, trimmed
from rankwalk.readers.legends import directions
from rankwalk.readers.messages import some
from rankwalk.readers.names import Hashes, hashes
from rankwalk.readers.numbers import MISSING, decimal_mark, is_number, parse_either, to_numbers
from rankwalk.readers.words import Fit, Meaning, meaning

SURVEYED = 100_000  # the rows that inference looks at; strict reading checks them all
_MOSTLY = 2 / 3
_HARDLY_TIED = 0.85


@dataclass(eq=False)
class Column:
    index: int
    label: str  # as a person would call it; empty if it has no heading
    cells: pl.Series
    names: tuple[str, ...] = ()  # others that it answers to, from further header rows
    question: str = ""  # in a survey
    written: str = ""  # the heading in full, where `label` is only its part after the question
    codes: tuple[str, ...] = ()  # for "not ranked"

    @cached_property
    def meaning(self) -> Meaning:
        if self.index == 0 and not self.label and self.names and self.is_numeric:
            return meaning("index")  # as pandas and R write it, under an empty corner
        return Meaning() if self.question else meaning(self.label)

    @property
    def role(self) -> str | None:
        return self.meaning.role

    def means(self, *roles: str) -> bool:
        """Whether its whole name says that it has one of these roles."""
        return self.role in roles and self.meaning.fit < Fit.LOOSE

    @property
    def directions(self) -> set[str]:
        """Which of `rank` and `score` the legends in its headings allow, if there are any."""
        found = set[str]().union(*map(directions, (self.label, self.question, *self.names)))
        if found and "1" in self.label and ((self.numbers > 0) & (self.numbers < 1)).any():
            return {"rank", "score"}  # 1 may be the top of the scale
        return found

    @property
    def title(self) -> str:
        return self.label or letters(self.index)

    @cached_property
    def sample(self) -> list[str]:
        """The first cells as trimmed text."""
        return trimmed(self.cells.head(HEAD).to_list())

    @cached_property
    def filled(self) -> list[str]:
        """The first cells that are not blank."""
        is_sparse = len(self.cells) > HEAD and not all(self.sample)
        cells = trimmed(self.cells.drop_nulls().head(HEAD).to_list()) if is_sparse else self.sample
        return list(filter(None, cells))

    @cached_property
    def words(self) -> set[str]:
        """The distinct first cells, in lower case."""
        return set(map(str.casefold, self.filled)) - MISSING

    @cached_property
    def is_numeric(self) -> bool:
        if self.cells.dtype.is_numeric():
            return True
        return bool(self.words) and 2 * sum(map(is_number, self.words)) >= len(self.words)

    @property
    def is_text(self) -> bool:
        return not self.is_numeric and bool(self.words) and not self.cells.dtype.is_temporal()

    @cached_property
    def numbers(self) -> Floats:
        """The numbers that can be made out, and NaN for the rest."""
        return to_numbers(self.cells, parse_either, None, self.codes)[0].to_numpy()

    @cached_property
    def hashes(self) -> Hashes:
        return hashes(self.cells.forward_fill() if self.cells.null_count() else self.cells)


@dataclass
class Table:
    """A grid's columns below its header, without the rows that are no data."""

    grid: Grid
    columns: list[Column]
    rows: Indices  # the grid's rows that the columns hold
    start: int = 0
    skipped: list[int] = field(default_factory=list)
    titles: list[Row] = field(default_factory=list)  # what was written around the table
    notes: list[str] = field(default_factory=list)

    @property
    def has_header(self) -> bool:
        return any(column.label for column in self.columns)

    @cached_property
    def decimal(self) -> str | None:
        """The decimal mark that a text file's numbers show. Semicolons hint at a comma."""
        cells = {cell for each in self.columns if each.is_numeric for cell in each.words}
        is_european = self.grid.separator == ";" and any("," in cell for cell in cells)
        return decimal_mark(cells) or ("," if is_european else None)


def titles(columns: Iterable[Column]) -> str:
    return some([column.title for column in columns], shown=8)


def share_names(columns: list[Column]) -> bool:
    """Whether the columns draw on the same names."""
    names = [column.words for column in columns]
    return len(names) > 1 and sum(map(len, names)) >= 1.2 * len(set().union(*names))


def could_be_ranks(numbers: Floats) -> bool:
    """Whole or, for ties, halves; from 1."""
    values = numbers[~np.isnan(numbers)]
    return bool(((values >= 1) & (values < 1e9)).all() and not (values % 0.5).any())


def likeness(lists: Iterable[Floats]) -> int:
    """2 if most lists count 1, 2, 3, with any ties; 1 if with gaps, as in an excerpt; else 0."""
    filled = [kept for numbers in lists if len(kept := numbers[~np.isnan(numbers)])]
    if not filled or not could_be_ranks(np.concatenate(filled)):
        return 0
    each = np.array(list(map(_likeness, filled)))
    return next((level for level in (2, 1) if (each >= level).mean() >= _MOSTLY), 0)


def _likeness(numbers: Floats) -> int:
    values, counts = np.unique(numbers, return_counts=True)
    ends = counts.cumsum()
    starts, untied = ends - counts + 1, len(values) / len(numbers)
    if len(values) == 1 and len(numbers) > 2:
        return 0
    if np.array_equal(values, starts) or np.array_equal(values, (starts + ends) / 2):
        return 2
    if values[0] == 1 and values[-1] == len(values) and untied >= _MOSTLY:
        return 2
    return int(values[0] == 1 and untied >= _HARDLY_TIED)
