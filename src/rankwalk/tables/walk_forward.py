"""Rank each period of a panel by the periods before it, or by itself.

No table is fitted. A column is sorted once, and a period's window is a set of bits over the sorted
rows. Counting bits gives a value's rank in the window, and the nearest bits are its neighbours.
"""

from collections.abc import Iterator
from typing import Any

import numpy as np
import polars as pl

from rankwalk.errors import InputError
from rankwalk.parallel import on_cores
from rankwalk.tables.curve import to_output
from rankwalk.tables.fitting import ranked_columns, run_edges
from rankwalk.tables.frames import Frame
from rankwalk.tables.groups import Grouping, stable_order
from rankwalk.tables.interpolation import interpolate
from rankwalk.tables.numbers import (
    Array,
    Groups,
    Numbers,
    groups_at,
    training_numbers,
)
from rankwalk.tables.periods import Walk, number_periods
from rankwalk.tables.recipe import Output, Recipe

_WORDS_AT_ONCE = 2**17  # of the bit sets of consecutive periods; they stay in the cache
_ONE = np.uint64(1)


def rank_periods(frame: Frame, walk: Walk, recipe: Recipe, output: Output, suffix: str) -> Any:
    """The frame's data with its features ranked."""
    if recipe.weight:
        raise InputError("periods are ranked without weights; leave out weight")
    columns = ranked_columns(frame, recipe, walk.time)
    frame.check_suffix(columns, suffix)
    if walk.time in columns:
        raise InputError(f"column {walk.time!r} cannot be ranked and also name the periods")
    periods = number_periods(walk.time, frame.column(walk.time))
    groups = Grouping.found_in(recipe, frame)[1]
    order = stable_order(periods)
    periods, groups = periods[order], groups_at(groups, order)
    block = np.full((len(columns), len(frame)), np.nan)

    @np.errstate(all="ignore")
    def rank_column(place: int) -> None:
        name = columns[place]
        numbers = training_numbers(name, frame.column(name))[0].at(order)
        present = np.flatnonzero(~numbers.missing())
        values = numbers.values[present]
        values = values.astype(float, copy=False) if values.dtype.kind == "f" else values
        ranking = _within if walk.within else _walk_forward
        own = groups_at(groups, present)
        for rows, positions, totals in ranking(values, periods[present], own, walk):
            outputs = to_output(positions, totals, recipe.descends(name), output)
            block[place, order[present[rows]]] = outputs

    on_cores(rank_column, range(len(columns)), label="columns")
    return frame.with_block(columns, block, suffix)


class _SortedRows:
    """Rows sorted by group and value. A row's place in that order is its slot."""

    def __init__(self, values: Array, groups: Groups) -> None:
        order, self.group_starts = values.argsort(), np.array([0, len(values)])
        if not isinstance(groups, int):
            order = order[stable_order(groups[order])]
            self.group_starts = np.append(0, np.cumsum(np.bincount(groups)))
        self.values, self.slots = values[order], np.empty_like(order)
        self.slots[order] = np.arange(len(order))
        self._edges = run_edges(self.values, self.group_starts)
        self.has_ties = len(self._edges) <= len(order)
        if self.has_ties:
            runs = np.arange(len(self._edges) - 1, dtype=np.min_scalar_type(len(self._edges)))
            self._runs = runs.repeat(np.diff(self._edges))

    def tie_edge(self, slots: Array, side: int) -> Array:
        """Where the runs of values equal to these start (side 0) or end (side 1)."""
        if not self.has_ties:
            return slots + side
        edges: Array = self._edges[side:].take(self._runs.take(slots, mode="clip"))
        return edges


Ranked = Iterator[tuple[slice, Array, Array]]  # rows, their positions and their tables' totals


def _within(values: Array, periods: Array, groups: Groups, walk: Walk) -> Ranked:
    tables = periods * (np.max(groups, initial=0) + 1) + groups
    if not isinstance(groups, int):  # many of the pairs may not occur
        tables = pl.Series(tables).rank("dense").to_numpy()
    rows = _SortedRows(values, tables)
    middles = (rows.tie_edge(rows.slots, 0) + rows.tie_edge(rows.slots, 1)) / 2
    yield slice(None), middles - rows.group_starts[tables], np.diff(rows.group_starts)[tables]


