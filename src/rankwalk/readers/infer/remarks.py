"""What stands around a table and is no data: totals, footnotes, and remarks on confidence."""

import re
from dataclasses import replace
from math import isclose

import numpy as np
import polars as pl

from rankwalk.errors import InputError
from rankwalk.readers.grid import Row, trimmed
from rankwalk.readers.infer.columns import SURVEYED, Column, Table
from rankwalk.readers.messages import quoted
from rankwalk.readers.numbers import decimal_mark, is_number, parse_either, to_numbers
from rankwalk.readers.spec import Spec
from rankwalk.readers.words import CONFIDENCE_LABEL

TOTAL = r"(?i)^((grand|sub) ?)?(totals?|totale|sum|summe|gesamt|average|avg|mean|median):?$"
_TOTAL = re.compile(TOTAL)
_FOOTNOTE = re.compile(r"(?i)[*†©]|# |(notes?|sources?|confidence)\b.*:")
_FOOTER_ROWS = 8
_STATED = re.compile(
    rf"{CONFIDENCE_LABEL.pattern}\s*(?:is|=)?\s*([^\s\d]?\d[\d.,/]*(?<![.,]) ?%?|high|medium|low)"
)
_BACKWARD = re.compile(r"(?i)\b(worst|least \w+) (first|to (best|most))")


def without_margins(table: Table) -> Table:
    """The table with only its first rows of data in its columns. What is left out is a title."""
    grid, columns = table.grid, table.columns
    is_data = np.ones(len(grid) - table.start, bool)
    if all(column.cells.null_count() for column in columns):
        is_data = np.any([column.cells.is_not_null().to_numpy() for column in columns], axis=0)
    labelled = [column for column in columns if column.label]
    if len(labelled) > 1 and (labelled[-1].cells == labelled[-1].label).any():
        is_again = np.all(
            [each.cells.eq_missing(each.label).to_numpy() for each in labelled], axis=0
        )
        table.skipped += (np.flatnonzero(is_again) + table.start).tolist()
        is_data &= ~is_again
    [rows] = is_data[:SURVEYED].nonzero()
    start = max(len(is_data) - SURVEYED, 0)
    last = (is_data[start:].nonzero()[0][1:][-_FOOTER_ROWS:] + start).tolist()
    if len(columns) > 1 and len(rows) > 1:
        for row in _margins(table, [int(rows[0])], last):
            [cells] = grid.rows(table.start + row, 1)
            is_data[row] = False
            table.skipped.append(table.start + row)
            table.titles.append(cells + ["confidence"] * all(c.endswith("%") for c in cells if c))
            first = quoted(next(filter(None, cells), ""))
            table.notes.append(f"{grid.place(table.start + row)}, {first}, is no item")
    for column in columns[2:]:  # `Confidence` and its value, in empty columns beside the table
        if not column.label and 2 * column.cells.count() < len(rows):
            beside = (row[column.index : column.index + 2] for row in grid.head[:20])
            table.titles += [pair for pair in beside if CONFIDENCE_LABEL.match(pair[0])]
    if not len(rows := rows[is_data[rows]]):
        raise InputError("there is a header, but no rows below it")
    if len(rows) < len(is_data):
        is_kept = is_data[: rows[-1] + 1]
        table.columns = [
            replace(c, cells=c.cells.head(len(is_kept)).filter(is_kept)) for c in columns
        ]
    table.rows = rows + table.start
    return table


