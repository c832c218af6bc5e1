"""Why an item stands where it does."""

from dataclasses import dataclass
from datetime import datetime
from typing import Any

import polars as pl

from rankwalk.evaluation.what_if import affordable, ranks_without
from rankwalk.methods import Consensus
from rankwalk.options import Options

NEIGHBOURS = 2  # on each side
_LIST = ["topic", "expert"]
_SAID = ["item", "place", "confidence", "count", "unlisted"]


@dataclass(frozen=True)
class Explanation:
    """One item of one topic; docs/defending.md describes the tables."""

    topic: str
    item: str
    standing: dict[str, Any]  # the item's row of the ranking, with its interval
    previous_rank: int | None
    placings: pl.DataFrame
    neighbours: pl.DataFrame
    causes: pl.DataFrame
    notes: list[str]
    items: int  # in the topic
    top: int
    changed: datetime  # the run that last changed the topic


def placings(rows: pl.DataFrame, consensus: Consensus, item: str) -> pl.DataFrame:
    """Where each list of a topic puts the item. A top-k list that leaves it out has no `place`."""
    places = with_places(rows).filter(item=item).select("expert", "place")
    lists = rows.select("expert", "unlisted", pl.col("^file$")).unique("expert")
    panel = consensus.experts.join(lists, "expert").join(places, "expert", how="left")
    weight = pl.col("weight")
    return (
        panel.filter(pl.col("place").is_not_null() | (pl.col("unlisted") == "last"))
        .with_columns(of="items", share=(weight / weight.sum()))
        .select("expert", "place", "of", "confidence", "weight", "share", pl.col("^file$"))
        .sort(-weight, "expert")
    )


def neighbours(rows: pl.DataFrame, consensus: Consensus, item: str) -> pl.DataFrame:
    """How many people put the item above, below or level with each of the items around it."""
    at = consensus.ranking["item"].index_of(item) or 0
    near = consensus.ranking[max(at - NEIGHBOURS, 0) : at + NEIGHBOURS + 1].select("item", "rank")
    near = near.filter(pl.col("item") != item)
    pairs = near.select(topic=pl.lit(rows["topic"][0]), item=pl.lit(item), other="item")
    found = duels(rows, consensus.experts, pairs).drop("topic", "item").rename({"other": "item"})
    return near.join(found, "item", maintain_order="left")


def duels(rows: pl.DataFrame, experts: pl.DataFrame, pairs: pl.DataFrame) -> pl.DataFrame:
    """For each `topic`, `item` and `other`: how many people put the item above, below or level."""
    pair, own, other = ["topic", "item", "other"], pl.col("own"), pl.col("rank")
    count, weight, is_top_k = pl.col("count"), pl.col("weight"), pl.col("unlisted") == "last"
    lists = experts.filter(weight > 0).select(*_LIST, weight, count)
    lists = lists.join(rows.group_by(_LIST).agg(pl.first("unlisted")), _LIST)
    one = pairs.join(rows.select(*_LIST, "item", own="rank"), ["topic", "item"])
    another = pairs.join(rows.select(*_LIST, "rank", other="item"), ["topic", "other"])
    tallies = (
        one.join(another, [*pair, "expert"], how="full", coalesce=True)
        .join(lists, _LIST)
        .with_columns(pl.col("own", "rank").fill_null(pl.when(is_top_k).then(float("inf"))))
        .group_by(pair)
        .agg(
            wins=(count * (own < other)).sum(),
            losses=(count * (own > other)).sum(),
            ties=(count * (own == other)).sum() - (count * is_top_k).sum(),
            weight_for=(weight * (own < other)).sum() / (weight * (own != other)).sum(),
        )
    )
    # A top-k list that names neither item ties them, and has no row above.
    top_k = lists.group_by("topic").agg(top_k=(count * is_top_k).sum())
    return (
        pairs.join(tallies, pair, how="left")
        .join(top_k, "topic")
        .with_columns(pl.col("wins", "losses", "ties").fill_null(0))
        .with_columns(pl.col("ties") + pl.col("top_k"), pl.col("weight_for").fill_nan(None))
        .drop("top_k")
    )


def changed_lists(rows: pl.DataFrame, before: pl.DataFrame) -> pl.DataFrame:
    """Each `topic` and `expert` whose list is new, changed or withdrawn: its `change`."""
    now, then = (
        with_places(table).group_by(_LIST).agg(said=pl.struct(_SAID).hash().sum())
        for table in (rows, before)
    )
    said, said_before = pl.col("said"), pl.col("said_right")
    return (
        now.join(then, _LIST, how="full", coalesce=True)
        .filter(said.ne_missing(said_before))
        .select(
            *_LIST,
            change=pl.when(said_before.is_null()).then(pl.lit("new"))
            .when(said.is_null()).then(pl.lit("withdrawn"))
            .otherwise(pl.lit("changed")),
        )
        .sort(_LIST)
    )  # fmt: skip


def causes(
    rows: pl.DataFrame, before: pl.DataFrame, item: str, rank: int, options: Options
) -> pl.DataFrame:
    """Each new, changed or withdrawn list of a topic, and the places that it gained the item.

    That `effect` is the rank that the item would have with this one change undone, less its rank.
    """
    now, then = with_places(rows), with_places(before)
    changes = changed_lists(rows, before)
    for name, table in {"now": now, "before": then}.items():
        sent = table.group_by("expert").agg(
            pl.col("file").first().alias(f"file_{name}"),
            pl.col("place").filter(pl.col("item") == item).first().alias(f"place_{name}"),
        )
        changes = changes.join(sent, "expert", how="left")
    silent = pl.col("place_now").is_null() & pl.col("place_before").is_null()
    tried = changes.sort(silent, "expert")["expert"].head(affordable(rows)).to_list()
    undone = ranks_without(rows, tried, options, instead=before).filter(item=item)
    return (
        changes.join(undone, "expert", how="left")
        .select(
            "expert",
            "change",
            "place_before",
            "place_now",
            effect=pl.col("rank") - rank,
            file=pl.coalesce("file_now", "file_before"),
        )
        .sort(-pl.col("effect").abs(), "expert", nulls_last=True)
    )


def with_places(rows: pl.DataFrame) -> pl.DataFrame:
    """With each row's `place` in its list: 1, 2, 2, 4."""
    return rows.with_columns(place=pl.col("rank").rank("min").over(_LIST).cast(pl.Int64))
