"""Unfold any layout into one entry for each item of each list, with the cells still as typed."""

import re
from dataclasses import dataclass, replace

import numpy as np
import polars as pl

from rankwalk.errors import InputError
from rankwalk.readers.findings import quoted
from rankwalk.readers.grid import Column, Grid, Indices
from rankwalk.readers.layouts.plan import Plan, chain_mark

_CONFIDENCE_ROW = r"(?i)^\s*confidence(\s*\(.*\)|\s+level)?:?\s*$"
_STATED_CONFIDENCE = re.compile(
    r"(?i)\W*(?:my )?confidence(?: level)?\s*(?:is|[:=])?\s*(\S.{0,20})"
)


@dataclass(frozen=True)
class Entries:
    grid: Grid
    plan: Plan
    cells: dict[str, pl.Series]  # by role; without `rank`, the order of the entries ranks them
    rows: Indices | None = None  # each entry's row of the grid, if not its own number
    unfolded: tuple[Column, ...] = ()  # the columns whose cells follow one another

    def row(self, entry: int) -> int:
        return entry if self.rows is None else int(self.rows[entry])

    def place(self, entry: int, role: str) -> str:
        by_role = {"item": self.plan.items, "rank": self.plan.marks}
        columns = by_role.get(role) or [self.plan.keys[role]] * (role in self.plan.keys)
        if len(columns) > 1:
            column = self.unfolded[entry // len(self.grid)]
            named = "" if self.grid.sheet else f", column {quoted(column.title)}"
            return self.grid.place(self.row(entry), column) + named
        return self.grid.place(self.row(entry), columns[0] if columns else None)


def unfold(grid: Grid, plan: Plan, stem: str) -> Entries:
    """`stem` begins the names of experts who have only a number."""
    keys = {role: column.cells for role, column in plan.keys.items()}
    if plan.layout == "long":
        cells = keys | {"item": plan.items[0].cells} | {"rank": c.cells for c in plan.marks}
        entries = Entries(grid, plan, cells)
    elif plan.layout == "chains":
        entries = _chains(grid, plan, keys, stem)
    else:
        entries = _matrix(grid, plan, keys, stem)
    return (
        _with_stated_confidence(entries) if grid.by_hand and "confidence" not in keys else entries
    )


def _matrix(grid: Grid, plan: Plan, keys: dict[str, pl.Series], stem: str) -> Entries:
    of_ranks, by_row = plan.layout.startswith("rank"), plan.layout.endswith("rows")
    columns = plan.marks if of_ranks else plan.items
    rows = np.tile(np.arange(len(grid)), len(columns))
    which = np.repeat(np.arange(len(columns)), len(grid))
    parts = [column.cells for column in columns]
    if len({part.dtype for part in parts}) > 1:
        parts = [part.cast(pl.String) for part in parts]
    cells = {role: each.gather(rows) for role, each in keys.items()}
    cells["rank" if of_ranks else "item"] = pl.concat(parts)
    if by_row:
        cells["expert"] = _respondents(keys.get("expert"), len(grid), stem).gather(rows)
        if of_ranks:
            cells["item"] = _headings(columns, None).gather(which)
        else:
            cells["rank"] = pl.Series(which + 1).set(cells["item"].is_null(), None)
    else:
        heading = _headings(columns, stem).gather(which)
        cells["expert"] = (
            cells["expert"].cast(pl.String) + ": " + heading if "expert" in keys else heading
        )
        for column in plan.items if of_ranks else plan.marks:
            cells["item" if of_ranks else "rank"] = column.cells.gather(rows)
    return Entries(grid, plan, cells, rows, tuple(columns))


def _headings(columns: list[Column], stem: str | None) -> pl.Series:
    seen = set()
    for column in columns:
        if not column.label and stem is None:
            raise InputError(f"column {column.title} has no heading to name its item; add one")
        if column.title in seen:
            raise InputError(f"two columns are called {quoted(column.title)}; rename one")
        seen.add(column.title)
    return pl.Series([column.label or f"{stem} {column.title}" for column in columns])


def _respondents(names: pl.Series | None, height: int, stem: str) -> pl.Series:
    numbered = f"{stem} #" + pl.Series(np.arange(1, height + 1)).cast(pl.String)
    if names is None:
        return pl.Series([stem]) if height == 1 else numbered
    return names.cast(pl.String).zip_with(names.is_not_null(), numbered)


def _chains(grid: Grid, plan: Plan, keys: dict[str, pl.Series], stem: str) -> Entries:
    mark, entries = chain_mark(plan.items[0]), []
    experts = _respondents(keys.get("expert"), len(grid), stem).to_list()
    for row, chain in enumerate(plan.items[0].cells.cast(pl.String).fill_null("")):
        if mark == ">" and "expert" not in keys and (owned := re.match(r"([^>=:]+): ", chain)):
            experts[row], chain = owned[1], chain[owned.end() :]
        for rank, tied in enumerate(chain.split(mark), 1):
            names = map(str.strip, tied.split("=") if mark == ">" else [tied])
            entries += [(row, name, rank) for name in names if name]
    if not entries:
        raise InputError("there are no items")
    numbers, items, ranks = map(pl.Series, zip(*entries, strict=True))
    rows = numbers.to_numpy()
    cells = {
        role: each.gather(rows) for role, each in (keys | {"expert": pl.Series(experts)}).items()
    }
    return Entries(grid, plan, cells | {"item": items, "rank": ranks}, rows)


def _with_stated_confidence(entries: Entries) -> Entries:
    """A confidence in a title, or in a row of its own among the items."""
    cells, grid, plan = entries.cells, entries.grid, entries.plan
    by_column = plan.layout.endswith("columns")
    label, value = ("rank", "item") if plan.layout == "name-columns" else ("item", "rank")
    if label in cells and value in cells and (by_column or "expert" not in cells):
        is_stated = cells[label].str.contains(_CONFIDENCE_ROW).fill_null(False)
        if is_stated.any():
            rest = {role: cells[role].set(is_stated, None) for role in (label, value)}
            return replace(
                entries, cells=cells | rest | {"confidence": cells[value].set(~is_stated, None)}
            )
    for title in grid.titles:
        text = " ".join(filter(None, title))
        if stated := _STATED_CONFIDENCE.fullmatch(text[:200].split("  ")[0]) or (
            by_column and _STATED_CONFIDENCE.match(text)
        ):
            if by_column and sum(map(bool, title)) > 2:
                values = pl.Series(
                    [" ".join(title[c.index : c.index + 1]) for c in entries.unfolded]
                )
                confidence = values.gather(np.repeat(np.arange(len(values)), len(grid)))
            else:
                confidence = pl.Series([stated[1]]).new_from_index(0, len(cells["item"]))
            return replace(entries, cells=cells | {"confidence": confidence})
    return entries
