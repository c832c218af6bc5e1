"""What the experts said of each topic beside its outcome, as the terms of a regression."""

from dataclasses import replace
from functools import cached_property

import numpy as np

from rankwalk.chain.arrays import Floats, ratio
from rankwalk.chain.lists import Lists
from rankwalk.evaluation.outcomes import Outcomes
from rankwalk.rankings import Rankings

MAX_CELLS = 2_000_000  # items x experts of one topic that are learned from


class Views:
    """An expert's view of an item is its normal score in their lists, over its number of lists.

    An item's views thus add up to the plain mean.
    """

    def __init__(self, rankings: Rankings, outcomes: Outcomes) -> None:
        self._lists = lists = rankings.lists
        self._outcome = outcomes.normal_scores(rankings.item_table())
        self._as_read = _heights(lists)
        named = np.bincount(lists.item, lists.rows.spread(~lists.last), lists.n_items)
        self._coverage = named + lists.items.spread(lists.panels.sum(lists.last))
        self._rows = lists.topic_rows
        self._expert = lists.rows.spread(lists.experts.owner)
        self.has_outcome = lists.items.max(~np.isnan(self._outcome))

    @cached_property
    def _as_top_k(self) -> tuple[Floats, Floats]:
        return _heights(replace(self._lists, last=np.ones_like(self._lists.last)))

    def of(self, topic: int, as_top_k: bool = False) -> tuple[Floats, Floats]:
        """A row for each item with an outcome: each expert's view, and the outcome; all centred."""
        lists, run = self._lists, slice(topic, topic + 1)
        height, rest = self._as_top_k if as_top_k else self._as_read
        items, roster, rows = lists.items.span(run), lists.rosters.span(run), self._rows.span(run)
        outcome, rest = self._outcome[items], rest[roster]
        known = np.argsort(outcome)[: np.count_nonzero(~np.isnan(outcome))]
        known = known[:: 1 + len(known) * len(rest) // MAX_CELLS]
        line = np.full(len(outcome), len(known))  # a spare line takes the other items
        line[known] = np.arange(len(known))
        cell = line[lists.item[rows] - items.start] * len(rest) + self._expert[rows] - roster.start
        sums = np.bincount(cell, height[rows], (len(known) + 1) * len(rest)).reshape(-1, len(rest))
        views = (sums[:-1] + rest) / self._coverage[items][known, None]
        return views - views.mean(axis=0), outcome[known] - outcome[known].mean()

    def hits(self) -> tuple[Floats, Floats]:
        """For each list, how well its choice of items and its order went with the outcome.

        Both are in standard deviations of chance. The choice is NaN where there was none.
        """
        lists = self._lists
        is_known, outcome = ~np.isnan(self._outcome), np.nan_to_num(self._outcome)
        known, value = is_known[lists.item] * 1.0, outcome[lists.item]
        named, of = lists.rows.sum(known), lists.panels.spread(lists.items.sum(is_known))
        squares = lists.panels.spread(lists.items.sum(outcome**2))
        chance = np.sqrt(ratio(named * (of - named) * squares, of * (of - 1)))
        choice = np.where(chance > 0, ratio(lists.rows.sum(value), chance), np.nan)
        height, value = (
            known * (each - lists.rows.spread(lists.rows.mean(each, known)))
            for each in (-lists.places, value)
        )
        scale = ratio(lists.rows.sum(height**2) * lists.rows.sum(value**2), named - 1)
        return choice, ratio(lists.rows.sum(height * value), np.sqrt(np.abs(scale)))


def _heights(lists: Lists) -> tuple[Floats, Floats]:
    """Each row's normal score above that of the items left out, and each expert's of those."""
    height, rest = lists.normal_scores
    return height - lists.rows.spread(rest), lists.experts.sum(rest)
