"""Methods that go by the majority on each pair."""

import numpy as np

from rankwalk.chain.arrays import Floats
from rankwalk.chain.lists import Lists
from rankwalk.chain.pairs import margins
from rankwalk.chain.solution import Solution
from rankwalk.methods.scores import Scores
from rankwalk.methods.walks import visit_scores
from rankwalk.options import Options


def copeland(lists: Lists, weight: Floats, options: Options) -> Scores:
    """Pairs won less pairs lost."""
    score = np.empty(lists.n_items)
    for items, margin in margins(lists, weight):
        score[items] = np.sign(margin, out=margin).sum(axis=2)
    return Scores(score)


def mc4(lists: Lists, weight: Floats, options: Options) -> Scores:
    """Draw any item; go there if most lists that hold both prefer it (Dwork et al. 2001)."""
    visits, imbalance = np.empty(lists.n_items), np.empty(lists.n_items)
    for items, margin in margins(lists, weight):
        size = items.shape[1]
        jump = size * options.restart / (1 - options.restart)
        # Row i balances what leaves item i against what comes from the items that it beats.
        system = np.negative(margin > 0, out=margin, dtype=float)
        leaving = jump - system.sum(axis=1)
        system[:, np.arange(size), np.arange(size)] = leaving
        found = np.linalg.solve(system, np.full((*items.shape, 1), jump / size))
        imbalance[items] = np.abs((system @ found - jump / size) / found)[..., 0] / leaving
        visits[items] = found[..., 0] / found.sum(axis=1)
    passes = np.ones(len(lists.items), dtype=np.intp)
    return visit_scores(lists, Solution(visits, passes, lists.items.max(imbalance)))
