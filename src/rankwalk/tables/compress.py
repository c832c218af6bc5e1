"""Choose the knots of a compact table.

Segments are split where their error is largest, as by Douglas and Peucker (1973), "Algorithms for
the reduction of the number of points required to represent a digitized line or its caricature".
The compact curve runs through some of the exact one's knots, so the two differ most at one of
those: an error measured on the training values holds for every value between them too.
"""

from itertools import pairwise

import numpy as np

from rankwalk.tables.interpolation import Knots, interpolate, slopes_between
from rankwalk.tables.numbers import Array, Numbers, gap

_CHUNK = 2**16  # values that stay in the processor's cache
_FEW_KNOTS = 300  # placing knots one by one halves the error, at 50 microseconds for each


def compress(
    exact: Knots, totals: Array, knots: int | None, max_error: float | None
) -> tuple[Knots, float]:
    """At most `knots` knots a group, or few that keep within `max_error`; and their real error."""
    sizes = np.diff(exact.starts)
    if not max_error and (not knots or sizes.max() <= knots):
        return exact, 0.0
    ends = _ends(exact)
    if knots:
        # Ranks wander by about the root of a segment's length, so finer detail is noise.
        candidates = _candidates(exact, ends, int(np.sqrt(sizes.mean() / knots)), knots)
        rough = exact.subset(candidates)
        kept = _seeds(rough, candidates.searchsorted(ends), int(knots), sizes)
        kept = _split(rough, kept, np.zeros(len(totals)), knots)
        if knots * len(totals) <= _FEW_KNOTS:
            kept = _split(rough, _respaced(rough, kept, knots), np.zeros(len(totals)), knots)
        kept = candidates[kept]
    else:
        allowed = totals * (max_error or 0) * (1 - 1e-6)  # `_worst` may be this much short
        candidates = _candidates(exact, ends, int(sizes.mean() * (max_error or 0) / 32), 0)
        kept = _split(exact.subset(candidates), candidates.searchsorted(ends), allowed * 0.95)
        kept = _split(exact, candidates[kept], allowed)
    compact = exact.subset(kept)
    errors = np.maximum.reduceat(_errors(exact, kept), compact.starts[:-1])
    return compact, float(np.nan_to_num(errors / totals).max())


def _ends(exact: Knots) -> Array:
    """The knots that must stay: each group's ends, and its finite ends if those are infinite."""
    first, last = exact.starts[:-1], exact.starts[1:] - 1
    inner_first = np.minimum(first + np.isinf(exact.least), last)
    inner_last = np.maximum(last - np.isinf(exact.most), first)
    return np.unique(np.concatenate([first, inner_first, inner_last, last]))


