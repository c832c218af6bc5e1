"""Methods that average an item's places or scores."""

import numpy as np

from rankwalk.chain.arrays import Floats, Mask, ratio
from rankwalk.chain.lists import Lists
from rankwalk.methods.scores import Scores
from rankwalk.options import Options

# Ten normal scores span three standard deviations, and a whole panel's seldom span twelve.
_ENOUGH_SCORES, _LEAST_SPAN = 10, 1 / 4


def mean(lists: Lists, weight: Floats, options: Options) -> Scores:
    """The mean of scores that share a scale; else one less the mean of rank / length."""
    by_place = _mean_place(lists, weight, 0)
    if lists.score is None:
        return Scores(by_place)
    share = lists.rows.spread(weight) * (1 if lists.emphasis is None else lists.emphasis)
    total = np.bincount(lists.item, share * np.nan_to_num(lists.score)).astype(float)
    by_score = ratio(total, np.bincount(lists.item, share).astype(float))
    return Scores(np.where(lists.items.spread(share_a_scale(lists)), by_score, by_place))


def percentile(lists: Lists, weight: Floats, options: Options) -> Scores:
    """One less the mean of (rank - 1/2) / length, by which a list of one item says nothing."""
    return Scores(_mean_place(lists, weight, 0.5))


def borda(lists: Lists, weight: Floats, options: Options) -> Scores:
    """Items beaten less items lost to, per list: Borda's count, centred so that silence is 0."""
    points = lists.weighted_sum(weight, lambda part: part.total(part.size) + 1 - 2 * part.position)
    return Scores(points / lists.items.spread(lists.panels.sum(weight)))


def share_a_scale(lists: Lists) -> Mask:
    """Topics in which every opinion is a score, and most long lists span much of all scores."""
    rows, panels = lists.rows, lists.panels
    if lists.score is None:
        return np.zeros(len(panels), dtype=bool)
    high, low = rows.max(lists.score), -rows.max(-lists.score)
    whole = panels.max(high) + panels.max(-low)
    is_long = rows.sizes >= _ENOUGH_SCORES
    is_narrow = is_long & (high - low < _LEAST_SPAN * panels.spread(whole))
    is_scored = ~np.isnan(whole) & (panels.max(lists.left_out) == 0)
    shared: Mask = is_scored & (2 * panels.sum(is_narrow) < np.maximum(panels.sum(is_long), 1))
    return shared


def _mean_place(lists: Lists, weight: Floats, less: float) -> Floats:
    places = lists.weighted_sum(weight, lambda part: (part.position - less) / part.total(part.size))
    return 1 - places / lists.support(weight)
