"""The rank table."""

from collections.abc import Callable, Iterable, Sequence
from os import PathLike
from typing import Any, TypeVar, cast

import numpy as np
import polars as pl

from rankwalk import io
from rankwalk.parallel import on_cores
from rankwalk.tables.curve import Curve
from rankwalk.tables.drift import Drift
from rankwalk.tables.expressions import expression
from rankwalk.tables.frames import Frame, LazyFrame, open_frame
from rankwalk.tables.groups import Header
from rankwalk.tables.lookup import WORTH_THREADS, look_up
from rankwalk.tables.numbers import Column, Groups, floats
from rankwalk.tables.periods import Walk
from rankwalk.tables.recipe import (
    Labels,
    Output,
    Recipe,
    Unseen,
    check_choice,
    chosen_columns,
    directions,
    names,
)
from rankwalk.tables.sources import fit_curves
from rankwalk.tables.sql import Dialect, to_select
from rankwalk.tables.storage import TableFile, write_curves
from rankwalk.tables.walk_forward import rank_periods

Data = TypeVar("Data")


class RankTable:
    """Ranks for new values, read off the ranks of training data.

    A training value gets its mid-rank, as from `scipy.stats.rankdata`, and any other value the
    straight line between its neighbours. The smallest value is rank 1 unless it is `descending`.

    The methods take a polars frame (lazy too), a pandas frame, an Arrow table, a NumPy array or
    a single column of any of them, and give back the same kind. Keys may be levels of a pandas
    index.

    Example:
        >>> table = RankTable.fit([10, 20, 20, 40])
        >>> table.apply([10, 20, 30]).tolist()
        [1.0, 2.5, 3.25]

    References:
        Parzen (2004), "Quantile probability and statistical data modeling", Statistical Science
        19(4), for the mid-distribution function and its straight-line version.
    """

    def __init__(self, header: Header, curves: Iterable[Curve]) -> None:
        self._header, self._curves = header, {curve.name: curve for curve in curves}
        self.columns = tuple(self._curves)
        self.recipe = header.recipe

    @classmethod
    def fit(
        cls,
        frame: object,
        columns: Labels | None = None,
        by: Labels | None = None,
        knots: int | None = None,
        descending: bool | Labels = False,
        *,
        max_error: float | None = None,
        weight: str | int | None = None,
        unseen: Unseen = "error",
    ) -> "RankTable":
        """Fit a table on training data.

        Args:
            frame: The rows. Also an iterable of frames or a Dask frame; from those and from a
                lazy frame, a compact table is fitted in bounded memory.
            columns: What to rank. By default all numbers and durations but `by` and `weight`.
            by: Fit a table for each group of these columns.
            knots: Keep at most so many knots for each column and group. By default, all.
            descending: Give rank 1 to the largest value, in all columns or in those named.
            max_error: Or keep few knots within this error, a share of all ranks such as 0.001.
            weight: The column of row weights.
            unseen: What a new group gets: an `error`, the ranks of all groups `pooled`, or
                `missing` values.

        Example:
            >>> batches = (np.arange(1000.0) + start for start in (0, 1000))
            >>> RankTable.fit(batches, knots=10).apply([499.0], "uniform").tolist()
            [0.24975]
        """
        recipe = Recipe(
            columns=None if columns is None else names(columns),
            by=names(by),
            knots=knots.item() if isinstance(knots, np.generic) else knots,
            descending=directions(descending),
            max_error=None if max_error is None else float(max_error),
            weight=None if weight is None else str(weight),
            unseen=unseen,
        )
        return cls(*fit_curves(frame, recipe))

    def apply(
        self,
        frame: Data,
        output: Output = "rank",
        *,
        columns: Labels | None = None,
        suffix: str = "",
        drift: Drift | None = None,
    ) -> Data:
        """Replace features by their ranks. A lazy frame stays lazy.

        Args:
            frame: The rows, with the columns to rank and the table's `by` columns.
            output: `rank` from 1 to n, `uniform` for `(rank - 0.5) / n`, or its `normal` score.
            columns: Rank only these of the table's columns.
            suffix: Keep the features, and add their ranks under names that end in this.
            drift: Counts the values on the way, which spares reading them twice.

        Example:
            >>> frame = pl.DataFrame({"size": [30, 10]})
            >>> RankTable.fit(frame).apply(frame, suffix="_rank").rows(named=True)
            [{'size': 30, 'size_rank': 2.0}, {'size': 10, 'size_rank': 1.0}]
        """
        check_choice("output", output, Output)
        columns = chosen_columns(self.columns, columns)
        rows = self._open(frame, columns)
        rows.check_suffix(columns, suffix)
        if isinstance(rows, LazyFrame):
            self.apply(pl.DataFrame(schema=rows.schema), columns=columns, drift=drift)  # types
            ranks = self.expressions(output, columns=columns, suffix=suffix, drift=drift)
            return cast(Data, rows.data.with_columns(ranks))
        curves, values = [self._curves[name] for name in columns], list(map(rows.column, columns))
        block = look_up(curves, values, self._header.grouping.of(rows), output, drift)
        return cast(Data, rows.with_block(columns, block, suffix))

    def expressions(
        self,
        output: Output = "rank",
        *,
        columns: Labels | None = None,
        suffix: str = "",
        drift: Drift | None = None,
    ) -> list[pl.Expr]:
        """A polars expression for each column, which gives what `apply` gives.

        Example:
            >>> frame = pl.DataFrame({"size": [30, 10, 20]})
            >>> (size,) = RankTable.fit(frame).expressions("uniform")
            >>> frame.filter(size > 0.6).rows()
            [(30,)]
        """
        check_choice("output", output, Output)

        def rank(curve: Curve, values: Column, groups: Groups) -> Column:
            return cast(Column, look_up([curve], [values], groups, output, drift)[0])

        ranks = self._expressions(chosen_columns(self.columns, columns), rank)
        return [each.name.suffix(suffix) for each in ranks] if suffix else ranks

    def to_sql(
        self,
        dialect: Dialect,
        source: str | Sequence[str] = "t",
        output: Output = "rank",
        *,
        columns: Labels | None = None,
        suffix: str = "",
        keep: Labels | None = None,
    ) -> str:
        """One SELECT that gives what `apply` gives. All names are quoted.

        Args:
            dialect: `duckdb` or `postgres`.
            source: The name of a table or a view, or its parts, such as `("sales", "week")`.
            output, columns, suffix: As for `apply`.
            keep: The source's columns to put in the result beside the ranks. By default all;
                but for Postgres without a suffix, the training data's other columns.

        Example:
            >>> import duckdb
            >>> query = RankTable.fit(pl.DataFrame({"x": [10, 20]})).to_sql("duckdb", "new")
            >>> duckdb.sql(f"WITH new AS (SELECT 15 AS x) {query}").fetchall()
            [(1.5,)]
        """
        check_choice("dialect", dialect, Dialect)
        check_choice("output", output, Output)
        curves = [self._curves[name] for name in chosen_columns(self.columns, columns)]
        if keep is None and dialect == "postgres" and not suffix:  # it has no `* REPLACE`
            left_out = {*self.columns, self.recipe.weight} - {curve.name for curve in curves}
            keep = [name for name in self._header.inputs if name not in left_out]
        parts = [source] if isinstance(source, str) else source
        kept = None if keep is None else names(keep)
        return to_select(curves, self._header.grouping, dialect, parts, output, suffix, kept)

    @staticmethod
    def walk_forward(
        frame: Data,
        time: str | int = "date",
        window: int | None = None,
        by: Labels | None = None,
        output: Output = "rank",
        *,
        columns: Labels | None = None,
        descending: bool | Labels = False,
        suffix: str = "",
    ) -> Data:
        """Rank each period by the exact table of the periods before it.

        The result is that of a loop of `fit` and `apply`. Rows keep their order. A row whose group
        has no values in its window, as in the first period, gets NaN.

        Args:
            frame: The rows of all periods, in any order.
            time: The column whose distinct values are the periods: dates, times, numbers, or
                text that starts with the year, such as `2027-W05`.
            window: How many earlier periods count. By default, all.
            by, columns, descending: As for `fit`.
            output, suffix: As for `apply`.

        Example:
            >>> panel = pl.DataFrame({"year": [2025, 2025, 2026], "size": [10, 20, 15]})
            >>> RankTable.walk_forward(panel, time="year")["size"].to_list()
            [nan, nan, 1.5]
        """
        return _by_period(frame, Walk(str(time), window), by, output, columns, descending, suffix)

    @staticmethod
    def within(
        frame: Data,
        time: str | int = "date",
        by: Labels | None = None,
        output: Output = "rank",
        *,
        columns: Labels | None = None,
        descending: bool | Labels = False,
        suffix: str = "",
    ) -> Data:
        """Rank each period's values among themselves. The arguments are those of `walk_forward`.

        Example:
            >>> panel = pl.DataFrame({"year": [2025, 2025, 2026], "size": [20, 10, 15]})
            >>> RankTable.within(panel, time="year")["size"].to_list()
            [2.0, 1.0, 1.0]
        """
        walk = Walk(str(time), within=True)
        return _by_period(frame, walk, by, output, columns, descending, suffix)

    def inverse(
        self, frame: Data, output: Output = "rank", *, columns: Labels | None = None
    ) -> Data:
        """Undo `apply`: replace ranks or scores by the values that have them.

        Example:
            >>> RankTable.fit([10, 20]).inverse([1.5]).tolist()
            [15.0]
        """
        check_choice("output", output, Output)
        columns = chosen_columns(self.columns, columns)
        rows = self._open(frame, columns)

        @np.errstate(all="ignore")
        def invert(curve: Curve, ranks: Column, groups: Groups) -> Column:
            return curve.invert(floats(curve.name, ranks), groups, output)

        if isinstance(rows, LazyFrame):
            return cast(Data, rows.data.with_columns(self._expressions(columns, invert)))
        groups = self._header.grouping.of(rows)
        values = on_cores(
            lambda name: invert(self._curves[name], rows.column(name), groups),
            columns,
            len(rows) * len(columns) > WORTH_THREADS,
        )
        return cast(Data, rows.with_columns(dict(zip(columns, values, strict=True)), ""))

    def drift(self, frame: object) -> pl.DataFrame:
        """For each column, the values missing and out of range, and the distance from training.

        Example:
            >>> RankTable.fit([10, 20]).drift([5, 15])["below"].item()
            1
        """
        drift, curves = Drift(), list(self._curves.values())
        for batch in self._open(frame, self.columns).batches([*self.columns, *self.recipe.keys]):
            values = list(map(batch.column, self.columns))
            look_up(curves, values, self._header.grouping.of(batch), "rank", drift)
        return drift.table

    @property
    def error(self) -> float:
        """The most that any value's rank differs from the exact one, as a share of all ranks."""
        return max(curve.error for curve in self._curves.values())

    @property
    def summary(self) -> pl.DataFrame:
        """For each column: its kind, direction, training weight, groups, knots and error."""
        groups = len(self._header.grouping.numbers)
        return pl.DataFrame([curve.summary(groups) for curve in self._curves.values()])

    def knots(self, column: str | int) -> pl.DataFrame:
        """A column's knots: group, the `by` columns, value and rank."""
        (name,) = chosen_columns(self.columns, column)
        return self._curves[name].rows(self._header.grouping.table)

    def save(self, path: str | PathLike[str] | io.Url) -> None:
        """Write the table as a Parquet file at a path or a URL, whole or not at all."""
        write_curves(io.locate(path), self._header, self._curves.values())

    @classmethod
    def load(cls, path: str | PathLike[str] | io.Url) -> "RankTable":
        """Read a table that `save` or `rankwalk fit` wrote, from a path or a URL."""
        saved = TableFile(path)
        return cls(saved.header, saved.curves(list(saved.knots)))

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, RankTable):
            return NotImplemented
        return (
            self.recipe.keys == other.recipe.keys
            and self.summary.equals(other.summary)
            and all(self.knots(name).equals(other.knots(name)) for name in self.columns)
        )

    def __repr__(self) -> str:
        return f"RankTable(columns={self.columns}, by={self.recipe.keys}, error={self.error:.3g})"

    def _open(self, data: object, columns: tuple[str, ...]) -> Frame:
        frame = open_frame(data, self._header.inputs, columns)
        frame.require((*columns, *self.recipe.keys))
        return frame

    def _expressions(
        self, columns: tuple[str, ...], change: Callable[[Curve, Column, Groups], Column]
    ) -> list[pl.Expr]:
        return [expression(self._curves[name], self._header.grouping, change) for name in columns]


def _by_period(
    data: Data,
    walk: Walk,
    by: Labels | None,
    output: Output,
    columns: Labels | None,
    descending: bool | Labels,
    suffix: str,
) -> Data:
    check_choice("output", output, Output)
    chosen = None if columns is None else names(columns)
    recipe = Recipe(chosen, names(by), descending=directions(descending))

    def rank(rows: Any) -> Any:
        return rank_periods(open_frame(rows), walk, recipe, output, suffix)

    if isinstance(data, pl.LazyFrame):
        schema = rank(pl.DataFrame(schema=data.collect_schema())).schema
        return cast(Data, data.map_batches(rank, schema=schema))
    return cast(Data, rank(data))
