"""Read one file, several, or a table or mapping in memory."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import polars as pl

from rankwalk.errors import InputError
from rankwalk.readers.findings import Findings, Reading, by_note, quoted
from rankwalk.readers.first_lines import likely_headings
from rankwalk.readers.folders import as_paths, as_unicode, expand
from rankwalk.readers.formats.files import open_file, open_path
from rankwalk.readers.formats.frames import frame_grid, is_frame
from rankwalk.readers.formats.nested import nested_grid
from rankwalk.readers.grid import Grid, Page
from rankwalk.readers.lists import SCHEMA
from rankwalk.readers.names import unify
from rankwalk.readers.owners import distinct_rows, one_name_each
from rankwalk.readers.settings import AUTOMATIC, DEFAULT_TOPIC, USUAL_RULES, NameRules, ReadOptions
from rankwalk.readers.tables import TableReader

UNNAMED_EXPERT = "expert"


@dataclass(frozen=True)
class Source:
    """The arguments of one `read_file`."""

    path: Path
    options: ReadOptions = AUTOMATIC
    topic: str = DEFAULT_TOPIC
    expert: str | None = None
    name: str | None = None
    content: bytes | None = None
    is_truth: bool = False


def read_file(
    path: Path,
    options: ReadOptions = AUTOMATIC,
    *,
    topic: str = DEFAULT_TOPIC,
    expert: str | None = None,
    name: str | None = None,
    content: bytes | None = None,
    is_truth: bool = False,
) -> Reading:
    """Read one file, or `content` as if it were that file. Messages call it `name`."""
    expert = expert or as_unicode(path.stem)
    reader = TableReader(options, as_unicode(topic), expert, Findings(), is_truth)

    def opened() -> list[Page] | Grid:
        if not is_truth and "truth" in (path.stem.lower(), topic):
            cure = "give it with --truth, and name the rankings' own file or folder"
            raise InputError(f"by its name this is a truth and no expert's ranking; {cure}")
        if content is None:
            return open_path(path, options, reader.found, is_truth)
        return open_file(path, content, options, reader.found, is_truth)

    return _read(reader, opened, name or as_unicode(str(path)))


def read_files(sources: Iterable[Source]) -> list[Reading | InputError]:
    """Read many files, giving the reading or the fault of each."""
    results: list[Reading | InputError] = []
    for source in sources:
        try:
            results.append(read_file(**vars(source)))
        except InputError as error:
            results.append(error)
    return results


def read_object(source: Any, options: ReadOptions, is_truth: bool = False) -> Reading:
    """Read a polars, pandas or Arrow table, or dicts and lists."""
    if isinstance(source, pl.DataFrame) and {"winner", "loser"} <= set(source.columns):
        return _read_pairs(source)
    reader = TableReader(options, DEFAULT_TOPIC, UNNAMED_EXPERT, Findings(), is_truth)
    return _read(reader, lambda: (frame_grid if is_frame(source) else nested_grid)(source), None)


def _read_pairs(pairs: pl.DataFrame) -> Reading:
    defaults = {"topic": DEFAULT_TOPIC, "expert": UNNAMED_EXPERT, "draw": False}
    defaults |= {"score": None, "confidence": 1.0, "count": 1, "unlisted": "ignore"}
    pairs = pairs.with_columns(pl.lit(v).alias(k) for k, v in defaults.items() if k not in pairs)
    table = pairs.with_columns(
        list=pl.int_range(pl.len()).over("topic", "expert"),
        item=pl.concat_list("winner", "loser"),
        rank=pl.concat_list(1, 2 - pl.col("draw").cast(int)),
    ).explode("item", "rank")
    return Reading(table.select(SCHEMA.names()).cast(SCHEMA))


def read_rankings(
    source: Any, options: ReadOptions = AUTOMATIC, rules: NameRules = USUAL_RULES
) -> Reading:
    """Read any source of `combine`: a path, a folder, paths, a table or `{expert: [items]}`."""
    if rules.exact:
        options = replace(options, exact=True)
    if (paths := as_paths(source)) is None:
        return unify(read_object(source, options), rules)
    files = ranking_files(paths)
    readings = {str(path): read_file(path, options, topic=topic) for path, topic in files}
    return unify(join_files(readings, rules), rules)


def ranking_files(paths: list[Path]) -> list[tuple[Path, str]]:
    for path in paths:
        if (path / "inbox").is_dir() and any((path / name).is_dir() for name in ("truth", "store")):
            cure = f"use `rankwalk run [--backtest]`, or name its inbox, {path / 'inbox'}"
            raise InputError(f"this is a workspace; {cure}", str(path))
    return expand(paths)


def join_files(readings: Mapping[str, Reading], rules: NameRules) -> Reading:
    """One table of all files. No two may hold a list by one expert on one topic."""
    readings = {as_unicode(file): reading for file, reading in readings.items()}
    own_notes = by_note({file: reading.notes for file, reading in readings.items()})
    if len(readings) == 1:
        return replace(*readings.values(), notes=own_notes)
    rows = pl.concat([reading.table for reading in readings.values()], rechunk=True)
    sizes = pl.Series([len(reading.table) for reading in readings.values()])
    files = pl.Series("file", list(readings), pl.Enum(list(readings)))
    rows = rows.with_columns(files.repeat_by(sizes).explode())
    notes: list[str] = []
    rows = rows if rules.exact else one_name_each(rows, notes)
    _refuse_two_lists(rows, rules.exact)
    bare = [file for file, reading in readings.items() if reading.is_bare]
    notes += likely_headings(rows, bare, rules)
    return Reading(rows.drop("file"), notes + own_notes)


def _refuse_two_lists(rows: pl.DataFrame, exact: bool) -> None:
    holders: dict[tuple[str, str], str] = {}
    for topic, expert, file in distinct_rows(rows, ["topic", "expert", "file"]).rows():
        first = holders.setdefault((topic, expert if exact else expert.casefold()), file)
        if first != file:
            cause = f"both hold a list by {quoted(expert)} on the topic {quoted(topic)}"
            cure = "remove one, or tell them apart by name, subfolder, --expert or --topic"
            if not exact and Path(first).stem != Path(file).stem:
                cure += "; --exact-names takes the files' names as they are"
            raise InputError(f"{cause}; {cure}", f"{first} and {file}")


def _read(
    reader: TableReader, opened: Callable[[], list[Page] | Grid], file: str | None
) -> Reading:
    found = reader.found
    try:
        reading = reader.read(opened())
    except InputError as error:
        found.faults.append(error)
    if found.faults:
        raise found.error(file)
    return replace(reading, notes=found.notes, understood=found.understood, is_bare=found.is_bare)
