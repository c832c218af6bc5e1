"""Lists that are the same, or nearly, whoever sent them."""

import numpy as np
from scipy.sparse import csr_array

from rankwalk.chain.arrays import Floats
from rankwalk.chain.lists import Lists
from rankwalk.chain.sorting import dense_codes

_NEAR_SHARE, _NEAR_LINKS = 0.6, 8
_MAX_LISTS = 500  # of a topic: beyond it, no small circle of lists can take over


class Copies:
    """Which lists put the same items in the same order, told by a 64-bit hash of each."""

    def __init__(self, lists: Lists) -> None:
        tie = np.cumsum(lists.opens, dtype=np.intp)
        tie -= lists.rows.spread(tie[lists.rows.starts] - (lists.left_out > 0) * len(tie))
        mixed = (tie * lists.n_items + lists.item + 1).view(np.uint64)
        for odd in (0xBF58476D1CE4E5B9, 0x94D049BB133111EB):  # the mixer of SplitMix64
            mixed *= np.uint64(odd)
            mixed ^= mixed >> np.uint64(29)
        self.label = dense_codes(np.add.reduceat(mixed, lists.rows.starts))
        self.share = 1 / self.total(np.ones(len(self.label)))  # sums to 1 over a list's copies

    def total(self, values: Floats) -> Floats:
        """The sum over each list and its copies."""
        return np.bincount(self.label, values)[self.label].astype(float)


def near_copies(lists: Lists, copies: Copies, count: Floats) -> Floats:
    """For each list, how many people sent another that differs from it by a few moves only.

    Such lists share most of their links from one item to the next. Experts who merely agree well
    do not, as a little noise reorders neighbours.
    """
    sizes, owner = lists.rows.sizes, lists.rows
    is_tried = (sizes > _NEAR_LINKS) & lists.panels.spread(lists.panels.sizes <= _MAX_LISTS)
    if not is_tried.any():
        return np.zeros(len(sizes))
    is_alone = lists.opens & np.roll(lists.opens, -1)  # the order within a tie means nothing
    is_link = owner.spread(is_tried) & is_alone & np.roll(is_alone, -1)
    is_link[owner.starts - 1] = False
    row = np.flatnonzero(is_link)
    link = dense_codes((lists.item[row] * lists.n_items + lists.item[row + 1]).view(np.uint64))
    starts = np.append(0, np.cumsum(owner.sum(is_link), dtype=np.intp))
    holds = csr_array((np.ones(len(row)), link, starts), (len(sizes), len(row) + 1))
    shared = (holds @ holds.T).tocoo()
    one, other = shared.coords
    enough = np.maximum(_NEAR_SHARE * (np.maximum(sizes[one], sizes[other]) - 1), _NEAR_LINKS)
    is_near = (shared.data >= enough) & (copies.label[one] != copies.label[other])
    echoes = np.bincount(one[is_near], count[other[is_near]], len(sizes))
    return np.where(echoes > 1, echoes, 0.0)  # a mere pair is more often right than in league
