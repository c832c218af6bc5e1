"""A result's tables of experts and of topics."""

import numpy as np
import polars as pl

from rankwalk.chain.arrays import Floats, Ints
from rankwalk.methods.consensus import Consensus
from rankwalk.methods.correlation import rank_correlations
from rankwalk.methods.scales import has_shared_scale
from rankwalk.methods.scores import Scores
from rankwalk.rankings import Rankings

_APART = (
    "the items fall into {:,} groups that were never compared with each other, so the order "
    "between groups rests on {} (see the column `group`)"
)
_TOP_K = (
    "these are read as top-k lists: an item that an expert left out counts as below those that "
    "they named; if it was no opinion, set `unlisted` to `ignore`"
)


def expert_table(rankings: Rankings, weight: Floats, place: Floats) -> pl.DataFrame:
    """One row for each topic and expert. Of several lists it shows the means."""
    lists, experts = rankings.lists, rankings.lists.experts
    return rankings.experts.select("topic", "expert").with_columns(
        items=lists.opinions.experts.sum(lists.is_named).astype(np.int64),
        confidence=experts.mean(rankings.of_lists("confidence")),
        count=experts.min(rankings.of_lists("count")).astype(np.int64),
        weight=experts.mean(weight),
        agreement=pl.Series(rank_correlations(lists, place), nan_to_null=True),
        trust=pl.Series(rankings.of_lists("trust", np.nan)[experts.starts], nan_to_null=True),
        lists=experts.sizes,
    )


def topic_table(rankings: Rankings, scores: Scores, groups: Ints) -> pl.DataFrame:
    """One row for each topic: its size, how it was read and solved, and what to know of it."""
    lists, panels = rankings.lists, rankings.lists.panels
    last = lists.puts_last
    ignore = ~last & (lists.rows.sizes < panels.spread(lists.items.sizes))
    readings = pl.Series([None, "ignore", "last", "mixed"])

    notes = [[note] for note in scores.notes] if scores.notes else [[] for _ in groups]
    is_scored = has_shared_scale(lists) if groups.max() > 1 else groups < 0
    for topic in np.flatnonzero(groups > 1):
        basis = "the experts using the scale alike" if is_scored[topic] else "no evidence"
        notes[topic].append(_APART.format(groups[topic], basis))
    for topic in np.flatnonzero(panels.sum(last * rankings.of_lists("inferred", False))):
        notes[topic].append(_TOP_K)
    solution, nothing = scores.solution, np.zeros(len(groups))
    return pl.DataFrame(
        {
            "topic": rankings.topics,
            "items": lists.items.sizes,
            "lists": panels.sizes,
            "groups": groups,
            "iterations": solution.iterations if solution else nothing.astype(np.int64),
            "residual": solution.residual if solution else nothing,
            "note": pl.Series(
                ["; ".join(filter(None, each)) or None for each in notes], dtype=pl.String
            ),
            "unlisted": readings.gather(panels.max(ignore) + 2 * panels.max(last)),
        }
    )


def switched_off_result(rows: pl.DataFrame | None) -> Consensus:
    """The result for rows of confidence 0: experts without weight, and nothing else."""
    ranking = {"topic": str, "item": str, "rank": int, "score": float, "experts": int}
    topics = {"topic": str, "items": int, "lists": int, "groups": int, "iterations": int}
    if rows is None:
        rows = pl.DataFrame(schema={"topic": str, "expert": str, "item": str, "count": int})
    unknown = pl.lit(None, pl.Float64)
    experts = rows.group_by("topic", "expert").agg(
        items=pl.n_unique("item").cast(pl.Int64),
        confidence=0.0,
        count=pl.min("count").cast(pl.Int64),
        weight=0.0,
        agreement=unknown,
        trust=unknown,
        lists=(pl.n_unique("list") if "list" in rows else pl.lit(1)).cast(pl.Int64),
    )
    return Consensus(
        pl.DataFrame(schema=ranking),
        experts.sort("expert"),
        pl.DataFrame(schema=topics | {"residual": float, "note": str, "unlisted": str}),
    )
