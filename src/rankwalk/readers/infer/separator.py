"""Tell what parts the cells of a text file, or that it is a list of names.

`csv.Sniffer` cannot do this: titles, footnotes and lists of `Smith, J.` mislead it.
"""

import re
from collections import Counter

from rankwalk.readers.formats.text import MARKS, split, usual_width
from rankwalk.readers.grid import Grid, Row
from rankwalk.readers.infer.header import telling_roles
from rankwalk.readers.infer.layouts.lines import is_enumerated
from rankwalk.readers.numbers import is_number


def find_separator(lines: list[str]) -> str:
    """One of `settings.Separator`, given a file's first lines."""
    lines = [line for line in lines if line.strip()]
    separator = _mark(lines)
    if separator == "tab" and len({line.count("\t") for line in lines}) > 1:
        return "aligned" if _is_padded(lines) else separator
    if separator or is_enumerated(lines):
        return separator or "none"
    return next((gap for gap in ("aligned", "spaces") if _is_table(split(lines, gap))), "none")


def packed_separator(grid: Grid) -> str | None:
    """The separator within the cells of a lone column, if its first cell is a whole header."""
    if len(grid.columns) != 1 or grid.names:
        return None
    first = next(filter(any, grid.head), [""])[0]
    return next(
        (name for name, mark in MARKS.items() if telling_roles(first.split(mark)) > 1), None
    )


def _mark(lines: list[str]) -> str | None:
    text = "\n".join(lines)
    if (
        len(marks := [name for name, mark in MARKS.items() if mark in text]) == 1
        and telling_roles(lines[0].split(MARKS[marks[0]])) > 1
    ):
        return marks[0]
    tables = {name: list(filter(any, split(lines, name))) for name in marks}
    fits = {name: _fit(rows) for name, rows in tables.items()}
    if not fits:
        return None
    name = max(fits, key=fits.__getitem__)
    (has_header, parted, _), rows, mark = fits[name], tables[name], MARKS[name]
    if has_header or not rows:
        return name
    if all(re.match(rf"[^{mark}:]+: .*[{mark}]|[^{mark}]+>", line) for line in lines):
        return None  # `ada: A, B, C`, or `A > B; B > C`
    if 2 * parted <= len(rows) and not _recurs(rows):
        return None
    if name != "tab" and is_enumerated(lines, mark):
        return None
    if len(rows[0]) == 1 and telling_roles(rows[0]) and not _has_data(rows[1:]):
        return None
    is_prose = name == "," and text.count(",") == text.count(", ") and max(map(len, rows)) < 4
    return None if is_prose and not telling_roles(rows[0]) and not _has_data(rows) else name


def _fit(rows: list[Row]) -> tuple[bool, int, int]:
    widths = Counter(len(row) for row in rows if len(row) > 1)
    has_header = any(telling_roles(row) > 1 for row in rows[:20])
    return has_header, widths.total(), max(widths.values(), default=0)


def _has_data(rows: list[Row]) -> bool:
    """Numbers in a column, or the same names in several: more than `Smith, J.` line by line."""
    with_numbers = sum(any(map(is_number, row)) for row in rows if len(row) > 1)
    return 2 * with_numbers > len(rows) or _recurs(rows) or len(rows) == 1


def _recurs(rows: list[Row]) -> bool:
    """Whether a name that begins a line also stands further along one, as on ballots."""
    return not {row[0] for row in rows if row[0]}.isdisjoint(
        cell for row in rows for cell in row[1:]
    )


def _is_table(rows: list[Row]) -> bool:
    """Whether lines that were split at spaces have a header, or several numbers each."""
    width = usual_width(rows)
    body = rows[[len(row) for row in rows].index(width) + 1 :] if width > 1 else []
    has_header = any(len(row) == width and telling_roles(row) > 1 for row in rows[:20])
    return bool(body) and (
        has_header or all(len(row) == width and sum(map(is_number, row)) > 1 for row in body)
    )


def _is_padded(lines: list[str]) -> bool:
    """Whether runs of tabs line the cells up. Where they are blank cells, rows differ in width."""
    widths = [len(row) for row in split(lines, "aligned")]
    first, *others = widths
    return len(others) > 1 and len(set(others)) == 1 and first > 1 and others[0] - first in (0, 1)
