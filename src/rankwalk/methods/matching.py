"""Lists that compare items which are alike: adaptive pairs, tiers of quality, chains of links."""

import numpy as np

from rankwalk.chain.arrays import Floats
from rankwalk.chain.lists import Lists

_SLACKEST = 1e-3  # enough to order a chain of several hundred single links


def slack(lists: Lists, weight: Floats, strength: Floats) -> Floats:
    """A factor on each topic's pull, below 1 where little of the variance lies within the lists.

    Lists drawn at random hold all of it. Where they hold less, whom an item met says more than how
    it fared, and a firm pull would discard that. The power is the best of 1, 2, 4 and 8 on real
    adaptive pairs and on simulated tiers.
    """
    rows = lists.rows
    if (lists.placed == lists.panels.spread(lists.items.sizes)).all():
        return np.ones(len(lists.items))
    weight = weight * (lists.left_out == 0) * (rows.sizes > 1)
    strength = strength.take(lists.item)
    total, squares = rows.sum(strength), rows.sum(strength**2)
    within = (squares - total**2 / rows.sizes) / np.maximum(rows.sizes - 1, 1)
    within, mean, square = (
        lists.panels.mean(each, weight)
        for each in (within, total / rows.sizes, squares / rows.sizes)
    )
    share = (within + 1e-6) / (square - mean**2 + 1e-6)
    factor: Floats = (share**8).clip(_SLACKEST, 1)
    return factor
