"""Find a grid's table: below any titles, under one header row or several."""

import re
from collections import Counter
from itertools import chain, zip_longest
from statistics import median_low

import numpy as np

from rankwalk.errors import InputError
from rankwalk.readers.grid import Grid, Row
from rankwalk.readers.infer.columns import SURVEYED, Column, Table
from rankwalk.readers.infer.remarks import without_margins
from rankwalk.readers.messages import quoted
from rankwalk.readers.numbers import is_missing, is_number
from rankwalk.readers.settings import AUTOMATIC, KEYS, ReadOptions
from rankwalk.readers.spec import Question
from rankwalk.readers.words import CONFIDENCE_LABEL, Fit, key, meaning, role_of

_TELLING = ("item", "name", "rank", "score", "expert", "topic", "confidence", "index")
_YEAR = re.compile(r"(19|20)\d\d")
_UNIT = re.compile(r"[(\[].*[)\]]|[%#$€£]|text|string|int(eger)?|float|number|units?|1 ?= ?\w+")
_QUALTRICS = re.compile(r'\{"ImportId":"(QID\d+)?')  # its third header row
_WITH_QUESTION = re.compile(r"(.+) \[(.+)\]|(.+) - (.+)", re.DOTALL)


def find_table(grid: Grid, options: ReadOptions) -> Table:
    if grid.names is not None:
        if not len(grid):
            raise InputError("there is a header, but no rows below it")
        columns = [
            Column(n, name.strip(), grid.columns[n].head(SURVEYED))
            for n, name in enumerate(grid.names)
        ]
        return Table(grid, _with_questions(columns), np.arange(min(len(grid), SURVEYED)))
    head = _Head(grid.head, options)
    if (options.header or 0) > len(grid.head):
        raise InputError(f"the header must be among the first {len(grid.head)} rows")
    anchor = head.anchor() if options.header is None else max(options.header - 1, head.filled[0])
    is_header = head.is_header(anchor) if options.header is None else options.header > 0
    header = head.block(anchor) if is_header else []
    start = header[-1] + 1 if header else head.first_data(anchor)
    stack = [grid.head[row] for row in header]
    table = Table(
        grid, _named(grid, stack, anchor - min(header, default=0), start), np.arange(0), start
    )
    table.titles = [grid.head[row] for row in head.filled if row < min(header, default=start)]
    if header and header[-1] > anchor and not _QUALTRICS.match(stack[-1][0]):
        table.notes.append(f"row {header[-1] + 1} was taken for a further header row")
    if table.titles and not header:
        table.notes.append(f"{quoted(' '.join(table.titles[-1]).strip())} was taken for a title")
    if header and options.header is None and head.holds_data(table.titles):
        cause = "this looks like the header, but the rows above it are a table too"
        raise InputError(
            f"{cause}; keep one table, or add --header {anchor + 1}", place=grid.place(anchor)
        )
    if header and grid.separator in (",", ";"):
        _refuse_spilled_cells(table, stack, options)
    return without_margins(table)


def header_row(grid: Grid) -> int:
    """For a table that must have a header."""
    return _Head(grid.head, AUTOMATIC).anchor()


def telling_roles(row: Row, fit: Fit = Fit.SYNONYM) -> int:
    """How many different things a row would name, if it were a header."""
    meanings = map(meaning, filter(None, row[:100]))
    return len({each.role for each in meanings if each.fit <= fit and each.role in _TELLING})


