"""Which items the lists connect."""

import numpy as np
from scipy.sparse import csr_array
from scipy.sparse.csgraph import connected_components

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
    n_lists, nodes = len(rows), len(rows) + lists.n_items
    # Lists, then items, are the nodes. A list's rows are its edges, already in sparse form.
    item = lists.item if compares.all() else lists.item[rows.spread(compares)]
    sizes = np.concatenate([[0], rows.sizes * compares, np.zeros(lists.n_items, np.intp)])
    graph: csr_array[np.float64] = csr_array(
        (np.ones(len(item)), item + n_lists, sizes.cumsum()), (nodes, nodes)
    )
    labels = connected_components(graph, directed=False)[1][n_lists:].astype(np.intp)
    first = lists.items.spread(labels[lists.items.starts])
    return np.where(lists.items.spread(spans), first, labels)
