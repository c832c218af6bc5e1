"""An expert's last list stands in later rounds until they send another, and fades."""

import polars as pl

from rankwalk.topics import in_natural_order

FAINTEST = 0.05  # a list that has faded below this share of its confidence is dropped


def carried_lists(lists: pl.DataFrame, fade: float) -> pl.DataFrame:
    """Rows for the topics in which an expert gave no list, with the topic of `carried_from`.

    Each further topic multiplies the confidence by `fade`.
    """
    topics = pl.DataFrame({"topic": in_natural_order(lists["topic"].unique())})
    topics = topics.with_row_index("round").cast({"round": pl.Int64})
    answered = lists.select("topic", "expert").unique().join(topics, "topic").sort("round")
    following = pl.col("round").shift(-1).over("expert").fill_null(len(topics))
    silent = (
        answered.with_columns(later=pl.int_ranges(pl.col("round") + 1, following))
        .explode("later")
        .join(topics.rename({"topic": "later_topic", "round": "later"}), "later")
        .select("topic", "expert", "later_topic", share=fade ** (pl.col("later") - pl.col("round")))
        .filter(pl.col("share") >= FAINTEST)
    )
    return (
        lists.join(silent, ["topic", "expert"], maintain_order="left")
        .with_columns(
            topic="later_topic",
            carried_from="topic",
            confidence=pl.col("confidence") * pl.col("share"),
        )
        .drop("later_topic", "share")
    )
