"""Fit one curve for each column of a frame in memory."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from rankwalk.errors import InputError
from rankwalk.parallel import on_cores
from rankwalk.tables.compress import compress
from rankwalk.tables.curve import Curve
from rankwalk.tables.frames import Frame
from rankwalk.tables.groups import Grouping, stable_order
from rankwalk.tables.interpolation import Knots
from rankwalk.tables.lookup import WORTH_THREADS
from rankwalk.tables.numbers import Array, Groups, Kind, Numbers, floats, training_numbers
from rankwalk.tables.recipe import Recipe, names

_PROFILE_ROWS = 20_000  # measures the distance of drift to about 0.01
_GOLDEN_RATIO = 0.6180339887498949  # its multiples cover a range evenly, whatever the groups' sizes


def ranked_columns(frame: Frame, recipe: Recipe, *keys: str) -> tuple[str, ...]:
    """The columns that the recipe names, or else all features but the keys and the weight."""
    columns, unranked = names(recipe.columns), (*keys, *recipe.unranked)
    if recipe.columns is None:
        columns = tuple(name for name in frame.features() if name not in unranked)
    frame.require((*columns, *unranked))
    if not columns:
        raise InputError("there is no column of numbers to rank; name any dates or times to rank")
    for name in () if isinstance(recipe.descending, bool) else recipe.descending:
        if name not in columns:
            raise InputError(f"descending names {name!r}, which is not a ranked column")
    return columns


def run_edges(values: Array, bounds: Array) -> Array:
    """Where each run of equal values starts, and where the last ends. Runs stop at `bounds`."""
    is_new = np.ones(len(values) + 1, bool)
    np.not_equal(values[1:], values[:-1], out=is_new[1:-1])
    is_new[bounds] = True
    return np.flatnonzero(is_new)


class SortedColumn(NamedTuple):
    """The values that count, group after group from `bounds`, and in order within each."""

    kind: Kind
    values: Array
    weights: Array | None
    bounds: Array

    def distinct(self) -> tuple[Array, Array]:
        """The distinct values of each group, and the rows where their runs start and end."""
        edges = run_edges(self.values, self.bounds)
        values = self.values if len(edges) > len(self.values) else self.values.take(edges[:-1])
        if values.dtype.kind == "f":
            values = values.astype(float, copy=False)
            values += 0.0  # turns -0.0 into 0.0
        return values, edges


class TrainingRows:
    """A frame's rows by group. A pooled fallback holds all of them once more."""

    def __init__(self, frame: Frame, recipe: Recipe, grouping: Grouping, groups: Groups) -> None:
        self._frame, rows = frame, len(frame)
        self._order: Array | slice = slice(None)
        sizes = np.array([rows])
        if recipe.keys:
            groups = np.broadcast_to(groups, rows)
            self._order, sizes = stable_order(groups), np.bincount(groups, minlength=grouping.count)
            if recipe.unseen == "pooled":
                self._order, sizes[-1] = np.concatenate([self._order, np.arange(rows)]), rows
        self._bounds = np.concatenate([[0], np.cumsum(sizes)])
        self.weights = _weights(frame, recipe.weight)[self._order] if recipe.weight else None

    def sorted(self, name: str) -> SortedColumn:
        numbers, kind = training_numbers(name, self._frame.column(name))
        numbers = numbers.at(self._order)
        values, weights, bounds = numbers.values, self.weights, self._bounds
        dropped = numbers.missing() if weights is None else numbers.missing() | (weights == 0)
        if dropped.any():
            values, weights = values[~dropped], None if weights is None else weights[~dropped]
            bounds = bounds - np.flatnonzero(dropped).searchsorted(bounds)
        elif isinstance(self._order, slice):
            values = values.copy()
        spans = list(pairwise(bounds.tolist()))
        if weights is None:
            for start, stop in spans:
                values[start:stop].sort()
            return SortedColumn(kind, values, None, bounds)
        order = np.concatenate([start + values[start:stop].argsort() for start, stop in spans])
        return SortedColumn(kind, values[order], weights[order], bounds)


