"""Lists that are the same, whoever sent them."""

import numpy as np

from rankwalk.chain.arrays import Floats, dense_codes
from rankwalk.chain.lists import Lists


class Copies:
    """Which lists put the same items in the same order, told by a 64-bit hash of each."""

    def __init__(self, lists: Lists) -> None:
        tie = np.cumsum(lists.opens, dtype=np.intp)
        tie -= lists.rows.spread(tie[lists.rows.starts] - (lists.left_out > 0) * len(tie))
        mixed = (tie * lists.n_items + lists.item + 1).view(np.uint64)
        for odd in (0xBF58476D1CE4E5B9, 0x94D049BB133111EB):  # the mixer of SplitMix64
            mixed *= np.uint64(odd)
            mixed ^= mixed >> np.uint64(29)
        self.label = dense_codes(np.add.reduceat(mixed, lists.rows.starts))[0]
        self.share = 1 / self.total(np.ones(len(self.label)))  # sums to 1 over a list's copies

    def total(self, values: Floats) -> Floats:
        """The sum over each list and its copies."""
        return np.bincount(self.label, values)[self.label].astype(float)
