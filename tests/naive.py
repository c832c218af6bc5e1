"""Each method straight from its definition, with every pair formed. Items are in name order."""

from itertools import permutations

import numpy as np
from panels import padded
from scipy.stats import beta, rankdata


def lists_of(table):
    """Each list as its weight and every item's place in it, which is NaN for no opinion."""
    items = table["item"].unique().sort().to_list()
    one_each = table.unique("expert")
    average = one_each["confidence"].dot(one_each["count"]) / one_each["count"].sum()
    for rows in padded(table).partition_by("expert"):
        place = np.full(len(items), np.nan)
        place[[items.index(item) for item in rows["item"]]] = rankdata(rows["rank"])
        yield rows["confidence"][0] * rows["count"][0] / average, place


def wins(table):
    return sum(weight * (place[:, None] < place) for weight, place in lists_of(table))


def margins(table):
    margin = wins(table) - wins(table).T
    return margin * (np.abs(margin) > 1e-9)


def rows_to_one(steps):
    total = steps.sum(axis=1, keepdims=True)
    return np.divide(steps, total, out=np.full(steps.shape, 1 / len(steps)), where=total > 0)


def stationary(steps, restart=1e-4):
    size = len(steps)
    return np.linalg.solve(np.eye(size) - (1 - restart) * steps.T, np.full(size, restart / size))


def walk(table):
    return stationary(rows_to_one(wins(table)))


def mc1(table):
    return stationary(rows_to_one(sum(w * (p <= p[:, None]) for w, p in lists_of(table))))


def mc2(table):
    steps = 0
    for weight, place in lists_of(table):
        as_high = place <= place[:, None]
        steps += weight * as_high / np.maximum(as_high.sum(axis=1, keepdims=True), 1)
    return stationary(rows_to_one(steps))


def mc3(table):
    steps = 0
    for weight, place in lists_of(table):
        holds = ~np.isnan(place)
        moves = (place < place[:, None]) / holds.sum()
        steps += weight * (moves + np.diag(holds - moves.sum(axis=1)))
    return stationary(rows_to_one(steps))


def mc4(table):
    moves = (margins(table) < 0) / table["item"].n_unique()
    return stationary(moves + np.diag(1 - moves.sum(axis=1)))


def mean(table):
    shares = [(w, p / np.count_nonzero(~np.isnan(p))) for w, p in lists_of(table)]
    return 1 - sum(w * np.nan_to_num(s) for w, s in shares) / sum(w * (s > 0) for w, s in shares)


def borda(table):
    return margins(table).sum(axis=1) / sum(weight for weight, _ in lists_of(table))


def copeland(table):
    return np.sign(margins(table)).sum(axis=1)


def rrf(table):
    named = lists_of(table.with_columns(unlisted=table["unlisted"].replace("last", "ignore")))
    return sum(weight * np.nan_to_num(1 / (60 + place)) for weight, place in named)


def _shares(table):
    """For each item, its places as shares of their lists, once for each person."""
    people = [
        np.where(place == np.nanmax(place), 1, place / np.count_nonzero(~np.isnan(place)))
        for weight, place in lists_of(table)
        for _ in range(round(weight))
    ]
    return [np.sort(shares[~np.isnan(shares)]) for shares in np.transpose(people)]


def median(table):
    return np.array([1 - np.median(shares) for shares in _shares(table)])


def rra(table):
    def p_value(shares):
        k = np.arange(1, len(shares) + 1)
        return min(beta.cdf(shares, k, len(shares) - k + 1).min() * len(shares), 1)

    return np.array([p_value(shares) for shares in _shares(table)])


def best_kemeny_agreement(table):
    margin = margins(table)
    orders = np.array(list(permutations(range(len(margin)))))
    return np.triu(margin[orders[:, :, None], orders[:, None, :]]).sum(axis=(1, 2)).max()


def surplus_of_picks(table, strength, signs):
    """Times picked less times expected, as best (sign 1) and as worst (sign -1) of the rest."""
    surplus = np.zeros(len(strength))
    for weight, place in lists_of(table):
        for sign in signs:
            for picked in np.flatnonzero(~np.isnan(place)):
                is_draw = list(place[~np.isnan(place)]) == [1.5, 1.5]
                if share := 0.5 * is_draw or (sign * place > sign * place[picked]).any():
                    odds = np.exp(sign * strength) * (sign * place >= sign * place[picked])
                    surplus[picked] += sign * weight * share
                    surplus -= sign * weight * share * odds / odds.sum()
    return surplus