def fit_frame(
    frame: Frame, columns: Sequence[str], recipe: Recipe, grouping: Grouping, groups: Groups
) -> list[Curve]:
    if not len(frame):
        raise InputError("there are no rows to fit on")
    rows = TrainingRows(frame, recipe, grouping, groups)
    if rows.weights is not None and not rows.weights.any():
        raise InputError(f"every weight in column {recipe.weight!r} is 0")

    @np.errstate(all="ignore")
    def fit_column(name: str) -> Curve:
        column = rows.sorted(name)
        exact, totals = _exact_knots(column)
        knots, error = compress(exact, totals, recipe.knots, recipe.max_error)
        curve = Curve(name, column.kind, recipe.descends(name), knots, totals, error)
        sample = even_sample(column.bounds[len(grouping.numbers)])  # without the fallback
        groups = column.bounds.searchsorted(sample, "right") - 1 if recipe.keys else 0
        return with_profile(curve, column.values[sample], groups)

    return on_cores(fit_column, columns, len(frame) * len(columns) > WORTH_THREADS, "columns")


def even_sample(rows: int) -> Array:
    """Row numbers, spread evenly."""
    sample = np.arange(min(rows, _PROFILE_ROWS))
    return np.sort(sample * _GOLDEN_RATIO % 1 * rows).astype(int) if len(sample) < rows else sample


def with_profile(curve: Curve, sample: Array, groups: Groups) -> Curve:
    """The curve with the tally of some training values, for drift to be measured against."""
    positions = curve.knots.positions_of(Numbers(sample), groups)
    return replace(curve, profile=curve.tally(Numbers(sample), groups, positions))


def knots_of(values: Array, positions: Array, starts: Array) -> Knots:
    """Knots in which a group without values has a placeholder."""
    if (empty := starts[:-1] == starts[1:]).any():
        values = np.insert(values, starts[:-1][empty], 0)
        positions = np.insert(positions, starts[:-1][empty], np.nan)
        starts = starts + np.concatenate([[0], np.cumsum(empty)])
    return Knots(values, positions, starts)


def sums_before(weights: Array, starts: Array) -> tuple[Array, Array]:
    """The weight before each entry in its group, and each group's total."""
    # A sum for each group: one running sum would lose a light group that follows a heavy one.
    before, totals = np.zeros(len(weights)), np.zeros(len(starts) - 1)
    for group, (start, stop) in enumerate(pairwise(starts.tolist())):
        if start < stop:
            sums = weights[start:stop].cumsum()
            before[start + 1 : stop], totals[group] = sums[:-1], sums[-1]
    return before, totals


def _exact_knots(column: SortedColumn) -> tuple[Knots, Array]:
    """A knot for each distinct value, at its mid-rank; and each group's total weight."""
    values, edges = column.distinct()
    starts = edges.searchsorted(column.bounds)
    if column.weights is None:
        positions, totals = np.add(edges[:-1], edges[1:], dtype=float), np.diff(column.bounds) * 1.0
        positions /= 2
        if len(totals) > 1:
            positions -= np.repeat(column.bounds[:-1] * 1.0, np.diff(starts))
    else:
        weights = np.add.reduceat(column.weights, edges[:-1])
        positions, totals = sums_before(weights, starts)
        positions += weights / 2
    return knots_of(values, positions, starts), totals


def _weights(frame: Frame, name: str) -> Array:
    weights = floats(name, frame.column(name))
    for row in np.flatnonzero(~((weights >= 0) & (weights < 1e290)))[:1]:
        found = "missing" if np.isnan(weights[row]) else weights[row]
        cause = f"the weight in column {name!r} is {found}; it must be a finite number, 0 or more"
        raise InputError(cause, place=f"data row {row + 1}")
    return weights
