"""Which topics follow each other, as from week to week."""

import polars as pl

from rankwalk.methods import Consensus

_MONTH = (
    "jan(uary)?|feb(ruary)?|mar(ch)?|apr(il)?|may|june?|july?|aug(ust)?"
    "|sep(t|tember)?|oct(ober)?|nov(ember)?|dec(ember)?"
)


def previous_topics(consensus: Consensus) -> pl.DataFrame:
    """Each topic's `previous` one: the same name but for numbers and dates, and most items."""
    topic, items = pl.col("topic"), pl.col("items")
    stem = (
        topic.str.to_lowercase()
        .str.replace_all(r"[\W_]", " ")
        .str.replace_all(r"\d+((st|nd|rd|th)\b)?", " # ")
        .str.replace_all(rf"\b({_MONTH})\b", "#")
        .str.replace_all(" ", "")
        .str.replace_all("#+", "#")
    )
    pairs = consensus.topics.select(
        topic,
        previous=topic.shift().over(stem),
        fewest=pl.min_horizontal(items, items.shift().over(stem)),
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
