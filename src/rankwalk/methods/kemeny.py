"""Kemeny's rule (1959): the order that disagrees with the least weight of pairs."""

from collections.abc import Iterator

import numpy as np

from rankwalk.chain.arrays import Floats, Ints, Segments, batches, changes
from rankwalk.chain.lists import Lists
from rankwalk.chain.pairs import margins
from rankwalk.methods.scores import Scores
from rankwalk.options import Options

EXACT_UP_TO = 15  # items in one block
_NOTES = {True: "exact optimum", False: "local search; a better order may exist"}


def kemeny(lists: Lists, weight: Floats, options: Options) -> Scores:
    """Exact where the majorities cut a topic into small enough blocks, else a local optimum."""
    place, exact = np.empty(lists.n_items), np.ones(lists.n_items, dtype=bool)
    for items, margin in margins(lists, weight):
        for topic, block, offset in _blocks(margin):
            inner = margin[topic[:, None, None], block[:, :, None], block[:, None, :]]
            small = block.shape[1] <= EXACT_UP_TO
            loads = np.full(len(block), 2 ** min(block.shape[1], 16))
            solver = _exact_places if small else _searched_places
            places = np.concatenate([solver(inner[run]) for run in batches(loads, 2**16)])
            place[items[topic[:, None], block]] = offset[:, None] + places
            exact[items[topic[:, None], block]] = small
    notes = [_NOTES[not inexact] for inexact in lists.items.max(~exact)]
    return Scores(lists.items.spread(lists.items.sizes) - 1 - place, notes=notes)


def _blocks(margin: Floats) -> Iterator[tuple[Ints, Ints, Ints]]:
    """Cut wherever all items above beat all below, as every optimum does (Truchon 1998).

    Yields the blocks of each size: their topics, their items and their first places.
    """
    size = margin.shape[1]
    won = (margin > 0).sum(axis=2) - (margin < 0).sum(axis=2)
    order = np.argsort(-won, axis=1, kind="stable")
    above = np.arange(1, size + 1)
    closes = np.take_along_axis(won, order, 1).cumsum(axis=1) == above * (size - above)
    blocks = Segments.opened_by(np.roll(closes.ravel(), 1))
    for length in np.unique(blocks.sizes):
        chosen = np.flatnonzero(blocks.sizes == length)
        topic, offset = np.divmod(blocks.starts[chosen], size)
        yield topic, order.ravel()[blocks.elements(chosen)].reshape(-1, length), offset


def _exact_places(margin: Floats) -> Floats:
    """Dynamic programming over subsets (Held and Karp 1962), for a stack of blocks.

    Among optima the one that best follows the summed margins wins. If several still remain, an
    item takes its mean place in them, so that names decide nothing.
    """
    size = margin.shape[1]
    margin = margin / np.maximum(np.abs(margin).max(axis=(1, 2), keepdims=True), 1e-300)
    lead = margin.sum(axis=2)
    margin = margin + 1e-9 * (lead[:, :, None] - lead[:, None, :])
    member = (np.arange(2**size)[:, None] >> np.arange(size)) & 1
    gain = np.einsum("sj,tji->tsi", member * 1.0, margin, optimize=True)  # of a set over an item
    best, ways, onward = np.zeros((3, len(margin), 2**size))
    ways[:, 0] = onward[:, -1] = 1
    layers = []
    for count in range(1, size + 1):
        sets = np.flatnonzero(member.sum(axis=1) == count)
        final = np.nonzero(member[sets])[1].reshape(-1, count)
        before = sets[:, None] ^ (1 << final)
        value = best[:, before] + gain[:, before, final]
        best[:, sets] = value.max(axis=2)
        optimal = value > best[:, sets, None] - 1e-12
        ways[:, sets] = (optimal * ways[:, before]).sum(axis=2)
        layers.append((sets, before, optimal))
    for sets, before, optimal in reversed(layers):
        topic, end, step = np.nonzero(optimal & (onward[:, sets, None] > 0))
        np.add.at(onward, (topic, before[end, step]), onward[topic, sets[end]])
    # An item's place is the number of an order's non-empty beginnings that lack it.
    places: Floats = (ways * onward)[:, 1:] @ (1.0 - member[1:]) / ways[:, -1:]
    return places


def _searched_places(margins: Floats) -> Floats:
    """Start from the summed margins, then move single items for as long as that gains."""
    (margin,) = margins
    margin = margin / max(np.abs(margin).max(), 1e-300)
    lead = np.round(margin.sum(axis=1), 9)
    # Items that the margins cannot tell apart move as one, so that names decide nothing.
    keys = (np.round(margin @ lead**2, 3), np.round(margin @ lead, 6), lead)
    start = np.lexsort(keys)[::-1]
    alike = Segments.opened_by(np.any([changes(key[start]) for key in keys], axis=0))
    margin = np.add.reduceat(margin[start], alike.starts, axis=0)
    margin = np.add.reduceat(margin[:, start], alike.starts, axis=1)
    order = _improve(margin)
    sizes = alike.sizes[order]
    middle, places = np.empty(len(order)), np.empty((1, len(start)))
    middle[order] = np.cumsum(sizes) - (sizes + 1) / 2
    places[0, start] = alike.spread(middle)
    return places


def _improve(margin: Floats) -> Ints:
    order, passed = np.arange(len(margin)), np.zeros(len(margin) + 1)
    moved = True
    while moved:
        moved = False
        for at in range(len(order)):
            item = order[at]
            # What the item loses by standing behind each beginning of the order.
            np.cumsum(margin[item].take(order), out=passed[1:])
            to = int((passed < passed.min() + 1e-9).argmax())
            if passed[to] < passed[at] - 1e-8:
                moved = True
                if to < at:
                    order[to + 1 : at + 1], order[to] = order[to:at], item
                else:
                    order[at : to - 1], order[to - 1] = order[at + 1 : to], item
    return order
