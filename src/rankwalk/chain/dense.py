"""The balance of small topics by Newton steps on dense matrices, in a tenth of the calls."""

from collections.abc import Sequence

import numpy as np

from rankwalk.chain.arrays import Floats, Ints, Mask, batches
from rankwalk.chain.balance import TOLERANCE, pulled
from rankwalk.chain.choices import End
from rankwalk.chain.lists import PART, Lists
from rankwalk.chain.solution import Solution

MOST_CELLS = 2_000  # lists x items x items; beyond it, many topics are quicker in sparse form
_STEPS = 20
_LONGEST_STEP = 2.0


def are_small(lists: Lists) -> Mask:
    small: Mask = lists.panels.sizes * lists.items.sizes.astype(float) ** 2 <= MOST_CELLS
    return small


def find_small_balances(
    lists: Lists, weight: Floats, ends: Sequence[End], pull: Floats, start: Floats, chosen: Mask
) -> Solution:
    """Try the chosen topics. The residual tells which have settled; the others keep their start.

    Topics of one shape are stacked. A shape depends on its topic alone, and so does the rounding.
    """
    topics, panels = lists.items, lists.panels
    found = Solution(start.copy(), np.zeros(len(topics), np.intp), np.full(len(topics), np.inf))
    prior = np.zeros(lists.n_items) if lists.prior is None else lists.prior
    signs = np.array([end.sign for end in ends], dtype=float)
    depth = (panels.sizes + 1) // 2 * 2
    for size, height in set(
        zip(topics.sizes[chosen].tolist(), depth[chosen].tolist(), strict=True)
    ):
        alike = (chosen & (topics.sizes == size) & (depth == height)).nonzero()[0]
        for run in batches(np.full(len(alike), height * size**2), PART):
            stack = alike[run]
            items = topics.starts[stack, None] + np.arange(size)
            offers, picks = _choices(lists, weight, signs, stack, height, size)
            found.values[items], found.iterations[stack], found.residual[stack] = _newton(
                offers, picks, signs, pull[items], prior[items], start[items]
            )
    return found


def _choices(
    lists: Lists, weight: Floats, signs: Floats, stack: Ints, height: int, size: int
) -> tuple[Floats, Floats]:
    """By topic, end, list and item: the items on offer when it is picked, and the pick's weight."""
    ids, panel = lists.panels.elements(stack), lists.panels.sizes[stack]
    line = ids + (np.arange(len(stack)) * height - lists.panels.starts[stack]).repeat(panel)
    rows, sizes = lists.rows.elements(ids), lists.rows.sizes[ids]
    column = lists.item[rows] - lists.items.starts[stack].repeat(panel).repeat(sizes)
    place = np.full((len(stack) * height, size), np.nan)
    weights, draws = np.zeros((2, len(place)))
    place[line[lists.last[ids]]] = size + 1
    place[line.repeat(sizes), column] = lists.places[rows]
    weights[line], draws[line] = weight[ids], lists.is_draw[ids] / 2
    place = place.reshape(-1, 1, height, size) * signs[:, None, None]
    behind = place[..., None, :] - place[..., None]
    share = np.where(
        (behind > 0).any(axis=-1), 1, draws.reshape(-1, 1, height, 1) * ~np.isnan(place)
    )
    picks = share * weights.reshape(-1, 1, height, 1)
    offers = (behind >= 0) | (picks == 0)[..., None]
    shape = (len(stack), len(signs), height * size)
    return offers.reshape(*shape, size) * 1.0, picks.reshape(*shape, 1)


def _newton(
    offers: Floats, picks: Floats, signs: Floats, pull: Floats, prior: Floats, start: Floats
) -> tuple[Floats, Ints, Floats]:
    count, size = start.shape
    ends = signs[:, None]
    picked = (picks.reshape(count, len(signs), -1, size).sum(axis=2) * ends).sum(axis=1)
    offered, diagonal = offers.swapaxes(2, 3).copy(), np.eye(size)
    strength, steps = start, np.ones(count, np.intp)
    for _ in range(_STEPS):
        odds = np.exp(strength[:, None] * ends)[..., None]
        total = offers @ odds
        share = picks / total
        expected = (odds * (offered @ share))[..., 0]
        force, spring = pulled(pull, strength - prior)
        surplus = picked - force - signs @ expected
        flow = np.add.reduce(expected, axis=1) + spring + 1e-300
        residual = np.maximum.reduce(np.abs(surplus) / flow, axis=1)
        going = ~(residual <= TOLERANCE)
        if not going.any():
            break
        together = (offered @ (offers * (share / total))) * odds * odds.swapaxes(2, 3)
        # Without a pull nothing resists moving a whole topic; the excess keeps this solvable.
        hessian = diagonal * (flow * (1 + 1e-9))[..., None] - np.add.reduce(together, axis=1)
        step = np.linalg.solve(hessian, surplus[..., None])[..., 0]
        longest = np.maximum.reduce(np.abs(step), axis=1, initial=_LONGEST_STEP)
        strength = strength + step * (going * _LONGEST_STEP / longest)[:, None]
        steps += going
    return np.where(going[:, None], start, strength), steps, residual
