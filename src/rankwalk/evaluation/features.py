"""What an item's features say about it.

Rank tables turn each feature into normal scores. The strengths that the lists give, and the
outcomes of earlier topics, are regressed on them. The pull then draws each item toward its fitted
value, the `prior`, so that thinly covered items move most (Fay and Herriot 1979).
"""

import numpy as np
import polars as pl
import polars.selectors as cs

from rankwalk.chain.arrays import Floats
from rankwalk.errors import InputError
from rankwalk.evaluation.outcomes import Outcomes
from rankwalk.methods import solve
from rankwalk.options import Options
from rankwalk.progress import counting
from rankwalk.rankings import Rankings

# Before a feature's name, the columns of its part of the prior and of its slope.
PART, SLOPE = "feature:", "slope:"
PRIOR = cs.by_name("prior", "prior_weight", require_all=False) | cs.starts_with(PART, SLOPE)
MOST_EXPLAINED = 0.9  # of the variance, so that the lists always keep a say
_PENALTIES = np.geomspace(0.1, 1e6, 57)  # in items; the largest leaves nothing of a feature
_ITEM = ["topic", "item"]


def with_prior(
    table: pl.DataFrame, features: pl.DataFrame, outcomes: Outcomes | None, options: Options
) -> pl.DataFrame:
    """The long table with each item's `prior`, its `prior_weight` and each feature's part."""
    if options.method not in ("luce", "plackett_luce") or options.pull == 0:
        raise InputError("features act through the pull, so they need `luce` and a `pull` above 0")
    table, names = table.drop(PRIOR), features.drop(_ITEM, strict=False).columns
    if table.is_empty() or not names:
        return table
    ranking = solve(Rankings.from_table(table), options).ranking.select(*_ITEM, "score", "experts")
    topics = outcomes.topics if outcomes else ranking["topic"].unique().to_list()
    scores = NormalScores(features, topics)
    earlier = _earlier_products(scores, outcomes) if outcomes else {}
    columns = [
        *(PART + name for name in names),
        "prior",
        *(SLOPE + name for name in names),
        "prior_weight",
    ]
    priors = []
    for (topic,), items in counting(ranking.partition_by("topic", as_dict=True).items(), "topics"):
        values = scores.of(items)
        slopes, weight = _fit(values, items["score"].to_numpy(), earlier.get(topic, 0.0))
        own = (values - values.mean(axis=0)) * slopes
        constant = np.tile([*slopes, weight], (len(own), 1))
        # Rounded, so that a topic is not solved again for a change in the last bit.
        found = np.column_stack([own, own.sum(axis=1), constant]).round(9)
        priors.append(items.select(_ITEM).hstack(pl.DataFrame(found, columns, orient="row")))
    return table.join(pl.concat(priors), _ITEM, how="left", maintain_order="left")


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
        self.table = features
        self._parts = features.partition_by(by, as_dict=True) if by else None

    def in_topic(self, topic: str) -> pl.DataFrame:
        return self.table if self._parts is None else self._parts.get((topic,), self.table.clear())

    def of(self, items: pl.DataFrame) -> Floats:
        """For one topic's `topic` and `item`, a matrix in which a missing value is average."""
        known = self.in_topic(items["topic"][0])
        found = items.select(_ITEM).join(known, self._keys, how="left", maintain_order="left")
        return np.nan_to_num(found.select(self.names).to_numpy().astype(float))


def _earlier_products(scores: NormalScores, outcomes: Outcomes) -> dict[str, Floats]:
    truths = outcomes.truth.sort(_ITEM).partition_by("topic", as_dict=True)

    def of_topic(turn: int) -> Floats | None:
        if (truth := truths.get((outcomes.topics[turn],))) is None:
            return None
        truth = truth.join(scores.in_topic(outcomes.topics[turn]), "item", how="semi").sort("item")
        outcome = outcomes.normal_scores(truth.select(_ITEM))
        is_usable = len(outcome) and not np.isnan(outcome).any()
        return _products(scores.of(truth), outcome) if is_usable else None

    zero = np.zeros(2 * [len(scores.names) + 1])
    return dict(zip(outcomes.topics, outcomes.sums_before(of_topic, zero), strict=True))


def _products(values: Floats, target: Floats) -> Floats:
    """The sums of products of the centred features and the standardised target."""
    terms = np.column_stack([values, target / max(target.std(), 1e-9)])
    terms -= terms.mean(axis=0)
    products: Floats = terms.T @ terms
    return products


def _fit(values: Floats, strength: Floats, earlier: Floats | float) -> tuple[Floats, float]:
    """The features' slopes on the scale of the strengths, and the factor on the pull."""
    products = _products(values, strength) + earlier
    slopes = _ridge(products)
    explained = min((values @ slopes).var(), MOST_EXPLAINED)
    return slopes * strength.std(), 1 / (1 - explained)


def _ridge(products: Floats) -> Floats:
    """Ridge regression with the penalty of the highest marginal likelihood (MacKay 1992)."""
    items = products[-1, -1]  # as the target's variance is 1
    if items < 2:
        return np.zeros(len(products) - 1)
    spectrum, axes = np.linalg.eigh(products[:-1, :-1])
    spectrum, hits = np.maximum(spectrum, 0), axes.T @ products[:-1, -1]
    shrunk = hits / (spectrum + _PENALTIES[:, None])
    misfit = items * np.log(np.maximum(items - shrunk @ hits, 1e-9))
    complexity = np.log1p(spectrum / _PENALTIES[:, None]).sum(axis=1)
    slopes: Floats = axes @ shrunk[np.argmin(misfit + complexity)]
    return slopes
