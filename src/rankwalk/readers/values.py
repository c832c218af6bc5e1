"""Read the entries' ranks, scores, confidences and counts, and name each cell that is none."""

import math
import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import cast

import polars as pl

from rankwalk.readers.findings import FAULTS_KEPT, Findings, quoted, some
from rankwalk.readers.layouts.entries import Entries
from rankwalk.readers.numbers import doubtful_points, to_numbers
from rankwalk.readers.settings import ReadOptions
from rankwalk.readers.typed import AmbiguousError, parse_number, parse_rank

DATE_CELL = r"^\d{4}-\d\d-\d\d \d\d:\d\d:\d\d"
DATE_TEXT = r"^(\d\d?-MONTH|MONTH-\d\d)$".replace(
    "MONTH", "(Jan|Feb|Mar|Apr|May|Jun|Jul|Aug|Sep|Oct|Nov|Dec)"
)
_OTHER_SCALE = re.compile(r"(\b[01] ?(-|to) ?|out of |/ ?)([3-7]|10)\b")
AS_TEXT = "format the column as text and type it again"


@dataclass(frozen=True)
class Values:
    entries: Entries
    options: ReadOptions
    found: Findings

    def refuse(self, role: str, is_bad: pl.Series, cause: Callable[[str], str]) -> None:
        """`cause` words the fault, given the cell."""
        cells = self.entries.cells[role]
        for entry in is_bad.arg_true().head(FAULTS_KEPT):
            self.found.fault(cause(cells[entry]), self.entries.place(entry, role))

    def ranks(self) -> pl.Series:
        """Smaller is better, and null is not ranked."""
        cells, are_scores = self.entries.cells["rank"], self.entries.plan.are_scores
        what, codes = "score" if are_scores else "rank", self.options.columns("not_ranked")
        parse = parse_number if are_scores else _parse_whole_rank
        mark = self._decimal_mark()
        values, unread = to_numbers(cells, parse, mark, codes)
        if not values.count() and all(isinstance(e, AmbiguousError) for e in unread.values()):
            values, unread = to_numbers(cells, parse, ".", codes)  # either mark gives one order
        if not mark and cells.dtype == pl.String and self._may_set_off_thousands(values):
            unread |= doubtful_points(cells)
        if unread:
            is_unread = cells.cast(pl.String).is_in(list(unread))
            self.refuse("rank", is_unread, lambda cell: _no_number(str(cell), what, unread))
        if any(map(math.isinf, _ends(values))):
            self.refuse("rank", values.is_infinite(), lambda cell: f"{quoted(cell)} is no {what}")
        return 0.0 - values if are_scores else values

    def confidences(self) -> pl.Series:
        cells = self.entries.cells["confidence"]
        values, unread = to_numbers(cells, _parse_confidence, None)
        how = "give 0 to 1, or a percentage such as 50%"
        if unread:
            is_unread = cells.cast(pl.String).is_in(list(unread))
            self._refuse_once("confidence", is_unread, f"is no number; {how}")
        column = self.entries.plan.keys.get("confidence")
        if column and _OTHER_SCALE.search(column.label):
            self.found.fault(f"{quoted(column.label)} is on a scale of its own; {how}")
            return values
        if all(0 <= end <= 1 for end in _ends(values)):
            return values
        is_bare = ~cells.cast(pl.String).str.contains("%", literal=True)
        is_percent = is_bare & (values > (1 if column and "%" in column.label else 10))
        shares = (values / 100).zip_with(is_percent.fill_null(False), values)
        for is_bad, problem in (
            (values < 0, "is negative"),
            (
                is_bare & ~is_percent & (values > 1),
                "is ambiguous, as it may be out of 5, 10 or 100",
            ),
            ((shares > 1) & (is_percent | ~is_bare), "is above 100%"),
        ):
            self._refuse_once("confidence", is_bad, f"{problem}; {how}")
        return shares.clip(0, 1)

    def counts(self) -> pl.Series:
        cells = self.entries.cells["count"]
        if cells.dtype.is_integer() and all(1 <= end <= 1e15 for end in _ends(cells)):
            return cells.cast(pl.Int64)
        values, unread = to_numbers(cells, parse_number, self.options.decimal or ".")
        is_bad = ((values < 1) | (values > 1e15) | (values % 1 != 0)).fill_null(False)
        is_bad |= cells.cast(pl.String).is_in(list(unread))
        self._refuse_once("count", is_bad, "must be a whole number of voters, 1 or more")
        return values.cast(pl.Int64, strict=False)

    def unlisted(self) -> pl.Series:
        cells = self.entries.cells["unlisted"].cast(pl.String)
        if not ((cells == "ignore") | (cells == "last")).all():
            cells = cells.str.strip_chars().str.to_lowercase().replace("", None)
            self._refuse_once(
                "unlisted", ~cells.is_in(["auto", "ignore", "last"]), "must be auto, ignore or last"
            )
        return cells

    def _refuse_once(self, role: str, is_bad: pl.Series, problem: str) -> None:
        """A list's value is repeated in all its rows, and is one fault."""
        is_first = self.entries.cells[role].is_first_distinct()
        self.refuse(role, is_bad & is_first, lambda cell: f"the {role} {quoted(cell)} {problem}")

    def _decimal_mark(self) -> str | None:
        """The user's, or else the file's. A workbook's own numbers always have a point."""
        grid = self.entries.grid
        return self.options.decimal or (grid.decimal if grid.separator else None)

    def _may_set_off_thousands(self, values: pl.Series) -> bool:
        """Semicolons hint at a country where 1.234 is a thousand and more; so do ranks to 999."""
        grid = self.entries.grid
        if self.entries.plan.are_scores:
            return grid.separator == ";"
        return grid.by_hand and 900 <= _ends(values)[1] < 1000


def _ends(numbers: pl.Series) -> tuple[float, float]:
    """The least and the greatest number, or zeros if there is none."""
    return cast(tuple[float, float], (numbers.min() or 0, numbers.max() or 0))


def _parse_whole_rank(text: str, mark: str | None) -> float:
    """No rank has three decimals, so `1,001` is a thousand and one."""
    return parse_rank(text, mark or ("." if "," in text else ","))


def _parse_confidence(text: str, mark: str | None) -> float:
    return parse_number(text, "," if "," in text else ".")


def _no_number(cell: str, what: str, unread: dict[str, ValueError]) -> str:
    if isinstance(unread.get(cell), AmbiguousError):
        return f"{quoted(cell)} may have decimals or thousands; add --decimal . or --decimal ,"
    if re.match(DATE_CELL, cell) or re.match(DATE_TEXT, cell):
        return f"the {what} {quoted(cell)} has been turned into a date; {AS_TEXT}"
    return f"the {what} {quoted(cell)} is not a number; correct it, or {_if_codes(unread)}"


def _if_codes(unread: Iterable[str]) -> str:
    codes = sorted({text.strip() for text in unread})
    if len(codes) == 1 or len(codes) > 5:
        return "add it with --not-ranked if it means that the item has no rank"
    return f"add --not-ranked for each of {some(codes)} that means no rank"
