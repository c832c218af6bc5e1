"""Whether leaving an item out of a list is an opinion: `unlisted="auto"`."""

from dataclasses import replace

import numpy as np
import polars as pl

from rankwalk.chain.arrays import Mask
from rankwalk.chain.lists import Lists
from rankwalk.methods.correlation import correlate
from rankwalk.rankings import Rankings

_EXPERT = ["topic", "expert"]


def settle_unlisted(table: pl.DataFrame, coverage: pl.DataFrame | None = None) -> pl.DataFrame:
    """The long table with each `auto` replaced by `last` or `ignore`, and marked as `inferred`."""
    if (table["unlisted"] == "auto").any():
        found = settled(Rankings.from_table(table)).experts
        if "inferred" in found:
            is_auto = pl.col("unlisted") == "auto"
            found = found.select(*_EXPERT, found="inferred")
            table = table.join(found, _EXPERT, how="left", maintain_order="left")
            table = table.with_columns(inferred=is_auto & pl.col("found").fill_null(False))
            table = table.drop("found")
        else:
            table = table.with_columns(inferred=False)
        reading = pl.when("inferred").then(pl.lit("last"))
        table = table.with_columns(
            unlisted=reading.otherwise(pl.col("unlisted").replace("auto", "ignore"))
        )
    return table if coverage is None else _within(table, coverage)


def settled(rankings: Rankings) -> Rankings:
    """The same for coded lists without a coverage, which saves coding the table twice."""
    lists = rankings.lists
    is_open = (rankings.headers["unlisted"] == "auto").to_numpy()
    is_open = is_open & lists.experts.spread(lists.experts.sizes == 1)
    is_open &= lists.rows.sizes < lists.panels.spread(lists.items.sizes)
    if not is_open.any():
        return rankings
    inferred = is_open & lists.panels.spread(_are_top_k(lists, is_open))
    return replace(
        rankings,
        lists=replace(lists, last=lists.last | inferred),
        headers=rankings.headers.with_columns(inferred=inferred),
    )


def _are_top_k(lists: Lists, is_open: Mask) -> Mask:
    correlation = np.nan_to_num(correlate(lists, np.bincount(lists.item).astype(float)))
    correlation = lists.panels.mean(correlation, is_open.astype(float))
    rows = lists.panels.sum(lists.rows.sizes * is_open)
    return (correlation > 0.25) & (correlation * np.sqrt(rows) > 3)


def _within(table: pl.DataFrame, coverage: pl.DataFrame) -> pl.DataFrame:
    """Give each `last` list of a covered expert a row, tied last, for each item left out."""
    is_covered = pl.col("is_covered") & (pl.col("unlisted") == "last")
    covered = coverage.select(_EXPERT).unique().with_columns(is_covered=True)
    table = table.join(covered, _EXPERT, how="left", maintain_order="left")
    key = [name for name in (*_EXPERT, "list") if name in table]
    named = table.filter(is_covered)
    lists = named.sort("confidence", "rank").unique(key, keep="last").drop("item")
    lists = lists.drop("rank").join(named.group_by(key).agg(pl.max("rank") + 1), key)
    items = table.filter(pl.col("confidence") > 0).select("topic", "item").unique()
    left_out = (
        lists.drop("score", strict=False)
        .join(coverage.select(*_EXPERT, "item").unique().join(items, ["topic", "item"]), _EXPERT)
        .join(named, [*key, "item"], how="anti")
        .sort(*key, "item")
    )
    table = pl.concat(
        [table.with_columns(listed=True), left_out.with_columns(listed=False)], how="diagonal"
    )
    unlisted = pl.when(is_covered).then(pl.lit("ignore")).otherwise("unlisted")
    return table.with_columns(unlisted=unlisted).drop("is_covered")
