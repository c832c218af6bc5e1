"""Luce's choice model over lists: how often each item is picked, and how often it should be."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from rankwalk.chain.arrays import Floats, Mask
from rankwalk.chain.entries import Entries
from rankwalk.chain.lists import Lists
from rankwalk.chain.solution import Shares

Sums = Callable[[Entries, Floats], Floats]


@dataclass(frozen=True)
class End:
    """The end that a list is read from."""

    sign: int
    remaining: Sums  # over the entries still on offer when this one is picked
    passed: Sums  # over the picks in which this entry was on offer
    left_over: Callable[[Entries], Mask]  # the entries that remain after all picks


BEST = End(1, Entries.up_to, Entries.down_to, lambda part: part.is_final)
WORST = End(-1, Entries.down_to, Entries.up_to, lambda part: part.is_first)


class Choices:
    """Weighted lists read from one end, as picks of the best (or worst) item that remains.

    Tied items are each picked from the same offer (Breslow 1974). The final tie is no choice,
    but a tied pair is a draw: half a win each.
    """

    def __init__(self, lists: Lists, weight: Floats, end: End) -> None:
        self.lists, self.end = lists, end
        self.picks = [part.of_list(weight) * ~end.left_over(part) for part in lists.parts]
        if lists.is_draw.any():
            half = weight * lists.is_draw / 2
            self.picks = [
                p + part.of_list(half) for part, p in zip(lists.parts, self.picks, strict=True)
            ]
        self.picked = lists.collect(self.picks)
        if len(lists.with_rest):
            self.picks = [p * part.size for part, p in zip(lists.parts, self.picks, strict=True)]

    def at(self, strength: Floats) -> "Expectation":
        return Expectation(self, strength)


class Expectation:
    """What given strengths expect of some choices, and how that moves with the strengths."""

    def __init__(self, choices: Choices, strength: Floats) -> None:
        self._lists, self._end, self._picks = choices.lists, choices.end, choices.picks
        self.odds = np.exp(self._end.sign * strength)
        self._slot_odds = self._lists.widen(self.odds)
        self._bends = [np.empty(len(picks)) for picks in self._picks]
        self.flow = self.odds * self._sum(self._share, self._picks, self._bends)
        self.surplus = self._end.sign * (choices.picked - self.flow)

    def response(self, step: Floats) -> Floats:
        end, moved = self._end, self._lists.widen(self.odds * step)

        def shared(part: Entries, bend: Floats) -> Floats:
            return end.passed(part, bend * end.remaining(part, moved.take(part.slot)))

        response: Floats = self.flow * step - self.odds * self._sum(shared, self._bends)
        return response

    @cached_property
    def stiffness(self) -> Floats:
        own = self._sum(self._end.passed, self._bends)
        stiffness: Floats = np.maximum(self.flow - self.odds**2 * own, 0)
        return stiffness

    def shares(self) -> Shares:
        end, lists = self._end, self._lists
        surplus, stiffness = np.empty((2, len(lists.item)))
        of_rest = np.zeros(len(lists.rows))
        for part, picks, bend in zip(lists.parts, self._picks, self._bends, strict=True):
            odds, size = self._slot_odds.take(part.slot), part.size
            expected = odds * end.passed(part, np.sqrt(bend * picks))
            own = np.maximum(expected - odds**2 * end.passed(part, bend) / size, 0)
            rows, named = lists.rows.elements(part.ids), part.slot < lists.n_items
            surplus[rows], stiffness[rows] = end.sign * (picks - expected)[named], own[named]
            of_rest[part.ids] = part.lists.sum(own / size * ~named)
        return Shares(surplus, stiffness, of_rest)

    def _share(self, part: Entries, picks: Floats, bend: Floats) -> Floats:
        """Each entry's expected picks per unit of its odds. Fills in the part's `bend`."""
        offer = self._end.remaining(part, self._slot_odds.take(part.slot))
        share = picks / offer
        np.divide(share, offer, out=bend)
        return self._end.passed(part, share)

    def _sum(self, term: Callable[..., Floats], *extras: list[Floats]) -> Floats:
        return self._lists.collect(self._lists.each(term, *extras))
