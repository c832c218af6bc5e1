"""How well each expert's order goes with the consensus."""

import numpy as np

from rankwalk.chain.arrays import Floats, Segments, changes
from rankwalk.chain.lists import Lists
from rankwalk.chain.sorting import sort_within


def rank_correlations(lists: Lists, place: Floats) -> Floats:
    """Each expert's Spearman correlation with the items' places; NaN for one who gave no order.

    It is scaled so that ties and the rest of a top-k list cost nothing: lists that never
    contradict the places have 1. For pairs it is the share that agrees less the other share.
    """
    rows, place = lists.rows, place.take(lists.item)
    order, keys = sort_within(rows.owner, 2 * place)
    ties, within = Segments.opened_by(changes(keys)), np.empty(len(order))
    within[order] = ties.spread(ties.starts + (ties.sizes + 1) / 2) - rows.spread(rows.starts)
    middle = rows.spread((lists.placed + 1) / 2)
    said = lists.places - middle
    found = np.where(rows.spread(lists.left_out > 0), place, within) - middle
    # Both sum to 0 over all that a list places, which gives the sums over its rest.
    rest = rows.sum(said) / np.maximum(lists.left_out, 1)
    product = lists.experts.sum(rows.sum(said * found) + rest * rows.sum(found))
    most = lists.experts.sum(rows.sum(said**2) + rest * rows.sum(said))
    correlation: Floats = product / np.where(most > 0, most, np.nan)
    return correlation
