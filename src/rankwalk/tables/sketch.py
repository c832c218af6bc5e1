"""Summarise a column a batch at a time, with true bounds on every rank.

A sketch keeps some of the values, each with the weight seen at it. The weight of a dropped value
is booked twice: after the kept value below it, and before the kept value above it. Summing the
first gives an upper bound on any rank, and summing the second a lower bound. Sketches merge by
adding, so the bounds hold however the rows are ordered and cut into batches.

Greenwald and Khanna (2004), "Power-conserving computation of order-statistics over sensor
networks", merge and prune such summaries.
"""

from typing import NamedTuple

import numpy as np

from rankwalk.tables.bucket_index import binary_search
from rankwalk.tables.fitting import SortedColumn, knots_of, sums_before
from rankwalk.tables.groups import stable_order
from rankwalk.tables.interpolation import Knots
from rankwalk.tables.numbers import Array


class Sketch(NamedTuple):
    """Entries in order of value, with each group's together."""

    groups: Array
    values: Array
    weight: Array
    before: Array
    after: Array
    opens: Array  # its running sum is positive where values were dropped before the next entry
    rows: Array  # at the value and dropped after it

    @classmethod
    def of(cls, column: SortedColumn, numbers: Array) -> "Sketch":
        """All of a batch, whose groups are to have these numbers."""
        values, edges = column.distinct()
        rows, none = np.diff(edges), np.zeros(len(values))
        weight = (
            rows * 1.0 if column.weights is None else np.add.reduceat(column.weights, edges[:-1])
        )
        groups = np.repeat(numbers, np.diff(edges.searchsorted(column.bounds)))
        return cls(groups, values, weight, none, none, none, rows)

    def merged(self, other: "Sketch") -> "Sketch":
        if not len(other.values) or not len(self.values):
            return max(self, other, key=lambda sketch: len(sketch.values))
        both = Sketch(*map(np.concatenate, zip(self, other, strict=True)))
        order = both.values.argsort(kind="stable")
        order = order[stable_order(both.groups[order])]
        groups, values, *sums = (each[order] for each in both)
        is_new = np.append(True, (groups[1:] != groups[:-1]) | (values[1:] != values[:-1]))
        firsts = np.flatnonzero(is_new)
        return Sketch(groups[firsts], values[firsts], *(np.add.reduceat(s, firsts) for s in sums))

    def pruned(self, size: float, pinned: "Sketch | None") -> "Sketch":
        """About `size` entries a group, evenly by weight.

        The ends stay, and the neighbours of large ties, since ranks rise steeply beside those.
        `pinned` has ties that are large in all the data, even if not here.
        """
        starts = np.flatnonzero(np.diff(self.groups, prepend=-1, append=-1))
        sizes = np.diff(starts)
        if sizes.max(initial=0) <= size:
            return self
        weights = self.weight + (self.before + self.after) / 2
        step = np.repeat(np.add.reduceat(weights, starts[:-1]) / size, sizes)
        keep = np.diff(np.floor(np.cumsum(weights / step)), prepend=-1) > 0
        keep |= np.repeat(sizes <= size, sizes)
        centres = [starts[:-1], starts[1:] - 1, np.flatnonzero(self.weight > step)]
        if pinned:
            present = self.groups[starts[:-1]]
            ties, order = pinned.at(np.isin(pinned.groups, present)), present.argsort()
            places = order[present.searchsorted(ties.groups, sorter=order)]
            centres.append(binary_search(self.values, starts, ties.values, places))
        keep.put(np.concatenate(centres)[:, None] + [-1, 0, 1], True, mode="clip")
        kept = np.flatnonzero(keep)
        dropped, has_gap = self.weight * ~keep, np.diff(kept, append=len(keep)) > 1
        return Sketch(
            self.groups[kept],
            self.values[kept],
            self.weight[kept],
            np.add.reduceat(self.before + dropped, np.append(0, kept[:-1] + 1)),
            np.add.reduceat(self.after + dropped, kept),
            np.add.reduceat(self.opens, kept) + np.diff(has_gap * 1, prepend=0),
            np.add.reduceat(self.rows, kept),
        )

    def at(self, entries: Array) -> "Sketch":
        return Sketch(*(each[entries] for each in self))


class Bounds:
    """What a sketch, with its groups in order, proves of the exact positions."""

    def __init__(self, sketch: Sketch, groups: int) -> None:
        self._sketch = sketch
        starts = sketch.groups.searchsorted(np.arange(groups + 1))
        least = sums_before(sketch.weight + sketch.before, starts)[0] + sketch.before
        most, self.totals = sums_before(sketch.weight + sketch.after, starts)
        self._least, self._most = least + sketch.weight / 2, most + sketch.weight / 2
        self.positions = (self._least + self._most) / 2
        self.knots: Knots = knots_of(sketch.values, self.positions, starts)

    def errors(self, positions: Array) -> Array:
        """How far a rising curve with these positions at the entries can be from the exact one.

        For each entry and the dropped values after it, as a share of all ranks.
        """
        sketch, half = self._sketch, self._sketch.weight / 2
        at_entry = np.maximum(positions - self._least, self._most - positions)
        too_high = np.roll(positions, -1) - (self._least + half)
        too_low = self._most + half + sketch.after - positions
        in_gap = np.maximum(too_high, too_low) * (np.cumsum(sketch.opens) > 0)
        errors: Array = np.maximum(at_entry, in_gap) / self.totals[sketch.groups]
        return errors