def _candidates(exact: Knots, ends: Array, stride: int, knots: int) -> Array:
    """Every `stride`th knot, both sides of every large tie, and all of a small group."""
    if stride < 3:
        return np.arange(len(exact))
    chosen = np.zeros(len(exact), bool)
    chosen[::stride] = chosen[ends] = True
    sizes = np.diff(exact.starts)
    if (small := sizes < knots * stride**2 / 4).any():
        chosen |= np.repeat(small, sizes)
    rises = np.nan_to_num(np.diff(exact.positions[::stride]))
    ties = np.flatnonzero(rises > 2 * np.median(rises[:: len(rises) // 999 + 1]))
    # Where two groups meet, the positions start again and would hide a tie.
    strides = np.concatenate([ties, ends // stride, (ends - 1) // stride])
    chosen.put(strides[:, None] * stride + np.arange(stride), True, mode="clip")
    return np.flatnonzero(chosen)


def _seeds(rough: Knots, ends: Array, knots: int, sizes: Array) -> Array:
    """The ends and some evenly spaced knots, which spare the first and dearest splits."""
    # With few values for each knot the error is mostly noise, which no placing can follow.
    count = knots // 2 if sizes.mean() < 200 * knots and knots > 8 else knots // 8
    steps = np.diff(rough.starts)[:, None] * np.arange(count) // max(count, 1)
    kept = np.zeros(len(rough), bool)
    kept[ends] = kept[rough.starts[:-1, None] + steps] = True
    return np.flatnonzero(kept)


def _split(exact: Knots, kept: Array, allowed: Array, knots: int | None = None) -> Array:
    """Add knots in all groups at once, until each is within its allowed error or has `knots`."""
    is_kept, sizes = np.zeros(len(exact), bool), np.diff(kept.searchsorted(exact.starts))
    is_kept[kept], room = True, (knots or len(exact)) - sizes
    lefts, rights, groups = kept[:-1], kept[1:], np.repeat(np.arange(len(sizes)), sizes)[:-1]
    segments = [lefts, rights, groups, *_worst(exact, lefts, rights)]
    while True:
        lefts, rights, groups, errors, points = segments
        is_open = errors > np.where(room > 0, allowed, np.inf).take(groups)
        chosen = _affordable(errors, groups, room) if knots else np.flatnonzero(is_open)
        chosen = chosen[is_open[chosen]]
        if not len(chosen):
            return np.flatnonzero(is_kept)
        is_kept[points[chosen]], is_open[chosen] = True, False
        room -= np.bincount(groups[chosen], minlength=len(room))
        halves = [
            np.append(lefts[chosen], points[chosen]),
            np.append(points[chosen], rights[chosen]),
        ]
        halves += [np.tile(groups[chosen], 2), *_worst(exact, *halves)]
        waiting = np.flatnonzero(is_open)
        segments = [np.append(old[waiting], new) for old, new in zip(segments, halves, strict=True)]


def _affordable(errors: Array, groups: Array, room: Array) -> Array:
    """Each group's worst segments, but no more than half of the knots that it has left."""
    largest = np.zeros(len(room))
    np.maximum.at(largest, groups, errors)
    shares = errors / largest.take(groups)
    # A split leaves a quarter of a smooth error, so segments far below the worst can wait.
    rivals = np.flatnonzero(shares > 0.4)
    rivals = rivals[(groups[rivals] - shares[rivals]).argsort()]
    counts = np.bincount(groups[rivals], minlength=len(room))
    limits = np.cumsum(counts) - counts + (room + 1) // 2
    return rivals[np.arange(len(rivals)) < np.repeat(limits, counts)]


def _respaced(exact: Knots, kept: Array, knots: int) -> Array:
    """Bisect for the least error that `knots` knots, each as far on as possible, can keep to."""
    errors, ends, paths = _errors(exact, kept), _ends(exact), []
    for start, stop in pairwise(exact.starts):
        inside = (kept >= start) & (kept < stop)
        best, high = kept[inside], errors[inside].max()
        low, fixed = high / 3, ends[(ends >= start) & (ends < stop)]
        while high > 1.15 * low:
            error = np.sqrt(low) * np.sqrt(high)
            if (path := _longest_steps(exact, fixed, error, knots)) is None:
                low = error
            else:
                best, high = path, error
        paths.append(best)
    return np.concatenate(paths)


def _longest_steps(exact: Knots, fixed: Array, error: float, knots: int) -> Array | None:
    """Step each time to the farthest knot within `error`; None if `knots` do not suffice."""
    path, reach = [int(fixed[0])], 64
    for goal in fixed[1:].tolist():
        while (here := path[-1]) < goal:
            if len(path) >= knots:
                return None
            ahead = slice(here + 1, min(here + reach, goal) + 1)
            runs = gap(exact.values[ahead], exact.values[here : here + 1])
            slopes, play = (exact.positions[ahead] - exact.positions[here]) / runs, error / runs
            floor = np.maximum.accumulate(slopes - play)
            ceiling = np.minimum.accumulate(slopes + play)
            if floor[-1] <= ceiling[-1] and ahead.stop <= goal:
                reach *= 3
                continue
            fitting = ((floor <= slopes) & (slopes <= ceiling) & (floor < ceiling)).nonzero()[0]
            step = int(fitting[-1]) + 1 if len(fitting) else 1
            path.append(here + step)
            reach = max(2 * step, 128)
    return np.array(path)


def _errors(exact: Knots, kept: Array) -> Array:
    """The largest error from each kept knot to the next."""
    errors = np.zeros(len(kept))
    for part in _chunks(np.diff(kept)):
        lefts, rights = kept[part], kept[1:][part]
        misses = _misses(exact, lefts, rights, slice(lefts[0], rights[-1]))
        errors[part] = np.maximum.reduceat(misses, lefts - lefts[0])
    return np.nan_to_num(errors)


def _worst(exact: Knots, lefts: Array, rights: Array) -> tuple[Array, Array]:
    """For any segments: the largest error, and the knot that has it."""
    errors, worst, lengths = np.zeros(len(lefts)), lefts.copy(), rights - lefts
    for part in _chunks(lengths):
        offsets = np.cumsum(lengths[part]) - lengths[part]
        points = np.repeat(lefts[part] - offsets, lengths[part])
        points += np.arange(len(points))
        misses = _misses(exact, lefts[part], rights[part], points)
        # With a point's place in the lowest bits of its error, one maximum finds both.
        places = (1 << len(points).bit_length()) - 1
        packed = (misses.view(np.int64) & ~places) | np.arange(len(points))
        largest = np.maximum.reduceat(packed, offsets) & places
        errors[part], worst[part] = misses[largest], points[largest]
    return np.nan_to_num(errors), worst


def _chunks(lengths: Array) -> list[slice]:
    firsts = np.flatnonzero(np.diff(np.cumsum(lengths) // _CHUNK, prepend=-1))
    return [slice(start, stop) for start, stop in pairwise([*firsts, len(lengths)])]


def _misses(exact: Knots, lefts: Array, rights: Array, points: Array | slice) -> Array:
    """The error at each of the points, which run from each left knot to before its right one."""
    lengths = rights - lefts
    rights = rights - (lengths == 1)  # the next knot may be another group's
    left, right = exact.values.take(lefts), exact.values.take(rights)
    low, high = exact.positions.take(lefts), exact.positions.take(rights)
    slopes = slopes_between(left, right, low, high)
    if np.isfinite(slopes * gap(right, left)).all():
        misses = gap(exact.values[points], left.repeat(lengths))
        misses *= slopes.repeat(lengths)
        misses += low.repeat(lengths)
    else:
        ends = (end.repeat(lengths) for end in (left, right, low, high))
        misses = interpolate(Numbers(exact.values[points]), *ends)
    misses -= exact.positions[points]
    return np.abs(misses, out=misses)
