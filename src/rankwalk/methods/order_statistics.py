"""Methods on the sorted places that the lists give each item."""

from dataclasses import dataclass

import numpy as np

from rankwalk.chain.arrays import Floats, Segments
from rankwalk.chain.entries import Entries
from rankwalk.chain.lists import Lists
from rankwalk.chain.sorting import sort_within
from rankwalk.errors import InputError
from rankwalk.methods.scores import Scores
from rankwalk.options import Options


@dataclass(frozen=True)
class Places:
    """Each item's places as rank / length, best first. A list's final tie is at 1."""

    items: Segments
    place: Floats
    reached: Floats  # the weight of this place and the item's better ones
    total: Floats  # the weight of all the item's places, in rests too

    @classmethod
    def of(cls, lists: Lists, weight: Floats, universe: int | None = None) -> "Places":
        slot = np.concatenate([part.slot for part in lists.parts])
        named = slot < lists.n_items
        place = np.concatenate([_places(part, universe) for part in lists.parts])[named]
        share = np.concatenate([part.of_list(weight) for part in lists.parts])[named]
        order = sort_within(slot[named], place)[0]
        items = Segments(np.bincount(slot[named]))
        reached = items.running_sum(share[order])
        total = lists.items.spread(lists.panels.sum(weight)) if universe else lists.support(weight)
        return cls(items, place[order], reached, items.spread(total))

    def first(self, share: float) -> Floats:
        """The best place at which each item has more than this share of its weight."""
        return -self.items.max(np.where(self.reached > share * self.total, -self.place, -1.0))


def median(lists: Lists, weight: Floats, options: Options) -> Scores:
    """One less the weighted median of rank / length."""
    places = Places.of(lists, weight)
    return Scores(1 - (places.first(0.5 - 1e-12) + places.first(0.5 + 1e-12)) / 2)


def rra(lists: Lists, weight: Floats, options: Options) -> Scores:
    """Robust rank aggregation (Kolde, Laur, Adler and Vilo 2012).

    The p-value is the least chance that random lists put an item as high as its k-th best place,
    times the number of lists. A list of weight w counts as w lists. With a `universe`, every list
    is taken as the top of that many items.
    """
    if options.universe and options.universe < (most := lists.items.sizes.max()):
        raise InputError(f"universe is {options.universe:,}, and a topic has {most:,} items")
    places = Places.of(lists, weight, options.universe)
    beyond = np.maximum(places.total - places.reached, 0) + 1
    surprise = -_log_beta_cdf(places.reached, beyond, places.place)
    tests = np.maximum(places.items.max(places.total), 1)
    score = places.items.max(surprise) - np.log(tests)
    return Scores(score, 1e-11, {"p_value": np.exp(-np.maximum(score, 0))})


def _places(part: Entries, universe: int | None) -> Floats:
    if universe:
        return part.position / universe
    return np.where(part.is_final, 1.0, part.position / part.total(part.size))


def _log_beta_cdf(a: Floats, b: Floats, x: Floats) -> Floats:
    from scipy.special import betainc, betaln

    chance = np.asarray(betainc(a, b, x), float)
    far = chance < 1e-290
    logs = np.log(np.where(far, 1.0, chance))
    # Thousands of voters put the chance below the smallest float; there its series is geometric.
    a, b, x = a[far], b[far], x[far]
    logs[far] = a * np.log(x) + b * np.log1p(-x) - betaln(a, b) - np.log(a)
    logs[far] -= np.log1p(-(a + b) * x / (a + 1))
    return logs
