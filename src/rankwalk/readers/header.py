"""Find the header of a page: below any titles, and with any further header rows."""

import re
from collections import Counter
from collections.abc import Sequence
from itertools import zip_longest
from statistics import median_low

from rankwalk.errors import InputError
from rankwalk.readers.findings import Findings, quoted
from rankwalk.readers.grid import Grid, Page, Row
from rankwalk.readers.headings import QUALTRICS, headed_columns
from rankwalk.readers.typed import is_missing, is_number
from rankwalk.readers.words import CONFIDENCE_LABEL, Fit, key, meaning

_TELLING = ("item", "name", "rank", "score", "expert", "topic", "confidence", "index")
_YEAR = re.compile(r"(19|20)\d\d")
_UNIT = re.compile(r"[(\[].*[)\]]|[%#$€£]|text|string|int(eger)?|float|number|units?|1 ?= ?\w+")


def find_grid(page: Page, named: Sequence[str], found: Findings) -> Grid:
    """`named` are the columns that the user spoke of, which give the header away."""
    head = _Head(page.head, named)
    if not head.filled:
        raise InputError("this is empty")
    anchor = head.anchor()
    header = head.block(anchor) if head.is_header(anchor) else []
    start = header[-1] + 1 if header else anchor
    titles = [page.head[row] for row in head.filled if row < min(header, default=start)]
    if header:
        numbers = ", ".join(str(row + 1) for row in header)
        found.understood.append(f"header: row{'s' * (len(header) > 1)} {numbers}")
    if header and header[-1] > anchor and not QUALTRICS.match(page.head[header[-1]][0]):
        found.notes.append(f"row {header[-1] + 1} was taken for a further header row")
    if titles and not header:
        found.notes.append(f"{quoted(' '.join(titles[-1]).strip())} was taken for a title")
    if header and head.holds_data(titles):
        cause = "this looks like the header, but the rows above it are a table too"
        raise InputError(f"{cause}; keep one table on a sheet", place=f"row {anchor + 1}")
    titles += _side_remarks(page, head)
    stack = [page.head[row] for row in header]
    bodies = [whole.slice(start) for whole in page.columns]
    columns = headed_columns(bodies, stack, header.index(anchor) if header else 0)
    rows = range(start + 1, len(page.columns[0]) + 1)
    grid = Grid(columns, rows, page.sheet, page.separator, by_hand=True, titles=titles)
    if header and page.separator in (",", ";"):
        _refuse_spilled_cells(grid, max(map(len, stack)))
    return grid


def telling_roles(row: Row, fit: Fit = Fit.SYNONYM) -> int:
    """How many different things a row would name, if it were a header."""
    meanings = map(meaning, filter(None, row[:100]))
    return len({each.role for each in meanings if each.fit <= fit and each.role in _TELLING})