def _walk_forward(values: Array, periods: Array, groups: Groups, walk: Walk) -> Ranked:
    """Rows come in the order of their periods."""
    count = int(periods.max(initial=0)) + 1
    window = min(walk.window or count, count)
    # A rolling window is done a span at a time, which keeps its time linear in the periods.
    span = max(3 * window, 32)
    for first in range(0, count, span):
        start, stop = periods.searchsorted([first - window, first + span])
        rows = _SortedRows(values[start:stop], groups_at(groups, slice(start, stop)))
        for part, windows in _windows(rows.slots, periods[start:stop], first, window):
            at = slice(start + part.start, start + part.stop)
            yield (
                at,
                *_positions(values[at], rows.slots[part], groups_at(groups, at), rows, windows),
            )


class _Windows:
    """The bit sets of some periods, end to end. `offsets` says where each row's set starts."""

    def __init__(self, words: Array, offsets: Array) -> None:
        self._words, self._offsets = words, offsets
        sizes = np.bitwise_count(words)
        self._counts = np.concatenate([[0], np.cumsum(sizes, dtype=np.intp)])
        self._filled = np.flatnonzero(sizes != 0)
        self._filled_before = np.concatenate([[0], np.cumsum(sizes != 0)])

    def count(self, slots: Array) -> Array:
        """The number of bits before these slots, those of earlier sets included."""
        word, below = self._locate(slots)
        count: Array = self._counts.take(word) + np.bitwise_count(self._words.take(word) & below)
        return count

    def neighbours(self, slots: Array) -> tuple[Array, Array]:
        """The window's last slot before these, and its first from these on, if it has any."""
        word, below = self._locate(slots)
        bits = self._words.take(word)
        lower, upper = bits & below, bits & ~below
        left = self._filled.take(self._filled_before.take(word) - (lower == 0), mode="clip")
        right = self._filled.take(self._filled_before.take(word + 1) - (upper != 0), mode="clip")
        lower |= self._words.take(left) * (lower == 0)
        upper |= self._words.take(right) * (upper == 0)
        # A float's exponent is its highest bit, once the bit below cannot round it up.
        highest = ((lower & ~(lower >> _ONE)).astype(float).view(np.int64) >> 52) - 1023
        lowest = np.bitwise_count(~upper & (upper - _ONE))
        return (left << 6) + highest - self._offsets, (right << 6) + lowest - self._offsets

    def _locate(self, slots: Array) -> tuple[Array, Array]:
        """Each slot's word, and a mask of the bits below it."""
        return (slots + self._offsets) >> 6, (_ONE << (slots & 63).view(np.uint64)) - _ONE


def _windows(
    slots: Array, periods: Array, first: int, window: int
) -> Iterator[tuple[slice, _Windows]]:
    """The rows from period `first` on, a few periods at a time, with their windows."""
    width = len(slots) // 64 + 1
    words, bits = slots >> 6, _ONE << (slots & 63).view(np.uint64)
    step, end = max(_WORDS_AT_ONCE // width, 1), int(periods.max(initial=0)) + 1
    last = np.zeros(width, np.uint64)
    for start in range(max(first - window, 0), end, step):
        stop = min(start + step, end)
        sets = np.zeros((stop - start, width), np.uint64)
        # A row joins the set of the period after its own, and leaves `window` periods later.
        for change, delay in (np.add, 1), (np.subtract, window + 1):
            rows = slice(*periods.searchsorted([start - delay, stop - delay]))
            places = (periods[rows] + (delay - start)) * width + words[rows]
            change.at(sets.reshape(-1), places, bits[rows])
        sets[0] += last
        last = np.cumsum(sets, axis=0, out=sets)[-1]
        rows = slice(*periods.searchsorted([max(start, first), stop]))
        if rows.start < rows.stop and sets.any():
            yield rows, _Windows(sets.reshape(-1), (periods[rows] - start) * (64 * width))


def _positions(
    values: Array, slots: Array, groups: Groups, rows: _SortedRows, windows: _Windows
) -> tuple[Array, Array]:
    """The positions of these values in their windows, and the windows' sizes."""
    above = rows.tie_edge(slots, 1)
    bottom, top = (windows.count(rows.group_starts[side:].take(groups)) for side in (0, 1))
    reached = windows.count(above)
    left, right = windows.neighbours(above)
    before = windows.count(rows.tie_edge(left, 0)) if rows.has_ties else reached - 1
    after = windows.count(rows.tie_edge(right, 1)) if rows.has_ties else reached + 1
    low, high = (before + reached) / 2 - bottom, (after + reached) / 2 - bottom
    # Beyond the window's range, the one neighbour gives the position.
    np.copyto(low, high, where=reached == bottom)
    np.copyto(high, low, where=reached == top)
    left, right = rows.values.take(left, mode="clip"), rows.values.take(right, mode="clip")
    positions = interpolate(Numbers(values), left, right, low, high)
    positions[top == bottom] = np.nan
    return positions, top - bottom
