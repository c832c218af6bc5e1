"""Notice where what looks like one list is several."""

from itertools import combinations

import numpy as np
import polars as pl

from rankwalk.errors import InputError
from rankwalk.readers.findings import quoted
from rankwalk.readers.grid import SURVEYED, Column, Grid
from rankwalk.readers.layouts.columns import owners
from rankwalk.readers.layouts.plan import Plan
from rankwalk.readers.numbers import loose_numbers

_KINDS = {"expert": ("source", "name", "id"), "topic": ("period",)}


def split_lists(grid: Grid, plan: Plan) -> None:
    """Give its role to an unused column such as `week`, if the lists start again as it changes."""
    rows = _first_rows(plan) if plan.unused else None
    if rows is None:
        return
    ranked = rows.drop_nulls()
    entries = ranked.select("list", "item").n_unique()
    repeats = entries < max(ranked.n_unique(), 0.95 * len(ranked))  # more than a row pasted twice
    winners = ranked.filter(rank=1).unique()["list"]
    if not repeats and (plan.are_scores or not winners.is_duplicated().any()):
        return
    known = [
        (role, column)
        for role, kinds in _KINDS.items()
        for column in plan.unused
        if column.means(*kinds) and role not in plan.keys
    ][:6]
    for choice in [dict(each) for size in (1, 2) for each in combinations(known, size)]:
        if _splits(rows, list(choice.values()), repeats):
            plan.keys |= choice
            plan.unused = [each for each in plan.unused if each not in choice.values()]
            return split_lists(grid, plan)
    for column in plan.unused[:50]:
        if _splits(rows, [column], repeats):
            name, sign = quoted(column.title), "items repeat" if repeats else "ranks start again"
            cure = f"--expert {name} if these are opinions on one question, --topic {name} if not"
            cure += "" if repeats else f", or --ignore {name} if they are ties"
            raise InputError(f"the {sign} for each value in column {name}; add {cure}")


def _hashes(columns: list[Column]) -> pl.Series:
    cells = {str(n): each.cells.head(SURVEYED).forward_fill() for n, each in enumerate(columns)}
    return pl.DataFrame(cells).hash_rows()


def _first_rows(plan: Plan) -> pl.DataFrame | None:
    """Each row's list, item and rank. Where a row is a list, all rows hold the same item."""
    first = (plan.items or plan.marks)[0].cells.head(SURVEYED)
    rows = pl.DataFrame({"item": first}).with_columns(list=0, rank=pl.int_range(pl.len()) + 2)
    if keys := owners(plan.keys):
        rows = rows.with_columns(list=_hashes(keys))
    if plan.has_row_an_expert:
        return rows.with_columns(item=0) if "expert" in plan.keys else None
    for column in plan.marks[:1]:
        ranks = pl.Series(loose_numbers(column.cells.head(SURVEYED)), nan_to_null=True)
        rows = rows.with_columns(rank=ranks)
    return rows


def _splits(rows: pl.DataFrame, columns: list[Column], repeats: bool) -> bool:
    """Whether the columns cut the rows into lists that are sound, as the whole is not."""
    ranked, rank = rows.with_columns(part=_hashes(columns)).drop_nulls().unique(), pl.col("rank")
    parts = ranked.group_by("list", "part").agg(
        is_list=pl.col("item").n_unique() == pl.len(),
        counts_up=(rank.min() == 1) & (rank.max() == rank.n_unique()) & (rank.max() == pl.len()),
    )
    is_coarse = 1 < parts["part"].n_unique() <= len(rows) / 2
    if not repeats:
        return is_coarse and parts["counts_up"].all()
    return (
        is_coarse and parts["is_list"].all() and ranked.select("list", "item").is_duplicated().any()
    )


def refuse_stacked_lists(grid: Grid, plan: Plan) -> None:
    """Two tables, one below the other, would else be one list full of ties."""
    if plan.layout != "long" or owners(plan.keys) or plan.are_scores or not plan.marks:
        return
    rows, column = grid.rows, plan.marks[0]
    if rows[-1] - rows[0] < len(grid) and not column.cells.null_count():
        return
    ranks = loose_numbers(column.cells)
    ranked = np.flatnonzero(~np.isnan(ranks))
    starts = np.flatnonzero(ranks[ranked][1:] < ranks[ranked][:-1]) + 1
    follows_gap = grid.numbers(ranked[starts]) - grid.numbers(ranked[starts - 1]) > 1
    if len(starts) and follows_gap.all() and (ranks[ranked[[0, *starts]]] == 1).all():
        cure = "give each list a file of its own, or add an expert or topic column"
        place = grid.place(ranked[starts[0]], column)
        raise InputError(f"the ranks start again at 1; {cure}", place=place)
