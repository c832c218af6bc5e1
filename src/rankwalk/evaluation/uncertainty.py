"""The errors of `luce`'s strengths. One list gives one observation of each of its items."""

import numpy as np

from rankwalk.chain.arrays import Floats, Segments, ratio
from rankwalk.chain.balance import Balance

DIRECTIONS = 8
# A scatter is drawn toward what is expected of it, as if by so many more observations.
_TOPIC_PRIOR, _LIST_PRIOR, _ITEM_PRIOR = 3, 10, 10
_MODEL_SCATTER = 1.7  # the two ends of a list mostly repeat each other


def own_variance(balance: Balance, count: Floats) -> tuple[Floats, list[Floats]]:
    """The variance of each strength with all others fixed, and of each entry's surplus.

    This is the sandwich estimate. A list draws the strengths toward itself, so its residuals are
    enlarged by its leverage, midway between HC2 and HC3 (MacKinnon and White 1985).
    """
    lists, weight = balance.model.lists, balance.model.weight
    panels, each = lists.panels, weight / count
    stiffness = lists.widen(balance.stiffness)
    squares, expected, information = [], [], []
    for part, (surplus, own) in zip(lists.parts, balance.by_entry(), strict=True):
        people, own, named = part.of_list(count), np.maximum(own, 0), part.slot < lists.n_items
        unexplained = np.maximum(1 - own / people / stiffness.take(part.slot), 0)
        information.append(own / part.size * part.of_list(each))
        squares.append(named * surplus**2 / people)
        expected.append(named * information[-1] * unexplained**1.5)

    seen, due = lists.by_list(squares), lists.by_list(expected)
    prior = _TOPIC_PRIOR * panels.mean(each**2, count) / 2
    usual = (panels.sum(seen) + prior * _MODEL_SCATTER) / (panels.sum(due) + prior)
    prior = _LIST_PRIOR * each**2
    scatter = (seen + prior * panels.spread(usual)) / (due + prior)

    def scattered(terms: list[Floats]) -> list[Floats]:
        return [part.of_list(scatter) * term for part, term in zip(lists.parts, terms, strict=True)]

    # An item that its lists dispute is less sure than its coverage alone would say.
    dispute = ratio(lists.collect(squares), lists.collect(scattered(expected)))
    voices = np.maximum(lists.support(weight) ** 2 / lists.support(weight * each) - 1, 0)
    dispute = (dispute * voices + _ITEM_PRIOR) / (voices + _ITEM_PRIOR)
    noise = scattered(information)
    return (dispute * lists.collect(noise) + balance.spring) / balance.stiffness**2, noise


def shared_errors(balance: Balance, noise: list[Floats]) -> Floats:
    """Directions in which items err together, as when few lists link two parts of a topic."""
    lists = balance.model.lists
    # Drawn by an entry's place within its topic, so that a batch changes nothing.
    entries = Segments(lists.rows.sizes + (lists.left_out > 0))
    first = entries.starts - lists.panels.spread(entries.starts[lists.panels.starts])
    places = [
        part.lists.spread(first[part.ids] - part.lists.starts) + np.arange(len(part.slot))
        for part in lists.parts
    ]
    errors = np.empty((lists.n_items, DIRECTIONS))
    for direction in range(DIRECTIONS):
        draws = np.random.default_rng(direction).standard_normal((first + entries.sizes).max())
        forces = []
        for part, variance, place in zip(lists.parts, noise, places, strict=True):
            force = np.sqrt(variance) * draws[place] * (part.slot < lists.n_items)
            # A list only compares its items, so its errors cancel.
            excess = ratio(part.total(force), part.total(variance * part.size))
            forces.append(force - variance * excess)
        force = lists.collect(forces)
        moved = balance.solve(force, np.full(len(lists.items), 0.05))[0]
        errors[:, direction] = (moved - force / balance.stiffness) / np.sqrt(DIRECTIONS)
    return errors
