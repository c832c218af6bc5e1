"""JSON and Python's own dicts and lists, flattened to rows."""

import json
from dataclasses import replace
from itertools import chain
from typing import Any

import numpy as np
import polars as pl

from rankwalk.errors import InputError
from rankwalk.readers import limits
from rankwalk.readers.findings import quoted
from rankwalk.readers.formats.records import (
    SHAPES,
    WRAPPERS,
    JsonNumber,
    Record,
    flatten,
    is_nested,
    role_of,
)
from rankwalk.readers.grid import Grid
from rankwalk.readers.words import BARE_NUMBER


def json_grid(text: str) -> Grid:
    """One JSON value, or one on each line."""
    decoder = json.JSONDecoder(
        object_pairs_hook=_object, parse_float=JsonNumber, parse_int=JsonNumber
    )
    values, end, text = [], 0, text.rstrip()
    try:
        while end < len(text):
            while text[end].isspace():
                end += 1
            value, end = decoder.raw_decode(text, end)
            values.append(value)
        return replace(nested_grid(values if len(values) > 1 else values[0]), by_hand=True)
    except json.JSONDecodeError as error:
        raise InputError(f"this is not JSON: {error.msg}", place=f"row {error.lineno}") from None
    except (RecursionError, IndexError):
        raise InputError(f"this JSON is empty or nested too deeply; {SHAPES}") from None


def nested_grid(value: Any) -> Grid:
    try:
        frame = _of_plain_lists(value) if _are_plain_lists(value) else _of_records(value)
    except UnicodeError:
        raise InputError("a name holds a broken Unicode character") from None
    return replace(Grid.of_frame(frame), row_word="entry")


def _are_plain_lists(value: Any) -> bool:
    """`{expert: [names]}`, the usual source in Python, needs no record for each name."""
    return (
        isinstance(value, dict)
        and all(type(name) is str and name not in WRAPPERS for name in value)
        and not {"item", "name"}.intersection(map(role_of, value))
        and all(type(each) in (list, tuple) for each in value.values())
        and set(map(type, chain(*value.values()))) == {str}
    )


def _of_plain_lists(lists: dict[str, list[str]]) -> pl.DataFrame:
    sizes = list(map(len, lists.values()))
    owner = np.repeat(np.arange(len(lists)), sizes)
    rank = np.arange(len(owner)) - (np.cumsum(sizes) - sizes)[owner] + 1
    items = pl.Series(list(chain(*lists.values())), dtype=pl.String)
    return pl.DataFrame({"expert": pl.Series(list(lists))[owner], "item": items, "rank": rank})


def _of_records(value: Any) -> pl.DataFrame:
    records = list(flatten(value))
    if not records:
        raise InputError("there are no items")
    names = dict.fromkeys(name for record in records for name in record)
    if BARE_NUMBER in names and "rank" in names:
        raise InputError("some lists are in order and some have numbers; give all in one way")
    limits.require_size(len(records), len(names))
    cells = {name: [_text(record.get(name)) for record in records] for name in names}
    return pl.DataFrame([pl.Series(name, each, pl.String) for name, each in cells.items()])


def _object(pairs: list[tuple[str, Any]]) -> Record:
    record: Record = {}
    for name, value in pairs:
        if name in record:
            raise InputError(f"the key {quoted(name)} is twice in one object; keep one")
        record[name] = value
    return record


def _text(value: Any) -> str | None:
    if isinstance(value, str):
        return value
    if value is None or is_nested(value) or value != value:
        return None
    return str(value).removesuffix(".0")
