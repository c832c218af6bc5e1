"""The rank table."""

from collections.abc import Callable, Iterable
from functools import cached_property, partial
from os import PathLike
from pathlib import Path
from typing import Any, TypeVar, cast

import numpy as np
import polars as pl

from rankwalk.tables.curve import Curve
from rankwalk.tables.drift import Drift
from rankwalk.tables.fitting import fit_curves
from rankwalk.tables.frames import Frame, LazyFrame, open_frame
from rankwalk.tables.groups import Header
from rankwalk.tables.lookup import FEW_ROWS, look_up, look_up_stacked, read_columns, stack
from rankwalk.tables.numbers import Array, floats
from rankwalk.tables.recipe import Output, Recipe, Unseen, check_choice, names
from rankwalk.tables.storage import TableFile, write_curves
from rankwalk.tables.threads import spread

Data = TypeVar("Data")
Labels = str | int | Iterable[str | int]


class RankTable:
    """Ranks for new values, read off the ranks of training data.

    Every method takes a polars frame (lazy too), a pandas frame, an Arrow table, a NumPy array
    or a single column of any of them, and gives back the same kind.
    """

    def __init__(self, header: Header, curves: Iterable[Curve]) -> None:
        self._header, self._curves = header, list(curves)
        self.columns = tuple(curve.name for curve in self._curves)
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
        """Fit on `columns`, by default all of numbers or dates, with a table for each `by` group.

        The table is exact unless it is held to `knots` knots, or to the fewest that keep within
        `max_error`, a share of all ranks. `weight` names a column of row weights. `unseen` says
        what a new group gets: an error, the ranks of all groups pooled, or missing values.
        """
        recipe = Recipe(
            columns=None if columns is None else names(columns),
            by=names(by),
            knots=knots.item() if isinstance(knots, np.generic) else knots,
            descending=bool(descending)
            if isinstance(descending, bool | np.bool_)
            else names(descending),
            max_error=None if max_error is None else float(max_error),
            weight=None if weight is None else str(weight),
            unseen=unseen,
        )
        return cls(*fit_curves(open_frame(frame)[0], recipe))

    def apply(self, frame: Data, output: Output = "rank", *, drift: Drift | None = None) -> Data:
        """Replace the table's columns by their `rank`, `uniform` or `normal` score.

        A `Drift` given here counts the values on the way, which spares reading them twice.
        """
        check_choice("output", output, Output)
        return self._transform(frame, partial(self._ranked, output=output, drift=drift))

    def inverse(self, frame: Data, output: Output = "rank") -> Data:
        """Undo `apply`: replace ranks or scores by the values that have them."""
        check_choice("output", output, Output)
        return self._transform(frame, partial(self._restored, output=output))

    def drift(self, frame: object) -> pl.DataFrame:
        """For each column, the values missing and out of range, and the distance from training."""
        drift = Drift()
        for batch in self._open(frame)[0].batches([*self.columns, *self.recipe.keys]):
            self._look_up(batch, "rank", drift)
        return drift.table

    @property
    def error(self) -> float:
        """The most that any value's rank differs from the exact one, as a share of all ranks."""
        return max(curve.error for curve in self._curves)

    @property
    def summary(self) -> pl.DataFrame:
        """For each column: its kind, direction, training weight, groups, knots and error."""
        groups = len(self._header.grouping.numbers)
        return pl.DataFrame([curve.summary(groups) for curve in self._curves])

    def knots(self, column: str | int) -> pl.DataFrame:
        """A column's curves: group, the `by` columns, value and rank."""
        Frame(None, self.columns).require([str(column)])
        curve = self._curves[self.columns.index(str(column))]
        return curve.knots(self._header.grouping.table)

    def save(self, path: str | PathLike[str]) -> None:
        """Write the table as a Parquet file, whole or not at all."""
        write_curves(Path(path), self._header, self._curves)

    @classmethod
    def load(cls, path: str | PathLike[str]) -> "RankTable":
        saved = TableFile(Path(path))
        return cls(saved.header, saved.curves)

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

    def _open(self, data: object) -> tuple[Frame, Callable[[Any], Any]]:
        frame, restore = open_frame(data, self._header.inputs, self.columns)
        frame.require((*self.columns, *self.recipe.keys))
        return frame, restore

    def _transform(self, data: Data, change: Callable[[Frame], Any]) -> Data:
        frame, restore = self._open(data)
        result = frame.map(change) if isinstance(frame, LazyFrame) else restore(change(frame))
        return cast(Data, result)

    @cached_property
    def _stacked(self) -> Curve | None:
        return stack(self._curves)

    def _look_up(self, frame: Frame, output: Output, drift: Drift | None) -> Array:
        columns, groups = read_columns(self._curves, frame), self._header.grouping.of(frame)
        if len(frame) <= FEW_ROWS and not drift and self._stacked:
            return look_up_stacked(self._stacked, columns, groups, output)
        return look_up(self._curves, columns, groups, output, drift)

    def _ranked(self, frame: Frame, output: Output, drift: Drift | None) -> Any:
        return frame.with_block(self.columns, self._look_up(frame, output, drift))

    def _restored(self, frame: Frame, output: Output) -> Any:
        groups = self._header.grouping.of(frame)

        def invert(curve: Curve) -> pl.Series:
            return curve.invert(floats(curve.name, frame.column(curve.name)), groups, output)

        columns = spread(invert, self._curves, len(frame) * len(self._curves))
        return frame.with_columns(dict(zip(self.columns, columns, strict=True)))
