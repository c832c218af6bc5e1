"""JSON and Python's own dicts and lists, flattened to one record a row."""

import json
from collections.abc import Iterator, Mapping, Sequence, Set
from dataclasses import replace
from numbers import Real
from typing import Any

import polars as pl

from rankwalk.errors import InputError
from rankwalk.readers import limits
from rankwalk.readers.grid import Grid
from rankwalk.readers.messages import quoted
from rankwalk.readers.numbers import is_missing, is_number
from rankwalk.readers.words import BARE_NUMBER, NESTED_KEYS, role_of

Record = dict[str, Any]
WRAPPERS = {"data", "item", "items", "list", "meta", "ranking", "rankings", "results", "rows"}
_OF_LIST = ("expert", "topic", "confidence", "count", "unlisted", "weight", "period", "name")
_SHAPES = "give records with item and rank, a list of names, or {expert: [items]}"


class _JsonNumber(str):
    """A JSON number, digit for digit, since it may be a name."""


def json_grid(text: str) -> Grid:
    """One JSON value, or one on each line."""
    decoder = json.JSONDecoder(
        object_pairs_hook=_object, parse_float=_JsonNumber, parse_int=_JsonNumber
    )
    values, end, text = [], 0, text.rstrip()
    try:
        while end < len(text):
            while text[end].isspace():
                end += 1
            value, end = decoder.raw_decode(text, end)
            values.append(value)
        return replace(grid(values if len(values) > 1 else values[0]), format="JSON", is_typed=True)
    except json.JSONDecodeError as error:
        raise InputError(f"this is not JSON: {error.msg}", place=f"row {error.lineno}") from None
    except (RecursionError, IndexError):
        raise InputError(f"this JSON is empty or nested too deeply; {_SHAPES}") from None


def grid(value: Any) -> Grid:
    if not (records := list(_records(value))):
        raise InputError("there are no items")
    names = list(dict.fromkeys(name for record in records for name in record))
    if BARE_NUMBER in names and "rank" in names:
        raise InputError("some lists are in order and some have numbers; give all in one way")
    limits.require_size(len(records), len(names))
    try:
        cells = {name: [_text(record.get(name)) for record in records] for name in names}
        frame = pl.DataFrame(cells, dict.fromkeys(names, pl.String))
    except UnicodeError:
        raise InputError("a name holds a broken Unicode character") from None
    if names == ["topic", "expert", "item", BARE_NUMBER] and not _count_from_one(
        cells[BARE_NUMBER]
    ):
        frame.columns = [*NESTED_KEYS, *names[2:]]  # search tools nest their scores the other way
    return replace(Grid.of_frame("dicts and lists", frame), row_word="entry")


def are_columns(mapping: Mapping[Any, Any]) -> bool:
    """Whether lists are a table's columns. Experts may be called `team` or `analyst`."""
    if mapping.keys() >= {"winner", "loser"} or ("item" in mapping and len(mapping) > 1):
        return True
    marks = (each for name, each in mapping.items() if role_of(name) in ("rank", "score"))
    return any(is_number(str(cell)) for each in marks for cell in _values(each)[:10])


def _records(value: Any, depth: int = 0) -> Iterator[Record]:
    """`depth` counts the names around the value: the nearest is an expert's, the next a topic's."""
    if isinstance(value, Mapping):
        yield from _of_mapping(value, depth)
    elif isinstance(value, Set) or not _is_list(value):
        raise InputError(f"{quoted(value)} is no ordered list; {_SHAPES}")
    elif any(isinstance(each, Mapping) for each in value):
        for each in value:
            yield from _of_record(each, depth) if isinstance(each, Mapping) else [{}]
    elif len(value) and all(map(_is_name_and_number, value)):
        yield from ({"item": item, BARE_NUMBER: number} for item, number in value)
    elif not depth and len(value) and all(map(_is_list, value)):
        for number, each in enumerate(value, 1):
            if len({type(cell) is str for cell in each if not _is_nested(cell)}) > 1:
                raise InputError(f"these rows have no column names; {_SHAPES}")
            yield from ({"expert": f"#{number}"} | row for row in _records(each, 1))
    else:
        for rank, tied in enumerate(value, 1):
            yield from (
                {"item": item, "rank": rank} for item in (tied if _is_list(tied) else [tied])
            )


