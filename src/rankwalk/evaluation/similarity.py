"""Who agrees with whom."""

from typing import Any

import numpy as np
import polars as pl
from scipy.sparse import csr_array

from rankwalk.chain.arrays import Floats, ratio
from rankwalk.evaluation.columns import with_defaults

MAX_LISTS = 300  # of a topic: those that stand for the most people, then the longest
_ITEMS_AT_ONCE = 10_000
_DENSE = 0.1  # the share of filled cells from which dense products are the faster
NEAR_IDENTICAL = 0.97


def similarity(table: pl.DataFrame) -> pl.DataFrame:
    """For each pair of lists with 3 or more items in common, the correlation of their places.

    Near-identical lists share most of their items, and at least 6, in nearly the same order.
    """
    pairs = pl.concat(map(_of_topic, _one_list_each(table).partition_by("topic")))
    return pairs.sort("topic", -pl.col("correlation"), "expert", "other")


def _one_list_each(table: pl.DataFrame) -> pl.DataFrame:
    """An expert with several lists orders the items by their mean percentile in those."""
    table = with_defaults(table).filter("listed")
    if table["list"].max() == 0:
        return table
    share = ((pl.col("rank").rank() - 0.5) / pl.len()).over("topic", "expert", "list")
    table = table.with_columns(rank=share)
    return table.group_by("topic", "expert", "item").agg(pl.mean("rank").round(12), pl.max("count"))


def _of_topic(rows: pl.DataFrame) -> pl.DataFrame:
    experts = rows.group_by("expert").agg(pl.first("count"), pl.len())
    experts = experts.sort("count", "len", "expert", descending=[True, True, False])
    experts = experts.head(MAX_LISTS).sort("expert").with_row_index("column")
    line, column, place = (
        rows.join(experts, "expert")
        .select(pl.col("item").rank("dense") - 1, "column", pl.col("rank").rank().over("expert"))
        .get_columns()
    )
    places = csr_array((place.to_numpy(), (line.to_numpy(), column.to_numpy())))
    shared, sums, squares, products = _sums_over_shared_items(places)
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


def _sums_over_shared_items(places: "csr_array[Any]") -> Floats:
    """For each pair of lists, the sums of 1, x, x^2 and xy. `places` is items by lists."""
    items, lists = places.shape
    totals, is_dense = np.zeros((4, lists, lists)), places.nnz > _DENSE * items * lists
    for start in range(0, items, _ITEMS_AT_ONCE):
        block: Any = places[start : start + _ITEMS_AT_ONCE]
        if is_dense:
            block = block.toarray()
        holds = (block > 0) * 1.0
        terms = (holds.T @ holds, block.T @ holds, (block**2).T @ holds, block.T @ block)
        totals += [term if is_dense else term.toarray() for term in terms]
    return totals
