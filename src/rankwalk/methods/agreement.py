"""How well each expert agrees with the others.

Lists are judged by a linear stand-in for the model, which is much cheaper than solving it: a row's
normal score is its item's strength, less the mean strength of the list's items, plus noise.
"""

from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array

from rankwalk.chain.arrays import Floats, Ints, ratio
from rankwalk.chain.lists import Lists

# Closer agreement than this earns nothing more: it is as likely an echo as insight.
_CLOSEST = 0.97
# The variance of Fisher's z is about this over n - 3. It is below 1 as the items are no sample.
_Z_NOISE = 0.7
_SWEEPS = 3  # for each set of weights; fewer lose accuracy where experts cover tiers of quality
_RIDGE = 0.1  # of a list's weight: keeps the sweeps from drifting
_ECHO = 0.5**0.5  # the correlation at which two experts share half the variance of their errors
_MOST_PRODUCTS = 200  # per opinion, to compare all experts' errors; this keeps the time linear


@dataclass(frozen=True)
class Agreement:
    """Each expert's correlation as Fisher's z, and that estimate's precision."""

    z: Floats
    precision: Floats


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
        self.is_in_bloc = np.zeros(len(experts), dtype=bool)  # echoed by half the weight or more
        self._echoes: tuple[Ints, Ints] | None = None
        if opinions.of_row is not None:
            starts = np.append(rows.starts, len(lists.item))
            self._holds = csr_array((np.ones(len(lists.item)), opinions.of_row, starts))

        score, rest = lists.normal_scores
        self._rest_size = experts.sum(lists.left_out) * (experts.sizes == 1)
        self._has_rest = self._rest_size > 0
        self._rest = rest[experts.starts] * self._has_rest
        self._is_relative = ~experts.spread(self._has_rest) / rows.sizes
        self._score, self._times = opinions.sum(score), opinions.sum(np.ones(len(score)))

        named = None if lists.listed is None else opinions.sum(lists.listed * 1.0) > 0
        naming = np.bincount(self._item, named, lists.n_items).take(self._item)
        self._is_shared = (naming > (1 if named is None else named)) * 1.0
        shared = self._is_shared if opinions.of_row is None else self._is_shared[opinions.of_row]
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
        softness, said = self._fit(weight)
        here, own = self.strength.take(self._item), softness.take(self._item) * said
        if self._echoes is None:
            self._echoes = self._find_echoes(here - self._of_expert.spread(weight) * own, weight)
        expert, echo = self._echoes
        weight = weight + np.bincount(expert, weight[echo], len(weight))
        others = self._is_shared * (here - self._of_expert.spread(weight) * own)

        total, product = self._by_list(others), self._of_expert.sum(self._height * others)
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
        return self._at_usual_range(ratio(product, scale), precision, ratio(squares, self._freedom))

    def _fit(self, weight: Floats) -> tuple[Floats, Floats]:
        """Improve the strengths. Gives one over each item's weight, and each opinion's value."""
        lists, has_rest = self._lists, self._has_rest
        each = self._of_expert.spread(weight)

        def by_item(of_opinion: Floats, of_rest: Floats) -> Floats:
            """Sum over the opinions and the rests, which go to all items but their list's own."""
            if not has_rest.any():
                return np.bincount(self._item, each * of_opinion, lists.n_items).astype(float)
            named = each * (of_opinion - self._of_expert.spread(of_rest))
            rests = lists.items.spread(lists.rosters.sum(weight * of_rest))
            return np.bincount(self._item, named, lists.n_items) + rests

        softness = 1 / (by_item(self._times, has_rest * 1.0) + _RIDGE)
        for _ in range(_SWEEPS):
            offset = self._by_list(self.strength.take(self._item)) * self._is_relative
            said = self._score + self._by_opinion(offset)
            self.strength = softness * by_item(said, self._rest)
        return softness, said

    def _of_rests(self, here: Floats, softness: Floats, weight: Floats) -> tuple[Floats, Floats]:
        """Over each expert's rest, the sum of the others' view and of its square."""
        topics, spread = self._lists.items, self._lists.rosters.spread
        total = spread(topics.sum(self.strength)) - self._of_expert.sum(here)
        squares = spread(topics.sum(self.strength**2)) - self._of_expert.sum(here**2)
        own, size = spread(topics.mean(softness)) * weight * self._rest, self._rest_size
        squares += own * (size * own - 2 * total)
        return self._has_rest * (total - size * own), self._has_rest * squares

    def _find_echoes(self, others: Floats, weight: Floats) -> tuple[Ints, Ints]:
        """The pairs of experts who depart from the others in the same way, if they are a minority.

        Experts who merely agree well are no such pair, as their errors differ.
        """
        lists, of_expert, rosters = self._lists, self._of_expert, self._lists.rosters
        said, others = (
            self._is_shared * of_expert.centred(values, self._is_shared)
            for values in (self._height / self._times, others)
        )
        slope = ratio(of_expert.sum(said * others), of_expert.sum(others**2))
        error = said - of_expert.spread(slope) * others
        size = np.sqrt(of_expert.sum(error**2))
        naming = np.bincount(self._item)
        is_tried = lists.items.sum(naming**2) <= _MOST_PRODUCTS * lists.items.sum(naming)
        size *= rosters.spread(is_tried) & (size > 1e-6)
        error = ratio(error, of_expert.spread(size))
        starts = np.append(of_expert.starts, len(error))
        errors = csr_array((error, self._item, starts), (len(size), lists.n_items), copy=True)
        errors.eliminate_zeros()
        alike = errors @ errors.T
        one, other = np.arange(len(size)).repeat(np.diff(alike.indptr)), alike.indices
        # Short lists also need 2.5 standard errors, as their errors often match by chance.
        chance = np.tanh(2.5 / np.sqrt(np.maximum(of_expert.sum(self._is_shared) - 4, 0.1)))
        is_echo = (alike.data > np.maximum(chance, _ECHO)[one]) & (one != other)
        one, other = one[is_echo], other[is_echo].astype(np.intp)
        together = weight + np.bincount(one, weight[other], len(size))
        self.is_in_bloc[one] = (together > 0.499 * rosters.spread(rosters.sum(weight)))[one]
        are_few = ~self.is_in_bloc[one]
        return one[are_few], other[are_few]

    def _at_usual_range(
        self, correlation: Floats, precision: Floats, variance: Floats
    ) -> Agreement:
        """Items that lie close together are harder to order (Thorndike's case 2)."""
        rosters = self._lists.rosters
        usual = rosters.spread(rosters.mean(variance, precision))
        width = np.sqrt(ratio(variance, usual).clip(0.1, 10))
        seen = np.arctanh(correlation.clip(-_CLOSEST, _CLOSEST))
        z = np.arcsinh(np.sinh(seen) / width)
        return Agreement(z, precision * (width * np.cosh(z) / np.cosh(seen)) ** 2)

    def _by_list(self, of_opinion: Floats) -> Floats:
        if self._opinions.of_row is None:
            return self._lists.rows.sum(of_opinion)
        return self._holds @ of_opinion

    def _by_opinion(self, of_list: Floats) -> Floats:
        if self._opinions.of_row is None:
            return self._lists.rows.spread(of_list)
        return self._holds.T @ of_list
