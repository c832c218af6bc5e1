"""Which items the lists connect."""

import numpy as np
from scipy.sparse import csr_array
from scipy.sparse.csgraph import connected_components

from rankwalk.chain.arrays import Ints
from rankwalk.chain.lists import Lists


def compared_groups(lists: Lists) -> Ints:
    """A label for each item: equal where some series of lists links two items."""
    if lists.panels.max(lists.placed == lists.panels.spread(lists.items.sizes)).all():
        return lists.items.owner  # one list of each topic places every item
    n_lists, nodes = len(lists.rows), len(lists.rows) + lists.n_items
    # Lists, then items, are the nodes. A list's rows are its edges, already in sparse form.
    starts = np.append(lists.rows.starts, np.full(lists.n_items + 1, len(lists.item)))
    graph: csr_array[np.float64] = csr_array(
        (np.ones(len(lists.item)), lists.item + n_lists, starts), (nodes, nodes)
    )
    labels = connected_components(graph, directed=False)[1][n_lists:].astype(np.intp)
    spanned = lists.items.spread(lists.panels.max(lists.last))
    return np.where(spanned, lists.items.spread(labels[lists.items.starts]), labels)
