"""From many files' rows to one long table and one truth, for `combine` and the workspace alike."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import polars as pl

from rankwalk.errors import InputError
from rankwalk.readers.assembly.experts import identify
from rankwalk.readers.assembly.items import unify_items
from rankwalk.readers.assembly.truths import align_items, align_topics, truth_notes
from rankwalk.readers.messages import quoted
from rankwalk.readers.names import distinct_rows
from rankwalk.readers.reading import Reading
from rankwalk.readers.settings import USUAL_RULES, NameRules

_LISTS_NAMED = 3


@dataclass(frozen=True)
class Assembly:
    """The long table, the truth in its spellings, notes, and the superseded files with reasons."""

    table: pl.DataFrame
    truth: pl.DataFrame | None
    notes: list[str]
    superseded: list[tuple[str, str]]


def stack(readings: Mapping[str, Reading]) -> pl.DataFrame:
    """The tables of several files as one, with a column `file`."""
    tables = [reading.table for reading in readings.values()]
    if len(tables) == 1:
        return tables[0].with_columns(file=pl.lit(next(iter(readings))))
    files = pl.Series("file", list(readings)).repeat_by(pl.Series(map(len, tables))).explode()
    return pl.concat(tables, how="diagonal", rechunk=True).with_columns(files)


def assemble(
    lists: pl.DataFrame,
    truth: pl.DataFrame | None = None,
    rules: NameRules = USUAL_RULES,
    arrival: Sequence[str] | None = None,
    items: pl.Series | None = None,
) -> Assembly:
    """Settle who is who and what is what.

    Args:
        lists: The rows of rankings, with a column `file` if they come from files.
        truth: The rows of truths, likewise.
        rules: The owner's word on names.
        arrival: The files, oldest first. Where two hold one expert's list the newer then counts,
            and a list that aliases spoil is left out. Without it, both are refused.
        items: The distinct items of `lists`, if they are known.
    """
    notes: list[str] = []
    superseded: list[tuple[str, str]] = []
    if lists.is_empty():
        return Assembly(lists.drop("other_name", strict=False), None, notes, superseded)
    if "file" in lists or rules.experts or rules.confidences:
        lists, superseded = newest(
            identify(lists, rules, notes, arrival is None), "expert", arrival
        )
    lists = unify_items(lists, rules, notes, strict=arrival is None, names=items)
    if truth is None or truth.is_empty():
        return Assembly(lists, None, notes, superseded)
    truth, outdated = newest(align_topics(truth, lists, rules), "item", arrival)
    truth = align_items(truth.drop("file", strict=False), lists, rules)
    return Assembly(lists, truth, truth_notes(truth, lists) + notes, superseded + outdated)


def newest(
    rows: pl.DataFrame, key: str, arrival: Sequence[str] | None
) -> tuple[pl.DataFrame, list[tuple[str, str]]]:
    """The rows from the newest file for each topic and `key`, and the files that lost some."""
    if "file" not in rows or rows.is_empty() or (rows["file"] == rows["file"][0]).all():
        return rows, []
    held = distinct_rows(rows, ["file", "topic", key])
    held = held.filter(pl.struct("topic", key).is_duplicated())
    if held.is_empty():
        return rows, []
    if arrival is None:
        (first, topic, name), (second, *_) = held.sort("topic", key, "file").head(2).rows()
        what = "hold a list by" if key == "expert" else "give the truth of"
        cure = "remove the older, or tell them apart by name or subfolder"
        cure += "; --exact-names takes the files' names as they are" * (key == "expert")
        cause = f"both {what} {quoted(name)} on the topic {quoted(topic)}; {cure}"
        raise InputError(cause, f"{first} and {second}")
    losers = (
        held.join(pl.DataFrame({"file": arrival}).with_row_index("arrival"), "file")
        .with_columns(winner=pl.col("file").sort_by("arrival").last().over("topic", key))
        .filter(pl.col("file") != pl.col("winner"))
    )
    lost = losers.group_by("file", "winner").agg(pl.format("{} on {}", key, "topic").sort())
    superseded = []
    for file, winner, names in lost.sort("file", "winner").rows():
        rest = f" and {len(names) - _LISTS_NAMED:,} more" * (len(names) > _LISTS_NAMED)
        superseded.append(
            (file, f"{winner} counts instead for {', '.join(names[:_LISTS_NAMED])}{rest}")
        )
    return rows.join(losers, ["file", "topic", key], how="anti", maintain_order="left"), superseded
