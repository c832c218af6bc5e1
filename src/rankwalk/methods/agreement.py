"""How well each expert agrees with the others.

Lists are judged by a linear stand-in for the model, which is much cheaper than solving it: a row's
normal score is its item's strength, less the mean strength of the list's items, plus noise.
"""

from copy import copy
from dataclasses import dataclass

import numpy as np

from rankwalk.chain.arrays import Floats, Mask, ratio
from rankwalk.chain.lists import Lists
from rankwalk.methods.echoes import Echoes, find_echoes

# Closer agreement than this earns nothing more: it is as likely an echo as insight.
_CLOSEST = 0.97
# The variance of Fisher's z is about this over n - 3. It is below 1 as the items are no sample.
_Z_NOISE = 0.7
_SWEEPS = 3  # for each set of weights; fewer lose accuracy where experts cover tiers of quality
_RIDGE = 0.1  # of a list's weight: keeps the sweeps from drifting


@dataclass(frozen=True)
class Agreement:
    """Each expert's correlation as Fisher's z, and that estimate's precision."""

    z: Floats
    precision: Floats
    is_in_bloc: Mask  # whether the expert and their echoes have half the weight


class Jury:
    """Compares each expert with the others, on the items that another expert names too.

    An item that only one top-k list names is in the topic because of that list. Counting it would
    make unrelated top-k lists look contrary (Berkson's paradox).
    """

    def __init__(self, lists: Lists) -> None:
        self._lists, self._opinions = lists, lists.opinions
        rows, experts, opinions = lists.rows, lists.experts, lists.opinions
        self._of_expert, self._item = opinions.experts, opinions.item
        self.strength = np.zeros(lists.n_items)
        self._echoes: Echoes | None = None
        self._names = lists.incidence.T

        score, rest = lists.normal_scores
        self._rest_size = experts.sum(lists.left_out) * (experts.sizes == 1)
        self._has_rest = self._rest_size > 0
        self._rest = rest[experts.starts] * self._has_rest
        self._is_relative = ~experts.spread(self._has_rest) / rows.sizes
        self._score, self._times = opinions.sum(score), opinions.sum(lists.incidence.data)
        self._scores = copy(self._names)  # the same cells, which need no second check
        self._scores.data = score

        self._is_shared = _shared_opinions(lists)
        shared = opinions.spread(self._is_shared)
        left_out = experts.spread(self._rest_size)
        self._length = rows.sum(shared) + left_out
        mean = ratio(rows.sum(shared * score) + left_out * rest, self._length)
        height = shared * (score - rows.spread(mean))
        self._height, self._rest_height = opinions.sum(height), (rest - mean)[experts.starts]
        self._squares = experts.sum(rows.sum(height**2)) + self._rest_size * self._rest_height**2
        self._freedom = experts.sum(np.maximum(self._length - 1, 0))

        # Ties limit how far a list can correlate with anything, and are no fault of its expert.
        untied = lists.placed**2 / (lists.placed + 1.3)  # close to the normal scores' squares
        reach = np.sqrt(experts.sum(rows.sum(score**2) + left_out * rest**2) / experts.sum(untied))
        is_tied = experts.max(rows.sum(lists.opens) + (left_out > 0) < rows.sizes + left_out)
        reach = np.where(is_tied, np.minimum(reach, 1), 1)
        self._reach = reach / lists.rosters.spread(np.maximum(lists.rosters.max(reach), 1e-9))

    def agreement(self, weight: Floats) -> Agreement:
        """With these weights of the experts, leaving out each one and those who echo them."""
        softness, own = self._fit(weight)
        own *= softness.take(self._item)
        here = self.strength.take(self._item)
        if self._echoes is None:
            said, others = self._height / self._times, here - self._of_expert.spread(weight) * own
            self._echoes = find_echoes(self._lists, weight, said, others, self._is_shared)
        weight = self._echoes.weight_with(weight)
        own *= self._of_expert.spread(weight)
        others = np.subtract(here, own, out=own)
        others *= self._is_shared

        total = self._lists.rows.sum(self._opinions.spread(others))
        product = self._of_expert.sum(self._height * others)
        squares = self._of_expert.sum(self._times * others**2)
        if self._has_rest.any():
            rest_total, rest_squares = self._of_rests(here, softness, weight)
            total += self._lists.experts.spread(rest_total)
            product += self._rest_height * rest_total
            squares += rest_squares
        squares -= self._lists.experts.sum(ratio(total**2, self._length))
        squares *= squares > 1e-9 * self._freedom
        scale = np.sqrt(squares * self._squares) * self._reach
        precision = np.maximum(self._freedom - 2, 0) * (scale > 1e-9) * self._reach**2 / _Z_NOISE
        variance = ratio(squares, self._freedom)
        z, precision = self._at_usual_range(ratio(product, scale), precision, variance)
        return Agreement(z, precision, self._echoes.is_in_bloc)

    def _fit(self, weight: Floats) -> tuple[Floats, Floats]:
        """Improve the strengths. Gives one over each item's weight, and each opinion's value."""
        lists, each = self._lists, self._lists.experts.spread(weight)
        total, heard = np.asarray(self._scores @ each), np.asarray(self._names @ each)
        if self._has_rest.any():
            total += self._over_rests(weight * self._rest)
            heard += self._over_rests(weight * self._has_rest)
        softness = 1 / (heard + _RIDGE)
        for _ in range(_SWEEPS):
            offset = (lists.incidence @ self.strength) * self._is_relative
            self.strength = softness * (total + self._names @ (each * offset))
        return softness, self._score + self._opinions.sum(lists.rows.spread(offset))

    def _over_rests(self, values: Floats) -> Floats:
        """For each item, the sum of the values of the experts who do not name it."""
        lists = self._lists
        everyone = lists.items.spread(lists.rosters.sum(values))
        rests: Floats = everyone - self._names @ lists.experts.spread(values)
        return rests

    def _of_rests(self, here: Floats, softness: Floats, weight: Floats) -> tuple[Floats, Floats]:
        """Over each expert's rest, the sum of the others' view and of its square."""
        topics, spread = self._lists.items, self._lists.rosters.spread
        total = spread(topics.sum(self.strength)) - self._of_expert.sum(here)
        squares = spread(topics.sum(self.strength**2)) - self._of_expert.sum(here**2)
        own, size = spread(topics.mean(softness)) * weight * self._rest, self._rest_size
        squares += own * (size * own - 2 * total)
        return self._has_rest * (total - size * own), self._has_rest * squares

    def _at_usual_range(
        self, correlation: Floats, precision: Floats, variance: Floats
    ) -> tuple[Floats, Floats]:
        """Items that lie close together are harder to order (Thorndike's case 2)."""
        rosters = self._lists.rosters
        usual = rosters.spread(rosters.mean(variance, precision))
        width = np.sqrt(ratio(variance, usual).clip(0.1, 10))
        seen = np.arctanh(correlation.clip(-_CLOSEST, _CLOSEST))
        z = np.arcsinh(np.sinh(seen) / width)
        return z, precision * (width * np.cosh(z) / np.cosh(seen)) ** 2


def _shared_opinions(lists: Lists) -> Floats:
    """1 for each opinion on an item that another expert names too."""
    item, counts = lists.opinions.item, lists.is_named
    naming = np.bincount(item, counts, lists.n_items)
    if not naming.all():
        # A coverage brought in items that nobody names, so naming did not select the topic's items.
        counts = counts | lists.items.spread(lists.items.min(naming) == 0).take(item)
        naming = np.bincount(item, counts, lists.n_items)
    return (naming.take(item) > counts).astype(float)
