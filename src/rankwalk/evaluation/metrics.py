"""How close a ranking is to the truth, topic by topic."""

import numpy as np
import polars as pl

from rankwalk.chain.arrays import Floats, Ints, Segments, changes, ratio
from rankwalk.chain.sorting import sort_within

METRICS = ("spearman", "kendall", "ndcg", "top_overlap", "spread")


def measure(
    ranking: pl.DataFrame, truth: pl.DataFrame, top: int = 10, fewest: int = 3
) -> pl.DataFrame:
    """Each metric for each topic, over the ranked items that have a truth.

    Topics with under `fewest` such items or a constant truth are left out. A ranking that ties
    every item has correlations of 0. Tied items share their places' credit, so no order is lucky.
    """
    known = (
        ranking.select("topic", "item", "rank")
        .join(truth.select("topic", "item", "value"), on=["topic", "item"])
        .filter(
            ((pl.len() >= fewest) & (pl.col("value").max() > pl.col("value").min())).over("topic")
        )
        .sort("topic", "rank", "value", descending=[False, False, True])
    )
    if known.is_empty():
        return known.select("topic", items=pl.lit(0, pl.UInt32), **dict.fromkeys(METRICS, 0.0))
    place = pl.int_range(1, pl.len() + 1).over("topic")
    true_place = pl.col("value").rank("ordinal", descending=True).over("topic")
    half = pl.min_horizontal(pl.len().over("topic") // 2, top)
    known = known.with_columns(
        said=pl.col("rank").rank().over("topic"),
        true=pl.col("value").rank(descending=True).over("topic"),
        gain=pl.col("value") - pl.col("value").min().over("topic"),
        discount=(place <= top) / (place + 1).log(2),
        ideal=(true_place <= top) / (true_place + 1).log(2),
        said_top=place <= top,
        end=((place <= half).cast(int) - (place > pl.len().over("topic") - half).cast(int)) / half,
        true_top=true_place <= top,
    ).with_columns(
        pl.col("discount", "said_top", "end").mean().over("topic", "rank"),
        pl.col("true_top").mean().over("topic", "value"),
    )
    gain, said_top, true_top = pl.col("gain"), pl.col("said_top"), pl.col("true_top")
    # Of items that tie across the true top's edge, any count as found, up to the places left.
    on_edge = true_top.is_between(0, 1, closed="none")
    found = said_top.filter(true_top == 1).sum() + pl.min_horizontal(
        said_top.filter(on_edge).sum(), true_top.filter(on_edge).sum()
    )
    by_topic = known.group_by("topic", maintain_order=True).agg(
        spearman=pl.corr("said", "true").fill_nan(0.0),
        ndcg=gain.dot("discount") / gain.dot("ideal"),
        top_overlap=found / said_top.sum(),
        spread=gain.dot("end"),
        items=pl.len(),
    )
    return by_topic.with_columns(kendall=_kendall(known)).select("topic", "items", *METRICS)


def turnover(ranking: pl.DataFrame, top: int) -> pl.DataFrame:
    """For each `topic` of a series, the share of its top that the topic before did not have.

    Two topics in a row are a series if more than half of the smaller one's items recur.
    """
    rows = ranking.select(
        "topic", "item", turn=pl.col("topic").rle_id(), is_top=pl.col("rank") <= top
    ).with_columns(size=pl.len().over("turn"))
    before = rows.select("item", turn=pl.col("turn") + 1, was_top="is_top", size_before="size")
    smaller = pl.min_horizontal(pl.max("size"), pl.max("size_before"))
    is_new = pl.col("is_top") & ~pl.col("was_top").fill_null(False)
    return (
        rows.join(before, ["turn", "item"], how="left")
        .group_by("topic")
        .agg(turnover=is_new.sum() / pl.sum("is_top"), recur=2 * pl.count("was_top") > smaller)
        .filter("recur")
        .drop("recur")
    )


def _kendall(known: pl.DataFrame) -> pl.Series:
    """Tau-b of all topics at once, from rows sorted by topic, rank and truth (Knight 1966)."""
    topics = Segments.opened_by(changes(known["topic"].rle_id().to_numpy()))
    said, true = ((2 * known[name].to_numpy()).astype(np.intp) for name in ("said", "true"))

    def tied_pairs(*keys: Ints) -> Floats:
        ties = Segments.opened_by(np.any([changes(key) for key in (topics.owner, *keys)], axis=0))
        return topics.sum(ties.spread(ties.sizes - 1)) / 2

    pairs = topics.sizes * (topics.sizes - 1) / 2
    by_truth = sort_within(topics.owner, true * 1.0)[0]
    said_ties, true_ties = tied_pairs(said), tied_pairs(true[by_truth])
    untied = pairs - said_ties - true_ties + tied_pairs(said, true)
    scale = np.sqrt((pairs - said_ties) * (pairs - true_ties))
    return pl.Series(ratio(untied - 2 * _inversions(topics, true), scale))


def _inversions(topics: Segments, values: Ints) -> Floats:
    """Pairs out of order. Each is counted at the highest bit in which its values differ."""
    count = np.zeros(len(topics))
    for bit in range(int(values.max()).bit_length()):
        prefix = topics.owner * (values.max() + 1) + (values >> (bit + 1))
        order = np.argsort(prefix, kind="stable")
        high = ((values[order] >> bit) & 1) * 1.0
        count += topics.sum(
            Segments.opened_by(changes(prefix[order])).running_sum(high) * (1 - high)
        )
    return count
