"""Notice where what looks like one list is several."""

import numpy as np
import polars as pl

from rankwalk.errors import InputError
from rankwalk.readers.findings import quoted
from rankwalk.readers.grid import SURVEYED, Column, Grid
from rankwalk.readers.layouts.columns import owners
from rankwalk.readers.layouts.plan import Plan
from rankwalk.readers.numbers import loose_numbers

_ROLES = {"period": "topic", "source": "expert", "name": "expert", "id": "expert"}


def split_lists(grid: Grid, plan: Plan) -> None:
    """Give its role to an unused column such as `week`, if the lists start again as it changes."""
    if not plan.unused:
        return
    rows = _first_rows(plan)
    if rows is None:
        return
    ranked = rows.drop_nulls().unique()
    repeats = ranked.select("list", "item").is_duplicated().any()
    winners = ranked["list"].filter(ranked["rank"] == 1)
    if not repeats and (plan.are_scores or not winners.is_duplicated().any()):
        return
    found = [each for each in plan.unused if _splits(rows, each, repeats)]
    known = [(role, c) for c in found for kind, role in _ROLES.items() if c.means(kind)]
    known = [(role, column) for role, column in known if role not in plan.keys]
    if len(known) == 1:
        plan.keys.update(known)
        plan.unused.remove(known[0][1])
    elif found:
        name = quoted((known[0][1] if known else found[0]).title)
        sign = "items repeat" if repeats else "ranks start again"
        cure = f"--expert {name} if these are opinions on one question, --topic {name} if not"
        last_resort = "" if repeats else f", or --ignore {name} if they are ties"
        raise InputError(f"the {sign} for each value in column {name}; add {cure}{last_resort}")


def _first_rows(plan: Plan) -> pl.DataFrame | None:
    """Each row's list, item and rank. Where a row is a list, all rows hold the same item."""
    first = (plan.items or plan.marks)[0].cells.head(SURVEYED)
    rows = pl.DataFrame({"item": first}).with_columns(list=0, rank=pl.int_range(pl.len()) + 2)
    if keys := [column.cells.head(SURVEYED).forward_fill() for column in owners(plan.keys)]:
        rows = rows.with_columns(
            list=pl.DataFrame({str(n): k for n, k in enumerate(keys)}).hash_rows()
        )
    if plan.has_row_an_expert:
        return rows.with_columns(item=0) if "expert" in plan.keys else None
    for column in plan.marks[:1]:
        ranks = pl.Series(loose_numbers(column.cells.head(SURVEYED)), nan_to_null=True)
        rows = rows.with_columns(rank=ranks)
    return rows


def _splits(rows: pl.DataFrame, column: Column, repeats: bool) -> bool:
    """Whether a column cuts the rows into lists that are sound, as the whole is not."""
    rank = pl.col("rank")
    parts = (
        rows.with_columns(part=column.cells.head(len(rows)).forward_fill())
        .drop_nulls(["item", "rank"])
        .unique()
        .group_by("list", "part")
        .agg(
            is_list=pl.col("item").n_unique() == pl.len(),
            counts_up=(rank.min() == 1)
            & (rank.max() == rank.n_unique())
            & (rank.max() == pl.len()),
        )
    )
    is_coarse = 2 * parts["part"].n_unique() <= len(rows)
    return len(parts) > 1 and is_coarse and parts["is_list" if repeats else "counts_up"].all()


def refuse_stacked_lists(grid: Grid, plan: Plan) -> None:
    """Two tables, one below the other, would else be one list full of ties."""
    if plan.layout != "long" or owners(plan.keys) or plan.are_scores or not plan.marks:
        return
    rows, column = grid.rows, plan.marks[0]
    if rows is None or (rows[-1] - rows[0] < len(grid) and not column.cells.null_count()):
        return
    ranks = loose_numbers(column.cells)
    ranked = np.flatnonzero(~np.isnan(ranks))
    starts = np.flatnonzero(ranks[ranked][1:] < ranks[ranked][:-1]) + 1
    follows_gap = rows[ranked[starts]] - rows[ranked[starts - 1]] > 1
    if len(starts) and follows_gap.all() and (ranks[ranked[[0, *starts]]] == 1).all():
        cure = "give each list a file of its own, or add an expert or topic column"
        place = grid.place(ranked[starts[0]], column)
        raise InputError(f"the ranks start again at 1; {cure}", place=place)
