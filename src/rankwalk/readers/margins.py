"""Take out the rows of a table that are not data: blanks, totals, footnotes, repeated headers."""

import re
from math import isclose

import numpy as np
import polars as pl

from rankwalk.readers.findings import Findings, quoted
from rankwalk.readers.grid import Column, Grid, Mask, Row, trimmed
from rankwalk.readers.numbers import loose_numbers
from rankwalk.readers.typed import is_number

_TOTAL = re.compile(
    r"((grand|sub) ?)?(totals?|totale|sum|summe|gesamt|average|avg|mean|median|count):?",
    re.IGNORECASE,
)
_FOOTNOTE = re.compile(r"(?i)[*#†©]|(notes?|sources?|confidence)\b.*:|(\S+\s+){3}|.*:\s")
_FOOTER_ROWS = 8


def without_margins(grid: Grid, found: Findings) -> Grid:
    """Footnotes join the grid's titles, as they too may state a confidence."""
    if all(column.cells.null_count() for column in grid.columns):
        grid = grid.keeping(np.any([_is_filled(column) for column in grid.columns], axis=0))
    if len(grid.columns) < 2 or len(grid) < 2:
        return grid
    labelled = [column for column in grid.columns if column.label]
    if len(labelled) > 1 and (labelled[-1].cells == labelled[-1].label).any():
        same = [(column.cells == column.label).fill_null(False).to_numpy() for column in labelled]
        grid = grid.keeping(~np.all(same, axis=0))
    tail = trimmed(zip(*(c.cells.tail(_FOOTER_ROWS).to_list() for c in grid.columns), strict=True))
    end = len(grid)
    while end > 1 and tail and (_is_footnote(grid, tail[-1]) or _is_total(grid, tail, end)):
        end -= 1
        grid.titles.append(row := tail.pop())
        found.notes.append(f"{grid.place(end)}, {quoted(next(filter(None, row), ''))}, is left out")
    return grid if end == len(grid) else grid.keeping(np.arange(len(grid)) < end)


def _is_filled(column: Column) -> Mask:
    return column.cells.is_not_null().to_numpy()


def _is_footnote(grid: Grid, row: Row) -> bool:
    """A sentence alone in the first column of a table of numbers."""
    if not row[0] or any(row[1:]) or is_number(row[0]):
        return False
    return bool(_FOOTNOTE.match(row[0][:200])) and any(each.is_numeric for each in grid.columns)


def _is_total(grid: Grid, tail: list[Row], end: int) -> bool:
    """`Total` may be a company, so the row must also add up."""
    row = tail[-1]
    if not any(map(_TOTAL.fullmatch, row)):
        return False
    totals = [any(map(_TOTAL.fullmatch, other)) for other in reversed(tail)]
    data_end = end - [*totals, False].index(False)
    pairs = list(zip(grid.columns, row, strict=True))
    if any(column.is_numeric and _TOTAL.fullmatch(cell) for column, cell in pairs):
        return True
    sums = [
        _sums_up(column.cells.head(data_end), cell, grid.decimal)
        for column, cell in pairs
        if is_number(cell)
    ]
    return bool(sums) and 2 * sum(sums) >= len(sums)


def _sums_up(cells: pl.Series, total: str, mark: str | None) -> bool:
    values = loose_numbers(pl.concat([cells, pl.Series([total])]), mark)
    above = values[:-1][np.isfinite(values[:-1])]
    if len(above) < 2 or (above.tolist(), values[-1]) == ([1, 2], 3):
        return False
    decimals = re.search(r"[.,](\d+)", total)
    rounding = 0.51 * 10.0 ** -len(decimals[1]) if decimals else 0
    with np.errstate(over="ignore", invalid="ignore"):
        figures = (above.sum(), above.mean())
    return any(isclose(values[-1], figure, rel_tol=1e-6, abs_tol=rounding) for figure in figures)
