"""Notice where what looks like one list is several, or where a rank is a code for none."""

import numpy as np
import polars as pl

from rankwalk.errors import InputError
from rankwalk.readers.findings import quoted
from rankwalk.readers.grid import Column, Grid
from rankwalk.readers.layouts.plan import Plan
from rankwalk.readers.numbers import loose_numbers
from rankwalk.readers.words import Fit

_ROWS_LOOKED_AT = 100_000
_ROLES = {"period": "topic", "source": "expert", "name": "expert", "id": "expert"}


def split_lists(grid: Grid, plan: Plan) -> None:
    """Give its role to an unused column such as `week`, if the lists start again as it changes."""
    candidates = [column for column in plan.unused if column.cells.null_count() < len(grid)]
    if not candidates or not plan.items or plan.layout == "chains":
        return
    cells = {role: plan.keys[role].cells for role in ("topic", "expert") if role in plan.keys}
    keys = list(cells)
    if plan.layout == "name-rows":
        return
    cells["item"] = plan.items[0].cells
    rows = pl.DataFrame({role: each.head(_ROWS_LOOKED_AT) for role, each in cells.items()})
    ranks = (
        loose_numbers(plan.marks[0].cells.head(_ROWS_LOOKED_AT))
        if plan.marks
        else np.arange(len(rows))
    )
    rows = rows.with_columns(pl.col(keys).forward_fill(), rank=pl.Series(ranks, nan_to_null=True))
    ranked = rows.drop_nulls(["item", "rank"]).unique()
    repeats = ranked.select(*keys, "item").is_duplicated().any()
    winners = ranked.filter(pl.col("rank") == 1).select(*keys, "rank")
    if not repeats and (plan.are_scores or not plan.marks or not winners.is_duplicated().any()):
        return
    found = [each for each in candidates if _splits(rows, keys, each, repeats)]
    known = [each for each in found if _ROLES.get(each.role or "") not in (None, *keys)]
    if len(known) == 1 and known[0].meaning.fit < Fit.LOOSE:
        plan.keys[_ROLES[known[0].role or ""]] = known[0]
        plan.unused.remove(known[0])
    elif found:
        name = quoted((known or found)[0].title)
        raise InputError(
            f"the {'items repeat' if repeats else 'ranks start again'} for each value in column "
            f"{name}; add --expert {name} if these are opinions on one question, or --topic {name} "
            "if they are separate questions"
            + ("" if repeats else f", or --ignore {name} if neither")
        )


def _splits(rows: pl.DataFrame, keys: list[str], column: Column, repeats: bool) -> bool:
    by = [*keys, "part"]
    rows = rows.with_columns(part=column.cells.head(len(rows)).forward_fill())
    parts = (
        rows.drop_nulls(["item", "rank"])
        .unique()
        .group_by(by)
        .agg(
            size=pl.len(),
            is_list=pl.col("item").n_unique() == pl.len(),
            counts=(pl.col("rank").min() == 1)
            & (pl.col("rank").max() == pl.col("rank").n_unique()),
            is_untied=pl.col("rank").n_unique() == pl.len(),
        )
    )
    if len(parts) < 2 or parts["size"].sum() < 2 * len(parts) or not parts["is_list"].all():
        return False
    return repeats or bool((parts["counts"] & parts["is_untied"]).all())


def refuse_stacked_lists(grid: Grid, plan: Plan) -> None:
    """Two tables, one below the other, would else be one list full of ties."""
    is_one_list = plan.layout == "long" and not {"topic", "expert"} & plan.keys.keys()
    if not is_one_list or not plan.marks or plan.are_scores or grid.rows is None:
        return
    if grid.rows[-1] - grid.rows[0] < len(grid) and not any(
        column.cells.null_count() for column in plan.marks + plan.items
    ):
        return
    ranks = loose_numbers(plan.marks[0].cells)
    ranked = np.flatnonzero(~np.isnan(ranks))
    steps, has_gap = np.diff(ranks[ranked]), np.diff(grid.rows[ranked]) > 1
    falls = np.flatnonzero(steps < 0)
    if len(falls) and has_gap[falls].all() and (ranks[ranked[[0, *falls + 1]]] == 1).all():
        cure = "give each list a file of its own, or add an expert or topic column"
        place = grid.place(ranked[falls[0] + 1], plan.marks[0])
        raise InputError(f"the ranks start again at 1; {cure}", place=place)


def refuse_codes_for_no_rank(table: pl.DataFrame) -> None:
    """Forms write 0, -1 or -99 for an item that was skipped, which would else come first."""
    lowest = table["rank"].min()
    if not isinstance(lowest, float) or lowest > 0:
        return
    rank = pl.col("rank")
    lists = table.group_by("topic", "expert").agg(
        low=(rank == lowest).sum(),
        has_first=(rank == 1).any(),
        others=((rank < 1) & (rank > lowest)).any(),
    )
    if lists["others"].any():
        return
    # Lists that count from 0 all have one 0.
    suspects = lists.filter("has_first")["low"]
    if suspects.sum() and (lowest < 0 or (suspects != 1).any()):
        cure = f"add --not-ranked={lowest:g} if it means no rank, or name the column with --rank"
        raise InputError(f"the rank {lowest:g} would put items above those ranked 1; {cure}")
