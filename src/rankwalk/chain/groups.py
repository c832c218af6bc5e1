"""Which items the lists connect."""

import numpy as np

from rankwalk.chain.arrays import Ints
from rankwalk.chain.lists import Lists


def compared_groups(lists: Lists) -> Ints:
    """A label for each item: equal where some series of lists links two items.

    A list that ties all its items compares none of them, unless it is a draw or has scores.
    """
    rows = lists.rows
    compares = (rows.sum(lists.opens) > 1) | (lists.left_out > 0) | lists.is_draw
    if lists.score is not None:
        compares |= ~np.isnan(lists.score[rows.starts])
    spans = lists.panels.max(compares & (lists.placed == lists.panels.spread(lists.items.sizes)))
    if spans.all():
        return lists.items.owner
    first = rows.spread(lists.item[rows.starts])
    other = lists.item if compares.all() else np.where(rows.spread(compares), lists.item, first)
    labels = _components(first, other, lists.n_items)
    return np.where(lists.items.spread(spans), lists.items.spread(lists.items.starts), labels)


def _components(one: Ints, other: Ints, nodes: int) -> Ints:
    """The least node that edges connect to each, by hooking trees together and flattening them.

    Unlike SciPy's search this needs no matrix, which costs more to build than the answer does.
    """
    root = np.arange(nodes)
    while len(one):
        np.minimum.at(root, one, other)
        np.minimum.at(root, other, one)
        while ((above := root[root]) != root).any():
            root = above
        one, other = root[one], root[other]
        apart = one != other
        one, other = one[apart], other[apart]
    return root
