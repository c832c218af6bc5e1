"""Find the knot at or below each value.

The knots of all groups lie end to end, each group's in order, from `starts[g]` to `starts[g + 1]`.
"""

import numpy as np

from rankwalk.tables.numbers import Array, Groups, groups_at

# Signs and exponents of floats, in the order of the values that have them.
_EXPONENTS = np.concatenate([np.arange(4095, 2047, -1), np.arange(2048)])
_FRACTION_BITS = 32
# An index of about this many buckets stays in the processor's cache.
_CACHED_BUCKETS = 2**20


def binary_search(knots: Array, starts: Array, values: Array, groups: Groups) -> Array:
    """A value below its group's range gets the group's first knot."""
    if isinstance(groups, int):
        start = starts[groups]
        found: Array = knots[start + 1 : starts[groups + 1]].searchsorted(values, "right")
        return found + start if start else found
    found, last = starts.take(groups), starts[1:].take(groups) - 1
    for power in reversed(range(int((last - found).max(initial=0)).bit_length())):
        ahead = np.minimum(found + (1 << power), last)
        found += (ahead - found) * (knots.take(ahead) <= values)
    return found


class BucketIndex:
    """Search in about one comparison.

    A rising function puts values in buckets, and a table holds the last knot up to each bucket.
    The function cuts each power of two of the distance from a centre into equal buckets, in
    proportion to its knots. That suits heavy tails and narrow bands; buckets that are still
    crowded are cut again. A poor function costs time, but never changes a result.
    """

    def __init__(self, knots: Array, positions: Array, starts: Array) -> None:
        self._knots, self._starts = knots, starts
        self._least = knots.take(starts[:-1])
        count = len(starts) - 1
        groups = np.repeat(np.arange(count), np.diff(starts)) if count > 1 else 0
        self._shift, self._scale = _standardisation(knots, positions, starts)
        self._levels: list[tuple[Array, Array]] = []
        per_knot = np.clip(_CACHED_BUCKETS / len(knots), 2, 32)
        buckets, self._width = self._buckets(knots, groups), len(_EXPONENTS)
        # A further level costs every value 2 ns, and a crowded bucket costs its values 20.
        for level in range(3):
            crowds = np.bincount(buckets, minlength=self._width) / count
            is_crowded = crowds > (4 / np.sqrt(per_knot) + 1 if level else 0)
            if crowds[is_crowded].sum() * count < len(knots) / 10:
                break
            self._subdivide(np.where(is_crowded, np.ceil(crowds * per_knot), level > 0))
            buckets = self._buckets(knots, groups)
        self._last: Array | None = None
        # With many tiny groups the table would dwarf the knots, and a binary search is short.
        if self._width * count <= 4 * (len(knots) + _CACHED_BUCKETS):
            buckets[starts[:-1]] = 0
            buckets += groups * self._width
            numbers = np.arange(len(knots)) - starts[groups]  # within the group, to keep them small
            numbers = numbers.astype(np.min_scalar_type(numbers.max()))
            self._last = np.repeat(numbers, np.diff(buckets, append=self._width * count))

    def search(self, values: Array, groups: Groups) -> tuple[Array, Array]:
        """Each value's knot, by number and by value. Values below their group are raised to it."""
        if self._last is None:
            np.maximum(values, self._least[groups], out=values)
            found = binary_search(self._knots, self._starts, values, groups)
            return found, self._knots.take(found)
        buckets = self._buckets(values, groups)
        if len(self._least) > 1:
            buckets += groups * self._width
        found = self._last.take(buckets, mode="clip") + self._starts.take(groups, mode="wrap")
        left = self._knots.take(found, mode="wrap")  # the quickest mode; no index wraps
        if len(rows := (values < left).nonzero()[0]):
            groups = groups_at(groups, rows)
            values[rows] = early = np.maximum(values[rows], self._least[groups])
            found[rows] = corrected = self._step_back(early, groups, found[rows])
            left[rows] = self._knots.take(corrected)
        return found, left

    def _step_back(self, values: Array, groups: Groups, found: Array) -> Array:
        for _ in range(3):  # most buckets hold no more knots than this
            found -= self._knots.take(found) > values
        if len(rows := (self._knots.take(found) > values).nonzero()[0]):
            groups = groups_at(groups, rows)
            found[rows] = binary_search(self._knots, self._starts, values[rows], groups)
        return found

    def _buckets(self, values: Array, groups: Groups) -> Array:
        if self._scale is None:
            distances = values + self._shift
        else:
            distances = values + self._shift.take(groups, mode="wrap")
            distances *= self._scale.take(groups, mode="wrap")
        # Fixed-point numbers: a bucket, and the place within it. At first, exponent and mantissa.
        bits = distances.view(np.uint64)
        bits >>= 52 - _FRACTION_BITS
        places = bits.view(np.int64)
        for parts, offsets in self._levels:
            buckets = places >> _FRACTION_BITS
            places *= parts.take(buckets, mode="wrap")
            places += offsets.take(buckets, mode="wrap")
        places >>= _FRACTION_BITS
        return places

    def _subdivide(self, parts: Array) -> None:
        """Add a level that cuts each bucket into this many."""
        parts, buckets = parts.astype(np.int64), np.arange(self._width)
        order = buckets if self._levels else _EXPONENTS
        firsts = np.empty_like(parts)
        firsts[order] = np.cumsum(parts[order]) - parts[order]
        self._width = int(parts.sum()) + 1
        origins = firsts << _FRACTION_BITS
        if not self._levels:  # a negative float falls as its bits rise, so count from the end
            origins[2048:] += np.maximum((parts[2048:] << _FRACTION_BITS) - 1, 0)
            parts[2048:] *= -1
        self._levels.append((parts, origins - (buckets * parts << _FRACTION_BITS)))


def _standardisation(knots: Array, positions: Array, starts: Array) -> tuple[Array, Array | None]:
    """A shift that puts zero where values are densest; a scale too if the groups are unalike."""
    groups, shares = np.arange(len(starts) - 1)[:, None], np.linspace(0.02, 0.98, 17)
    wanted = positions[starts[1:] - 1, None] * shares
    picks = binary_search(positions, starts, wanted.ravel(), groups.repeat(len(shares)))
    inner = starts[groups] + (np.diff(starts)[groups] * [0.1, 0.9]).astype(np.intp)
    quantiles, ends = (
        knots[each].astype(float).clip(-1e100, 1e100)
        for each in (picks.reshape(wanted.shape), inner)
    )
    spreads = np.where(ends[:, 1] - ends[:, 0] > 1e-100, ends[:, 1] - ends[:, 0], 1)
    widths = np.median((quantiles[:, 2:] - quantiles[:, :-2]) / spreads[:, None], axis=0)
    centres = quantiles[:, widths.argmin() + 1]
    # Subtracted from 0.0, a shift is never -0.0, and so -0.0 and 0.0 fall together.
    low, high = np.quantile([centres, spreads], [0.1, 0.9], axis=1)
    if high[0] - low[0] <= low[1] and high[1] <= 3 * low[1]:
        return 0.0 - np.median(centres), None
    return 0.0 - centres, 1 / spreads
