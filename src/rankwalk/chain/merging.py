"""Equal pairs as one list, so that the solver's time depends on the items and not on the votes."""

from dataclasses import replace

import numpy as np

from rankwalk.chain.arrays import Floats, Segments
from rankwalk.chain.lists import Lists
from rankwalk.chain.sorting import dense_codes, one_of_each


def merge_equal_pairs(lists: Lists, weight: Floats) -> tuple[Lists, Floats]:
    """The lists and their weights, merged in topics that have more pairs than can differ."""
    rows, panels, size = lists.rows, lists.panels, lists.items.sizes
    is_merged = panels.sizes > 2 * size.astype(float) ** 2
    if is_merged.any():
        is_scored = False if lists.score is None else ~np.isnan(lists.score[rows.starts])
        is_merged &= ~panels.max((rows.sizes != 2) | lists.last | is_scored)
    if not is_merged.any():
        return lists, weight
    first, end = panels.spread(lists.items.starts), rows.starts + rows.sizes - 1
    pair = (lists.item[rows.starts] - first) * panels.spread(size) + lists.item[end] - first
    pair = panels.spread(panels.starts) + 2 * pair + lists.opens[end]
    code = dense_codes(np.where(panels.spread(is_merged), pair, np.arange(len(rows))))
    kept = one_of_each(code)
    merged = replace(
        lists,
        panels=Segments(np.bincount(panels.owner[kept])),
        experts=Segments(np.ones(len(kept), dtype=np.intp)),
        rows=Segments(rows.sizes[kept]),
        last=lists.last[kept],
        **lists.columns(rows.elements(kept)),
    )
    return merged, np.bincount(code, weight).astype(float)