def heed_remarks(spec: Spec, titles: list[Row]) -> Spec:
    """The spec with a confidence from its titles: one in line with each column, or one for all."""
    for title in titles:
        text = " ".join(filter(None, title))[:200]
        if _BACKWARD.search(text) and not spec.columns("score"):
            cure = "put the best first, and remove that line"
            raise InputError(f"{quoted(text)} says that the worst comes first; {cure}")
        if "confidence" in spec.shared | spec.parts[0]:
            continue
        if spec.layout.endswith("columns") and any(map(CONFIDENCE_LABEL.fullmatch, title)):
            role = next(each for each in ("rank", "score", "item") if each in spec.parts[0])
            cells = ["".join(title[index : index + 1]) for index in spec.columns(role)]
            if any(cells) and not any(map(CONFIDENCE_LABEL.fullmatch, cells)):
                own = zip(spec.parts, cells, strict=True)
                spec = replace(spec, parts=[part | {"confidence": cell} for part, cell in own])
                continue
        if stated := _STATED.search(text):
            spec = replace(spec, shared=spec.shared | {"confidence": stated[1]})
    return spec


def _margins(table: Table, first: list[int], last: list[int]) -> list[int]:
    """Those of the first and the last rows that are no data."""

    def cells(row: int) -> Row:
        return trimmed([column.cells[row] for column in table.columns])

    found = first if _is_confidence(table, cells(first[0])) else []
    for at in reversed(range(len(found), len(last))):
        row, above = cells(last[at]), [*first, *last[:at]]
        if not (
            _is_confidence(table, row)
            or (not any(row[1:]) and _is_footnote(table, row[0], last[at], above))
            or (any(map(_TOTAL.fullmatch, row)) and _is_total(table, row, last[at]))
        ):
            break
        found = [*found, last[at]]
    return found


def _is_confidence(table: Table, row: Row) -> bool:
    """A row called so, or percentages under columns of names."""
    filled = [(column, cell) for column, cell in zip(table.columns, row, strict=True) if cell]
    if len(filled) < 2 or not all(is_number(cell) for _, cell in filled[1:]):
        return False
    if not CONFIDENCE_LABEL.fullmatch(filled[0][1]):
        return all(cell.endswith("%") and not column.is_numeric for column, cell in filled)
    # Confidence may also be one of the qualities that people rank or score.
    height = len(table.columns[0].cells)
    return not all(
        (cell.isdecimal() and 1 <= int(cell) <= height) or column.role == "score"
        for column, cell in filled[1:]
    )


def _is_footnote(table: Table, text: str, row: int, above: list[int]) -> bool:
    """Words alone in the first column, where they cannot be an item without numbers."""
    if is_number(text) or not any(column.is_numeric for column in table.columns):
        return False
    while (
        above[-1] == row - 1
        and len(above) > 1
        and not any(c.cells[row - 1] for c in table.columns[1:])
    ):
        row, above = row - 1, above[:-1]
    is_sentence = " " in text and (above[-1] < row - 1 or table.columns[0].is_numeric)
    return is_sentence or bool(_FOOTNOTE.match(text[:200]))


def _is_total(table: Table, cells: Row, row: int) -> bool:
    """`Total` may be a company, so the row must also add up."""
    pairs = list(zip(table.columns, cells, strict=True))
    if any(column.is_numeric and _TOTAL.fullmatch(cell) for column, cell in pairs):
        return True
    label = next(column for column, cell in pairs if _TOTAL.fullmatch(cell))
    is_data = ~label.cells.head(row).str.strip_chars().str.contains(TOTAL).fill_null(False)
    sums = [_sums_up(column, is_data, cell) for column, cell in pairs if is_number(cell)]
    return bool(sums) and 2 * sum(sums) >= len(sums)


def _sums_up(column: Column, is_data: pl.Series, total: str) -> bool:
    mark, cells = decimal_mark(column.filled), column.cells.head(len(is_data)).filter(is_data)
    above, stated = to_numbers(cells, parse_either, mark)[0].drop_nulls(), parse_either(total, mark)
    if len(above) < 2 or (len(above) == 2 and (above.to_list(), stated) == ([1, 2], 3)):
        return False
    decimals = re.search(r"[.,](\d+)", total)
    rounding = 0.51 * 10.0 ** -len(decimals[1]) if decimals else 0
    figures = (above.sum(), above.sum() / len(above))
    return any(isclose(stated, figure, rel_tol=1e-6, abs_tol=rounding) for figure in figures)
