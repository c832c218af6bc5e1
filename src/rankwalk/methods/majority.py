"""Methods that go by the majority on each pair."""

from functools import partial

import numpy as np

from rankwalk.chain.arrays import Floats, Ints, Segments
from rankwalk.chain.lists import Lists
from rankwalk.chain.pairs import margins
from rankwalk.chain.solution import Solution
from rankwalk.chain.stationary import iterate
from rankwalk.methods.scores import Scores
from rankwalk.methods.walks import visit_scores
from rankwalk.options import Options

_DIRECT_UP_TO = 500  # items; beyond it, Krylov steps are quicker than elimination


def copeland(lists: Lists, weight: Floats, options: Options) -> Scores:
    """Pairs won less pairs lost."""
    score = np.empty(lists.n_items)
    for items, margin in margins(lists, weight):
        score[items] = np.sign(margin, out=margin).sum(axis=2)
    return Scores(score)


def mc4(lists: Lists, weight: Floats, options: Options) -> Scores:
    """Draw any item; go there if most lists that hold both prefer it (Dwork et al. 2001)."""
    visits, imbalance = np.empty(lists.n_items), np.empty(lists.n_items)
    passes = np.empty(lists.n_items, dtype=np.intp)
    for items, margin in margins(lists, weight):
        beats = np.greater(margin, 0, out=margin)
        if items.shape[1] <= _DIRECT_UP_TO:
            visits[items], imbalance[items], passes[items] = _directly(beats, options.restart)
            continue
        for own, matrix in zip(items, beats, strict=True):
            visits[own], imbalance[own], passes[own] = _iteratively(matrix, options.restart)
    found = Solution(visits, lists.items.max(passes), lists.items.max(imbalance))
    return visit_scores(lists, found)


def _directly(beats: Floats, restart: float) -> tuple[Floats, Floats, Ints]:
    """For a stack of topics. Row i balances what leaves item i against what comes to it."""
    size = beats.shape[1]
    jump = size * restart / (1 - restart)
    leaving = jump + beats.sum(axis=1)
    system = np.negative(beats, out=beats)
    system[:, np.arange(size), np.arange(size)] = leaving
    found = np.linalg.solve(system, np.full((*leaving.shape, 1), jump / size))
    imbalance = np.abs((system @ found - jump / size) / found)[..., 0] / leaving
    return found[..., 0] / found.sum(axis=1), imbalance, np.ones(1, dtype=np.intp)


def _iteratively(beats: Floats, restart: float) -> tuple[Floats, Floats, Ints]:
    size = np.array([len(beats)])
    step, jump = np.full(len(beats), (1 - restart) / len(beats)), np.full(len(beats), restart)
    shares = step, jump, jump + step * beats.sum(axis=0)
    flow = partial(np.einsum, "ij,j", beats)  # BLAS would start threads that fight ours
    found, settled = iterate(Segments(size), flow, shares, size)
    if settled.all():
        return found.values, found.residual, found.iterations
    return _directly(beats[None], restart)
