"""Experts who echo each other: they depart from the rest of the panel in the same way.

Experts who merely agree well are no echoes, as their errors differ.
"""

from dataclasses import dataclass

import numpy as np

from rankwalk.chain.arrays import Floats, Ints, Mask, ratio
from rankwalk.chain.lists import Lists

MOST_EXPERTS = 300  # whose errors are compared pair by pair; this keeps the time linear
_ECHO = 0.5**0.5  # the correlation at which two experts share half the variance of their errors
_BY_CHANCE = 2.5  # standard errors that are needed too, as short lists often match by chance


@dataclass(frozen=True)
class Echoes:
    expert: Ints
    echo: Ints  # of that expert, where together they are a minority
    is_in_bloc: Mask  # of each expert: whether with their echoes they have half the weight

    def weight_with(self, weight: Floats) -> Floats:
        """Each expert's weight together with that of their echoes."""
        return weight + np.bincount(self.expert, weight[self.echo], len(weight))


def find_echoes(
    lists: Lists, weight: Floats, said: Floats, others: Floats, is_shared: Floats
) -> Echoes:
    """Correlate the experts' errors: what they `said` of an item, less what the `others` predict.

    `weight` is of each expert, and the other arrays are of each opinion.
    """
    rosters, experts, item = lists.rosters, lists.opinions.experts, lists.opinions.item
    is_in_bloc = np.zeros(len(experts), dtype=bool)
    if rosters.sizes.min() > MOST_EXPERTS:
        return Echoes(np.zeros(0, np.intp), np.zeros(0, np.intp), is_in_bloc)
    said, others = (is_shared * experts.centred(values, is_shared) for values in (said, others))
    slope = ratio(experts.sum(said * others), experts.sum(others**2))
    error = said - experts.spread(slope) * others
    size = np.sqrt(experts.sum(error**2))
    size *= rosters.spread(rosters.sizes <= MOST_EXPERTS) & (size > 1e-6)
    errors = experts.matrix(ratio(error, experts.spread(size)), item.copy(), lists.n_items)
    errors.eliminate_zeros()
    alike = errors @ errors.T
    one, other = np.arange(len(size)).repeat(np.diff(alike.indptr)), alike.indices.astype(np.intp)
    chance = np.tanh(_BY_CHANCE / np.sqrt(np.maximum(experts.sum(is_shared) - 4, 0.1)))
    is_echo = (alike.data > np.maximum(chance, _ECHO)[one]) & (one != other)
    one, other = one[is_echo], other[is_echo]
    together = Echoes(one, other, is_in_bloc).weight_with(weight)
    is_in_bloc[one] = (together > (0.5 - 1e-9) * rosters.spread(rosters.sum(weight)))[one]
    return Echoes(one[~is_in_bloc[one]], other[~is_in_bloc[one]], is_in_bloc)
