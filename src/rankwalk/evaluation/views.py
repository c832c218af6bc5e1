"""What the experts said of each topic beside its outcome, as the terms of a regression."""

import numpy as np
import polars as pl
from scipy.special import ndtri

from rankwalk.chain.arrays import Floats, Ints, Segments, ratio
from rankwalk.evaluation.outcomes import Outcomes
from rankwalk.methods.fusion import positions
from rankwalk.rankings import Rankings

MAX_CELLS = 2_000_000  # items x experts of one topic that are learned from


class Views:
    """An expert's view of an item is its normal score in their lists, over its number of lists.

    An item's views thus add up to the plain mean.
    """

    def __init__(self, rankings: Rankings, outcomes: Outcomes) -> None:
        self._lists = lists = rankings.lists
        items = {"topic": rankings.topics.gather(lists.items.owner), "item": rankings.items}
        self._outcome = outcomes.normal_scores(pl.DataFrame(items))
        self._position = positions(lists)
        self._as_read = self._heights(lists.placed)
        self._as_top_k: tuple[Floats, Floats] | None = None
        named = np.bincount(lists.item, lists.rows.spread(~lists.last), lists.n_items)
        self._coverage = named + lists.items.spread(lists.panels.sum(lists.last))
        self._rows = Segments(lists.panels.sum(lists.rows.sizes).astype(np.intp))
        self._expert = lists.rows.spread(lists.experts.owner)
        self.has_outcome = lists.items.max(~np.isnan(self._outcome))

    def of(self, topic: int, as_top_k: bool = False) -> tuple[Floats, Floats]:
        """A row for each item with an outcome: each expert's view, and the outcome; all centred."""
        lists, run = self._lists, slice(topic, topic + 1)
        if as_top_k and self._as_top_k is None:
            self._as_top_k = self._heights(lists.panels.spread(lists.items.sizes))
        height, rest = self._as_top_k if as_top_k and self._as_top_k else self._as_read
        items, roster, rows = lists.items.span(run), lists.rosters.span(run), self._rows.span(run)
        outcome, rest = self._outcome[items], rest[roster]
        known = np.argsort(outcome)[: np.count_nonzero(~np.isnan(outcome))]
        known = known[:: 1 + len(known) * len(rest) // MAX_CELLS]
        line = np.full(len(outcome), len(known))  # a spare line takes the other items
        line[known] = np.arange(len(known))
        cell = line[lists.item[rows] - items.start] * len(rest) + self._expert[rows] - roster.start
        views = np.bincount(cell, height[rows], (len(known) + 1) * len(rest)).reshape(-1, len(rest))
        views = (views[:-1] + rest) / self._coverage[items][known, None]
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
            for each in (-self._position, value)
        )
        scale = ratio(lists.rows.sum(height**2) * lists.rows.sum(value**2), named - 1)
        return choice, ratio(lists.rows.sum(height * value), np.sqrt(np.abs(scale)))

    def _heights(self, placed: Ints) -> tuple[Floats, Floats]:
        """Each row's normal score above that of the items left out, and each expert's of those."""
        rows = self._lists.rows
        left_out = placed - rows.sizes
        height = -ndtri((self._position - 0.5) / rows.spread(placed))
        rest = -ndtri(np.where(left_out > 0, 1 - left_out / 2 / placed, 0.5))
        centre = (rows.sum(height) + left_out * rest) / placed
        rest = np.where(left_out > 0, rest - centre, 0)
        return height - rows.spread(centre + rest), self._lists.experts.sum(rest)
