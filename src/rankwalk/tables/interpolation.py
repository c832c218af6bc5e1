"""Straight lines between knots, from a value to its position in the training data.

A position is the weight below a value plus half its own. A result depends on its two knots alone,
so it is the same to the last bit in any batch. Callers silence NumPy's float warnings.
"""

from bisect import bisect_right
from functools import cached_property
from math import isfinite

import numpy as np

from rankwalk.tables.bucket_index import BucketIndex, binary_search
from rankwalk.tables.numbers import Array, Groups, Numbers, gap, groups_at

_TINY = np.finfo(float).tiny
_INDEXED_ROWS = 512  # below this, the index's many calls take longer than a binary search


def slopes_between(left: Array, right: Array, low: Array, high: Array) -> Array:
    """NaN where a slope would overflow, vanish, or by rounding overshoot the next knot."""
    widths = gap(right, left)
    slopes: Array = (high - low) / widths
    steep = np.flatnonzero(widths * slopes + low > high)
    slopes[steep] = np.nextafter(slopes[steep], 0)
    slopes[steep[widths[steep] * slopes[steep] + low[steep] > high[steep]]] = np.nan
    slopes[~((slopes >= _TINY) & (slopes < 1e308))] = np.nan
    slopes[low == high] = 0
    return slopes


def interpolate(numbers: Numbers, left: Array, right: Array, low: Array, high: Array) -> Array:
    """The positions of values that lie between knots at `left` and `right`, for any floats."""
    values, rest = numbers
    run = gap(values, left) if rest is None else gap(values, left) + rest
    positions: Array = run * slopes_between(left, right, low, high) + low
    if len(rows := np.flatnonzero(~np.isfinite(positions) & ~numbers.missing())):
        values, run, left, right, low, high = (
            each[rows] for each in (values, run, left, right, low, high)
        )
        width = gap(right, left)
        halved = (values / 2 - left / 2) / (right / 2 - left / 2)
        share = np.where(np.isinf(width), halved, run / width)
        # Next to an infinite knot, the line's limit is level with the finite one.
        share = np.where(np.isinf(left), np.where(np.isinf(right), 0.5, 1), share)
        inside = np.where(share < 1, np.minimum(low + share * (high - low), high), high)
        positions[rows] = np.where((values == left) & ~(run > 0), low, inside)
    return positions


class Knots:
    """The knots of each group in turn. A group without values has one, whose position is NaN."""

    def __init__(self, values: Array, positions: Array, starts: Array) -> None:
        self.values, self.positions, self.starts = values, positions, starts
        self.are_floats = values.dtype.kind == "f"
        self._index: BucketIndex | None = None
        self._rows_seen = 0

    def __len__(self) -> int:
        return len(self.values)

    @cached_property
    def least(self) -> Array:
        return self.values.take(self.starts[:-1])

    @cached_property
    def most(self) -> Array:
        return self.values.take(self.starts[1:] - 1)

    @cached_property
    def slopes(self) -> Array:
        values, positions = self.values, self.positions
        slopes = np.append(
            slopes_between(values[:-1], values[1:], positions[:-1], positions[1:]), 0
        )
        slopes[self.starts[1:] - 1] = 0
        return slopes

    @cached_property
    def _range(self) -> Array:
        return np.array([self.least.min(), self.most.max()])

    @cached_property
    def needs_care(self) -> bool:
        """Whether some knot or slope is beyond the range of floats."""
        span = gap(self._range[1:], self._range[:1])
        return bool(np.isnan(self.slopes).any() or not np.isfinite(span))

    def expect(self, rows: int) -> None:
        """Build the index once enough rows have come to repay it."""
        self._rows_seen += rows * (rows >= _INDEXED_ROWS)
        if not self._index and self._rows_seen > 16_384 + len(self) // 8:
            self._index = BucketIndex(self.values, self.positions, self.starts)

    def positions_of(self, numbers: Numbers, groups: Groups, out: Array | None = None) -> Array:
        """Values out of their group's range take the positions of its ends."""
        values, rest = numbers
        values = values.astype(self.values.dtype, copy=False)
        if rest is not None:
            rest = rest * (values >= self.least[groups])
        if self._index and len(values) >= _INDEXED_ROWS:
            values = values.clip(*self._range)
            found, left = self._index.search(values, groups)
        else:
            values = np.minimum(np.maximum(values, self.least[groups]), self._range[1])
            found = binary_search(self.values, self.starts, values, groups)
            left = self.values.take(found)
        rise = gap(values, left)
        if rest is not None:
            rise += rest
        rise *= self.slopes.take(found, mode="wrap")
        positions: Array = np.add(rise, self.positions.take(found, mode="wrap"), out=out)
        if self.needs_care and len(rows := np.flatnonzero(~np.isfinite(rise))):
            segments = self._segments(found[rows], groups_at(groups, rows))
            positions[rows] = interpolate(Numbers(values, rest).at(rows), *segments)
        return positions

    def position_of(self, value: float, group: int) -> float:
        """The same for one float, in a tenth of the time."""
        first, after = self.starts.item(group), self.starts.item(group + 1)
        knot = bisect_right(self.values.data, value, first + 1, after) - 1
        rise = max(value - self.values.item(knot), 0.0) * self.slopes.item(knot)
        if isfinite(rise):
            return float(rise + self.positions.item(knot))
        return float(self.positions_of(Numbers(np.array([value])), group)[0])

    def values_at(self, positions: Array, groups: Groups, slack: Array) -> Numbers:
        """The inverse. A position within `slack` of a knot gives that knot's value."""
        found = binary_search(self.positions, self.starts, positions, groups)
        left, right, low, high = self._segments(found, groups)
        positions = positions.clip(low, high)
        behind, ahead = positions - low, high - positions
        share = np.nan_to_num(behind / (behind + ahead))
        if left.dtype.kind == "f":
            ends = np.where(np.isinf(left), right, left), np.where(np.isinf(right), left, right)
            half = share * (ends[1] / 2 - ends[0] / 2)  # the whole width may overflow
            values = np.nan_to_num(ends[0] + half + half).clip(left, right)
        else:
            width = (right - left).view(np.uint64)
            steps = np.rint(share * width).clip(0, np.nextafter(2.0**64, 0)).astype(np.uint64)
            values = left + np.minimum(steps, width).view(left.dtype)
        nearest = np.where(behind <= ahead, left, right)
        values = np.where(np.minimum(behind, ahead) <= slack, nearest, values)
        return Numbers(values, positions * 0)

    def subset(self, kept: Array) -> "Knots":
        """Some of the knots, which include the first of every group."""
        return Knots(self.values[kept], self.positions[kept], kept.searchsorted(self.starts))

    def _segments(self, found: Array, groups: Groups) -> tuple[Array, Array, Array, Array]:
        """The values and the positions of these knots and of the next in their groups."""
        after = np.minimum(found + 1, self.starts[groups + 1] - 1)
        return self.values[found], self.values[after], self.positions[found], self.positions[after]
