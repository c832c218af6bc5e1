"""A sparse factorisation for walks that mix too slowly for Krylov steps alone."""

from collections.abc import Callable

import numpy as np
from scipy.sparse import coo_array, eye_array
from scipy.sparse.linalg import spilu

from rankwalk.chain.arrays import Floats, Ints
from rankwalk.chain.walks import Walk


def approximate_inverse(walk: Walk, restart: float) -> Callable[[Floats], Floats]:
    """Nearly invert 1 - P, with each tie's running sum as one more unknown in place of pairs.

    Rests are left out: they join all items at once, which is never the slow part of a walk.
    """
    n_items = size = walk.lists.n_items
    per_weight, _, moves = walk.shares(restart)
    per_weight = per_weight / moves
    edges: list[tuple[Ints, Ints, Floats]] = []
    for part, rate in zip(walk.lists.parts, walk.rates, strict=True):
        tie = size + part.ties.owner
        size += len(part.ties)
        onward = tie + (1 if walk.downward else -1)
        named = part.slot < n_items
        continues = ~(part.is_final if walk.downward else part.is_first)
        sends, links = named & (continues | walk.ties), continues & part.opens
        source = part.slot[sends]
        edges += [
            (source, (tie if walk.ties else onward)[sends], rate[sends] * per_weight[source]),
            (tie[links], onward[links], np.ones(links.sum())),
            (tie[named], part.slot[named], np.ones(named.sum())),
            (source, source, -rate[sends] * per_weight[source] * walk.ties),  # idling is no step
        ]
    source, target, share = map(np.concatenate, zip(*edges, strict=True))
    system = eye_array(size) - coo_array((share, (target, source)), (size, size))
    factors = spilu(system.tocsc(), drop_tol=1e-9, fill_factor=8, diag_pivot_thresh=0)
    return lambda mass: factors.solve(np.pad(mass, (0, size - n_items)))[:n_items]