class _Head:
    """The first rows of a page, and which of its columns hold numbers."""

    def __init__(self, rows: list[Row], named: Sequence[str]) -> None:
        self.rows, self.named = rows, set(map(key, named))
        self.filled = [number for number, row in enumerate(rows) if any(row)]
        body = [rows[number] for number in self.filled[len(self.filled) // 2 :][:20]]
        self.width = median_low([sum(map(bool, row)) for row in body] or [0])
        votes: Counter[int] = Counter()
        for row in body:
            for index, cell in enumerate(row):
                if not is_missing(cell):
                    votes[index] += 1 if is_number(cell) else -1
        self.numeric = [index for index, vote in votes.items() if vote > 0]

    def anchor(self) -> int:
        """The row most like a header, or else the first row of data."""
        candidates, opens = [], True
        for before, number in zip([-1, *self.filled], self.filled[:60], strict=False):
            row = self.rows[number]
            opens = opens or number > before + 1
            cells = sum(map(bool, row)) + (not row[0] and 0 in self.numeric)  # an empty corner
            is_full = cells >= max(min(2, self.width), self.width / 2)
            if is_full and (opens or (not self._numbers(row) and self._signs(row) >= 1)):
                if opens or self.numeric or self._signs(row) >= 2:
                    candidates.append(number)
                opens = False
        return max(candidates or self.filled[:1], key=self._likeness)

    def is_header(self, number: int) -> bool:
        row = self.rows[number]
        numbers, below = self._numbers(row), [self.rows[n] for n in self.filled if n > number]
        if self._named(row) or telling_roles(row) >= 2 or self._tops_numbers(row):
            return True
        if not numbers and self.numeric:
            return not row[0] or telling_roles(row) > 0
        if not numbers:
            cells = {cell for other in below for cell in other}
            is_list = not below and len(row) > 2 and not telling_roles(row)
            return not is_list and not cells.intersection(filter(None, row))
        if all(map(_YEAR.fullmatch, numbers)):
            return not any(map(_YEAR.fullmatch, self._numbers(below[0]) if below else []))
        has_corner = any(
            index not in self.numeric and not any(row[index : index + 1])
            for index, cell in enumerate(below[0][: min(self.numeric)] if below else [])
            if cell
        )
        return len(self.numeric) > 1 and (has_corner or telling_roles(row) > 0)

    def block(self, anchor: int) -> list[int]:
        """The header rows around the anchor."""
        first = last = anchor
        while first and anchor - first < 3 and self._groups(self.rows[first - 1]):
            first -= 1
        if any(QUALTRICS.match(row[0]) for row in self.rows[first + 2 : first + 3] if row):
            return [first, first + 1, first + 2]
        while last + 1 < self.filled[-1] and self._continues(self.rows[last + 1]):
            last += 1
        return list(range(first, last + 1))

    def holds_data(self, titles: list[Row]) -> bool:
        """Whether rows above the header count 1, 2, or have numbers just where the table has."""
        rows = [row for row in titles if not meaning(row[0]).role or is_number(row[0])]
        numbers = [each for each in map(self._numbers, rows) if len(each) == len(self.numeric) > 0]
        columns = zip_longest(*titles) if len(titles) > 2 else ()
        return len(numbers) > 3 or any({"1", "2"} <= set(cells) for cells in columns)

    def _likeness(self, number: int) -> tuple[float, int]:
        row = self.rows[number]
        signs = self._signs(row)
        return signs, sum(map(bool, row)) if signs else 0

    def _signs(self, row: Row) -> float:
        loosely = 0 if self._numbers(row) or not self.numeric else telling_roles(row, Fit.LOOSE)
        words = (telling_roles(row) + loosely) / 2 if loosely else telling_roles(row)
        is_setting = row[0].endswith(":") and not row[-1].endswith(":")
        return 10 * self._named(row) + (0 if is_setting else words + self._tops_numbers(row))

    def _named(self, row: Row) -> int:
        shortest = 3 if self._numbers(row) else 1  # in a row of data, `B` is not the column B
        names = (cell for cell in row if len(cell) >= shortest)
        return len(self.named.intersection(map(key, names))) if self.named else 0

    def _above_numbers(self, row: Row) -> list[str]:
        return [row[index] for index in self.numeric if index < len(row) and row[index]]

    def _numbers(self, row: Row) -> list[str]:
        return list(filter(is_number, self._above_numbers(row)))

    def _tops_numbers(self, row: Row) -> bool:
        """Whether words stand above the columns of numbers."""
        cells = self._above_numbers(row)
        words = {cell for cell in cells if not is_number(cell) and not is_missing(cell)}
        return bool(words) and 2 * len(words) > len(cells) and not self._numbers(row)

    def _groups(self, row: Row) -> bool:
        """Whether the row above a header names its columns, or groups of them."""
        cells = list(filter(None, row))
        if len(cells) < 2 or not self._above_numbers(row) or meaning(cells[0]).role == "confidence":
            return False
        return len(cells) > 2 or not (telling_roles(cells[:1]) or cells[0].endswith(":"))

    def _continues(self, row: Row) -> bool:
        """Whether the row below a header is more of it, and not data with a mistyped number."""
        if any(QUALTRICS.match(cell) for cell in row[:1]):
            return True
        cells = self._above_numbers(row)
        if not cells or self._numbers(row) or all(map(is_missing, cells)):
            return False
        is_worded = any(meaning(cell).role in ("rank", "score") for cell in cells)
        has_units = all(_UNIT.fullmatch(cell.lower()) for cell in cells)
        return is_worded or has_units or len(set(cells)) > 3 or sum(map(bool, row)) == len(cells)


def _side_remarks(page: Page, head: _Head) -> list[Row]:
    """`Confidence` and its value, in otherwise empty columns beside the table."""
    return [
        row[index : index + 2]
        for row in head.rows[:20]
        for index, cell in enumerate(row[: len(page.columns)][2:], 2)
        if CONFIDENCE_LABEL.match(cell) and 2 * page.columns[index].count() < len(head.filled)
    ]


def _refuse_spilled_cells(grid: Grid, width: int) -> None:
    """A separator inside a name or a number shifts the cells after it."""
    for column in grid.columns:
        if column.index >= width:
            cure = f"put quotes around any name or number with a {grid.separator!r} in it"
            place = grid.place(column.cells.is_not_null().arg_true()[0])
            raise InputError(f"this row has more cells than the header; {cure}", place=place)
