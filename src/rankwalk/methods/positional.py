"""Methods that average an item's places."""

import numpy as np

from rankwalk.chain.arrays import Floats
from rankwalk.chain.lists import Lists
from rankwalk.methods.scores import Scores
from rankwalk.options import Options

RRF_OFFSET = 60


def mean(lists: Lists, weight: Floats, options: Options) -> Scores:
    """One less the mean of rank / length, over the lists that place the item."""
    places = lists.weighted_sum(weight, lambda part: part.position / part.total(part.size))
    return Scores(1 - places / lists.support(weight))


def borda(lists: Lists, weight: Floats, options: Options) -> Scores:
    """Items beaten less items lost to, per list: Borda's count, centred so that silence is 0."""
    points = lists.weighted_sum(weight, lambda part: part.total(part.size) + 1 - 2 * part.position)
    return Scores(points / lists.items.spread(lists.panels.sum(weight)))


def rrf(lists: Lists, weight: Floats, options: Options) -> Scores:
    """Reciprocal rank fusion (Cormack, Clarke and Buettcher 2009). Unlisted items earn nothing."""
    return Scores(
        lists.weighted_sum(
            weight, lambda part: np.less(part.slot, lists.n_items) / (RRF_OFFSET + part.position)
        )
    )