class _Head:
    """The first rows of a grid, and which of its columns hold numbers."""

    def __init__(self, rows: list[Row], options: ReadOptions) -> None:
        self.rows, self.filled = rows, [number for number, row in enumerate(rows) if any(row)]
        if not self.filled:
            raise InputError("this is empty")
        self.named = {
            key(n) for role in ("item", "rank", "score", *KEYS) for n in options.names(role)
        }
        body = [rows[number] for number in self.filled[len(self.filled) // 2 :][:20]]
        self.width = median_low([sum(map(bool, row)) for row in body] or [0])
        self.numeric = [
            index
            for index, cells in enumerate(zip(*body, strict=True))
            if sum(1 if is_number(cell) else -1 for cell in cells if not is_missing(cell)) > 0
        ]

    def anchor(self) -> int:
        """The row most like a header, or else the first row of data."""
        candidates, opens = [], True  # a row opens a block if blank rows or titles precede it
        for before, number in zip([-1, *self.filled], self.filled[:60], strict=False):
            row, opens = self.rows[number], opens or number > before + 1
            if not opens and self._numbers(row):
                continue
            cells = sum(map(bool, row)) + (not row[0] and 0 in self.numeric)  # an empty corner
            if cells >= max(min(2, self.width), self.width / 2):
                if opens or self._signs(row) >= (1 if self.numeric else 2):
                    candidates.append(number)
                opens = False
        if len(candidates) < 2:
            return (candidates or self.filled)[0]
        return max(candidates, key=self._likeness)

    def is_header(self, number: int) -> bool:
        row = self.rows[number]
        if self._named(row) or telling_roles(row) >= 2 or self._tops_numbers(row):
            return True
        numbers, below = self._numbers(row), [self.rows[n] for n in self.filled if n > number]
        if not numbers and self.numeric:
            return not row[0] or telling_roles(row) > 0
        if not numbers:
            if not below:
                return len(row) < 3 or any(map(role_of, row))
            recurring = set(filter(None, row)).intersection(chain(*below))
            return (
                not recurring
                or sum(map(bool, map(role_of, row))) > len(recurring)
                or "winner" in row
            )
        if all(map(_YEAR.fullmatch, numbers)):
            return not any(map(_YEAR.fullmatch, self._numbers(below[0]) if below else []))
        corners = zip(row[: self.numeric[0]], below[0] if below else [], strict=False)
        has_corner = any(under and not cell for cell, under in corners)
        return len(self.numeric) > 1 and (has_corner or telling_roles(row) > 0)

    def first_data(self, anchor: int) -> int:
        """Without a header, short rows above the first full one are data if their names recur."""
        names = set(chain(*self.rows[anchor:]))
        return next(n for n in self.filled if n >= anchor or set(self.rows[n]) - {""} <= names)

    def block(self, anchor: int) -> list[int]:
        """The header rows around the anchor."""
        first = last = anchor
        while first and anchor - first < 3 and self._groups(self.rows[first - 1]):
            first -= 1
        if any(_QUALTRICS.match(row[0]) for row in self.rows[first + 2 : first + 3]):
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
        signs = self._signs(self.rows[number])
        return signs, sum(map(bool, self.rows[number])) if signs else 0

    def _signs(self, row: Row) -> float:
        loosely = 0 if self._numbers(row) or not self.numeric else telling_roles(row, Fit.LOOSE)
        words = (telling_roles(row) + loosely) / 2 if loosely else telling_roles(row)
        is_setting = row[0].endswith(":") and not [*filter(None, row)][-1].endswith(":")
        return 10 * self._named(row) + (0 if is_setting else words + self._tops_numbers(row))

    def _named(self, row: Row) -> int:
        """How many of the user's names are in a row. Letters may be columns' as well as cells."""
        names = (key(cell) for cell in row if len(cell) > 2 or not cell.isupper())
        return len(self.named.intersection(names)) if self.named else 0

    def _above_numbers(self, row: Row) -> list[str]:
        return [row[index] for index in self.numeric if row[index]]

    def _numbers(self, row: Row) -> list[str]:
        return [row[index] for index in self.numeric if is_number(row[index])]

    def _tops_numbers(self, row: Row) -> bool:
        """Whether words stand above the columns of numbers."""
        cells = self._above_numbers(row)
        words = [cell for cell in cells if not is_missing(cell)]
        return not self._numbers(row) and 2 * len(words) > len(cells)

    def _groups(self, row: Row) -> bool:
        """Whether the row above a header names its columns, or groups of them."""
        cells = list(filter(None, row))
        if len(cells) < 2 or not self._above_numbers(row) or meaning(cells[0]).role == "confidence":
            return False
        return len(cells) > 2 or not (telling_roles(cells[:1]) or cells[0].endswith(":"))

    def _continues(self, row: Row) -> bool:
        """Whether the row below a header is more of it, and not data with a mistyped number."""
        cells = self._above_numbers(row)
        if not cells or self._numbers(row) or all(map(is_missing, cells)):
            return False
        is_worded = any(meaning(cell).role in ("rank", "score") for cell in cells)
        has_units = all(_UNIT.fullmatch(cell.lower()) for cell in cells)
        return is_worded or has_units or len(set(cells)) > 3 or sum(map(bool, row)) == len(cells)


def _named(grid: Grid, header: list[Row], anchor: int, start: int) -> list[Column]:
    """`anchor` is the main row of the header. Columns with neither name nor cells are dropped."""
    columns = [Column(n, "", cells.slice(start)) for n, cells in enumerate(grid.columns)]
    stacks = list(zip(*header, strict=True))
    uses, groups = Counter(stack[anchor] for stack in stacks), [""] * len(header)
    for column, stack, following in zip(columns, stacks, [*stacks[1:], None], strict=False):
        # A blank heading continues the one on its left, as a merged cell does.
        groups = [cell or group for cell, group in zip(stack, groups, strict=True)]
        own, filled = stack[anchor], list(filter(None, stack))
        pairs = [f"{group} {cell}" for n, cell in enumerate(stack) for group in groups[:n] if cell]
        column.names, column.label = (*filled, *pairs) or ("",), own or "".join(filled[:1])
        spans = not stack[0] or (following and not following[0] and following[-1])
        if len(stack) == 3 and (tag := _QUALTRICS.match(stack[2])):
            column.label, column.written = stack[1] if tag[1] else stack[0], stack[0]
            column.question = stack[0].partition("_")[0] if tag[1] else ""
        elif spans and len(stack) == 2 and groups[0] and stack[1] and not telling_roles([stack[1]]):
            column.label, column.question = stack[1], groups[0]  # one question, many items
        elif own and uses[own] > 1 and anchor:
            column.label = f"{groups[anchor - 1]} {own}".strip()
    return _with_questions([column for column in columns if column.label or column.cells.count()])


def _with_questions(columns: list[Column]) -> list[Column]:
    """Surveys head each column `Question [Item]` or `Question - Item`."""
    found = [_WITH_QUESTION.fullmatch(column.label[-2000:]) for column in columns]
    uses = Counter(each[1] or each[3] for each in found if each)
    for column, each in zip(columns, found, strict=True):
        if each and uses[question := each[1] or each[3]] > 1:
            column.written = column.written or column.label
            column.label, column.question = each[2] or each[4], column.question or question
    return columns


def _refuse_spilled_cells(table: Table, header: list[Row], options: ReadOptions) -> None:
    """A separator inside a name or a number shifts the cells after it."""
    beside = (cell for row in table.grid.head[:20] for cell in row[2:])
    extra = [each for each in table.columns if not any(any(row[each.index :]) for row in header)]
    extra = [each for each in extra if each.title not in options.names("ignore")]
    if extra and not any(map(CONFIDENCE_LABEL.match, beside)):
        cure = f"put quotes around any name or number with a {table.grid.separator!r} in it"
        filled = extra[0].cells.is_not_null()
        answers = [{"ignore": [each.title for each in extra]}] * (2 * filled.sum() > len(filled))
        place = table.grid.place(table.start + filled.arg_true()[0])
        raise Question(f"this row has more cells than the header; {cure}", answers, place)
