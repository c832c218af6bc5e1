"""Choose the knots of a compact table.

A compact line runs through some of the exact line's knots, so the two differ most at one of
those: an error measured on the training values holds for every value between them too.
"""

from itertools import pairwise

import numpy as np

from rankwalk.tables.interpolation import Knots, interpolate
from rankwalk.tables.numbers import Array, Numbers, gap

_CHUNK = 1 << 15
_BATCH = 1 << 17
_SCARCE = 300  # up to this many knots in all, placing them one by one is worth its time


def compress(
    exact: Knots, totals: Array, knots: int | None, max_error: float | None
) -> tuple[Knots, float]:
    """A line with at most `knots` knots a group, or within `max_error`; and its real error."""
    if not max_error and (not knots or np.diff(exact.starts).max() <= knots):
        return exact, 0.0
    is_scarce = knots is not None and knots * len(totals) <= _SCARCE
    # Small groups go through together, as many as stay in the cache.
    firsts = np.flatnonzero(np.diff(exact.starts[:-1] // _BATCH, prepend=-1))
    chosen, error = [], 0.0
    for first, after in pairwise([*firsts, len(totals)]):
        line, batch = exact.of_groups(first, after), slice(first, after)
        kept = (
            _best(line, knots, is_scarce) if knots else _fewest(line, totals[batch], max_error or 0)
        )
        errors = np.maximum.reduceat(
            _segment_errors(line, kept), kept.searchsorted(line.starts[:-1])
        )
        error = max(error, float(np.nan_to_num(errors / totals[batch]).max()))
        chosen.append(kept + exact.starts[first])
    return exact.subset(np.concatenate(chosen)), error


def _best(line: Knots, knots: int, is_scarce: bool) -> Array:
    """At most `knots` knots a group, placed for the least error."""
    sizes, ends = np.diff(line.starts), _ends(line)
    # Ranks wander by about the square root of a segment's length, so finer detail is noise.
    candidates = _candidates(line, ends, int(np.sqrt(sizes.mean() / knots) / 2), knots)
    rough = line.subset(candidates)
    # A few evenly spaced knots spare the first rounds, which are the dearest.
    shares = np.arange(knots // 8) / max(knots // 8, 1)
    seeds = rough.starts[:-1, None] + (np.diff(rough.starts)[:, None] * shares).astype(np.intp)
    kept = np.union1d(candidates.searchsorted(ends), seeds)
    kept = _split(rough, kept, np.zeros(len(sizes)), knots)
    best: Array = candidates[_tighten(rough, kept, knots) if is_scarce else kept]
    return best


def _fewest(line: Knots, totals: Array, max_error: float) -> Array:
    """Few knots that keep within the allowed error: found on a sample, then made sure of."""
    ends, allowed = _ends(line), totals * max_error * (1 - 1e-12)
    candidates = _candidates(line, ends, int(np.diff(line.starts).mean() * max_error / 32), 0)
    kept = _split(line.subset(candidates), candidates.searchsorted(ends), allowed * 0.95)
    return _split(line, candidates[kept], allowed)


def _ends(line: Knots) -> Array:
    """The knots that must stay: each group's ends, and its finite ends if those are infinite."""
    first, last = line.starts[:-1], line.starts[1:] - 1
    inner_first = np.minimum(first + np.isinf(line.least), last)
    inner_last = np.maximum(last - np.isinf(line.most), first)
    return np.unique(np.concatenate([first, inner_first, inner_last, last]))


def _candidates(line: Knots, ends: Array, stride: int, knots: int) -> Array:
    """Every `stride`th knot, both sides of every large tie, and all of a small group."""
    if stride < 3:
        return np.arange(len(line.values))
    chosen = np.zeros(len(line.values), bool)
    chosen[::stride] = chosen[ends] = True
    sizes = np.diff(line.starts)
    if (small := sizes < knots * stride**2).any():
        chosen |= np.repeat(small, sizes)
    coarse = np.diff(line.positions[::stride])
    # Where two groups meet, the positions start again and would hide a tie.
    jumps = np.concatenate(
        [
            np.flatnonzero(coarse > 2 * np.median(np.nan_to_num(coarse))),
            ends // stride,
            (ends - 1) // stride,
        ]
    )
    chosen.put(jumps[:, None] * stride + np.arange(stride), True, mode="clip")
    return np.flatnonzero(chosen)


def _misses(line: Knots, compact: Knots, points: Array | slice, segments: Array) -> Array:
    misses = gap(line.values[points], compact.values.take(segments))
    misses *= compact.slopes.take(segments)
    misses += compact.positions.take(segments)
    if compact.needs_care and len(rows := np.flatnonzero(~np.isfinite(misses))):
        ends = np.minimum([segments[rows], segments[rows] + 1], len(compact) - 1)
        numbers = Numbers(line.values[points][rows])
        misses[rows] = interpolate(numbers, *compact.values[ends], *compact.positions[ends])
    misses -= line.positions[points]
    return np.abs(misses, out=misses)


def _segment_errors(line: Knots, kept: Array) -> Array:
    """The worst miss from each kept knot to the next."""
    compact, errors = line.subset(kept), np.zeros(len(kept))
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


def _worst_points(line: Knots, kept: Array, segments: Array) -> tuple[Array, Array]:
    """The worst miss in each of these segments, and the point where it is."""
    lengths = kept[segments + 1] - kept[segments]
    offsets = np.cumsum(lengths) - lengths
    points = np.repeat(kept[segments] - offsets, lengths)
    points += np.arange(len(points))
    misses = _misses(line, line.subset(kept), points, np.repeat(segments, lengths))
    errors = np.maximum.reduceat(misses, offsets)
    worst = np.flatnonzero(misses == np.repeat(errors, lengths))
    return errors, points[worst[worst.searchsorted(offsets)]]


def _split(line: Knots, kept: Array, allowed: Array, knots: int | None = None) -> Array:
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
    floors = np.where(room > 0, np.maximum.reduceat(errors, starts[:-1]) / 2.5, np.inf)
    chosen: Array = errors >= np.repeat(floors, sizes)
    quotas = (room + 1) // 2
    over = np.add.reduceat(chosen, starts[:-1], dtype=np.intp) > quotas
    rivals = np.flatnonzero(chosen & np.repeat(over, sizes))
    groups = starts.searchsorted(rivals, "right") - 1
    rivals = rivals[np.lexsort((-errors[rivals], groups))]
    chosen[rivals] = np.arange(len(groups)) - groups.searchsorted(groups) < quotas[groups]
    return chosen


def _tighten(line: Knots, kept: Array, knots: int) -> Array:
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


def _stride_out(line: Knots, fixed: Array, error: float, knots: int) -> Array | None:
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
