"""Read whatever `combine` takes: paths, folders, URLs, tables, and dicts and lists."""

import os
import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from io import BytesIO
from itertools import chain
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import polars as pl

from rankwalk import io
from rankwalk.errors import InputError
from rankwalk.progress import counting
from rankwalk.readers import limits
from rankwalk.readers.assembly import Assembly, assemble, newest, stack
from rankwalk.readers.formats import SUFFIXES, frames, nested, split_name
from rankwalk.readers.messages import as_unicode, by_note
from rankwalk.readers.reading import Reading, read_file, read_grids
from rankwalk.readers.settings import AUTOMATIC, DEFAULT_TOPIC, USUAL_RULES, NameRules, ReadOptions
from rankwalk.readers.strict.lists import as_long_table

_SYSTEM_NAMES = {"thumbs.db", "desktop.ini", "__macosx", "icon\r", "readme.md", "readme.txt"}
_SYSTEM_NAMES |= {"_success", "_metadata", "_common_metadata", "_temporary", "_delta_log"}
_UNFINISHED = ("~", ".tmp", ".part", ".crdownload", ".swp", ".bak", ":zone.identifier")
_PIECE = re.compile(r"(?:part|data)[-_.]\d.*\.parquet|[\da-f-]{8,}\.parquet")


class File(NamedTuple):
    """A file and its subfolder. The `pieces` of a Parquet data set count as one file."""

    pieces: list[io.Location]
    topic: str

    @property
    def name(self) -> str:
        return as_unicode(str(self.pieces[0]))

    def read(self, options: ReadOptions, as_truth: bool = False) -> Reading:
        contents = list(map(read_bytes, self.pieces))
        if len(contents) > 1:
            tables = (pl.DataFrame(frames.parquet_grid(each).columns) for each in contents)
            pl.concat(tables, how="diagonal_relaxed").write_parquet(whole := BytesIO())
            contents = [whole.getvalue()]
        return read_file(self.name, contents[0], options, topic=self.topic, as_truth=as_truth)


def read_rankings(
    source: Any,
    options: ReadOptions = AUTOMATIC,
    rules: NameRules = USUAL_RULES,
    truth: Any = None,
    truth_options: ReadOptions = AUTOMATIC,
) -> Assembly:
    """Read rankings into the long table, and a truth in the same spellings.

    Args:
        source: A path, a folder or a URL; a list of them; a polars, pandas or Arrow table; or dicts
            and lists such as `{expert: [items, best first]}`.
        options: How to read it, where that cannot be inferred.
        rules: Which names are one.
        truth: Whatever `read_truth` takes.
        truth_options: How to read the truth.

    >>> read_rankings({"ada": ["A", "B"], "bo": ["B", "A"]}).table.height
    4
    """
    if options == AUTOMATIC and _are_plain_lists(source):
        lists, notes, items = _plain_lists(source), list[str](), None
    else:
        options = replace(options, exact=True) if rules.exact else options
        lists, notes, items = _read(source, options, False)
    outcomes = None if truth is None else _read(truth, truth_options, True)[0]
    found = assemble(lists, outcomes, rules, items=items)
    table = found.table.drop("file") if "file" in lists else found.table
    return replace(found, table=table, notes=found.notes + notes)


def read_truth(source: Any, options: ReadOptions = AUTOMATIC) -> pl.DataFrame:
    """Read outcomes as topic, item and value, where higher is better.

    They may be files, a table, `{item: value}` or `[items, best first]`. A file without a topic
    column is about the topic that its subfolder, or else its stem, names.
    """
    return newest(_read(source, options, True)[0], "item", None)[0].drop("file", strict=False)


