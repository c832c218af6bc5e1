"""How the experts of a topic use their scale of scores."""

from functools import cached_property

import numpy as np

from rankwalk.chain.arrays import Floats, Mask, ratio
from rankwalk.chain.lists import Lists
from rankwalk.methods.shrinkage import Shrunk, shrink

# A panel expects the plain mean of its scores, so experts are treated differently only if they
# differ by more than this many standard errors.
CAUTION = 2.0
# Scales are unrelated if spreads usually differ from the panel's by this factor, or offsets by
# this many spreads. Real raters on one scale reach a factor of 2.
_UNRELATED = 3.0
_SATURATED = 2 / 3  # of the scores at one end: more than an even split of yes and no gives


def has_shared_scale(lists: Lists) -> Mask:
    """The topics that have scores, on a scale that their experts share."""
    if lists.score is None:
        return np.zeros(len(lists.panels), dtype=bool)
    return Scales(lists).are_shared


class Scales:
    """Some lists' scores, with mean 0 and variance 1 in each topic. A row without one has 0."""

    def __init__(self, lists: Lists) -> None:
        assert lists.score is not None
        self._lists, topics, is_missing = lists, lists.topic_rows, np.isnan(lists.score)
        is_gap = is_missing if lists.listed is None else is_missing & lists.listed
        self.scored: Mask = ~lists.rows.max(is_gap)  # the lists with a score for all they name
        self._is_used = used = (lists.rows.spread(self.scored) & ~is_missing).astype(float)
        score = np.where(used, lists.score, 0)
        score = ratio(score, topics.spread(topics.max(np.abs(score))))  # keeps squares finite
        score = topics.centred(score, used) * used
        deviation = np.sqrt(topics.mean(score**2, used))
        self.score = ratio(score, topics.spread(deviation * (deviation > 1e-13)))

    @property
    def spread(self) -> Floats:
        """Each list's spread relative to its panel's."""
        seen, precision, found = self._spreads
        # An expert on another scale is no fluke: limit the shrinking (Efron and Morris 1972).
        seen, limit = seen - self._lists.panels.spread(found.mean), 3 / np.sqrt(precision + 1e-12)
        spread: Floats = np.exp(found.deviation.clip(seen - limit, seen + limit))
        return spread

    @property
    def are_shared(self) -> Mask:
        lists, (seen, precision, found) = self._lists, self._spreads
        offset = lists.rows.mean(*self._misfit)
        offsets, spreads = (lists.panels.mean(x, precision) for x in (offset**2, np.exp(2 * seen)))
        are_alike: Mask = found.between_variance < np.log(_UNRELATED) ** 2
        are_alike &= offsets <= _UNRELATED**2 * spreads
        return lists.panels.max(self.scored) & are_alike

    @property
    def are_saturated(self) -> Mask:
        """The topics where most scores lie at one end of the scale."""
        topics = self._lists.topic_rows
        at_top, at_bottom = (
            topics.mean((end == topics.spread(topics.max(end))) * 1.0, self._is_used)
            for end in (self.score, -self.score)
        )
        return np.maximum(at_top, at_bottom) > _SATURATED

    @property
    def differ_in_noise(self) -> Mask:
        """The topics where some lists stray further from the items' means than others do."""
        return self._log_deviations(*self._misfit)[2].between_variance > 0

    @cached_property
    def _misfit(self) -> tuple[Floats, Floats]:
        """Each score less its item's mean, scaled to the noise; and 1 where that is known."""
        lists = self._lists
        times = lists.totals(self._is_used).take(lists.item)
        misfit = self.score - ratio(lists.totals(self.score).take(lists.item), times)
        is_compared = self._is_used * (times > 1)
        return is_compared * misfit * np.sqrt(times / np.maximum(times - 1, 1)), is_compared

    @cached_property
    def _spreads(self) -> tuple[Floats, Floats, Shrunk]:
        return self._log_deviations(self.score, self._is_used)

    def _log_deviations(self, values: Floats, is_used: Floats) -> tuple[Floats, Floats, Shrunk]:
        """The log of each list's standard deviation, its precision, and what it shrinks to."""
        rows, panels = self._lists.rows, self._lists.panels
        squares = rows.centred(values, is_used) ** 2 * is_used
        freedom = np.maximum(rows.sum(is_used) - 1, 1)
        variance = rows.sum(squares) / freedom
        is_known = (freedom > 1) & (variance > 1e-24)
        # Long tails make a variance less sure than normal values do.
        kurtosis = ratio(rows.sum(squares**2) / freedom, variance**2)
        kurtosis = np.maximum(panels.spread(panels.mean(kurtosis, is_known * freedom)), 3)
        precision = is_known * 4 * (freedom - 1) / (kurtosis - 1)
        # The log of a variance is too low by 1 / freedom on average.
        seen = (np.log(np.where(is_known, variance, 1)) + 1 / freedom) / 2
        return seen, precision, shrink(panels, seen, precision, CAUTION)
