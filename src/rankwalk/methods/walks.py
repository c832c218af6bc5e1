"""The classic walk, and the chains MC1 to MC3 of Dwork, Kumar, Naor and Sivakumar (2001)."""

from dataclasses import replace

import numpy as np

from rankwalk.chain.arrays import Floats, Mask
from rankwalk.chain.lists import Lists
from rankwalk.chain.solution import Solution
from rankwalk.chain.stationary import find_stationary
from rankwalk.chain.walks import Walk
from rankwalk.methods.scores import Scores
from rankwalk.options import Options

_OVERRULED = (
    "most lists put one item first, and `walk` does not: it scales each item's steps to 1, so one "
    "dissenting list can outweigh many; `luce` has no such fault"
)


def walk(lists: Lists, weight: Floats, options: Options) -> Scores:
    """Step to an item that a list puts lower. The least visited item is the best."""
    found = find_stationary(Walk(lists, weight, downward=True), options.restart)
    scores = visit_scores(lists, found, sign=-1)
    return replace(
        scores, notes=[_OVERRULED * bool(is_so) for is_so in _overruled(lists, weight, scores)]
    )


def _overruled(lists: Lists, weight: Floats, scores: Scores) -> Mask:
    """Topics whose first item is not the one that lists with most of the weight put first."""
    topics, starts = lists.items, lists.rows.starts
    is_alone = np.append(lists.opens, True)[starts + 1]
    votes = np.bincount(lists.item[starts], weight * is_alone, lists.n_items)
    has_majority = 2 * votes > (1 + 1e-9) * topics.spread(lists.panels.sum(weight))
    is_behind = scores.score < topics.spread(topics.max(scores.score)) - 1e-6
    return topics.max(has_majority & is_behind)


def mc1(lists: Lists, weight: Floats, options: Options) -> Scores:
    """Draw from the multiset of all items that some list puts as high or higher."""
    chain = Walk(lists, weight, downward=False, ties=True)
    return visit_scores(lists, find_stationary(chain, options.restart))


def mc2(lists: Lists, weight: Floats, options: Options) -> Scores:
    """Draw a list that holds the item, then an item that it puts as high or higher."""
    chain = Walk(
        lists, weight, downward=False, ties=True, among=lambda part: part.down_to(part.size)
    )
    return visit_scores(lists, find_stationary(chain, options.restart))


def mc3(lists: Lists, weight: Floats, options: Options) -> Scores:
    """Draw a list that holds the item, then any of its items; go there if it is higher."""
    chain = Walk(
        lists,
        weight,
        downward=False,
        among=lambda part: part.total(part.size),
        idle=lambda part: part.up_to(part.size) / part.total(part.size),
    )
    return visit_scores(lists, find_stationary(chain, options.restart))


def visit_scores(lists: Lists, found: Solution, sign: int = 1) -> Scores:
    """Score by the log of the visits, which are 0 for an item visited as often as the average."""
    score = sign * np.log(found.values * lists.items.spread(lists.items.sizes))
    return Scores(score, 1e-10, {"stationary": found.values}, found)
