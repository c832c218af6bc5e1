"""The command `check`: how files are understood, and all that is wrong with them."""

import sys
from argparse import ArgumentParser, Namespace
from collections.abc import Callable, Iterator
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from rankwalk.cli.reading import add_reading_flags, read_settings
from rankwalk.errors import InputError

if TYPE_CHECKING:
    from rankwalk.readers import Reading

_LISTS_SHOWN = 5
_ITEMS_SHOWN = 6


def register(add_command: Callable[..., ArgumentParser]) -> None:
    check = add_command("check", help="show how files would be read, and what is wrong with them")
    check.add_argument("paths", nargs="+", type=Path, metavar="PATH", help="files or folders")
    add_reading_flags(check)
    check.set_defaults(run=run_check)


def run_check(arguments: Namespace) -> int:
    from rankwalk.cli.output import tell
    from rankwalk.readers import Source, read_files, split_settings
    from rankwalk.readers.findings import FaultsError, counted
    from rankwalk.readers.names import unify
    from rankwalk.readers.sources import join_files, ranking_files

    options, rules = split_settings(**read_settings(arguments))
    sources = [Source(path, options, topic) for path, topic in ranking_files(arguments.paths)]
    readings: dict[str, Reading] = {}
    faults: list[InputError] = []
    for source, outcome in zip(sources, read_files(sources), strict=True):
        if isinstance(outcome, FaultsError):
            _show(f"{source.path}: {counted(len(outcome.faults), 'fault')}", *outcome.understood)
            faults += outcome.faults
        elif not isinstance(outcome, InputError):
            readings[str(source.path)] = outcome
            notes = (f"note: {note}" for note in outcome.notes)
            _show(f"{source.path}: OK", *outcome.understood, *_lists(outcome), *notes)
    try:
        if readings:
            told = {file: replace(reading, notes=[]) for file, reading in readings.items()}
            if notes_on_names := unify(join_files(told, rules), rules).notes:
                _show("names:", *notes_on_names)
    except InputError as error:
        faults.append(error)
    tell(faults)
    return 1 if faults else 0


def _show(heading: str, *lines: str) -> None:
    from rankwalk.cli.output import printable
    from rankwalk.readers.folders import as_unicode

    text, encoding = printable("\n  ".join([as_unicode(heading), *lines])), sys.stdout.encoding
    print(text.encode(encoding, "backslashreplace").decode(encoding), flush=True)


def _lists(reading: "Reading") -> Iterator[str]:
    """The first lists as they were read, so that a wrong direction is seen at once."""
    import polars as pl

    from rankwalk.readers.findings import counted

    table, keys = reading.table, ["topic", "expert"]
    lists = table.select(*keys, "confidence").unique(maintain_order=True)
    yield f"{counted(len(lists), 'list')} of {counted(table['item'].n_unique(), 'item')}"
    for topic, expert, confidence in lists.head(_LISTS_SHOWN).rows():
        rows = table.filter(topic=topic, expert=expert)
        top = rows.sort("rank", "item").head(_ITEMS_SHOWN).group_by("rank", maintain_order=True)
        order = " > ".join(top.agg(pl.col("item").str.join(" = "))["item"])
        rest = f" ... ({len(rows):,} items)" if len(rows) > _ITEMS_SHOWN else ""
        yield f"{expert} on {topic}, confidence {confidence:g}: {order}{rest}"
