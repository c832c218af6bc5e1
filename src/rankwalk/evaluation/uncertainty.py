"""The errors of `luce`'s strengths. An expert is one observation of each item that they name."""

import numpy as np

from rankwalk.chain.arrays import Floats, ratio
from rankwalk.chain.balance import Balance
from rankwalk.chain.levels import Levels

DIRECTIONS = 8
# A scatter is drawn toward what is expected of it, as if by so many more observations.
_TOPIC_PRIOR, _EXPERT_PRIOR, _ITEM_PRIOR = 3, 10, 10
_MODEL_SCATTER = 1.7  # the two ends of a list mostly repeat each other


def own_variance(balance: Balance, weight: Floats, count: Floats) -> tuple[Floats, Floats]:
    """The variance of each strength with all others fixed, and of each row's surplus.

    This is the sandwich estimate, clustered by expert. An expert draws the strengths toward their
    own view, so their residuals are enlarged by their leverage: HC2 for levels, where it is exact,
    and midway to HC3 for orders (MacKinnon and White 1985).
    """
    lists, shares = balance.model.lists, [term.shares() for term in balance.terms]
    rows, experts, rosters, opinions = lists.rows, lists.experts, lists.rosters, lists.opinions
    of_row = np.add.reduce([share.surplus for share in shares])
    own = np.add.reduce([share.stiffness for share in shares])
    of_rest = np.add.reduce([share.rest_stiffness for share in shares])
    # A count stands for so many people if it is of an expert's only list, or of their rarest.
    people = experts.min(count)
    each = weight / experts.spread(people)
    information, crowd = own * rows.spread(each), opinions.experts.spread(people)
    leverage = opinions.sum(own) / crowd / balance.stiffness.take(opinions.item)
    squares = opinions.sum(of_row) ** 2 / crowd
    levels = [rows.sum(term.precision) for term in balance.model.terms if isinstance(term, Levels)]
    power = opinions.experts.spread(1.5 - experts.max(levels[0] > 0) / 2) if levels else 1.5
    expected = opinions.sum(information) * np.maximum(1 - leverage, 0) ** power

    # A list's surplus sums to 0, which tells that of each item of its rest.
    size = lists.left_out
    rest_squares = ratio(rows.sum(of_row), size.astype(float)) ** 2 / experts.spread(people)
    rest_expected = of_rest * each

    seen = opinions.experts.sum(squares) + experts.sum(size * rest_squares)
    due = opinions.experts.sum(expected) + experts.sum(size * rest_expected)
    voice = experts.mean(each)
    prior = _TOPIC_PRIOR * rosters.mean(voice**2, people) / 2
    usual = (rosters.sum(seen) + prior * _MODEL_SCATTER) / (rosters.sum(due) + prior)
    prior = _EXPERT_PRIOR * voice**2
    scatter = (seen + prior * rosters.spread(usual)) / (due + prior)

    def by_item(of_opinion: Floats) -> Floats:
        return np.bincount(opinions.item, of_opinion, lists.n_items).astype(float)

    def over_rests(of_list: Floats) -> Floats:
        everyone = lists.items.spread(lists.panels.sum(of_list))
        return np.maximum(everyone - lists.totals(rows.spread(of_list)), 0)

    # An item that its experts dispute is less sure than its coverage alone would say.
    of_rests = over_rests(experts.spread(scatter) * rest_expected)
    expected = by_item(opinions.experts.spread(scatter) * expected) + of_rests
    dispute = ratio(by_item(squares) + over_rests(rest_squares), expected)
    heard = opinions.sum(rows.spread(weight))
    voices = np.maximum(by_item(heard) ** 2 / by_item(heard**2 / crowd) - 1, 0)
    dispute = (dispute * voices + _ITEM_PRIOR) / (voices + _ITEM_PRIOR)
    noise = rows.spread(experts.spread(scatter)) * information
    total = lists.totals(noise) + of_rests
    pulled = balance.spring * lists.items.spread(np.minimum(usual, 1))
    return (dispute * total + pulled) / balance.stiffness**2, noise


def shared_errors(balance: Balance, noise: Floats) -> Floats:
    """Directions in which items err together, as when few lists link two parts of a topic."""
    lists = balance.model.lists
    rows, topics = lists.rows, lists.topic_rows
    # Drawn by a row's place within its topic, so that a batch changes nothing.
    place = np.arange(len(noise)) - topics.spread(topics.starts)
    errors = np.empty((lists.n_items, DIRECTIONS))
    for direction in range(DIRECTIONS):
        draws = np.random.default_rng(direction).standard_normal(topics.sizes.max())
        force = np.sqrt(noise) * draws[place]
        # A list only compares its items, so its errors cancel.
        force = lists.totals(force - noise * rows.spread(ratio(rows.sum(force), rows.sum(noise))))
        moved = balance.solve(force, np.full(len(topics), 0.05), balance.stiffness)[0]
        errors[:, direction] = (moved - force / balance.stiffness) / np.sqrt(DIRECTIONS)
    return errors
