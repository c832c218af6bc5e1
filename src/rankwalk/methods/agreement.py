"""How well each list agrees with the consensus of the other lists."""

from dataclasses import dataclass

import numpy as np
from scipy.special import ndtri

from rankwalk.chain.arrays import Floats, Mask, ratio
from rankwalk.chain.balance import Balance
from rankwalk.chain.entries import Entries
from rankwalk.chain.lists import Lists
from rankwalk.methods.copies import Copies

# Closer agreement than this earns nothing more: it is as likely an echo as insight.
CLOSEST = 0.97
# The variance of Fisher's z is about this over n - 3. It is below 1 as the items are no sample.
_Z_NOISE = 0.7


@dataclass(frozen=True)
class Agreement:
    """Each list's correlation as Fisher's z, and that estimate's precision."""

    z: Floats
    precision: Floats


class Judge:
    """Compares each list with the others on the items that another list places too."""

    def __init__(self, lists: Lists, copies: Copies) -> None:
        self._lists, self._copies = lists, copies
        self._counts = _comparable(lists, copies)
        self.length = self._sum([part.size for part in lists.parts])
        self._heights, self._fineness = [], np.empty(len(lists.rows))
        for part, counts in zip(lists.parts, self._counts, strict=True):
            height, self._fineness[part.ids] = _heights(part)
            self._heights.append(counts * (height - _mean(part, height, counts * part.size)))
        self._handicap = ratio(
            self._fineness, lists.panels.spread(lists.panels.max(self._fineness))
        )
        self._height_squares = self._sum(
            [part.size * height**2 for part, height in zip(lists.parts, self._heights, strict=True)]
        )

    def agreement(self, balance: Balance) -> Agreement:
        """One Newton step on each item takes a list, and its copies, out of the strengths."""
        lists, weight = self._lists, balance.model.weight
        strength = balance.strength + ratio(balance.surplus, balance.stiffness)
        sums, squares, stiffness = map(lists.widen, (strength, strength**2, balance.stiffness))
        copies = self._copies.total(weight) / weight
        least = lists.widen(balance.spring)
        total, square, product = np.empty((3, len(weight)))
        for part, counts, height, (surplus, own) in zip(
            lists.parts, self._counts, self._heights, balance.by_entry(), strict=True
        ):
            times, before = part.of_list(copies), sums.take(part.slot)
            others = np.maximum(stiffness.take(part.slot) - times * own, least.take(part.slot))
            shift = times * surplus / others
            after = before - part.size * shift
            total[part.ids] = part.lists.sum(counts * after)
            product[part.ids] = part.lists.sum(height * after)
            after = squares.take(part.slot) - shift * (before + after)
            square[part.ids] = part.lists.sum(counts * after)
        spread = square - ratio(total**2, self.length)
        spread *= spread > 1e-9 * self.length
        correlation = ratio(product, np.sqrt(spread * self._height_squares) * self._handicap)
        precision = np.maximum(self.length - 3, 0) * (spread > 0) * self._fineness**2 / _Z_NOISE
        return self._at_usual_range(correlation, precision, ratio(spread, self.length - 1))

    def _at_usual_range(
        self, correlation: Floats, precision: Floats, variance: Floats
    ) -> Agreement:
        """Items that lie close together are harder to order (Thorndike's case 2)."""
        panels = self._lists.panels
        usual = panels.spread(panels.mean(variance, precision * self._copies.share))
        width = np.sqrt(np.clip(ratio(variance, usual), 0.1, 10))
        seen = np.arctanh(np.clip(correlation, -CLOSEST, CLOSEST))
        z = np.arcsinh(np.sinh(seen) / width)
        return Agreement(z, precision * (width * np.cosh(z) / np.cosh(seen)) ** 2)

    def _sum(self, terms: list[Floats]) -> Floats:
        return self._lists.by_list(map(np.multiply, self._counts, terms))


def _comparable(lists: Lists, copies: Copies) -> list[Mask]:
    """The entries that a list is judged on.

    An item that all other lists merely leave in their bottom tie is in the topic only because this
    list names it. Counting it would make unrelated top-k lists look contrary (Berkson's paradox).
    """

    def is_vague(part: Entries) -> Mask:
        return part.is_final & (part.total(part.is_final * part.size) > 1)

    placings = lists.widen(lists.support(copies.share))
    definite = lists.widen(lists.weighted_sum(copies.share, lambda part: ~is_vague(part)))
    return [
        np.where(is_vague(part), placings.take(part.slot), definite.take(part.slot)) > 1.5
        for part in lists.parts
    ]


def normal_scores(part: Entries) -> Floats:
    """Where each entry would stand if its list were a sample of a standard normal."""
    scores: Floats = -ndtri((part.position - 0.5) / part.total(part.size))
    return scores


def _heights(part: Entries) -> tuple[Floats, Floats]:
    """Entries' normal scores, and how far each list's ties let it correlate with anything."""
    size, height = part.size, normal_scores(part)
    length = part.lists.sum(size)
    variance = part.lists.mean((height - _mean(part, height, size)) ** 2, size)
    untied = length / (length + 1.3)  # close to the variance of so many normal scores
    is_tied = part.lists.sum(part.opens) < length
    return height, np.where(is_tied, np.sqrt(np.minimum(variance / untied, 1)), 1.0)


def _mean(part: Entries, values: Floats, weights: Floats) -> Floats:
    return part.lists.spread(part.lists.mean(values, weights))
