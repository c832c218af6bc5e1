"""Place the items that nobody ranked, by their features alone."""

from dataclasses import replace

import numpy as np
import polars as pl
from scipy.special import ndtri

from rankwalk.chain.arrays import Floats
from rankwalk.evaluation.features import PRIOR, SLOPE, NormalScores
from rankwalk.evaluation.intervals import COLUMNS, LEVEL, with_intervals
from rankwalk.methods import Consensus
from rankwalk.options import Options
from rankwalk.rankings import Rankings

_DRAWS = 200


def with_unranked(
    consensus: Consensus, table: pl.DataFrame, features: pl.DataFrame | None, options: Options
) -> Consensus:
    """If `options.unranked` asks for it, add the items that only the features know.

    They have 0 `experts`, and their `score` is their prior. All items then get intervals.
    """
    if not options.unranked or features is None or "prior" not in table:
        return consensus
    if COLUMNS[0] not in consensus.ranking:
        consensus = with_intervals(Rankings.from_table(table), consensus, options.top)
    items = (
        table.filter(pl.col("prior").is_not_null())
        .select("topic", "item", PRIOR)
        .unique()
        .sort("item")
    )
    known = items.partition_by("topic", as_dict=True)
    scores = NormalScores(features, [topic for (topic,) in known])
    parts = [
        _of_topic(ranking, known[topic], scores, options.top)
        for topic, ranking in consensus.ranking.partition_by("topic", as_dict=True).items()
    ]
    return replace(consensus, ranking=pl.concat(parts))


def _of_topic(
    ranking: pl.DataFrame, known: pl.DataFrame, scores: NormalScores, top: int
) -> pl.DataFrame:
    topic = ranking["topic"][0]
    new = scores.items_in(topic).join(ranking, "item", how="anti").sort("item")
    if new.is_empty():
        return ranking
    slopes = np.array([known[SLOPE + name][0] for name in scores.names])
    prior = (scores.of(new) - scores.of(known).mean(axis=0)) @ slopes
    new = new.with_columns(score=prior.round(9), experts=pl.lit(0, pl.Int64))
    both = pl.concat([ranking, new], how="diagonal")
    priors = ranking.join(known, "item", maintain_order="left")["prior"].to_numpy()
    rank = pl.col("score").rank("min", descending=True).cast(pl.Int64)
    return (
        _with_intervals(both, priors, top)
        .with_columns(
            pl.col("rank_low").clip(upper_bound=rank),
            pl.col("rank_high").clip(lower_bound=rank),
            rank=rank,
        )
        .sort("rank", "item")
    )


def _with_intervals(both: pl.DataFrame, priors: Floats, top: int) -> pl.DataFrame:
    """Draw a ranked item's score from within its interval, and a new one's around its prior."""
    ranked, scores = both.head(len(priors)), both["score"].to_numpy()
    if ranked["rank_low"].has_nulls():
        return both
    high, low = (scores[ranked[name].to_numpy() - 1] for name in COLUMNS[:2])
    middle, own = (high + low) / 2, (high - low) / 2 / ndtri((1 + LEVEL) / 2)
    # A new item is as far from its prior as the ranked ones may be from theirs.
    error = np.sqrt(np.mean((middle - priors) ** 2 + own**2))
    centre = np.append(middle, scores[len(priors) :])
    deviation = np.append(own, np.full(both.height - len(priors), error))
    draws = centre + deviation * np.random.default_rng(0).standard_normal((_DRAWS, both.height))
    ranks = np.sort(np.argsort(np.argsort(-draws)) + 1, axis=0)
    tail = round(_DRAWS * (1 - LEVEL) / 2)
    return both.with_columns(
        rank_low=ranks[tail], rank_high=ranks[-1 - tail], top_chance=(ranks <= top).mean(axis=0)
    )
