"""Luce's choice model: the default `luce`, and the classic `plackett_luce` (Hunter 2004)."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from rankwalk.chain.arrays import Floats, Mask, ratio
from rankwalk.chain.balance import TOLERANCE, Model, find_balance
from rankwalk.chain.choices import BEST, WORST, Choices, End
from rankwalk.chain.dense import are_small, find_small_balances
from rankwalk.chain.levels import Levels
from rankwalk.chain.lists import Lists
from rankwalk.chain.merging import merge_equal_pairs
from rankwalk.chain.solution import Solution
from rankwalk.chain.walks import Walk
from rankwalk.errors import ConvergenceError
from rankwalk.methods.calibration import Calibration, calibrate
from rankwalk.methods.matching import slack
from rankwalk.methods.scores import Scores
from rankwalk.options import Options

_THIN = 4  # an item is thin below one in so many of the usual weight
_FIRMEST = 10


def luce(lists: Lists, weight: Floats, options: Options, start: Floats | None = None) -> Scores:
    """Read each list from both ends, the best and the worst of the rest, and scores by level."""
    return _fit(Evidence.of(*merge_equal_pairs(lists, weight)), options.pull, start)


def plackett_luce(lists: Lists, weight: Floats, options: Options) -> Scores:
    """Read each list's order from the top."""
    return _fit(Evidence(*merge_equal_pairs(lists, weight), (BEST,), None), options.pull, None)


@dataclass(frozen=True)
class Evidence:
    """Weighted lists, each read as choices from some ends or, if calibrated, by its levels."""

    lists: Lists
    weight: Floats
    ends: Sequence[End]
    calibration: Calibration | None

    @classmethod
    def of(cls, lists: Lists, weight: Floats) -> "Evidence":
        """As `luce` reads the lists."""
        return cls(lists, weight, (BEST, WORST), calibrate(lists))

    @cached_property
    def by_order(self) -> Floats:
        """The weights, with 0 for the lists that are read by level."""
        return self.weight * ~self.calibration.by_level if self.calibration else self.weight

    @cached_property
    def terms(self) -> list[Choices | Levels]:
        lists, found = self.lists, self.calibration
        ends = self.ends if self.by_order.any() else ()
        terms: list[Choices | Levels] = [Choices(lists, self.by_order, end) for end in ends]
        if found:
            terms.append(found.levels.weighted(self.weight))
        return terms

    def pull(self, pull: float, firmness: Floats | float = 1.0) -> Floats:
        """Each item's pull: for ranks, `pull` over the lists' mean length; for scores, as measured.

        Short lists overstate the gaps between items, and long ones link far levels of quality,
        which a firm pull would fold together.
        """
        lists, panels = self.lists, self.lists.panels
        length = panels.mean(lists.placed, self.by_order)
        each = lists.items.spread(ratio(np.full(len(length), pull), length)) * firmness
        if self.calibration:
            by_level = panels.mean(self.calibration.by_level, self.weight * lists.placed)
            measured = self.calibration.pull * pull / Options.pull
            each = each * lists.items.spread(1 - by_level) + lists.items.spread(by_level * measured)
        return each if lists.prior_weight is None else each * lists.prior_weight

    def solve(self, pull: Floats, start: Floats | None = None) -> tuple[Solution, Floats]:
        """The balance, and the pull after it was slackened for lists that match equals."""
        lists = self.lists
        wanted, factor = np.full(len(lists.items), True), np.ones(len(lists.items))
        found = self._balance(pull, np.zeros(lists.n_items) if start is None else start, wanted)
        while (wanted := (needed := slack(lists, self.by_order, found.values)) < factor / 2).any():
            factor = np.where(wanted, needed, factor)
            again = self._balance(pull * lists.items.spread(factor), found.values, wanted)
            residual = np.where(wanted, again.residual, found.residual)
            found = Solution(again.values, found.iterations + again.iterations, residual)
        return found, pull * lists.items.spread(factor)

    def _balance(self, pull: Floats, start: Floats, wanted: Mask) -> Solution:
        lists = self.lists
        small = wanted & are_small(lists) & lists.panels.max(self.by_order > 0)
        if self.calibration:
            small &= ~lists.panels.max(self.calibration.by_level)
        found = find_small_balances(lists, self.by_order, self.ends, pull, start, small)
        wanted = wanted & ~(small & (found.residual <= TOLERANCE))
        if not wanted.any():
            return found
        balance, passes = find_balance(Model(lists, self.terms, pull), found.values, wanted)
        residual = np.where(wanted, balance.residual, found.residual)
        return Solution(balance.strength, found.iterations + passes, residual)


def _fit(evidence: Evidence, pull: float, start: Floats | None) -> Scores:
    lists, topics = evidence.lists, evidence.lists.items
    if pull == 0:
        _require_a_maximum(lists, evidence.weight, evidence.by_order)
    found = evidence.solve(evidence.pull(pull, _firmness(lists, evidence.weight)), start)[0]
    worth = np.exp(found.values)
    worth /= topics.spread(topics.sum(worth))
    score = topics.centred(found.values) if pull == 0 else found.values
    return Scores(score, 1e-9, {"stationary": worth}, found)


def _firmness(lists: Lists, weight: Floats) -> Floats:
    """The pull is firmer on thinly covered items: one word should not beat a panel's favourite."""
    has_rest = lists.left_out > 0
    support = lists.totals(lists.rows.spread(weight * ~has_rest))
    support += lists.items.spread(lists.panels.sum(weight * has_rest))
    thinness = lists.items.spread(lists.items.mean(support)) / np.maximum(support, 1)
    firmness: Floats = (thinness / _THIN).clip(1, _FIRMEST)
    return firmness


def _require_a_maximum(lists: Lists, weight: Floats, by_order: Floats) -> None:
    """Without the pull, ranks give finite strengths only if every item leads to every other."""
    for downward in (True, False):
        walk = Walk(lists, weight, downward)
        reached = lists.items.spread(lists.panels.max(by_order == 0))
        reached[lists.items.starts] = True
        while not reached.all():
            reached, before = reached | (walk.flow(reached * 1.0) > 1e-9 * weight.min()), reached
            if (reached == before).all():
                raise ConvergenceError(
                    "with `pull` at 0 the strengths have no finite answer, because some items "
                    "never lose to, or never beat, the others; drop them or raise `pull`"
                )
