"""From an opened file to its long table: header, layout, entries, lists."""

import re
from dataclasses import dataclass, replace

import polars as pl

from rankwalk.errors import InputError
from rankwalk.readers.findings import Findings, Reading, some
from rankwalk.readers.grid import Grid, Page
from rankwalk.readers.header import find_grid, telling_roles
from rankwalk.readers.layouts.choosing import make_plan
from rankwalk.readers.layouts.entries import unfold
from rankwalk.readers.layouts.lines import list_grid
from rankwalk.readers.layouts.remarks import heed_remarks
from rankwalk.readers.lists import long_table
from rankwalk.readers.margins import without_margins
from rankwalk.readers.settings import ReadOptions
from rankwalk.readers.typed import is_number
from rankwalk.readers.values import Values

_ABOUT = re.compile(r"(?i)\W*(notes?|read ?me|instructions?|about|info|legend|cover|help)\W*")


@dataclass(frozen=True)
class TableReader:
    """`topic` and `expert` stand in for columns that the table lacks."""

    options: ReadOptions
    topic: str
    expert: str
    found: Findings
    is_truth: bool = False

    def read(self, opened: list[Page] | Grid) -> Reading:
        if isinstance(opened, Grid):
            return self._grid(opened)
        pages = opened if self.options.sheet else data_sheets(opened, self.found)
        return self._page(pages[0]) if len(pages) == 1 else self._sheets(pages)

    def _sheets(self, pages: list[Page]) -> Reading:
        """Several sheets must say, or be told, whose lists they hold."""
        tables = [self._page(page).table for page in pages]
        self.found.is_bare = False  # said of one list only
        lists = pl.concat(table.select("topic", "expert").unique() for table in tables)
        if not lists.is_duplicated().any():
            return Reading(pl.concat(tables))
        if self.options.sheets_are:
            raise InputError("two sheets hold a list by one expert on one topic; keep one")
        raise InputError(
            f"the sheets {some(page.sheet for page in pages)} each hold a table; choose with "
            "--sheet, or add --sheets-are experts or --sheets-are topics"
        )

    def _page(self, page: Page) -> Reading:
        reader, named = self, self.options.named_columns()
        if page.sheet is not None:
            self.found.understood.append(f"sheet: {page.sheet!r}")
            if self.options.sheets_are == "experts":
                reader = replace(self, expert=page.sheet)
            elif self.options.sheets_are == "topics":
                reader = replace(self, topic=page.sheet)
        try:
            if (grid := list_grid(page, self.options, reader.expert, self.found)) is not None:
                return replace(reader, options=self.options.for_plain_list())._grid(grid)
            return reader._grid(without_margins(find_grid(page, named, self.found), self.found))
        except InputError as error:
            if page.sheet is None or "sheet" in (error.place or ""):
                raise
            place = ", ".join(filter(None, [f"sheet {page.sheet!r}", error.place]))
            raise InputError(error.cause, place=place) from None

    def _grid(self, grid: Grid) -> Reading:
        if not len(grid):
            raise InputError("there is a header, but no rows below it")
        plan = make_plan(grid, self.options, self.is_truth)
        self.found.understood.extend(plan.describe())
        entries = unfold(grid, plan, self.expert)
        entries = heed_remarks(entries) if grid.by_hand else entries
        if self.is_truth and plan.layout.endswith("columns") and "topic" not in plan.keys:
            entries.cells["topic"] = entries.cells.pop("expert")
        reading = long_table(Values(entries, self.options, self.found), self.topic, self.expert)
        is_vouched_for = plan.are_scores or (self.options.rank and plan.layout == "long")
        if grid.by_hand and not is_vouched_for and not self.found.faults:
            _refuse_codes_for_no_rank(reading.table)
        return reading


def _refuse_codes_for_no_rank(table: pl.DataFrame) -> None:
    """Forms write 0, -1 or -99 for an item that was skipped, which would else come first."""
    lowest, rank = table["rank"].min(), pl.col("rank")
    if not isinstance(lowest, float) or lowest > 0:
        return
    lists = table.group_by("topic", "expert").agg(
        lowest=(rank == lowest).sum(),
        has_first=(rank == 1).any(),
        has_between=((rank > lowest) & (rank < 1)).any(),
    )
    uses = lists.filter("has_first")["lowest"]
    counts_from_zero = lowest == 0 and (uses == 1).all()
    if uses.sum() and not counts_from_zero and not lists["has_between"].any():
        cure = f"add --not-ranked={lowest:g} if it means no rank, or else count from 1"
        raise InputError(f"the rank {lowest:g} would put items above those ranked 1; {cure}")


def data_sheets(pages: list[Page], found: Findings) -> list[Page]:
    """The sheets without those that hold only notes."""
    if len(pages) == 1:
        return pages
    kept = [page for page in pages if not _ABOUT.fullmatch(page.sheet or "")] or pages
    tables = [page for page in kept if _is_table(page)]
    names = {cell for page in tables for cell in _words(page)}
    kept = [page for page in kept if not tables or _is_table(page) or len(names & _words(page)) > 1]
    if skipped := [page.sheet for page in pages if all(page is not each for each in kept)]:
        found.notes.append(f"taken for notes and not read: the sheet {some(skipped)}")
    return kept


def _is_table(page: Page) -> bool:
    rows = [row for row in page.head if sum(map(bool, row)) > 1]
    with_numbers = sum(any(map(is_number, row)) for row in rows)
    return with_numbers > 1 or any(telling_roles(row) > 1 for row in rows[:20])


def _words(page: Page) -> set[str]:
    return {cell.casefold() for row in page.head for cell in row if cell and not is_number(cell)}
