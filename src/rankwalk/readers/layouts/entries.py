"""Unfold any layout into one entry for each item of each list, with the cells still as typed."""

import re
from dataclasses import dataclass

import numpy as np
import polars as pl

from rankwalk.errors import InputError
from rankwalk.readers.findings import quoted
from rankwalk.readers.grid import Column, Grid, Indices
from rankwalk.readers.layouts.name_cells import OWNER, chain_mark
from rankwalk.readers.layouts.plan import Plan
from rankwalk.readers.spelling import as_text

Cells = dict[str, pl.Series]
_ROLE_WORD = re.compile(
    r"(?i)^(?:rank(?:ing)?|score)[ _.:-]+|(?:'s)?[ _.(-]{1,3}(?:rank(?:ing)?|score)\)?$"
)


@dataclass(frozen=True)
class Entries:
    grid: Grid
    plan: Plan
    cells: Cells  # by role; without `rank`, the order of the entries ranks them
    rows: Indices | None = None  # each entry's row of the grid, if not its own number

    def place(self, entry: int, role: str) -> str:
        row = entry if self.rows is None else self.rows[entry]
        keys = {role: [column] for role, column in self.plan.keys.items()}
        columns = (keys | {"item": self.plan.items, "rank": self.plan.marks}).get(role)
        if not columns or len(columns) == 1:
            return self.grid.place(row, columns[0] if columns else None)
        column = columns[entry // len(self.grid)]
        named = "" if self.grid.sheet else f", column {quoted(column.title)}"
        return self.grid.place(row, column) + named


def unfold(grid: Grid, plan: Plan, stem: str) -> Entries:
    """`stem` begins the names of experts who have only a number."""
    cells = {role: column.cells for role, column in plan.keys.items()}
    if plan.has_row_an_expert:
        cells["expert"] = _respondents(cells.get("expert"), len(grid), stem)
    if plan.layout == "chains":
        return _chains(grid, plan, cells)
    if plan.layout != "long":
        return _matrix(grid, plan, cells, stem)
    cells["item"] = plan.items[0].cells
    if plan.marks:
        cells["rank"] = plan.marks[0].cells
    return Entries(grid, plan, cells)


def _matrix(grid: Grid, plan: Plan, keys: Cells, stem: str) -> Entries:
    """The cells of one column after those of another."""
    lists = plan.marks if plan.layout.startswith("rank") else plan.items
    which, rows = np.divmod(np.arange(len(lists) * len(grid)), len(grid))
    cells = {role: each.gather(rows) for role, each in keys.items()}
    for role, columns in (("item", plan.items), ("rank", plan.marks)):
        parts = [column.cells for column in columns]
        if len({part.dtype for part in parts}) > 1:
            parts = list(map(as_text, parts))
        if parts:
            cells[role] = pl.concat(parts) if len(parts) > 1 else parts[0].gather(rows)
    if plan.layout == "rank-rows":
        cells["item"] = _headings(lists, [column.label for column in lists]).gather(which)
    elif plan.layout == "name-rows":
        cells["rank"] = pl.Series(which + 1)
    else:
        labels = [_ROLE_WORD.sub("", each.label) or f"{stem} {each.title}" for each in lists]
        experts = _headings(lists, labels).gather(which)
        cells["expert"] = as_text(cells["expert"]) + ": " + experts if "expert" in keys else experts
    return Entries(grid, plan, cells, rows)


def _headings(columns: list[Column], labels: list[str]) -> pl.Series:
    seen = set()
    for column, label in zip(columns, labels, strict=True):
        if not label:
            raise InputError(f"column {column.title} has no heading to name its item; add one")
        if label in seen:
            raise InputError(f"two columns are called {quoted(label)}; rename one")
        seen.add(label)
    return pl.Series(labels)


def _respondents(names: pl.Series | None, height: int, stem: str) -> pl.Series:
    numbered = f"{stem} #" + pl.Series(np.arange(1, height + 1)).cast(pl.String)
    if names is None:
        return pl.Series([stem]) if height == 1 else numbered
    return as_text(names).zip_with(names.is_not_null(), numbered)


def _chains(grid: Grid, plan: Plan, keys: Cells) -> Entries:
    mark, experts, entries = chain_mark(plan.items[0]), keys["expert"].to_list(), []
    are_signed = "expert" not in plan.keys and all(map(OWNER.match, plan.items[0].filled))
    for row, chain in enumerate(as_text(plan.items[0].cells).fill_null("")):
        if are_signed and (signed := OWNER.match(chain)):
            experts[row], chain = signed[1], chain[signed.end() :]
        for rank, tied in enumerate(chain.split(mark), 1):
            names = map(str.strip, tied.split("=") if mark == ">" else [tied])
            entries += [(row, name, rank) for name in names if name]
    if not entries:
        raise InputError("there are no items")
    rows, items, ranks = map(pl.Series, zip(*entries, strict=True))
    cells = {role: each[rows] for role, each in (keys | {"expert": pl.Series(experts)}).items()}
    return Entries(grid, plan, cells | {"item": items, "rank": ranks}, rows.to_numpy())
