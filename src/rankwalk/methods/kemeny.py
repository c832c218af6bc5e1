"""Kemeny's rule (1959): the order that disagrees with the least weight of pairs."""

from collections.abc import Iterator

import numpy as np

from rankwalk.chain.arrays import Floats, Ints, Mask, Segments, batches, changes
from rankwalk.chain.lists import Lists
from rankwalk.chain.pairs import margins
from rankwalk.methods.scores import Scores
from rankwalk.options import Options

EXACT_UP_TO = 15  # items in one block
# No two different sums of whole multiples of these are equal, so they leave no tie.
_UNRELATED = np.sqrt([2, 3, 5, 7, 11, 13, 17, 19, 23, 29, 31, 37, 41, 43, 47])
_NOTES = (
    "exact optimum",
    "exact optimum; other orders are as good, and the items' names chose among them",
    "local search; a better order may exist",
)


def kemeny(lists: Lists, weight: Floats, options: Options) -> Scores:
    """Exact where the majorities cut a topic into small enough blocks, else a local optimum."""
    place, note = np.empty(lists.n_items), np.zeros(lists.n_items, dtype=np.intp)
    for items, margin in margins(lists, weight):
        for topic, block, offset in _blocks(margin):
            inner = margin[topic[:, None, None], block[:, :, None], block[:, None, :]]
            own, size = items[topic[:, None], block], block.shape[1]
            for run in batches(np.full(len(block), 2 ** min(size, 16)), 2**16):
                if size > EXACT_UP_TO:
                    place[own[run]], note[own[run]] = _searched_places(inner[run]), 2
                else:
                    place[own[run]], note[own[run, 0]] = _exact_places(inner[run])
            place[own] += offset[:, None]
    notes = [_NOTES[number] for number in lists.items.max(note)]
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


def _exact_places(margin: Floats) -> tuple[Floats, Mask]:
    """For a stack of blocks, the places in an optimal order, and whether names had to choose it.

    Among optima, those that best follow the summed margins remain. Items tie only where every
    order of them is optimal: the mean of several optima is in general no optimum.
    """
    margin = margin / np.maximum(np.abs(margin).max(axis=(1, 2), keepdims=True), 1e-300)
    orders = _Orders(*margin.shape[:2])
    orders.keep_best(np.einsum("sj,tji->tsi", orders.member, margin, optimize=True))
    orders.favour(margin.sum(axis=2))
    together = orders.gaps() == 0
    in_cycle = (together & (together & (margin != 0)).any(axis=1, keepdims=True)).any(axis=2)
    if in_cycle.any():
        twins = (margin[:, :, None] == margin[:, None]).all(axis=3)
        first_alike = np.where(in_cycle, twins.argmax(axis=2), together.argmax(axis=2))
        orders.favour(-_UNRELATED[first_alike])
    return (np.sign(orders.gaps()).sum(axis=2) + margin.shape[1] - 1) / 2, in_cycle.any(axis=1)


class _Orders:
    """The orders of each block as paths through the subsets of its items (Held and Karp 1962)."""

    def __init__(self, blocks: int, size: int) -> None:
        self.member: Floats = (np.arange(2**size)[:, None] >> np.arange(size) & 1) * 1.0
        self._begins_all = np.zeros((blocks, 2**size), dtype=bool)  # of the orders that are kept
        self._layers: list[tuple[Ints, Ints, Ints, Mask]] = []
        counts = self.member.sum(axis=1)
        for count in range(1, size + 1):
            sets = np.flatnonzero(counts == count)
            final = np.nonzero(self.member[sets])[1].reshape(-1, count)
            kept = np.ones((blocks, *final.shape), dtype=bool)
            self._layers.append((sets, sets[:, None] ^ (1 << final), final, kept))

    def keep_best(self, gain: Floats) -> None:
        """Keep the orders of most gain. `gain` is by block, subset and the item that follows it."""
        best, ways, onward = np.zeros((3, *self._begins_all.shape))
        ways[:, 0] = onward[:, -1] = 1
        for sets, before, final, kept in self._layers:
            value = np.where(kept, best[:, before] + gain[:, before, final], -np.inf)
            best[:, sets] = value.max(axis=2)
            kept &= value > best[:, sets, None] - 1e-10
            ways[:, sets] = (kept * ways[:, before]).sum(axis=2)
        for sets, before, _, kept in reversed(self._layers):
            block, end, step = np.nonzero(kept & (onward[:, sets, None] > 0))
            np.add.at(onward, (block, before[end, step]), onward[block, sets[end]])
        self._begins_all = ways * onward == ways[:, -1:]

    def favour(self, merit: Floats) -> None:
        """Keep the orders that put the items of most merit earliest."""
        if (self._begins_all.sum(axis=1) <= merit.shape[1]).any():
            self.keep_best(-self.member.sum(axis=1)[:, None] * merit[:, None, :])

    def gaps(self) -> Floats:
        """For each two items: above 0 if all orders have a cut with the first behind the other."""
        cuts_before = self._begins_all @ (1 - self.member)
        gaps: Floats = cuts_before[:, :, None] - cuts_before[:, None, :]
        return gaps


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
