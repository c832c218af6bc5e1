"""Find the knot at or below each value.

The knots of all groups lie end to end, each group's in order, from `starts[g]` to `starts[g + 1]`.
Every value given here is already clipped to its group's range.
"""

import numpy as np

from rankwalk.tables.numbers import Array, gap

Groups = int | Array  # each row's group, or the one group of all rows

_LARGEST = np.finfo(float).max
_CROWDED = -(2**30)
_FALLBACK_STEPS = 30  # a plain search costs about as much as this many steps of the index
# Binades (a sign and an exponent) in the order of their values, with the exponent of each.
_BINADES = np.concatenate([np.arange(4095, 2047, -1), np.arange(2048)])
_EXPONENTS = (_BINADES & 2047) - 1023
_DIVISIBLE = (_EXPONENTS > -960) & (_EXPONENTS < 1024)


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


class Cells:
    """A monotone map from values to small integers that spreads the knots about evenly.

    Each binade of `value - centre` is cut into equal cells, as many as its knots deserve. That
    suits heavy tails and data that spans zero; the centre opens up a narrow band far from zero.
    """

    def __init__(self, knots: Array, centre: float, cells: float) -> None:
        self._least, self._centre = knots.min(keepdims=True), centre
        counts = np.bincount(_binade(self._offsets(knots)), minlength=4096)[_BINADES]
        widths = np.ceil(counts * (cells / len(knots))) * _DIVISIBLE
        spans = widths + (counts > 0)
        starts = np.cumsum(spans) - spans
        scales, shifts = np.empty((2, 4096))
        scales[_BINADES] = np.ldexp(widths, -_EXPONENTS * _DIVISIBLE)
        shifts[_BINADES] = starts + np.where(_BINADES < 2048, -widths, 2 * widths)
        shifts[2048] = shifts[0]  # -0.0 is 0.0
        self._levels, self.count = [(scales, shifts)], int(spans.sum()) + 1

    def subdivide(self, parts: Array) -> None:
        """Cut each cell into this many, for clusters that are narrow for their binade."""
        starts = np.cumsum(parts) - parts
        self._levels.append((parts, starts - np.arange(self.count) * parts))
        self.count = int(parts.sum()) + 1

    def __call__(self, values: Array) -> Array:
        places = self._offsets(values)
        cells = _binade(places)
        for scales, shifts in self._levels:
            scaled = scales.take(cells, mode="clip")
            places = np.multiply(scaled, places, out=scaled)
            places += shifts.take(cells, mode="clip")
            np.copyto(cells, places, casting="unsafe")
        return cells

    def _offsets(self, values: Array) -> Array:
        if values.dtype.kind != "f":
            values = gap(values, self._least)
        return values - self._centre if self._centre else values


def _binade(values: Array) -> Array:
    return (values.view(np.uint64) >> 52).view(np.int64)


class Index:
    """Search in about one comparison: a value's cell tells the first knot that it can follow."""

    def __init__(self, knots: Array, starts: Array, positions: Array) -> None:
        self._knots, self._starts = knots, starts
        sizes = np.diff(starts)
        finite = knots.clip(-_LARGEST, _LARGEST) if knots.dtype.kind == "f" else knots
        per_knot = min(max(2**19 / len(knots), 1.5), 24)
        self._cells, cells = _spread_out(
            finite, per_knot / len(sizes), (3 if per_knot > 8 else 6) * len(sizes)
        )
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


def _spread_out(knots: Array, per_knot: float, crowd: int) -> tuple[Cells, Array]:
    """A map under which few knots share a cell with `crowd` others; and each knot's cell."""
    mapping = Cells(knots, _best_centre(knots), per_knot * len(knots))
    cells = mapping(knots)
    for _ in range(2):
        counts = np.bincount(cells, minlength=mapping.count)
        crowded = counts > crowd
        if counts[crowded].sum() < len(knots) / 8:
            break
        mapping.subdivide(np.where(crowded, np.ceil(counts * per_knot), 1))
        cells = mapping(knots)
    return mapping, cells


def _best_centre(knots: Array) -> float:
    """Zero, or else the median where that spreads a sample of the knots much better."""
    sample = np.unique(knots[:: len(knots) // 1024 + 1])
    middle = sample[len(sample) // 2 :][:1]
    median = float(
        (middle if knots.dtype.kind == "f" else gap(middle, knots.min(keepdims=True)))[0]
    )
    if abs(median) > 1e290:  # subtracting it could overflow
        return 0.0
    plain, centred = (
        np.log2(np.bincount(cells)[cells] + 1).mean()
        for cells in (Cells(sample, centre, 4 * len(sample))(sample) for centre in (0.0, median))
    )
    return median if centred < plain - 0.1 else 0.0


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
