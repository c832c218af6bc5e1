"""Methods that average an item's places or scores."""

import numpy as np

from rankwalk.chain.arrays import Floats, Mask, ratio
from rankwalk.chain.lists import Lists
from rankwalk.methods.scales import has_shared_scale
from rankwalk.methods.scores import Scores
from rankwalk.options import Options


def mean(lists: Lists, weight: Floats, options: Options) -> Scores:
    """The mean of scores that share a scale; else one less the mean of rank / length."""
    by_place = _mean_place(lists, weight, 0)
    if lists.score is None:
        return Scores(by_place)
    share = lists.rows.spread(weight) * (1 if lists.emphasis is None else lists.emphasis)
    by_score = ratio(lists.totals(share * np.nan_to_num(lists.score)), lists.totals(share))
    return Scores(np.where(lists.items.spread(has_plain_mean(lists)), by_score, by_place))


def percentile(lists: Lists, weight: Floats, options: Options) -> Scores:
    """One less the mean of (rank - 1/2) / length, by which a list of one item says nothing."""
    return Scores(_mean_place(lists, weight, 0.5))


def borda(lists: Lists, weight: Floats, options: Options) -> Scores:
    """Items beaten less items lost to, per list: Borda's count, centred so that silence is 0."""
    points = lists.weighted_sum(weight, lambda part: part.total(part.size) + 1 - 2 * part.position)
    return Scores(points / lists.items.spread(lists.panels.sum(weight)))


def has_plain_mean(lists: Lists) -> Mask:
    """Topics in which every opinion is a score, on one scale."""
    if lists.score is None:
        return np.zeros(len(lists.panels), dtype=bool)
    has_other = lists.topic_rows.max(np.isnan(lists.score)) | lists.panels.max(lists.left_out > 0)
    is_plain: Mask = has_shared_scale(lists) & ~has_other
    return is_plain


def _mean_place(lists: Lists, weight: Floats, less: float) -> Floats:
    places = lists.weighted_sum(weight, lambda part: (part.position - less) / part.total(part.size))
    return 1 - places / lists.support(weight)
