"""Find the knot at or below each value.

The knots of all groups lie end to end, each group's in order, from `starts[g]` to `starts[g + 1]`.
Every value given here is already clipped to its group's range.
"""

import numpy as np

from rankwalk.tables.cells import spread_out
from rankwalk.tables.numbers import Array

Groups = int | Array  # each row's group, or the one group of all rows

_LARGEST = np.finfo(float).max
_CROWDED = -(2**30)
_FALLBACK_STEPS = 30  # a plain search costs about as much as this many steps of the index


def search(knots: Array, starts: Array, values: Array, groups: Groups) -> Array:
    """Plain binary search."""
    if isinstance(groups, int):
        start = starts[groups]
        found: Array = knots[start + 1 : starts[groups + 1]].searchsorted(values, "right")
        return found + start if start else found
    first, last = starts.take(groups), starts[1:].take(groups) - 1
    steps = int((last - first).max(initial=0)).bit_length()
    return _advance(knots, values, first, steps, last)


def _advance(knots: Array, values: Array, found: Array, steps: int, last: Array | None) -> Array:
    """Binary search without branches, over the 2**steps knots from `found` on."""
    for step in reversed(range(steps)):
        passed = knots[1 << step :].take(found, mode="clip") <= values
        if last is not None:
            passed &= found + (1 << step) <= last
        found += passed * (1 << step) if step else passed
    return found


class Index:
    """Search in about one comparison: a value's cell tells the first knot that it can follow."""

    def __init__(self, knots: Array, starts: Array, positions: Array) -> None:
        self._knots, self._starts = knots, starts
        sizes = np.diff(starts)
        finite = knots.clip(-_LARGEST, _LARGEST) if knots.dtype.kind == "f" else knots
        self._cells, cells = spread_out(finite, len(sizes))
        width = self._cells.count
        self._first: Array | None = None
        if width * len(sizes) > 8 * len(knots) + 2**22:
            return  # many tiny groups, for which the plain search is short
        if len(sizes) > 1:
            cells += np.repeat(np.arange(len(sizes)) * width, sizes)
        counts = np.bincount(cells, minlength=width * len(sizes))
        self._steps = _cheapest_steps(counts, cells, positions)
        first: Array = np.cumsum(counts, dtype=np.int32 if 2**17 < len(counts) < 2**30 else np.intp)
        first -= counts
        first -= 1
        by_group = first.reshape(-1, width)
        np.maximum(by_group, starts[:-1, None].astype(first.dtype), out=by_group)
        crowded = counts >= 2**self._steps
        first[crowded] = _CROWDED
        self._first, self._has_crowds = first, crowded.any()

    def search(self, values: Array, groups: Groups) -> Array:
        """As `search`, but the answer for an infinite or missing value means nothing."""
        if self._first is None:
            return search(self._knots, self._starts, values, groups)
        cells, last = self._cells(values), None
        if len(self._starts) > 2:
            cells += groups * self._cells.count
            last = self._starts[1:].take(groups) - 1
        found = self._first.take(cells, mode="clip").astype(np.intp, copy=False)
        found = _advance(self._knots, values, found, self._steps, last)
        if self._has_crowds and len(rows := (found < 0).nonzero()[0]):
            found[rows] = search(self._knots, self._starts, values[rows], groups_at(groups, rows))
        return found


def groups_at(groups: Groups, rows: slice | Array) -> Groups:
    return groups if isinstance(groups, int) else groups[rows]


def _cheapest_steps(counts: Array, cells: Array, positions: Array) -> int:
    """Weigh steps that every value takes against a plain search for those in crowded cells."""
    stride = len(cells) // 8192 + 1
    before = np.arange(1, len(cells), stride)
    traffic = np.nan_to_num(positions[before] - positions[before - 1]).clip(0)
    crowds = np.maximum(counts[cells[before]], counts[cells[before - 1]])
    choices = range(1, min(int(counts.max()).bit_length(), (len(cells) - 1).bit_length()) + 1)
    total = traffic.sum()
    costs = [n * total + _FALLBACK_STEPS * traffic[crowds >= 2**n].sum() for n in choices]
    return choices[np.argmin(costs)] if choices else 0