def _of_record(record: Mapping[Any, Any], depth: int) -> Iterator[Record]:
    """A row, or a list with its particulars: `{"expert": "ada", "items": [...]}`."""
    flat = {str(name): each for name, each in record.items() if not _is_nested(each)}
    inner = [name for name, each in record.items() if _is_nested(each)]
    roles = set(map(role_of, flat))
    lists = [name for name in inner if role_of(name) in ("item", "rank", "score", "expert")]
    is_item = roles & {"item", "rank", "score"} or "winner" in flat
    if not inner or is_item or (not lists and roles & {"name", "expert"} == {"name"}):
        yield flat
        return
    first, *others = lists or [name for name in inner if _is_list(record[name])] or inner
    if others:
        raise InputError(
            f"both {quoted(first)} and {quoted(others[0])} may hold the list; keep one"
        )
    shared = {
        "expert" if role_of(name) == "name" and "expert" not in roles else name: each
        for name, each in flat.items()
        if role_of(name) in _OF_LIST
    }
    yield from (shared | row for row in _records(record[first], depth + 1))


def _of_mapping(mapping: Mapping[Any, Any], depth: int) -> Iterator[Record]:
    roles, nested = set(map(role_of, mapping)), list(map(_is_nested, mapping.values()))
    if _is_row(mapping):
        yield from _of_record(mapping, depth)
    elif not any(nested):
        yield from _of_scalars(mapping)
    elif all(map(_is_row, mapping.values())) and all(str(name).isdecimal() for name in mapping):
        yield from mapping.values()  # pandas' orient="index"
    elif all(nested) and mapping.keys() >= {"columns", "data"}:  # and its orient="split"
        rows = filter(_is_list, mapping["data"])
        yield from (dict(zip(map(str, mapping["columns"]), row, strict=False)) for row in rows)
    elif all(nested) and are_columns(mapping):
        columns = list(map(_values, mapping.values()))
        if len(set(map(len, columns))) > 1:
            raise InputError("the columns differ in length")
        yield from (
            dict(zip(map(str, mapping), row, strict=True)) for row in zip(*columns, strict=True)
        )
    elif not all(nested) or mapping.keys() <= WRAPPERS:
        if not roles & {"item", "name", "rank", "expert"} and not mapping.keys() & WRAPPERS:
            name = list(mapping)[nested.index(False)]
            raise InputError(f"{quoted(name)} has no list of items; {_SHAPES}")
        yield from _of_record(mapping, depth)
    else:
        for name, inner in mapping.items():
            for row in _records(inner, depth + 1):
                if "expert" in row and "topic" in row:
                    raise InputError(f"this is nested too deeply; {_SHAPES}")
                yield {"topic" if "expert" in row else "expert": name} | row


def _of_scalars(mapping: Mapping[Any, Any]) -> Iterator[Record]:
    """`{item: number}`, `{place: item}` or `{expert: "A > B"}`."""
    texts = {name: each for name, each in mapping.items() if isinstance(each, str)}
    words = {
        name: text for name, text in texts.items() if not (is_number(text) or is_missing(text))
    }
    if 2 * len(words) <= len(mapping):
        roles = ("item", BARE_NUMBER)
    elif all(">" in each for each in words.values()):
        roles = ("expert", "ranking")
    elif all(str(name).isdecimal() for name in words):
        roles = ("rank", "item")
    else:
        raise InputError(f"{quoted(next(iter(words)))} has no list of items; {_SHAPES}")
    return (dict(zip(roles, pair, strict=True)) for pair in mapping.items())


def _is_row(value: Any) -> bool:
    if not isinstance(value, Mapping) or any(map(_is_nested, value.values())):
        return False
    roles = set(map(role_of, value))
    return bool(roles & {"item", "name"} and roles & {"rank", "score"})


def _is_list(value: Any) -> bool:
    if isinstance(value, str | bytes | Mapping):
        return False
    return isinstance(value, Sequence | Set) or getattr(value, "shape", ()) != ()


def _is_nested(value: Any) -> bool:
    return not isinstance(value, str) and (isinstance(value, Mapping) or _is_list(value))


def _is_name_and_number(pair: Any) -> bool:
    is_two = isinstance(pair, list | tuple) and len(pair) == 2
    return is_two and type(pair[0]) is str and isinstance(pair[1], Real | _JsonNumber)


def _count_from_one(numbers: list[str | None]) -> bool:
    return "1" in numbers and all(number.isdecimal() for number in numbers if number)


def _values(column: Any) -> list[Any]:
    return list(column.values() if isinstance(column, Mapping) else column)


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
    if value is None or _is_nested(value) or value != value:
        return None
    return str(value).removesuffix(".0")
