"""Monotone maps from values to small integers, the cells, that spread a line's knots evenly."""

import numpy as np

from rankwalk.tables.numbers import Array, gap

# Binades (a sign and an exponent) in the order of their values, with the exponent of each.
_BINADES = np.concatenate([np.arange(4095, 2047, -1), np.arange(2048)])
_EXPONENTS = (_BINADES & 2047) - 1023
_DIVISIBLE = (_EXPONENTS > -960) & (_EXPONENTS < 1024)


class LogCells:
    """The leading bits of `value - least + knee`: even below the knee, logarithmic above.

    The cheapest map, which suits all but two heavy tails and narrow clusters.
    """

    def __init__(self, least: float, most: float, knee: float, cells: int) -> None:
        self._offset = knee - least
        low, high = (np.array([least, most]) + self._offset).view(np.int64).tolist()
        self._shift = ((high - low) // cells).bit_length()
        self._first = low >> self._shift
        self.count = (high >> self._shift) - self._first + 1

    def __call__(self, values: Array) -> Array:
        cells: Array = (values + self._offset).view(np.int64)
        cells >>= self._shift
        cells -= self._first
        return cells


class BinadeCells:
    """A map that suits any knots.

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


def spread_out(knots: Array, groups: int) -> tuple[LogCells | BinadeCells, Array]:
    """A map under which few knots of a group share a cell; and each knot's cell."""
    per_knot = min(max(2**19 / len(knots), 1.5), 24)
    if groups == 1 and per_knot > 8 and (simple := _log_cells(knots)):
        return simple, simple(knots)
    mapping = BinadeCells(knots, _best_centre(knots), per_knot * len(knots) / groups)
    cells = mapping(knots)
    for _ in range(2):
        counts = np.bincount(cells, minlength=mapping.count)
        crowded = counts > (3 if per_knot > 8 else 6) * groups
        if counts[crowded].sum() < len(knots) / 8:
            break
        mapping.subdivide(np.where(crowded, np.ceil(counts * per_knot / groups), 1))
        cells = mapping(knots)
    return mapping, cells


def _log_cells(knots: Array) -> LogCells | None:
    """The best of a few knees, if it gives nearly every knot a cell of its own."""
    least, most = knots[[0, -1]].tolist()
    if knots.dtype.kind != "f" or not -1e290 < least < most < 1e290:
        return None
    knees = knots[[-1, len(knots) // 2, len(knots) // 8 + 1, len(knots) // 64 + 1]] - least
    maps = [LogCells(least, most, knee, 64 * len(knots)) for knee in knees]
    shared = [np.count_nonzero(np.diff(mapping(knots)) == 0) for mapping in maps]
    return maps[np.argmin(shared)] if min(shared) <= len(knots) / 100 else None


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
        for cells in (
            BinadeCells(sample, centre, 4 * len(sample))(sample) for centre in (0.0, median)
        )
    )
    return median if centred < plain - 0.1 else 0.0
