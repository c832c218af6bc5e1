"""What rose and what fell: since a topic last changed, and since the topic before it."""

import polars as pl

from rankwalk.methods import Consensus

_EACH_WAY = 6
_NEAR_THE_TOP = 5  # times its size; far down a long ranking, large moves are noise


def previous_topics(consensus: Consensus) -> pl.DataFrame:
    """Each topic's `previous` one, where most of their items recur, as from week to week."""
    topic, items = pl.col("topic"), pl.col("items")
    pairs = consensus.topics.select(
        topic, previous=topic.shift(), fewest=pl.min_horizontal(items, items.shift())
    )
    recurring = (
        ranks_in_previous(consensus.ranking, pairs)
        .join(consensus.ranking, ["topic", "item"], how="semi")
        .group_by("topic")
        .len()
    )
    return pairs.join(recurring, "topic").filter(2 * pl.col("len") > pl.col("fewest"))[:, :2]


def ranks_in_previous(ranking: pl.DataFrame, pairs: pl.DataFrame) -> pl.DataFrame:
    earlier = ranking.select("item", previous="topic", before="rank")
    return pairs.join(earlier, "previous").select("topic", "item", "before")


def movers(ranking: pl.DataFrame, earlier: pl.DataFrame, top: int) -> pl.DataFrame:
    """The main moves of each topic that has `earlier` ranks, those across the top's edge first.

    `rank` is null for an item that is gone, and `before` for a newcomer.
    """
    now = ranking.select("topic", "item", "rank").join(earlier, "topic", how="semi")
    both = now.join(
        earlier.join(now, "topic", how="semi"), ["topic", "item"], "full", coalesce=True
    )
    rank, before = (pl.col(name).fill_null(2**62) for name in ("rank", "before"))
    side = ["topic", "rose"]
    return (
        both.filter(rank != before, pl.min_horizontal(rank, before) <= _NEAR_THE_TOP * top)
        .with_columns(rose=rank < before, crossed=(rank <= top) != (before <= top))
        .with_columns(alike=pl.len().over(side))
        .sort(
            ~pl.col("crossed"), -(pl.col("rank") - pl.col("before")).abs(), rank, "item",
            nulls_last=True,
        )
        .filter(pl.int_range(pl.len()).over(side) < _EACH_WAY)
    )  # fmt: skip
