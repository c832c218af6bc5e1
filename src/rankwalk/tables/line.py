"""Straight lines between knots: from a value to its position in the training data."""

from functools import cached_property

import numpy as np

from rankwalk.tables.numbers import Array, Numbers, gap
from rankwalk.tables.search import Groups, Index, groups_at, search

_TINY = np.finfo(float).tiny


class Line:
    """One rising line for each group. A position is the weight below a value plus half its own.

    A result depends on its two knots alone, so it is the same to the last bit in any batch and
    however the knots were found. Callers silence NumPy's float warnings.
    """

    def __init__(self, values: Array, positions: Array, starts: Array) -> None:
        self.values, self.positions, self.starts = values, positions, starts
        self._index: Index | None = None
        self._whole_positions: Array | None = None
        self._rows_seen = 0

    @cached_property
    def least(self) -> Array:
        return self.values.take(self.starts[:-1])

    @cached_property
    def most(self) -> Array:
        return self.values.take(self.starts[1:] - 1)

    @cached_property
    def _slopes(self) -> Array:
        """NaN where a slope would overflow, vanish, or by rounding overshoot the next knot."""
        low, high = self.positions[:-1], self.positions[1:]
        widths = gap(self.values[1:], self.values[:-1])
        slopes = np.zeros(len(self.values))
        inner = np.divide(high - low, widths, out=slopes[:-1])
        steep = np.flatnonzero(widths * inner + low > high)
        inner[steep] = np.nextafter(inner[steep], 0)
        inner[steep[widths[steep] * inner[steep] + low[steep] > high[steep]]] = np.nan
        inner[~((inner >= _TINY) & (inner < 1e308))] = np.nan
        slopes[self.starts[1:] - 1] = 0
        return slopes

    @cached_property
    def _is_awkward(self) -> bool:
        return bool(np.isnan(self._slopes).any() or np.isinf(self.values).any())

    def wants_index(self, rows: int) -> bool:
        """Whether, with these rows, enough have come to repay building the index."""
        self._rows_seen += rows
        return not self._index and rows >= 256 and self._rows_seen > 16_384 + len(self.values) // 8

    def build_index(self) -> None:
        self._whole_positions = self._tabulate_whole_numbers()
        self._index = Index(self.values, self.starts, self.positions)

    def _tabulate_whole_numbers(self) -> Array | None:
        """For counts, codes and dates: the position of every whole number in range."""
        least, most = self.values[[0, -1]].tolist()
        is_narrow = len(self.starts) == 2 and most - least < 2**16 and -(2**52) < least < 2**52
        if not is_narrow or (self.values % 1).any():
            return None
        return self(Numbers(np.arange(int(least), int(most) + 1)), 0)

    def __call__(self, numbers: Numbers, groups: Groups, out: Array | None = None) -> Array:
        """The positions of any values; those out of range take the ends'."""
        least, most = self.least[groups], self.most[groups]
        values, rest = numbers
        values = values.astype(self.values.dtype, copy=False)
        if rest is not None:
            rest = rest * (values >= least)
        if self._index and len(values) >= 256:
            values = values.clip(least, most)
            if self._whole_positions is not None and rest is None:
                whole = values.astype(np.intp)
                fractions = values - whole  # NaN where a value is missing
                if not np.fmax.reduce(np.abs(fractions, out=fractions)):
                    whole -= int(least)
                    return np.add(
                        self._whole_positions.take(whole, mode="clip"), fractions, out=out
                    )
            knots = self._index.search(values, groups)
        else:
            values = np.minimum(np.maximum(values, least), most)
            knots = search(self.values, self.starts, values, groups)
        return self.along(Numbers(values, rest), knots, groups, out)

    def along(
        self, numbers: Numbers, knots: Array, groups: Groups | None = None, out: Array | None = None
    ) -> Array:
        """The positions of values that follow the given knots."""
        rise = gap(numbers.values, self.values.take(knots, mode="clip"))
        if numbers.rest is not None:
            rise += numbers.rest
        rise *= self._slopes.take(knots, mode="clip")
        positions: Array = np.add(rise, self.positions.take(knots, mode="clip"), out=out)
        if self._is_awkward and len(rows := np.flatnonzero(~np.isfinite(rise) > numbers.missing())):
            numbers, knots = numbers.at(rows), knots[rows]
            if groups is not None:  # the index cannot place infinities
                knots = search(self.values, self.starts, numbers.values, groups_at(groups, rows))
            positions[rows] = self._carefully(numbers, knots)
        return positions

    def _carefully(self, numbers: Numbers, knots: Array) -> Array:
        values, rest = numbers
        left, right = self.values[knots], self.values.take(knots + 1, mode="clip")
        low, high = self.positions[knots], self.positions.take(knots + 1, mode="clip")
        run, width = gap(values, left) + (0 if rest is None else rest), gap(right, left)
        share = np.where(
            np.isinf(width), (values / 2 - left / 2) / (right / 2 - left / 2), run / width
        )
        # Next to an infinite knot, the line's limit is level with the finite one.
        share = np.where(np.isinf(left), np.where(np.isinf(right), 0.5, 1), share)
        positions = np.where(share < 1, np.minimum(low + share * (high - low), high), high)
        return np.where((values == left) & ~(run > 0), low, positions)

    def through(self, knots: Array) -> "Line":
        """The line through some of the knots, which include the ends of every group."""
        return Line(self.values[knots], self.positions[knots], knots.searchsorted(self.starts))

    def of_groups(self, first: int, after: int) -> "Line":
        starts = self.starts[first : after + 1]
        knots = slice(starts[0], starts[-1])
        return Line(self.values[knots], self.positions[knots], starts - starts[0])

    def invert(self, positions: Array, groups: Groups, slack: Array) -> Numbers:
        """The values at these positions. One within `slack` of a knot gives that knot's value."""
        first, last = self.starts[groups], self.starts[groups + 1] - 1
        positions = positions.clip(self.positions[first], self.positions[last])
        knots = np.minimum(search(self.positions, self.starts, positions, groups), last)
        after = np.minimum(knots + 1, last)
        behind, ahead = positions - self.positions[knots], self.positions[after] - positions
        left, right = self.values[knots], self.values[after]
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
