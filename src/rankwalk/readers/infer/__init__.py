"""From a grid to its spec. All that rankwalk guesses about a table is guessed in this folder.

Where a grid could mean several things, a `Question` is raised whose answers are settings.
`trials.settle` reads the file under each answer, and either finds that they agree or asks the user.
"""

import re
from dataclasses import replace

import polars as pl

from rankwalk.errors import InputError
from rankwalk.readers.formats.text import unpacked
from rankwalk.readers.grid import Grid
from rankwalk.readers.infer.draft import Draft
from rankwalk.readers.infer.header import find_table, telling_roles
from rankwalk.readers.infer.layouts import LAYOUTS, lines
from rankwalk.readers.infer.remarks import heed_remarks
from rankwalk.readers.infer.separator import packed_separator
from rankwalk.readers.numbers import is_number
from rankwalk.readers.settings import ReadOptions
from rankwalk.readers.spec import LIST, Question, Spec

_ABOUT = re.compile(r"(?i)\W*(notes?|read ?me|instructions?|about|info|legend|cover|help)\W*")


def propose(grid: Grid, options: ReadOptions, as_truth: bool) -> tuple[Spec, list[str]]:
    """The spec of the first layout that fits, and notes on what was passed over."""
    if grid.flaw:
        raise grid.flaw
    if packed := packed_separator(grid):
        grid = unpacked(grid, packed)
    if found := lines.propose(grid, options):
        spec, titles, notes = found
    else:
        draft = Draft(find_table(grid, options), options, as_truth)
        spec = next(filter(None, (layout.propose(draft) for layout in LAYOUTS)))
        titles, notes = draft.table.titles, draft.table.notes
    if spec.start >= len(grid):
        raise InputError("there is a header, but no rows below it")
    spec = replace(
        heed_remarks(spec, titles),
        sheet=grid.sheet,
        packed=packed,
        not_ranked=[*options.names("not_ranked"), *spec.not_ranked],
        decimal=options.decimal or spec.decimal,
        confidence_scale=options.confidence_scale,
        criterion_weights=dict(options.criterion_weights),
        repeats=options.repeats,
        resent=options.resent,
        unlisted="ignore"
        if spec.layout == "pairs"
        else options.unlisted or grid.unlisted or spec.unlisted,
        exact=options.exact,
    )
    return spec, notes


def ask_about_zeros(table: pl.DataFrame) -> None:
    """Forms write 0, -1 or -99 for an item that was skipped, which would else come first."""
    lowest, rank = table["rank"].min(), pl.col("rank")
    if not isinstance(lowest, float) or lowest > 0:
        return
    lists = table.group_by(LIST).agg(
        uses=(rank == lowest).sum(),
        has_first=(rank == 1).any(),
        between=rank.is_between(lowest, 1, "none").any(),
    )
    uses = lists.filter("has_first")["uses"]
    if uses.sum() and not (lowest == 0 and (uses == 1).all()) and not lists["between"].any():
        cause = f"the rank {lowest:g} would put items above those ranked 1, and may mean no rank"
        raise Question(cause, [{"not_ranked": [f"{lowest:g}"]}])


def data_sheets(sheets: list[Grid]) -> list[Grid]:
    """The sheets without those that hold only notes."""
    if len(sheets) == 1:
        return sheets
    kept = [grid for grid in sheets if not _ABOUT.fullmatch(grid.sheet or "")] or sheets
    tables = list(filter(_is_table, kept))
    names = {name for grid in tables for name in _names(grid)}
    return [grid for grid in kept if not tables or _is_table(grid) or len(names & _names(grid)) > 1]


def _is_table(grid: Grid) -> bool:
    rows = [row for row in grid.head if sum(map(bool, row)) > 1]
    with_numbers = sum(any(map(is_number, row)) for row in rows)
    return with_numbers > 1 or any(telling_roles(row) > 1 for row in rows[:20])


def _names(grid: Grid) -> set[str]:
    return {cell.casefold() for row in grid.head for cell in row if cell and not is_number(cell)}
