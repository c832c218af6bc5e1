"""Why an item stands where it does."""

from dataclasses import dataclass, field
from datetime import datetime
from typing import Any

import polars as pl

from rankwalk.evaluation.columns import with_defaults
from rankwalk.evaluation.what_if import affordable, ranks_without
from rankwalk.methods import Consensus
from rankwalk.options import Options

NEIGHBOURS = 2  # on each side
_EXPERT = ["topic", "expert"]
_LIST = [*_EXPERT, "list"]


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
    features: pl.DataFrame = field(default_factory=pl.DataFrame)


def opinions(rows: pl.DataFrame) -> pl.DataFrame:
    """What each expert of each topic said of each item that they named.

    An expert with one list gives it a `place` of 1, 2, 2, 4 `of` the list's length. For one with
    several lists, `wins`, `losses` and `draws` count the other items of those lists.
    """
    rank, is_single = pl.col("rank"), pl.col("list").n_unique().over(_EXPERT) == 1
    first, last, length = pl.col("first"), pl.col("last"), pl.col("length")
    tallies = {"wins": length - last, "losses": first - 1, "draws": last - first}
    return (
        with_defaults(rows)
        .filter("listed")
        .with_columns(
            first=rank.rank("min").over(_LIST).cast(pl.Int64),
            last=rank.rank("max").over(_LIST).cast(pl.Int64),
            length=pl.len().over(_LIST).cast(pl.Int64),
            is_single=is_single,
        )
        .group_by(*_EXPERT, "item", maintain_order=True)
        .agg(first.first(), length.first(), pl.mean("score"), pl.first("is_single"),
             **{name: tally.sum() for name, tally in tallies.items()})
        .select(
            *_EXPERT,
            "item",
            pl.when("is_single").then(first).alias("place"),
            pl.when("is_single").then(length).alias("of"),
            "score",
            *(pl.when(~pl.col("is_single")).then(name).alias(name) for name in tallies),
        )
    )  # fmt: skip


def placings(rows: pl.DataFrame, consensus: Consensus, item: str) -> pl.DataFrame:
    """What each expert said of the item. A top-k list that leaves it out has no `place`."""
    has_view = (pl.col("item") == item) | (pl.col("unlisted") == "last")
    viewers = rows.filter(has_view).select("expert", pl.col("^file$")).unique("expert")
    said = opinions(rows).filter(item=item).drop("topic", "item", "of")
    weight, outcome = pl.col("weight"), ["score", "wins", "losses", "draws"]
    return (
        consensus.experts.join(viewers, "expert")
        .join(said, "expert", how="left")
        .with_columns(of="items", share=weight / weight.sum())
        .select("expert", "place", "of", *outcome, "confidence", "weight", "share", "^file$")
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
    """For each `topic`, `item` and `other`: how many people put the item above, below or level.

    An expert with several lists counts once, by the majority of those lists.
    """
    pair, lead, rows = ["topic", "item", "other"], pl.col("lead"), with_defaults(rows)
    count, weight, is_top_k = pl.col("count"), pl.col("weight"), pl.col("is_top_k")
    kinds = rows.group_by(_EXPERT).agg(is_top_k=(pl.col("unlisted") == "last").all())
    panel = experts.filter(weight > 0).select(*_EXPERT, weight, count).join(kinds, _EXPERT)
    one = pairs.join(rows.select(*_LIST, "item", own="rank"), ["topic", "item"])
    another = pairs.join(rows.select(*_LIST, "rank", other="item"), ["topic", "other"])
    tallies = (
        one.join(another, [*pair, "expert", "list"], how="full", coalesce=True)
        .join(panel, _EXPERT)
        .with_columns(pl.col("own", "rank").fill_null(pl.when(is_top_k).then(float("inf"))))
        .drop_nulls(["own", "rank"])
        .group_by(*pair, "expert")
        .agg(
            pl.first("count", "weight", "is_top_k"),
            lead=(pl.col("rank") - pl.col("own")).sign().sum(),
        )
        .group_by(pair)
        .agg(
            wins=(count * (lead > 0)).sum(),
            losses=(count * (lead < 0)).sum(),
            ties=(count * (lead == 0)).sum() - (count * is_top_k).sum(),
            weight_for=(weight * (lead > 0)).sum() / (weight * (lead != 0)).sum(),
        )
    )
    # A top-k list that names neither item ties them, and has no row above.
    top_k = panel.group_by("topic").agg(top_k=(count * is_top_k).sum())
    return (
        pairs.join(tallies, pair, how="left")
        .join(top_k, "topic")
        .with_columns(pl.col("wins", "losses", "ties").fill_null(0))
        .with_columns(pl.col("ties") + pl.col("top_k"), pl.col("weight_for").fill_nan(None))
        .drop("top_k")
    )


def changed_lists(rows: pl.DataFrame, before: pl.DataFrame) -> pl.DataFrame:
    """Each `topic` and `expert` whose lists are new, changed or withdrawn: the `change`."""
    now, then = map(_digests, (rows, before))
    said, said_before = pl.col("said"), pl.col("said_right")
    return (
        now.join(then, _EXPERT, how="full", coalesce=True)
        .filter(said.ne_missing(said_before))
        .select(
            *_EXPERT,
            change=pl.when(said_before.is_null()).then(pl.lit("new"))
            .when(said.is_null()).then(pl.lit("withdrawn"))
            .otherwise(pl.lit("changed")),
        )
        .sort(_EXPERT)
    )  # fmt: skip


def _digests(rows: pl.DataFrame) -> pl.DataFrame:
    """A hash of what each expert said, without what was concluded from it."""
    rows = with_defaults(rows).filter("listed")
    rows = rows.with_columns(
        place=pl.col("rank").rank("min").over(_LIST),
        says_last=(pl.col("unlisted") == "last") & ~pl.col("inferred"),
    )
    said = pl.struct("list", "item", "place", "score", "confidence", "count", "says_last")
    return rows.group_by(_EXPERT).agg(said=said.hash().hash().sum())


def causes(
    rows: pl.DataFrame, before: pl.DataFrame, item: str, rank: int, options: Options
) -> pl.DataFrame:
    """Each new, changed or withdrawn list of a topic, and the places that it gained the item.

    That `effect` is the rank that the item would have with this one change undone, less its rank.
    """
    changes = changed_lists(rows, before)
    for name, table in {"now": rows, "before": before}.items():
        files = table.group_by("expert").agg(pl.col("file").first().alias(f"file_{name}"))
        places = opinions(table).filter(item=item)
        places = places.select("expert", pl.col("place").alias(f"place_{name}"))
        changes = changes.join(files, "expert", how="left").join(places, "expert", how="left")
    naming = pl.concat(table.filter(item=item)["expert"] for table in (rows, before))
    silent = ~pl.col("expert").is_in(naming.implode())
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
