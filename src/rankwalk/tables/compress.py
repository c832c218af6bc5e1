"""Choose the knots of a compact table.

A compact line runs through some of the exact line's knots, so the two differ most at one of
those: an error measured on the training values holds for every value between them too.
"""

import numpy as np

from rankwalk.tables.line import Line
from rankwalk.tables.numbers import Array, Numbers, gap

_CHUNK = 1 << 15
_SCARCE = 300  # up to this many knots in all, placing them one by one is worth its time


def compress(
    exact: Line, totals: Array, knots: int | None, max_error: float | None
) -> tuple[Line, float]:
    """A line with at most `knots` knots a group, or within `max_error`; and its real error."""
    sizes = np.diff(exact.starts)
    if knots and sizes.max() <= knots:
        return exact, 0.0
    ends = _ends(exact)
    # Ranks wander by about the square root of a segment's length, so finer detail is noise.
    detail = np.sqrt(sizes.mean() / knots) / 2 if knots else sizes.mean() * (max_error or 0) / 32
    candidates = _candidates(exact, ends, int(detail), knots or 0)
    rough, kept = exact.through(candidates), candidates.searchsorted(ends)
    if knots:
        kept = _split(rough, kept, np.zeros(len(sizes)), knots)
        if len(kept) <= _SCARCE:
            kept = _tighten(rough, kept, knots)
        kept = candidates[kept]
    else:
        allowed = totals * (max_error or 0) * (1 - 1e-12)
        kept = _split(exact, candidates[_split(rough, kept, allowed * 0.95)], allowed)
    errors = np.maximum.reduceat(_segment_errors(exact, kept), kept.searchsorted(exact.starts[:-1]))
    return exact.through(kept), float(np.nan_to_num(errors / totals).max())


def _ends(line: Line) -> Array:
    """The knots that must stay: each group's ends, and its finite ends if those are infinite."""
    first, last = line.starts[:-1], line.starts[1:] - 1
    inner_first = np.minimum(first + np.isinf(line.least), last)
    inner_last = np.maximum(last - np.isinf(line.most), first)
    return np.unique(np.concatenate([first, inner_first, inner_last, last]))


def _candidates(line: Line, ends: Array, stride: int, knots: int) -> Array:
    """Every `stride`th knot, both sides of every large tie, and all of a small group."""
    if stride < 3:
        return np.arange(len(line.values))
    chosen = np.zeros(len(line.values), bool)
    chosen[::stride] = chosen[ends] = True
    sizes = np.diff(line.starts)
    if (small := sizes < knots * stride**2).any():
        chosen |= np.repeat(small, sizes)
    coarse = np.diff(line.positions[::stride])
    jumps = np.flatnonzero(coarse > 2 * np.nanmedian(coarse))
    chosen[(jumps[:, None] * stride + np.arange(stride)).ravel()] = True
    chosen[-stride:] = True
    return np.flatnonzero(chosen)


def _misses(line: Line, compact: Line, points: Array | slice, segments: Array) -> Array:
    misses = compact.along(Numbers(line.values[points]), segments)
    misses -= line.positions[points]
    return np.abs(misses, out=misses)


def _segment_errors(line: Line, kept: Array) -> Array:
    """The worst miss from each kept knot to the next."""
    compact, errors = line.through(kept), np.zeros(len(kept))
    for start in range(0, len(line.values), _CHUNK):
        stop = min(start + _CHUNK, len(line.values))
        first, after = kept.searchsorted([start, stop - 1], "right")
        edges = np.concatenate([[start], kept[first:after], [stop]])
        segments = np.arange(first - 1, after)
        misses = _misses(line, compact, slice(start, stop), np.repeat(segments, np.diff(edges)))
        errors[segments] = np.fmax(
            errors[segments], np.maximum.reduceat(misses, edges[:-1] - start)
        )
    return errors


