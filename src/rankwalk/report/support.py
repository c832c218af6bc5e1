"""What kind of evidence each expert gave, and how much of it each item has."""

import polars as pl

_EXPERT = ["topic", "expert"]
# The columns that a long table may lack, and what their absence means.
_OPTIONAL = {
    "list": pl.lit(0),
    "score": pl.lit(None, pl.Float64),
    "listed": pl.lit(True),
    "inferred": pl.lit(False),
}


def describe_experts(lists: pl.DataFrame) -> pl.DataFrame:
    """For each topic and expert: what they gave, whether that orders anything, and their voice.

    A voice is 1 for each person, and less for one whose confidence is below the panel's median.
    """
    lists = lists.with_columns(**{c: value for c, value in _OPTIONAL.items() if c not in lists})
    rank, score, confidence = pl.col("rank"), pl.col("score"), pl.col("confidence")
    by_list = lists.group_by(*_EXPERT, "list").agg(
        pl.first("count"),
        confidence.mean(),
        pl.col("inferred").any(),
        rows=pl.len(),
        mean_score=score.mean(),
        top_k=pl.col("unlisted").first() == "last",
        is_padded=~pl.col("listed").all(),
        varies=rank.min() < rank.max(),
    )
    rows, is_scored = pl.col("rows"), pl.col("mean_score").is_not_null()
    gives = (
        pl.when(is_scored.any()).then(pl.lit("scores"))
        .when(pl.len() > 1).then(pl.lit("pairs"))
        .otherwise(pl.lit("ranks"))
    )  # fmt: skip
    return (
        by_list.group_by(_EXPERT)
        .agg(
            pl.max("count", "top_k", "is_padded", "inferred"),
            confidence.mean(),
            pl.mean("mean_score"),
            gives=gives,
            # A single score has a level, though no order.
            orders=(pl.col("varies") | pl.col("top_k") | (is_scored & (rows == 1))).any(),
        )
        .with_columns(
            voice=pl.col("count")
            * pl.col("orders")
            * (confidence / confidence.median().over("topic")).clip(upper_bound=1)
        )
    )


def item_voices(lists: pl.DataFrame, experts: pl.DataFrame) -> pl.DataFrame:
    """The `voices` that judge each topic's items. A top-k list judges all, named or not."""
    voice, top_k = pl.col("voice"), pl.col("top_k")
    of_all = experts.group_by("topic").agg(of_all=voice.filter(top_k).sum())
    return (
        lists.select(*_EXPERT, "item")
        .unique()
        .join(experts, _EXPERT)
        .group_by("topic", "item")
        .agg(voices=voice.filter(~top_k).sum())
        .join(of_all, "topic")
        .select("topic", "item", pl.col("voices") + pl.col("of_all"))
    )


def unlisted_conclusions(experts: pl.DataFrame, topics: pl.DataFrame) -> pl.DataFrame:
    """For each topic, what leaving an item out was taken to mean; null if no list leaves any."""
    is_top_k, inferred = pl.col("top_k") | pl.col("is_padded"), pl.col("inferred")
    facts = experts.group_by("topic").agg(
        inferred.any(), pl.col("is_padded").any(), top_k=is_top_k.sum(), of=pl.len()
    )
    below = pl.format(
        "an item that {} leaves out counts as below all that it names{}{}",
        pl.when(pl.col("top_k") == pl.col("of"))
        .then(pl.lit("a list"))
        .otherwise(pl.format("one of the {} top-k lists", "top_k")),
        pl.when("is_padded").then(pl.lit(", if its expert covers it")).otherwise(pl.lit("")),
        pl.when(inferred)
        .then(pl.lit("; this was concluded from the lists, which read as each expert's best picks"))
        .otherwise(pl.lit("; the files or the settings say so")),
    )
    ignored = pl.lit("an item that an expert leaves out is taken as not judged, and loses nothing")
    text = pl.when(pl.col("top_k") > 0).then(below).otherwise(ignored)
    partial = (
        topics.filter(pl.col("unlisted").is_not_null()) if "unlisted" in topics else topics[:0]
    )
    is_partial = pl.col("topic").is_in(partial["topic"].implode()) | pl.col("is_padded")
    return facts.select("topic", unlisted=pl.when(is_partial).then(text))


def opinions(rows: pl.DataFrame) -> pl.DataFrame:
    """What each expert said of each item: a place and a score, or a tally over several lists."""
    rows = rows.with_columns(**{c: value for c, value in _OPTIONAL.items() if c not in rows})
    rank, place, last = pl.col("rank"), pl.col("place"), pl.col("last")
    rows = rows.with_columns(
        place=rank.rank("min").over(*_EXPERT, "list").cast(pl.Int64),
        last=rank.rank("max").over(*_EXPERT, "list").cast(pl.Int64),
        of=pl.len().over(*_EXPERT, "list"),
        several=pl.col("list").n_unique().over(_EXPERT) > 1,
    )
    several = pl.first("several")
    tally = {"wins": pl.col("of") - last, "losses": place - 1, "draws": last - place}
    return rows.group_by(*_EXPERT, "item").agg(
        pl.when(~several & pl.first("listed")).then(place.first()),
        pl.mean("score"),
        **{name: pl.when(several).then(count.sum()) for name, count in tally.items()},
    )
