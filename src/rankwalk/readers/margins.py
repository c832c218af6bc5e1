"""Take out the rows of a table that are not data: blanks, totals, footnotes, repeated headers."""

import re
from math import isclose

import numpy as np
import polars as pl

from rankwalk.readers.findings import Findings, quoted
from rankwalk.readers.grid import Grid, Row, trimmed
from rankwalk.readers.numbers import loose_numbers
from rankwalk.readers.typed import is_number
from rankwalk.readers.words import CONFIDENCE_LABEL

TOTAL = r"(?i)^((grand|sub) ?)?(totals?|totale|sum|summe|gesamt|average|avg|mean|median):?$"
_TOTAL = re.compile(TOTAL)
_FOOTNOTE = re.compile(r"(?i)[*†©]|# |(notes?|sources?|confidence)\b.*:")
_FOOTER_ROWS = 8


def without_margins(grid: Grid, found: Findings) -> Grid:
    """What is taken out of the ends joins the grid's titles, as it may state a confidence."""
    if all(column.cells.null_count() for column in grid.columns):
        filled = [column.cells.is_not_null().to_numpy() for column in grid.columns]
        grid = grid.keeping(np.any(filled, axis=0))
    if len(grid.columns) < 2 or len(grid) < 2:
        return grid
    grid = _without_repeated_header(grid)
    start, end = 0, len(grid)
    if end > 1 and _is_confidence(grid, first := _rows(grid, 0, 1)[0]):
        start += 1
        _keep_as_title(grid, first)
    tail = _rows(grid, max(end - _FOOTER_ROWS, start), end)
    while len(tail) > 1 and (
        _is_confidence(grid, tail[-1])
        or _is_footnote(grid, tail, end)
        or _is_total(grid, tail, end)
    ):
        end -= 1
        _keep_as_title(grid, row := tail.pop())
        found.notes.append(f"{grid.place(end)}, {quoted(next(filter(None, row), ''))}, is no item")
    rows = np.arange(len(grid)) if end - start < len(grid) else None
    return grid if rows is None else grid.keeping((rows >= start) & (rows < end))


def _rows(grid: Grid, start: int, end: int) -> list[Row]:
    cells = (column.cells.slice(start, end - start).to_list() for column in grid.columns)
    return trimmed(zip(*cells, strict=True))


def _keep_as_title(grid: Grid, row: Row) -> None:
    cells = {column.index: cell for column, cell in zip(grid.columns, row, strict=True)}
    label = ["confidence"] if all(cell.endswith("%") for cell in row if cell) else []
    grid.titles.append([cells.get(index, "") for index in range(max(cells) + 1)] + label)


def _without_repeated_header(grid: Grid) -> Grid:
    labelled = [column for column in grid.columns if column.label]
    if len(labelled) < 2 or not (labelled[-1].cells == labelled[-1].label).any():
        return grid
    same = [column.cells.eq_missing(column.label).to_numpy() for column in labelled]
    return grid.keeping(~np.all(same, axis=0))


def _is_confidence(grid: Grid, row: Row) -> bool:
    """A row called so, or percentages under columns of names."""
    filled = [(column, cell) for column, cell in zip(grid.columns, row, strict=True) if cell]
    if len(filled) < 2 or not all(is_number(cell) for _, cell in filled[1:]):
        return False
    if not CONFIDENCE_LABEL.fullmatch(filled[0][1]):
        return all(cell.endswith("%") and not column.is_numeric for column, cell in filled)
    # Confidence may also be one of the qualities that people rank or score.
    ranks = set(map(str, range(1, len(grid) + 1)))
    return not all(cell in ranks or column.role == "score" for column, cell in filled[1:])


def _is_footnote(grid: Grid, tail: list[Row], end: int) -> bool:
    """Words alone in the first column, where they cannot be an item without numbers."""
    text, *others = tail[-1]
    if any(others) or is_number(text) or not any(each.is_numeric for each in grid.columns):
        return False
    lone = [not any(row[1:]) for row in reversed(tail[1:])]
    first = end - [*lone, False].index(False)
    stands_apart = grid.number(first) > grid.number(first - 1) + 1
    is_sentence = " " in text and (stands_apart or grid.columns[0].is_numeric)
    return is_sentence or bool(_FOOTNOTE.match(text[:200]))


def _is_total(grid: Grid, tail: list[Row], end: int) -> bool:
    """`Total` may be a company, so the row must also add up."""
    if not any(map(_TOTAL.fullmatch, tail[-1])):
        return False
    totals = [any(map(_TOTAL.fullmatch, row)) for row in reversed(tail)]
    data_end = end - [*totals, False].index(False)
    pairs = list(zip(grid.columns, tail[-1], strict=True))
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
