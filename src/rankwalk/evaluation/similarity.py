"""Who agrees with whom."""

import numpy as np
import polars as pl

from rankwalk.chain.arrays import ratio

MAX_LISTS = 300  # of a topic: those that stand for the most people, then the longest
_ITEMS_AT_ONCE = 10_000
NEAR_IDENTICAL = 0.97


def similarity(table: pl.DataFrame) -> pl.DataFrame:
    """For each pair of lists with 3 or more items in common, the correlation of their places.

    Near-identical lists share most of their items, and at least 6, in nearly the same order.
    """
    pairs = pl.concat(map(_of_topic, table.partition_by("topic")))
    return pairs.sort("topic", -pl.col("correlation"), "expert", "other")


def _of_topic(rows: pl.DataFrame) -> pl.DataFrame:
    experts = rows.group_by("expert").agg(pl.first("count"), pl.len())
    experts = experts.sort("count", "len", "expert", descending=[True, True, False])
    experts = experts.head(MAX_LISTS).sort("expert").with_row_index("column")
    line, column, place = (
        rows.join(experts, "expert")
        .select(pl.col("item").rank("dense") - 1, "column", pl.col("rank").rank().over("expert"))
        .get_columns()
    )
    shared, sums, squares, products = np.zeros((4, experts.height, experts.height))
    for batch in (line // _ITEMS_AT_ONCE).unique():
        here = line // _ITEMS_AT_ONCE == batch
        lines = (line.filter(here) % _ITEMS_AT_ONCE).to_numpy()
        places = np.zeros((experts.height, lines.max() + 1))
        places[column.filter(here).to_numpy(), lines] = place.filter(here).to_numpy()
        holds = np.sign(places)
        shared += holds @ holds.T
        sums += places @ holds.T
        squares += places**2 @ holds.T
        products += places @ places.T
    spread = np.maximum(shared * squares - sums**2, 0)
    scale = np.sqrt(spread * spread.T)
    one, other = np.nonzero(np.triu((shared >= 3) & (scale > 0), 1))
    correlation = ratio(shared * products - sums * sums.T, scale)[one, other].round(12)
    length, common = experts["len"].to_numpy(), shared[one, other]
    overlaps = common >= np.maximum(0.8 * np.maximum(length[one], length[other]), 6)
    return pl.DataFrame(
        {
            "topic": rows["topic"].head(1).new_from_index(0, len(one)),
            "expert": experts["expert"].gather(one),
            "other": experts["expert"].gather(other),
            "shared": common.astype(np.int64),
            "correlation": correlation,
            "near_identical": overlaps & (correlation >= NEAR_IDENTICAL),
        }
    )
