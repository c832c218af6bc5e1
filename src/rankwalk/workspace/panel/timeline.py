"""Which versions of the files stood when: at a deadline, at a closing, or when an outcome came.

The tables here are rows of the ledger, once for each `topic` that a version holds. A `cutoff` is
given by `topic_key`.
"""

from datetime import UTC

import polars as pl

from rankwalk.workspace.ledger import TIME
from rankwalk.workspace.panel.documents import key, keys
from rankwalk.workspace.panel.rounds import when
from rankwalk.workspace.panel.state import Panel
from rankwalk.workspace.runs import SetAside

_CUTOFFS = pl.Schema({"topic_key": pl.String(), "cutoff": TIME, "is_closed": pl.Boolean()})
_PLACE = ["topic_key", "file"]


def by_topic(ledger: pl.DataFrame, folder: str) -> pl.DataFrame:
    """The ledger's rows in a folder. What was submitted for a topic holds only for that."""
    topics = pl.when(pl.col("for_topic").is_not_null()).then(pl.concat_list("for_topic"))
    rows = ledger.filter(pl.col("file").str.starts_with(folder))
    rows = rows.with_columns(topic=topics.otherwise("topics")).explode("topic")
    return rows.with_columns(topic_key=keys(rows["topic"]))


def in_time(versions: pl.DataFrame, panel: Panel) -> tuple[pl.DataFrame, list[SetAside]]:
    """The versions that count, and the files that came after their round's end.

    Such a file's earlier version counts on. A file that is removed is withdrawn even after the
    deadline, as only the owner can do that.
    """
    current, ends = versions.filter(pl.col("until").is_null()), round_ends(panel)
    if ends.is_empty():
        return current, []
    stood = standing(versions, ends)
    kept = stood.filter("is_closed").vstack(
        stood.filter(~pl.col("is_closed")).join(current, _PLACE, how="semi")
    )
    late = current.join(ends, "topic_key").filter(pl.col("arrived") > pl.col("cutoff"))
    replaced = set(kept.select(_PLACE).rows()) if len(late) else set()
    set_aside = []
    for file in late.sort("file", "topic").iter_rows(named=True):
        end = panel.round(file["topic"]).end
        assert end is not None
        sequel = "the round was closed" if file["is_closed"] else "moving the deadline admits it"
        reason = f"it came at {when(file['arrived'].astimezone(end.tzinfo))}, after {when(end)}"
        set_aside.append(
            SetAside(
                file=file["file"],
                status="late",
                reason=f"{reason}; {sequel}",
                earlier_version_counts=(file["topic_key"], file["file"]) in replaced,
                topic=file["topic"],
            )
        )
    unlimited = current.join(ends, "topic_key", how="anti")
    return pl.concat([unlimited, kept.select(versions.columns)]), set_aside


def round_ends(panel: Panel) -> pl.DataFrame:
    rows = [
        (key(topic), each.end.astimezone(UTC), each.is_frozen)
        for topic, each in panel.rounds.items()
        if each.end
    ]
    return pl.DataFrame(rows, _CUTOFFS, orient="row")


def before_outcomes(versions: pl.DataFrame, truths: pl.DataFrame, panel: Panel) -> pl.DataFrame:
    """The versions that stood when their topic's first outcome arrived, and were not late.

    If no run saw a topic's lists before it saw the outcome, a history is being loaded, and the
    lists of the first run that saw any are the ones that stood.
    """
    outcomes = truths.group_by("topic_key").agg(pl.min("arrived"), pl.min("since"))
    first_lists = pl.col("first_lists")
    cutoffs = (
        versions.group_by("topic_key")
        .agg(first_lists=pl.min("since"))
        .join(outcomes, "topic_key")
        .select(
            "topic_key",
            cutoff=pl.when(first_lists < pl.col("since")).then("arrived").otherwise(first_lists),
        )
    )
    ends = round_ends(panel).join(cutoffs, "topic_key", how="semi").drop("is_closed")
    cutoffs = pl.concat([cutoffs, ends]).group_by("topic_key").min()
    return standing(versions, cutoffs).select(versions.columns)


def standing(versions: pl.DataFrame, cutoffs: pl.DataFrame) -> pl.DataFrame:
    """For the topics that have a cutoff, each file as it was then, under its latest name."""
    cutoff = pl.col("cutoff")
    return (
        versions.join(cutoffs, "topic_key")
        .filter(pl.col("arrived") <= cutoff, (pl.col("until") > cutoff).fill_null(True))
        .sort("arrival", "since")
        .unique(["topic", "arrival"], keep="last", maintain_order=True)
        .unique(["topic", "file"], keep="last", maintain_order=True)
    )
