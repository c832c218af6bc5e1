"""Polars expressions for what a table does to each column.

Each depends on its own row alone, so polars can push filters, limits and the choice of columns
past it, and can stream it.
"""

import re
from collections.abc import Callable, Sequence

import polars as pl

from rankwalk.tables.curve import Curve
from rankwalk.tables.frames import Frame, nulled_like
from rankwalk.tables.groups import Grouping
from rankwalk.tables.numbers import Column, Groups


def expression(
    curve: Curve,
    grouping: Grouping,
    change: Callable[[Curve, Column, Groups], Column],
) -> pl.Expr:
    def run(columns: Sequence[pl.Series]) -> pl.Series:
        values, *keys = columns
        groups = grouping.of(Frame(pl.DataFrame(keys), grouping.names)) if keys else 0
        return nulled_like(values, pl.Series(values.name, change(curve, values, groups)))

    dtype = pl.Series(change(curve, pl.Series(dtype=pl.Float64), 0)).dtype
    inputs = [_column(name) for name in (curve.name, *grouping.names)]
    return pl.map_batches(inputs, run, dtype, is_elementwise=True)


def _column(name: str) -> pl.Expr:
    """polars would read `*` and names such as `^a$` as patterns."""
    return pl.col(f"^{re.escape(name)}$" if name == "*" or name.startswith("^") else name)
