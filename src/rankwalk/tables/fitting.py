"""Fit one curve for each column."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import pairwise

import numpy as np

from rankwalk.errors import InputError
from rankwalk.tables.compress import compress
from rankwalk.tables.curve import Curve
from rankwalk.tables.frames import Frame, LazyFrame
from rankwalk.tables.groups import Grouping, Header
from rankwalk.tables.line import Line
from rankwalk.tables.numbers import Array, Numbers, floats, training_numbers
from rankwalk.tables.recipe import Recipe, names
from rankwalk.tables.search import Groups
from rankwalk.tables.threads import spread

_PROFILE_ROWS = 20_000
_GOLDEN = 0.6180339887498949  # its multiples cover a range evenly, in step with no group size


def fit_curves(frame: Frame, recipe: Recipe) -> tuple[Header, Iterator[Curve]]:
    """The header and the curves. A lazy frame is read a column at a time, as curves are taken."""
    columns = _ranked_columns(frame, recipe)
    keyed = frame.collect(recipe.keys) if isinstance(frame, LazyFrame) and recipe.keys else frame
    grouping = Grouping.found_in(recipe, keyed)
    header = Header(recipe, grouping, tuple(frame.names))
    if not isinstance(frame, LazyFrame):
        return header, iter(_fit(frame, columns, recipe, grouping))
    # Keys and weights are read again each time: a query's row order may differ between runs.
    return header, (
        _fit(frame.collect([name, *recipe.unranked]), [name], recipe, grouping)[0]
        for name in columns
    )


def _ranked_columns(frame: Frame, recipe: Recipe) -> tuple[str, ...]:
    columns = names(recipe.columns)
    if recipe.columns is None:
        columns = tuple(
            name for name in frame.names if name not in recipe.unranked and frame.rankable(name)
        )
    frame.require((*columns, *recipe.unranked))
    if not columns:
        raise InputError("there is no column of numbers or dates to rank")
    for name in () if isinstance(recipe.descending, bool) else recipe.descending:
        if name not in columns:
            raise InputError(f"descending names {name!r}, which is not a ranked column")
    return columns


def _fit(frame: Frame, columns: Sequence[str], recipe: Recipe, grouping: Grouping) -> list[Curve]:
    if not len(frame):
        raise InputError("there are no rows to fit on")
    order, bounds = _grouped_rows(frame, recipe, grouping)
    weights = _weights(frame, recipe.weight)[order] if recipe.weight else None

    def fit_column(name: str) -> Curve:
        numbers, kind = training_numbers(name, frame.column(name))
        values, masses, edges = _sorted_rows(numbers.at(order), weights, bounds)
        del numbers
        sample = _sample(values, edges[: len(grouping.numbers) + 1])  # without the fallback group
        line, totals = _exact_line(values, masses, edges)
        error = 0.0
        if recipe.knots or recipe.max_error:
            line, error = compress(line, totals, recipe.knots, recipe.max_error)
        curve = Curve(name, kind, recipe.descends(name), line, totals, error)
        return replace(curve, profile=curve.tally(*sample, line(*sample)))

    return spread(fit_column, columns, len(frame) * len(columns))


def _sample(values: Array, bounds: Array) -> tuple[Numbers, Groups]:
    """Rows spread evenly over the sorted training data, for drift to be measured against."""
    rows = np.arange(min(bounds[-1], _PROFILE_ROWS))
    if bounds[-1] > _PROFILE_ROWS:
        rows = np.sort((rows * _GOLDEN % 1 * bounds[-1]).astype(np.intp))
    return Numbers(values[rows]), bounds.searchsorted(rows, "right") - 1 if len(bounds) > 2 else 0


def _grouped_rows(frame: Frame, recipe: Recipe, grouping: Grouping) -> tuple[Array | slice, Array]:
    """The rows group after group, and where each group starts."""
    rows = len(frame)
    if not recipe.keys:
        return slice(None), np.array([0, rows])
    groups = np.broadcast_to(grouping.of(frame), rows)
    order = np.argsort(groups.astype(np.min_scalar_type(grouping.count)), kind="stable")
    sizes = np.bincount(groups, minlength=grouping.count)
    if recipe.unseen == "pooled":
        order, sizes[-1] = np.concatenate([order, np.arange(rows)]), rows
    return order, np.concatenate([[0], np.cumsum(sizes)])


def _weights(frame: Frame, name: str) -> Array:
    weights = floats(name, frame.column(name))
    for row in np.flatnonzero(~((weights >= 0) & (weights < 1e290)))[:1]:
        found = "missing" if np.isnan(weights[row]) else weights[row]
        cause = f"the weight in column {name!r} is {found}; it must be a finite number, 0 or more"
        raise InputError(cause, place=f"data row {row + 1}")
    if not weights.any():
        raise InputError(f"every weight in column {name!r} is 0")
    return weights


def _sorted_rows(
    numbers: Numbers, weights: Array | None, bounds: Array
) -> tuple[Array, Array | None, Array]:
    """The rows that count, sorted within each group: values, weights and the groups' bounds."""
    values = np.array(numbers.values)
    dropped = numbers._replace(values=values).missing()
    if weights is not None:
        dropped |= weights == 0
    if dropped.any():
        values, weights = values[~dropped], None if weights is None else weights[~dropped]
        bounds = bounds - np.flatnonzero(dropped).searchsorted(bounds)
    spans = list(pairwise(bounds.tolist()))
    if weights is None:
        for start, stop in spans:
            values[start:stop].sort()
        return values, None, bounds
    order = np.concatenate([start + values[start:stop].argsort() for start, stop in spans])
    return values[order], weights[order], bounds


def _exact_line(values: Array, weights: Array | None, bounds: Array) -> tuple[Line, Array]:
    """A knot for each distinct value, at its mid-rank; and each group's total weight."""
    is_new = np.ones(len(values) + 1, bool)
    np.not_equal(values[1:], values[:-1], out=is_new[1:-1])
    is_new[bounds] = True
    edges = np.flatnonzero(is_new)
    starts = edges.searchsorted(bounds)
    if len(edges) <= len(values):
        values = values.take(edges[:-1])
    if weights is None:
        positions, totals = np.add(edges[:-1], edges[1:], dtype=float), np.diff(bounds) * 1.0
        positions /= 2
        if len(totals) > 1:
            positions -= np.repeat(bounds[:-1], np.diff(starts))
    else:
        positions, totals = _weighted_positions(np.add.reduceat(weights, edges[:-1]), starts)
    if values.dtype.kind == "f":
        values = values.astype(float, copy=False)
        values += 0.0  # turns -0.0 into 0.0
    if (empty := totals == 0).any():
        values = np.insert(values, starts[:-1][empty], 0)
        positions = np.insert(positions, starts[:-1][empty], np.nan)
        starts[1:] += np.cumsum(empty)
    return Line(values, positions, starts), totals


def _weighted_positions(masses: Array, starts: Array) -> tuple[Array, Array]:
    # A sum for each group: one running sum would drown a light group that follows a heavy one.
    positions, totals = masses / 2, np.zeros(len(starts) - 1)
    for group, (start, stop) in enumerate(pairwise(starts.tolist())):
        if start < stop:
            sums = masses[start:stop].cumsum()
            positions[start + 1 : stop] += sums[:-1]
            totals[group] = sums[-1]
    return positions, totals
