"""The explicit pairs, for the methods that need them and for users who ask for the matrix."""

from collections.abc import Iterator
from itertools import pairwise

import numpy as np
from scipy.sparse import coo_array, csr_array

from rankwalk.chain.arrays import Floats, Ints, Segments, batches, changes
from rankwalk.chain.lists import PART, Lists
from rankwalk.errors import TooLargeError

MAX_ITEMS = 12_000  # a margin matrix of 1.2 GB
MAX_EDGES = 100_000_000  # a sparse matrix of 1.2 GB


def margins(lists: Lists, weight: Floats) -> Iterator[tuple[Ints, Floats]]:
    """Stacks of topics of one size: their items, and by what weight each beats each other.

    A margin that is only rounding, as in 0.1 + 0.2 - 0.3, is 0.
    """
    topics = lists.items
    if (largest := topics.sizes.max()) > MAX_ITEMS:
        raise TooLargeError(
            f"this method compares every pair, and a topic of {largest:,} items is over its limit "
            f"of {MAX_ITEMS:,}; `luce`, `walk`, `mean` and `borda` have no such limit"
        )
    order = np.argsort(topics.sizes, kind="stable")
    cells = Segments(topics.sizes[order] ** 2)
    first_cell = np.empty_like(order)
    first_cell[order] = cells.starts
    column = np.arange(lists.n_items) - topics.spread(topics.starts)
    row = (topics.spread(first_cell) + column * topics.spread(topics.sizes)).astype(np.intp)
    flat = _named_margins(lists, weight, row, column)
    # A top-k list also puts what it names over what it does not; among the named this cancels.
    named = np.bincount(lists.item, lists.rows.spread(weight * lists.last), lists.n_items)
    rounding = 1e-12 * lists.panels.sum(weight)
    is_rounded = (weight != np.floor(weight)).any()
    for run in _runs(topics.sizes[order]):
        size = topics.sizes[order[run.start]]
        items = topics.elements(order[run]).reshape(-1, size)
        margin = flat[cells.span(run)].reshape(-1, size, size)
        for rows in batches(np.full(size, items.size), PART):
            band = margin[:, rows]
            if lists.last.any():
                band += named[items[:, rows], None]
                band -= named[items[:, None, :]]
            if is_rounded:
                band *= np.abs(band) > rounding[order[run], None, None]
        yield items, margin


def _named_margins(lists: Lists, weight: Floats, row: Ints, column: Ints) -> Floats:
    flat = np.zeros((lists.items.sizes**2).sum())
    tie = np.cumsum(lists.opens, dtype=float)
    order = np.argsort(lists.rows.sizes, kind="stable")
    for run in _runs(lists.rows.sizes[order]):
        length = lists.rows.sizes[order[run.start]]
        for some in batches(np.full(run.stop - run.start, length**2), PART):
            ids = order[run][some]
            rows = lists.rows.elements(ids).reshape(-1, length)
            if length > 100:  # in the items' order, a list's cells lie in the order of memory
                rows = np.take_along_axis(rows, np.argsort(lists.item[rows]), 1)
            item, place = lists.item[rows], tie[rows]
            for band in batches(np.full(length, rows.size), PART):
                won = np.clip(place[:, None, :] - place[:, band, None], -1, 1)
                won *= weight[ids, None, None]
                cell = row[item[:, band, None]] + column[item[:, None, :]]
                np.add.at(flat, cell.ravel(), won.ravel())
    return flat


def _runs(values: Ints) -> list[slice]:
    bounds = [*np.flatnonzero(changes(values)), len(values)]
    return [slice(start, stop) for start, stop in pairwise(bounds)]


def transitions(lists: Lists, weight: Floats) -> "csr_array[np.float64]":
    """For one topic, the chance of the classic walk's step from each item to each other."""
    matrix = _wins(lists, weight)
    matrix.data /= np.repeat(matrix.sum(axis=1), np.diff(matrix.indptr))
    return matrix


def _wins(lists: Lists, weight: Floats) -> "csr_array[np.float64]":
    """For one topic, the weight of the lists that put each item strictly above each other."""
    n_items = lists.n_items
    length = lists.placed
    pairs = lists.rows.sizes * (length - (lists.rows.sizes + 1) / 2)
    if (edges := min(pairs.sum(), n_items**2)) > MAX_EDGES:
        raise TooLargeError(
            f"the matrix could hold {edges:,.0f} edges, over the limit of {MAX_EDGES:,}; "
            "`combine` solves the same chain without forming it"
        )
    total: csr_array[np.float64] = csr_array((n_items, n_items))
    for run in batches(pairs, int(max(edges / 4, 16 * PART))):
        rows = lists.rows.span(run)
        item, ends = _with_rests(lists, run), np.cumsum(length[run])
        owner = lists.rows.owner[rows] - run.start
        at = np.arange(len(owner)) + (np.cumsum(lists.left_out[run]) - lists.left_out[run])[owner]
        ties = Segments.opened_by(lists.opens[rows])
        first_below = ties.spread(ties.max(at)) + 1
        below = Segments(ends[owner] - first_below)
        target = item[below.spread(first_below - below.starts) + np.arange(below.sizes.sum())]
        edge = (below.spread(weight[run][owner]), (below.spread(item[at]), target))
        total = total + coo_array(edge, total.shape).tocsr()
    return total


def _with_rests(lists: Lists, run: slice) -> Ints:
    """The items of some lists, each followed by those that it puts last."""
    everyone = np.arange(lists.n_items)
    named = np.split(lists.item[lists.rows.span(run)], np.cumsum(lists.rows.sizes[run])[:-1])
    return np.concatenate(
        [
            np.append(items, np.delete(everyone, items)) if last else items
            for items, last in zip(named, lists.last[run], strict=True)
        ]
    )
