"""What a reader should know about a topic's consensus."""

import numpy as np

from rankwalk.chain.arrays import Ints, Mask, ratio
from rankwalk.chain.lists import Lists
from rankwalk.methods.correlation import correlate
from rankwalk.methods.scores import Scores

TOP_K = (
    "these look like top-k lists (an item that fewer experts list is also listed lower); "
    "if experts left out what they think worse, set `unlisted` to `last`"
)


def topic_notes(lists: Lists, groups: Ints, scores: Scores) -> list[str | None]:
    notes = [[note] for note in scores.notes] if scores.notes else [[] for _ in groups]
    for topic in np.flatnonzero(groups > 1):
        notes[topic].append(
            f"the items fall into {groups[topic]:,} groups that were never compared with each "
            "other, so the order between groups rests on no evidence (see the column `group`)"
        )
    for topic in np.flatnonzero(look_like_top_k(lists)):
        notes[topic].append(TOP_K)
    return ["; ".join(parts) or None for parts in notes]


def look_like_top_k(lists: Lists) -> Mask:
    """Topics whose `ignore` lists, nearly equal in length, put the most listed items first."""
    sizes, panels = lists.rows.sizes, lists.panels
    partial = ~lists.last & (sizes < panels.spread(lists.items.sizes))
    rows = panels.sum(sizes * partial)
    usual = panels.spread(ratio(rows, panels.sum(partial)))
    alike = panels.sum(partial & (np.abs(sizes - usual) <= 0.25 * usual)) >= 0.75 * panels.sizes
    if not alike.any():
        return alike
    listings = np.bincount(lists.item).astype(float)
    correlation = np.nan_to_num(correlate(lists, listings))
    correlation = panels.mean(correlation, partial.astype(float))
    return alike & (correlation > 0.3) & (correlation * np.sqrt(rows) > 4)
