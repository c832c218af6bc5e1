"""What kind of evidence each expert gave, and how much of it each item has."""

import polars as pl
import polars.selectors as cs

_EXPERT = ["topic", "expert"]


def describe_experts(lists: pl.DataFrame) -> pl.DataFrame:
    """For each topic and expert: what they gave, whether that orders anything, and their voice.

    A voice is 1 for each person, and less for one whose confidence is below the panel's median.
    """
    rank, score, confidence = pl.col("rank"), pl.col("score"), pl.col("confidence")
    by_list = lists.group_by(*_EXPERT, "list").agg(
        pl.first("count"),
        pl.col("^carried_from$").first(),
        confidence.mean(),
        pl.col("inferred").any(),
        picks=(pl.col("inferred") & pl.col("open")).any(),
        rows=pl.len(),
        mean_score=score.mean(),
        top_k=pl.col("unlisted").first() == "last",
        is_padded=~pl.col("listed").all(),
        # The readers settle `unlisted` for pairs, and a tied pair is a draw.
        is_pair=(pl.len() == 2) & ~pl.first("open") & score.first().is_null(),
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
            pl.max("count", "top_k", "is_padded", "inferred", "picks"),
            confidence.mean(),
            pl.mean("mean_score"),
            pl.col("^carried_from$").first(),
            gives=gives,
            # A single score has a level, though no order.
            orders=pl.any_horizontal("varies", "top_k", "is_pair", is_scored & (rows == 1)).any(),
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
    is_top_k = pl.col("top_k") | pl.col("is_padded")
    facts = experts.group_by("topic").agg(
        pl.col("inferred", "picks", "is_padded").any(), top_k=is_top_k.sum(), of=pl.len()
    )
    below = pl.format(
        "an item that {} leaves out counts as below all that it names{}{}",
        pl.when(pl.col("top_k") == pl.col("of"))
        .then(pl.lit("a list"))
        .otherwise(pl.format("one of the {} top-k lists", "top_k")),
        pl.when("is_padded").then(pl.lit(", if its expert covers it")).otherwise(pl.lit("")),
        pl.when("picks")
        .then(pl.lit("; this was concluded from how the picks of earlier topics turned out"))
        .when("inferred")
        .then(pl.lit("; this was concluded from the lists, which read as each expert's best picks"))
        .otherwise(pl.lit("; the files or the settings say so")),
    )
    ignored = pl.lit("an item that an expert leaves out is taken as not judged, and loses nothing")
    text = pl.when(pl.col("top_k") > 0).then(below).otherwise(ignored)
    # Runs of format 1 do not say which topics have only full lists.
    partial = topics.drop_nulls(cs.by_name("unlisted", require_all=False))
    is_partial = pl.col("topic").is_in(partial["topic"].implode()) | pl.col("is_padded")
    return facts.select("topic", unlisted=pl.when(is_partial).then(text))
