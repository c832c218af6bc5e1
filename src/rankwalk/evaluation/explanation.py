"""Why an item stands where it does."""

from dataclasses import dataclass
from typing import Any

import polars as pl

from rankwalk.evaluation.what_if import affordable, ranks_without
from rankwalk.methods import Consensus
from rankwalk.options import Options

NEIGHBOURS = 2  # on each side
_SAID = ["expert", "item", "place", "confidence", "count", "unlisted"]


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


def placings(rows: pl.DataFrame, consensus: Consensus, item: str) -> pl.DataFrame:
    """Where each list of a topic puts the item. A top-k list that leaves it out has no `place`."""
    places = _with_places(rows).filter(item=item).select("expert", "place")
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
    lists = consensus.experts.filter(pl.col("weight") > 0).select("expert", "weight", "count")
    lists = lists.join(rows.select("expert", "unlisted").unique(), "expert")
    left_out = pl.when(unlisted="last").then(float("inf"))
    places = (
        lists.join(near.select("item"), how="cross")
        .join(rows.select("expert", "item", "rank"), ["expert", "item"], how="left")
        .with_columns(pl.col("rank").fill_null(left_out))
    )
    own, other = pl.col("own"), pl.col("rank")
    duels = (
        places.join(places.filter(item=item).select("expert", own="rank"), "expert")
        .group_by("item")
        .agg(
            wins=pl.col("count").filter(own < other).sum(),
            losses=pl.col("count").filter(own > other).sum(),
            ties=pl.col("count").filter(own == other).sum(),
            weight_for=(
                pl.col("weight").filter(own < other).sum()
                / pl.col("weight").filter(own != other).sum()
            ).fill_nan(None),
        )
    )
    return near.filter(pl.col("item") != item).join(duels, "item", maintain_order="left")


def causes(
    rows: pl.DataFrame, before: pl.DataFrame, item: str, rank: int, options: Options
) -> pl.DataFrame:
    """Each new, changed or withdrawn list of a topic, and the places that it gained the item.

    That `effect` is the rank that the item would have with this one change undone, less its rank.
    """
    now, then = _with_places(rows), _with_places(before)
    differs = pl.concat([now.select(_SAID), then.select(_SAID)]).filter(
        pl.struct(_SAID).is_unique()
    )
    changes = differs.select("expert").unique()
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
            pl.when(pl.col("file_before").is_null()).then(pl.lit("new"))
            .when(pl.col("file_now").is_null()).then(pl.lit("withdrawn"))
            .otherwise(pl.lit("changed")).alias("change"),
            "place_before",
            "place_now",
            effect=pl.col("rank") - rank,
            file=pl.coalesce("file_now", "file_before"),
        )
        .sort(-pl.col("effect").abs(), "expert", nulls_last=True)
    )  # fmt: skip


def _with_places(rows: pl.DataFrame) -> pl.DataFrame:
    return rows.with_columns(place=pl.col("rank").rank("min").over("expert").cast(pl.Int64))
