"""What an item's features say about it.

Rank tables turn each feature into normal scores. The strengths that the lists give, and the
outcomes of earlier topics, are regressed on them. The pull then draws each item toward its fitted
value, the `prior`, so that thinly covered items move most.
"""

import numpy as np
import polars as pl
import polars.selectors as cs

from rankwalk.chain.arrays import Floats
from rankwalk.chain.balance import Balance, Model
from rankwalk.errors import InputError
from rankwalk.evaluation import regression
from rankwalk.evaluation.outcomes import Outcomes
from rankwalk.evaluation.uncertainty import own_variance
from rankwalk.methods.luce import Evidence
from rankwalk.methods.weights import weigh
from rankwalk.options import Options
from rankwalk.progress import counting
from rankwalk.rankings import Rankings

# Before a feature's name, the columns of its part of the prior and of its slope.
PART, SLOPE = "feature:", "slope:"
PRIOR = cs.by_name("prior", "prior_weight", require_all=False) | cs.starts_with(PART, SLOPE)
# An item's variance leaves out that of the items it met. On simulated panels the best allowance
# for that is 1 for scores and 2 for ranks.
_UNSEEN_ERROR = 1.5
_ITEM = ["topic", "item"]


def with_prior(
    table: pl.DataFrame, features: pl.DataFrame, outcomes: Outcomes | None, options: Options
) -> pl.DataFrame:
    """The long table with each item's `prior`, its `prior_weight` and each feature's part."""
    if options.method not in ("luce", "plackett_luce") or options.pull == 0:
        raise InputError("features act through the pull, so they need `luce` and a `pull` above 0")
    table, names = table.drop(PRIOR), features.drop(_ITEM, strict=False).columns
    if not table["confidence"].max() or not names:
        return table
    rankings = Rankings.from_table(table)
    lists, items = rankings.lists, rankings.item_table()
    balance, variance, pull = _strengths(rankings, options)
    scores = NormalScores(features, outcomes.topics if outcomes else rankings.topics.to_list())
    earlier = _earlier_products(scores, outcomes) if outcomes else {}
    values = scores.of(items)
    slopes, precision = np.empty(values.shape), np.empty(lists.n_items)
    for number, topic in enumerate(counting(rankings.topics, "topics")):
        own = lists.items.span(slice(number, number + 1))
        values[own] -= values[own].mean(axis=0)
        slopes[own], precision[own] = regression.fit(
            values[own], balance.strength[own], variance[own], earlier.get(topic, 0.0)
        )
    # The balance overstates what the lists know by this factor, so the pull must keep up.
    overstatement = lists.items.spread(lists.items.mean(balance.stiffness * variance))
    slack = balance.model.pull / pull  # below 1 where a firm pull would fold tiers together
    found = {
        "prior": (values * slopes).sum(axis=1),
        "prior_weight": 1 + _UNSEEN_ERROR * overstatement * precision * slack / pull,
        **{PART + name: values[:, at] * slopes[:, at] for at, name in enumerate(names)},
        **{SLOPE + name: slopes[:, at] for at, name in enumerate(names)},
    }
    # Rounded, so that a topic is not solved again for a change in the last bit.
    items = items.with_columns(**{name: column.round(9) for name, column in found.items()})
    return table.join(items, _ITEM, how="left", maintain_order="left")


def _strengths(rankings: Rankings, options: Options) -> tuple[Balance, Floats, Floats]:
    """The balance of the lists alone, the variance of each strength, and the usual pull."""
    weight, start = weigh(rankings, options)
    evidence = Evidence.of(rankings.lists, weight)
    usual = evidence.pull(options.pull)
    found, pull = evidence.solve(usual, start)
    balance = Balance(Model(rankings.lists, evidence.terms, pull), found.values)
    return balance, own_variance(balance, weight, rankings.of_lists("count"))[0], usual


def importance(table: pl.DataFrame) -> pl.DataFrame:
    """For each topic and feature of a prepared table, how much it mattered.

    `effect` is the standard deviation of the feature's part of the prior, and `share` its share of
    all features' variance. `direction` is 1 if a higher value goes with a better item, else -1.
    """
    effect = pl.col("effect")
    return (
        parts(table)
        .group_by("topic", "feature")
        .agg(effect=effect.std(0), direction=pl.first("slope").sign().cast(pl.Int64))
        .with_columns(share=(effect**2 / (effect**2).sum().over("topic")).fill_nan(0.0))
        .sort("topic", -effect, "feature")
    )


def effects(rows: pl.DataFrame, item: str) -> pl.DataFrame:
    """Each `feature` and its `effect` on what is expected of one item, the largest first."""
    found = parts(rows.filter(item=item)).select("feature", "effect")
    return found.sort(-pl.col("effect").abs(), "feature")


def parts(table: pl.DataFrame) -> pl.DataFrame:
    """For each `topic`, `item` and `feature` of a prepared table: its `effect` and `slope`."""
    items = table.select(*_ITEM, PRIOR).unique(_ITEM).sort(_ITEM)
    names = [name.removeprefix(PART) for name in items.columns if name.startswith(PART)]
    none = items.clear().select(*_ITEM, feature=pl.lit(""), effect=0.0, slope=0.0).clear()
    found = (
        items.select(
            *_ITEM, feature=pl.lit(name), effect=items[PART + name], slope=items[SLOPE + name]
        )
        for name in names
    )
    return pl.concat([none, *found]).drop_nulls()


class NormalScores:
    """Each feature as normal scores among the items of its own topic, or else among all."""

    def __init__(self, features: pl.DataFrame, topics: list[str]) -> None:
        from rankwalk.tables import RankTable

        self.names = features.drop(_ITEM, strict=False).columns
        by = ["topic"] if "topic" in features else []
        self._keys = [*by, "item"]
        if by:
            features = features.filter(pl.col("topic").is_in(topics))
        if not features.is_empty():
            table = RankTable.fit(features, columns=self.names, by=by)
            features = table.apply(features, output="normal")
        self._table = features

    def known(self, items: pl.DataFrame) -> pl.DataFrame:
        """Those of the rows, with `topic` and `item`, that have features."""
        return items.join(self._table, self._keys, how="semi", maintain_order="left")

    def items_in(self, topic: str) -> pl.DataFrame:
        rows = self._table.filter(topic=topic) if "topic" in self._keys else self._table
        return rows.select(topic=pl.lit(topic), item="item")

    def of(self, items: pl.DataFrame) -> Floats:
        """For each `topic` and `item`, a row of a matrix in which a missing value is average."""
        found = items.select(_ITEM).join(self._table, self._keys, how="left", maintain_order="left")
        values: Floats = np.nan_to_num(found.select(self.names).to_numpy().astype(float))
        return values


def _earlier_products(scores: NormalScores, outcomes: Outcomes) -> dict[str, Floats]:
    items = scores.known(outcomes.truth.select(_ITEM).sort(_ITEM))
    values, outcome = scores.of(items), outcomes.normal_scores(items)
    rows = dict(items.with_row_index().group_by("topic").agg("index").rows())

    def of_topic(turn: int) -> Floats | None:
        own = rows.get(outcomes.topics[turn])
        if own is None or np.isnan(outcome[own]).any():
            return None
        return regression.products(values[own], outcome[own] / outcome[own].std())

    zero = np.zeros(2 * [len(scores.names) + 1])
    return dict(zip(outcomes.topics, outcomes.sums_before(of_topic, zero), strict=True))
