"""Luce's choice model: the default `luce`, and the classic `plackett_luce` (Hunter 2004)."""

from collections.abc import Sequence

import numpy as np

from rankwalk.chain.arrays import Floats
from rankwalk.chain.balance import Model, find_balance
from rankwalk.chain.choices import BEST, WORST, End
from rankwalk.chain.lists import Lists
from rankwalk.chain.solution import Solution
from rankwalk.chain.walks import Walk
from rankwalk.errors import ConvergenceError
from rankwalk.methods.scores import Scores
from rankwalk.options import Options

BOTH_ENDS = (BEST, WORST)
_THIN = 4  # an item is thin below one in so many of the usual weight
_FIRMEST = 10


def luce(lists: Lists, weight: Floats, options: Options, start: Floats | None = None) -> Scores:
    """Read each list from both ends: the best of the rest, and the worst of the rest."""
    return _fit(lists, weight, BOTH_ENDS, options.pull, start)


def plackett_luce(lists: Lists, weight: Floats, options: Options) -> Scores:
    """Read each list from the top."""
    return _fit(lists, weight, (BEST,), options.pull, None)


def model_of(lists: Lists, weight: Floats, pull: float, ends: Sequence[End] = BOTH_ENDS) -> Model:
    """The pull is firmer on thinly covered items: one word should not beat a panel's favourite."""
    support = lists.support(weight)
    thinness = lists.items.spread(lists.items.mean(support)) / np.maximum(support, 1)
    firmness = np.clip(thinness / _THIN, 1, _FIRMEST)
    return Model(lists, weight, ends, firmness * even_pull(lists, weight, pull))


def even_pull(lists: Lists, weight: Floats, pull: float) -> Floats:
    """The pull over the lists' mean length.

    Short lists overstate the gaps between items, and long ones link far levels of quality, which
    a firm pull would fold together.
    """
    length = lists.panels.mean(lists.placed.astype(float), weight)
    return lists.items.spread(pull / length)


def _fit(
    lists: Lists, weight: Floats, ends: Sequence[End], pull: float, start: Floats | None
) -> Scores:
    topics = lists.items
    if pull == 0:
        _require_a_maximum(lists, weight)
    model = model_of(lists, weight, pull, ends)
    balance, passes = find_balance(model, np.zeros(lists.n_items) if start is None else start)
    found = Solution(balance.strength, passes, balance.residual)
    worth = np.exp(found.values)
    worth /= topics.spread(topics.sum(worth))
    score = found.values - topics.spread(topics.mean(found.values)) * (pull == 0)
    return Scores(score, 1e-9, {"stationary": worth}, found)


def _require_a_maximum(lists: Lists, weight: Floats) -> None:
    """Without the pull, strengths are finite only if every item leads to every other."""
    for downward in (True, False):
        walk = Walk(lists, weight, downward)
        reached = np.zeros(lists.n_items, dtype=bool)
        reached[lists.items.starts] = True
        while not reached.all():
            reached, before = reached | (walk.flow(reached * 1.0) > 1e-9 * weight.min()), reached
            if (reached == before).all():
                raise ConvergenceError(
                    "with `pull` at 0 the strengths have no finite answer, because some items "
                    "never lose to, or never beat, the others; drop them or raise `pull`"
                )
