"""Methods from search: an item earns points from each list that names it, and none from others."""

import numpy as np

from rankwalk.chain.arrays import Floats, ratio
from rankwalk.chain.lists import Lists
from rankwalk.methods.scores import Scores
from rankwalk.options import Norm, Options


def rrf(lists: Lists, weight: Floats, options: Options) -> Scores:
    """Reciprocal rank fusion (Cormack, Clarke and Buettcher 2009)."""
    return Scores(_earned(lists, weight, 1 / (options.rrf_k + lists.places)))


def combsum(lists: Lists, weight: Floats, options: Options) -> Scores:
    """The sum of an item's normalised scores (Fox and Shaw 1994)."""
    return Scores(_earned(lists, weight, _normalised(lists, options.norm)))


def combmnz(lists: Lists, weight: Floats, options: Options) -> Scores:
    """That sum, times the number of lists that name the item."""
    return Scores(combsum(lists, weight, options).score * _earned(lists, weight, 1.0))


def _earned(lists: Lists, weight: Floats, points: Floats | float) -> Floats:
    points = lists.rows.spread(weight) * points * (1 if lists.listed is None else lists.listed)
    return lists.totals(points)


def _normalised(lists: Lists, norm: Norm) -> Floats:
    """Each list's scores on a common scale (Montague and Aslam 2001). Ranks stand in for none."""
    rows, listed = lists.rows, np.ones(len(lists.item)) if lists.listed is None else lists.listed
    by_rank = 1 - (lists.places - 1) / rows.spread(rows.sum(listed))
    score = (
        by_rank if lists.score is None else np.where(np.isnan(lists.score), by_rank, lists.score)
    )
    low = rows.spread(-rows.max(np.where(listed, -score, -np.inf)))
    score = np.where(listed, score, low)
    match norm:
        case "min-max":
            return ratio(score - low, rows.spread(rows.max(score - low)))
        case "max":
            return ratio(score, rows.spread(rows.max(np.abs(score))))
        case "sum":
            return ratio(score - low, rows.spread(rows.sum(score - low)))
        case "z-score":
            centred = score - low - rows.spread(rows.mean(score - low, listed * 1.0))
            return ratio(centred, rows.spread(np.sqrt(rows.mean(centred**2, listed * 1.0))))
        case "rank":
            return by_rank
        case "none":
            return score