def _worst_points(line: Line, kept: Array, segments: Array) -> tuple[Array, Array]:
    """The worst miss in each of these segments, and the point where it is."""
    lengths = kept[segments + 1] - kept[segments]
    offsets = np.cumsum(lengths) - lengths
    points = np.repeat(kept[segments] - offsets, lengths)
    points += np.arange(len(points))
    misses = _misses(line, line.through(kept), points, np.repeat(segments, lengths))
    errors = np.maximum.reduceat(misses, offsets)
    worst = np.flatnonzero(misses == np.repeat(errors, lengths))
    return errors, points[worst[worst.searchsorted(offsets)]]


def _split(line: Line, kept: Array, allowed: Array, knots: int | None = None) -> Array:
    """Add knots where the error is largest, in all groups at once, until allowed or spent."""
    errors, points = np.zeros(len(kept)), np.zeros_like(kept)
    fresh = np.flatnonzero(_segment_errors(line, kept) > 0)
    while len(fresh):
        errors[fresh], points[fresh] = _worst_points(line, kept, fresh)
        starts = kept.searchsorted(line.starts)
        sizes = np.diff(starts)
        split = errors > np.repeat(allowed, sizes)
        if knots:
            split &= _affordable(errors, starts, knots - sizes)
        places = np.flatnonzero(split)
        kept = np.insert(kept, places + 1, points[places])
        errors, points = np.insert(errors, places + 1, 0), np.insert(points, places + 1, 0)
        lefts = places + np.arange(len(places))
        fresh = np.column_stack([lefts, lefts + 1]).ravel()
    return kept


def _affordable(errors: Array, starts: Array, room: Array) -> Array:
    """Each group's worst segments: as many as half of the knots that it has left."""
    sizes = np.diff(starts)
    floors = np.where(room > 0, np.maximum.reduceat(errors, starts[:-1]) / 2, np.inf)
    chosen: Array = errors >= np.repeat(floors, sizes)
    quotas = (room + 1) // 2
    over = np.add.reduceat(chosen, starts[:-1], dtype=np.intp) > quotas
    rivals = np.flatnonzero(chosen & np.repeat(over, sizes))
    groups = starts.searchsorted(rivals, "right") - 1
    rivals = rivals[np.lexsort((-errors[rivals], groups))]
    chosen[rivals] = np.arange(len(groups)) - groups.searchsorted(groups) < quotas[groups]
    return chosen


def _tighten(line: Line, kept: Array, knots: int) -> Array:
    """Bisect for the least error that `knots` longest possible segments can keep to."""
    errors, ends, tightened = _segment_errors(line, kept), _ends(line), []
    for start, stop in zip(line.starts[:-1], line.starts[1:], strict=True):
        inside = (kept >= start) & (kept < stop)
        best, high = kept[inside], errors[inside].max()
        low, fixed = high / 3, ends[(ends >= start) & (ends < stop)]
        while high > 1.1 * low:
            error = np.sqrt(low) * np.sqrt(high)
            if (path := _stride_out(line, fixed, error, knots)) is None:
                low = error
            else:
                best, high = path, error
        tightened.append(best)
    return _split(line, np.concatenate(tightened), np.zeros(len(tightened)), knots)


def _stride_out(line: Line, fixed: Array, error: float, knots: int) -> Array | None:
    """Step each time to the farthest knot within `error`; None if `knots` do not suffice."""
    path, reach = [int(fixed[0])], 64
    for goal in fixed[1:]:
        while (here := path[-1]) < goal:
            if len(path) >= knots:
                return None
            ahead = slice(here + 1, min(here + reach, goal) + 1)
            runs = gap(line.values[ahead], line.values[here : here + 1])
            slopes, play = (line.positions[ahead] - line.positions[here]) / runs, error / runs
            floor = np.maximum.accumulate(slopes - play)
            ceiling = np.minimum.accumulate(slopes + play)
            if floor[-1] <= ceiling[-1] and ahead.stop <= goal:
                reach *= 3
                continue
            fitting = ((floor <= slopes) & (slopes <= ceiling) & (floor < ceiling)).nonzero()[0]
            step = int(fitting[-1]) + 1 if len(fitting) else 1
            path.append(here + step)
            reach = max(3 * step, 256)
    return np.array(path)
