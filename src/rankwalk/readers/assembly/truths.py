"""Spell a truth's topics and items as the lists do."""

import polars as pl

from rankwalk.errors import InputError
from rankwalk.readers.assembly.experts import VERSION, spaced
from rankwalk.readers.assembly.items import matching, renamed
from rankwalk.readers.messages import quoted, some
from rankwalk.readers.names import distinct, distinct_rows, folded
from rankwalk.readers.settings import DEFAULT_TOPIC, NameRules
from rankwalk.readers.words import TRUTH_WORDS

_ITEM = ["topic", "item"]
_ABOUT = rf"\b(?:{'|'.join(TRUTH_WORDS)}|returns?|reali[sz]ed|for|of)\b"


def align_topics(truth: pl.DataFrame, table: pl.DataFrame, rules: NameRules) -> pl.DataFrame:
    """`returns week 1 (2).csv` is about the topic `W01`."""
    topics, own = (distinct_rows(each, ["topic"])["topic"] for each in (table, truth))
    if len(topics) == len(own) == 1 and DEFAULT_TOPIC in (topics[0], own[0]):
        return truth.with_columns(topic=pl.lit(topics[0]))
    strange = own.filter(~own.is_in(topics.implode()))
    if rules.exact or strange.is_empty():
        return truth
    words = spaced(pl.col("topic")).str.to_lowercase().str.replace_all(f"{VERSION}|{_ABOUT}", "")
    key = (
        words.str.replace_all(r"(^|\D)0+(\d)", "$1$2").str.extract_all(r"\p{L}+|\d+").list.join(" ")
    )
    known = topics.to_frame().select(new="topic", key=key).unique("key", keep="none")
    changes = (
        strange.to_frame().with_columns(key=key).join(known.filter(pl.col("key") != ""), "key")
    )
    aligned = truth.with_columns(
        pl.col("topic").replace(changes["topic"], changes["new"]), written="topic"
    )
    if "file" not in truth and len(
        twice := aligned.filter(pl.col("value").n_unique().over(_ITEM) > 1)
    ):
        both = some(twice.sort(*_ITEM, "written")["written"].head(2))
        raise InputError(
            f"the truths {both} are both about {quoted(twice['topic'].min())}; keep one"
        )
    return aligned.drop("written")


def align_items(truth: pl.DataFrame, table: pl.DataFrame, rules: NameRules) -> pl.DataFrame:
    if rules.aliases:
        truth = renamed(truth, matching(truth, rules.aliases, rules.exact))
    names = pl.concat([distinct(table["item"]), distinct(truth["item"])]).unique()
    if not rules.exact and len(names := names.filter(folded(names).is_duplicated())):
        listed, own = (
            each.select(_ITEM)
            .unique()
            .join(pl.DataFrame({"item": names, "key": folded(names)}), "item")
            for each in (table.filter(pl.col("item").is_in(names.implode())), truth)
        )
        listed = listed.unique(["topic", "key"], keep="none").rename({"item": "new"})
        truth = renamed(truth, own.join(listed, ["topic", "key"]))
    # Two spellings with different values leave the item without a truth.
    truth = truth.unique([*_ITEM, "value"], keep="first", maintain_order=True)
    return truth.filter(~pl.struct(_ITEM).is_duplicated())


def truth_notes(truth: pl.DataFrame, table: pl.DataFrame) -> list[str]:
    """Say where an aligned truth is of no use, since it does not meet the lists."""
    topics, notes = distinct_rows(table, ["topic"])["topic"], []
    is_known = pl.col("item").is_in(distinct(table["item"]).implode())
    counts = truth.group_by("topic").agg(known=is_known.sum(), items=pl.len()).sort("topic")
    is_listed = counts["topic"].is_in(topics.implode())
    if len(strange := counts.filter(~is_listed)["topic"]) and len(topics):
        cure = f"name its file or subfolder as the topic is, such as {quoted(topics[-1])}"
        notes.append(f"no list is on {some(strange)}, so that truth is not used; {cure}")
    if len(
        few := counts.filter(is_listed, pl.col("known") < 3, 2 * pl.col("known") < pl.col("items"))
    ):
        cause = f"the truth of {some(few['topic'])} has few or none of the lists' items"
        notes.append(f"{cause}; use the same names, or join them by aliases")
    return notes
