"""Read one file's bytes, and assemble many files' readings."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, replace
from pathlib import Path, PurePosixPath
from typing import Any

import polars as pl

from rankwalk.errors import InputError
from rankwalk.readers import sources, truths
from rankwalk.readers.findings import Findings, Reading
from rankwalk.readers.formats.files import open_file
from rankwalk.readers.grid import Grid
from rankwalk.readers.header import find_grid
from rankwalk.readers.names import matching, unify
from rankwalk.readers.owners import distinct_rows, one_name_each
from rankwalk.readers.settings import AUTOMATIC, DEFAULT_TOPIC, USUAL_RULES, NameRules, ReadOptions
from rankwalk.readers.spelling import folded


@dataclass(frozen=True)
class Assembly:
    table: pl.DataFrame
    truth: pl.DataFrame | None
    notes: list[str]
    superseded: list[tuple[str, str]]


def read_file(
    name: str,
    content: bytes,
    options: ReadOptions = AUTOMATIC,
    *,
    topic: str = DEFAULT_TOPIC,
    as_truth: bool = False,
    spec: Mapping[str, Any] | None = None,
) -> Reading:
    """Read the bytes of the file `name`, strictly by `spec` if an earlier reading gave one."""
    options, path = ReadOptions(**spec["options"]) if spec else options, Path(name)
    if as_truth and topic == DEFAULT_TOPIC and path.stem.lower() not in truths._NO_TOPIC:
        topic = path.stem
    reading = sources.read_file(path, options, topic=topic, content=content, is_truth=as_truth)
    table = truths._outcomes(reading.table, name) if as_truth else reading.table
    return replace(reading, table=table, spec={"options": asdict(options)})


def read_table(name: str, content: bytes) -> tuple[pl.DataFrame, list[int]]:
    """A plain table as trimmed text under its headings, and each row's number in the file."""
    opened = open_file(PurePosixPath(name), content, AUTOMATIC, Findings())  # type: ignore[arg-type]
    grid = (
        opened if isinstance(opened, Grid) else find_grid(opened[0], ("expert", "item"), Findings())
    )
    cells = {c.title: c.cells.cast(pl.String).str.strip_chars() for c in grid.columns}
    frame = pl.DataFrame(cells)
    is_filled = frame.select(pl.any_horizontal(pl.all().is_not_null())).to_series()
    return frame.filter(is_filled), [grid.number(row) for row in is_filled.arg_true()]


def stack(readings: Mapping[str, Reading]) -> pl.DataFrame:
    """The tables of several files as one, with a column `file`."""
    rows = pl.concat([reading.table for reading in readings.values()], rechunk=True)
    sizes = pl.Series([len(reading.table) for reading in readings.values()])
    return rows.with_columns(pl.Series("file", list(readings)).repeat_by(sizes).explode())


def assemble(
    lists: pl.DataFrame,
    truth: pl.DataFrame | None = None,
    rules: NameRules = USUAL_RULES,
    arrival: Sequence[str] | None = None,
) -> Assembly:
    """One long table and one truth from the stacked rows of many files."""
    notes: list[str] = []
    superseded: list[tuple[str, str]] = []
    lists = lists if rules.exact else one_name_each(lists, notes)
    known = matching(lists["expert"].unique(), dict(rules.experts), False)
    lists = lists.with_columns(pl.col("expert").replace(known)) if known else lists
    lists = _newest(lists, "expert", arrival, superseded)
    reading = unify(Reading(lists, notes), rules, strict=arrival is None)
    if truth is None or truth.is_empty():
        return Assembly(reading.table, None, reading.notes, superseded)
    truth = _newest(truths.align_topics(truth, lists, rules), "item", arrival, superseded)
    truth = truths.align_truth(truth.drop("file"), reading.table, rules)
    notes = truths.truth_notes(truth, reading.table) + reading.notes
    return Assembly(reading.table, truth, notes, superseded)


def _newest(
    rows: pl.DataFrame, key: str, arrival: Sequence[str] | None, superseded: list[tuple[str, str]]
) -> pl.DataFrame:
    held = distinct_rows(rows, ["file", "topic", key])
    held = held.with_columns(key=folded(held[key])).filter(
        pl.struct("topic", "key").is_duplicated()
    )
    if held.is_empty():
        return rows
    if arrival is None:
        raise InputError(f"both hold the {key} {held[key][0]!r}", " and ".join(held["file"][:2]))
    losers = (
        held.join(pl.DataFrame({"file": arrival}).with_row_index("arrival"), "file")
        .with_columns(winner=pl.col("file").sort_by("arrival").last().over("topic", "key"))
        .filter(pl.col("file") != pl.col("winner"))
    )
    for file, topic, name, *_, winner in losers.unique("file", keep="first").sort("file").rows():
        superseded.append((file, f"{winner} is newer for {name} on {topic}"))
    return rows.join(losers, ["file", "topic", key], how="anti", maintain_order="left")