def find_files(places: list[Any]) -> list[File]:
    """Each file once, given paths, folders and URLs."""
    files: dict[object, File] = {}
    for place in map(io.locate, places):
        if (place / "inbox").is_dir() and any(
            (place / name).is_dir() for name in ("truth", "store")
        ):
            cure = f"use `rankwalk run [--backtest]`, or name its inbox, {place / 'inbox'}"
            raise InputError(f"this is a workspace; {cure}", str(place))
        if not place.exists():
            raise InputError("there is no such file or folder", str(place))
        found = list(_files_in(place)) if place.is_dir() else [File([place], DEFAULT_TOPIC)]
        if not found:
            raise InputError("there are no files in this folder", str(place))
        for file in found:
            first = file.pieces[0]
            if not first.name.startswith("~$"):  # a shell's * takes in an open workbook's lock
                is_one_of_many = len(places) > 1 and isinstance(first, Path)
                files.setdefault(os.path.realpath(str(first)) if is_one_of_many else first, file)
    if not files:
        raise InputError("there are no files to read")
    return list(files.values())


def is_skipped(name: str) -> bool:
    """Whether a file or folder of this name is hidden, a lock, the system's or unfinished."""
    name = name.lower()
    return name.startswith((".", "~$")) or name.endswith(_UNFINISHED) or name in _SYSTEM_NAMES


def read_bytes(place: io.Location) -> bytes:
    try:
        limits.require_within((io.stamp(place) or [0])[0], limits.FILE_BYTES, "bytes")
        return place.read_bytes()
    except OSError as error:
        raise InputError(f"this cannot be read: {error.strerror or error}", str(place)) from None
    except InputError as error:
        raise InputError(error.cause, str(place)) from None


def _files_in(folder: io.Location) -> Iterator[File]:
    groups = defaultdict(list)
    for name in sorted(io.list_files(folder, is_skipped)):
        within, _, own = name.rpartition("/")
        groups[within, "" if _PIECE.fullmatch(own) else own].append(folder / name)
    return (File(pieces, within or DEFAULT_TOPIC) for (within, _), pieces in groups.items())


def _read(
    source: Any, options: ReadOptions, as_truth: bool
) -> tuple[pl.DataFrame, list[str], pl.Series | None]:
    """Any source's rows, with a column `file` if they are of several; notes; `Reading.items`."""
    places = source if isinstance(source, list | tuple) else [source]
    are_places = all(isinstance(each, str | os.PathLike | io.Url) for each in places)
    if not are_places or (as_truth and places is source and not all(map(_is_place, places))):
        grid = frames.frame_grid(source) if frames.is_frame(source) else nested.grid(source)
        grid = frames.with_pairs_counted(grid)
        reading = read_grids([grid], options, as_truth=as_truth)
        return reading.table, reading.notes, reading.items
    files = find_files(list(places))
    readings = {file.name: file.read(options, as_truth) for file in counting(files, "files")}
    notes = by_note({name: reading.notes for name, reading in readings.items()})
    if len(files) > 1 or files[0].topic != DEFAULT_TOPIC:
        return stack(readings), notes, None
    [reading] = readings.values()
    return reading.table, notes, reading.items


def _is_place(name: Any) -> bool:
    """A list of text may be a truth's items, and not its files."""
    return not isinstance(name, str) or split_name(name)[1] in SUFFIXES or os.path.lexists(name)


def _are_plain_lists(source: Any) -> bool:
    """`{expert: [names]}` without a blank or a repeat, which needs no inference and no checks."""
    return (
        type(source) is dict
        and all(
            type(name) is str and name.strip() and name not in nested.WRAPPERS for name in source
        )
        and all(type(each) in (list, tuple) for each in source.values())
        and set(map(type, names := list(chain(*source.values())))) == {str}
        and "".join([*source, *names]).isprintable()
        and all(map(str.strip, names))
        and sum(len(set(each)) for each in source.values()) == len(names)
        and not nested.are_columns(source)
    )


def _plain_lists(lists: dict[str, list[str]]) -> pl.DataFrame:
    cells = {
        "expert": pl.Series([name for name, items in lists.items() for _ in items]),
        "item": pl.Series(list(chain(*lists.values()))),
        "rank": pl.Series(
            np.concatenate([np.arange(1.0, len(each) + 1) for each in lists.values()])
        ),
    }
    return as_long_table(cells, {"topic": DEFAULT_TOPIC, "unlisted": "auto"})
