"""JSON and Python's own dicts and lists, flattened to rows."""

import json
from collections.abc import Iterator, Mapping, Sequence, Set
from numbers import Real
from typing import Any

import polars as pl

from rankwalk.errors import InputError
from rankwalk.readers import limits
from rankwalk.readers.findings import quoted
from rankwalk.readers.grid import Grid
from rankwalk.readers.typed import is_missing, is_number
from rankwalk.readers.words import BARE_NUMBER, Fit, meaning

Record = dict[str, Any]
_WRAPPERS = {"data", "item", "items", "list", "meta", "ranking", "rankings", "results", "rows"}
_SHAPES = "give records with item and rank, a list of names, or {expert: [items]}"


class _Number(str):
    """A JSON number, digit for digit, since it may be a name."""


def json_grid(text: str) -> Grid:
    """One JSON value, or one on each line."""
    decoder = json.JSONDecoder(object_pairs_hook=_object, parse_float=_Number, parse_int=_Number)
    values, end, text = [], 0, text.rstrip()
    try:
        while end < len(text):
            while text[end].isspace():
                end += 1
            value, end = decoder.raw_decode(text, end)
            values.append(value)
        return nested_grid(values if len(values) > 1 else values[0])
    except json.JSONDecodeError as error:
        raise InputError(f"this is not JSON: {error.msg}", place=f"row {error.lineno}") from None
    except (RecursionError, IndexError):
        raise InputError(f"this JSON is empty or nested too deeply; {_SHAPES}") from None


def nested_grid(value: Any) -> Grid:
    records = list(_records(value))
    if not records:
        raise InputError("there are no items")
    names = dict.fromkeys(name for record in records for name in record)
    if BARE_NUMBER in names and "rank" in names:
        raise InputError("some lists are in order and some have numbers; give all in one way")
    limits.require_size(len(records), len(names))
    try:
        columns = [
            pl.Series(name, [_text(record.get(name)) for record in records], pl.String)
            for name in names
        ]
    except UnicodeError:
        raise InputError("a name holds a broken Unicode character") from None
    grid = Grid.of_frame(pl.DataFrame(columns))
    grid.row_word = "entry"
    return grid


def _object(pairs: list[tuple[str, Any]]) -> Record:
    record: Record = {}
    for name, value in pairs:
        if name in record:
            raise InputError(f"the key {quoted(name)} is twice in one object; keep one")
        record[name] = value
    return record


def _is_list(value: Any) -> bool:
    if isinstance(value, str | bytes | Mapping):
        return False
    return isinstance(value, Sequence | Set) or getattr(value, "shape", ()) != ()


def _is_nested(value: Any) -> bool:
    return isinstance(value, Mapping) or _is_list(value)


def _text(value: Any) -> str | None:
    if isinstance(value, str):
        return value
    if value is None or _is_nested(value) or value != value:
        return None
    return str(value).removesuffix(".0")


def _role(name: Any) -> str | None:
    found = meaning(str(name))
    return found.role if found.fit <= Fit.SYNONYM else None


def _records(value: Any, depth: int = 0) -> Iterator[Record]:
    """`depth` counts the names around the value: the nearest is an expert's, the next a topic's."""
    if isinstance(value, Mapping):
        yield from _of_mapping(value, depth)
    elif isinstance(value, Set) or not _is_list(value):
        raise InputError(f"{quoted(value)} is no ordered list; {_SHAPES}")
    elif any(isinstance(each, Mapping) for each in value):
        for each in value:
            yield from _of_record(each, depth) if isinstance(each, Mapping) else [{}]
    elif len(value) and all(map(_is_pair, value)):
        yield from ({"item": item, BARE_NUMBER: number} for item, number in value)
    elif not depth and len(value) and all(map(_is_list, value)):
        for number, each in enumerate(value, 1):
            if len({type(cell) is str for cell in each if not _is_nested(cell)}) > 1:
                raise InputError(f"these rows have no column names; {_SHAPES}")
            yield from ({"expert": f"#{number}"} | row for row in _records(each, 1))
    else:
        for rank, tied in enumerate(value, 1):
            items = tied if _is_list(tied) else [tied]
            yield from ({"item": item, "rank": rank} for item in items)


def _is_pair(pair: Any) -> bool:
    """A name and a number, and not two tied names."""
    is_two = isinstance(pair, list | tuple) and len(pair) == 2
    return is_two and type(pair[0]) is str and isinstance(pair[1], Real | _Number)


def _of_record(record: Mapping[Any, Any], depth: int) -> Iterator[Record]:
    """A row, or a list with its particulars: `{"expert": "ada", "items": [...]}`."""
    flat = {str(name): each for name, each in record.items() if not _is_nested(each)}
    inner = {name: each for name, each in record.items() if _is_nested(each)}
    roles = set(map(_role, flat))
    if not inner or "item" in roles or roles & {"rank", "score"}:
        yield flat
        return
    lists = [name for name in inner if _role(name) in ("item", "rank", "score", "expert")]
    if not lists and "name" in roles and "expert" not in roles:
        yield flat
        return
    lists = lists or [name for name in inner if _is_list(inner[name])] or list(inner)
    if len(lists) > 1:
        raise InputError(
            f"both {quoted(lists[0])} and {quoted(lists[1])} may hold the list; keep one"
        )
    kept = ("expert", "topic", "confidence", "count", "unlisted", "weight", "period", "name")
    shared = {
        "expert" if _role(name) == "name" and "expert" not in roles else name: each
        for name, each in flat.items()
        if _role(name) in kept
    }
    rows = _records(inner[lists[0]], depth + 1)
    yield from (shared | row for row in rows)


def _of_mapping(mapping: Mapping[Any, Any], depth: int) -> Iterator[Record]:
    roles, nested = set(map(_role, mapping)), list(map(_is_nested, mapping.values()))
    has_items = bool(roles & {"item", "name"})
    if not any(nested) and has_items and roles & {"rank", "score"}:
        yield from _of_record(mapping, depth)
    elif not any(nested):
        yield from _of_scalars(mapping)
    elif all(nested) and mapping.keys() >= {"columns", "data"}:
        rows = filter(_is_list, mapping["data"])
        yield from (dict(zip(map(str, mapping["columns"]), row, strict=False)) for row in rows)
    elif all(nested) and has_items and roles & {"rank", "score", "expert"}:
        yield from _of_columns(mapping)
    elif not all(nested) or mapping.keys() <= _WRAPPERS:
        if not has_items and not roles & {"rank", "expert"} and not mapping.keys() & _WRAPPERS:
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
    words = {
        name: each
        for name, each in mapping.items()
        if isinstance(each, str) and not is_number(each) and not is_missing(each)
    }
    if 2 * len(words) <= len(mapping):
        roles = ("item", BARE_NUMBER)
    elif all(str(name).isdecimal() for name in words) and not any(">" in w for w in words.values()):
        roles = ("rank", "item")
    elif all(">" in each for each in words.values()):
        roles = ("expert", "ranking")
    else:
        raise InputError(f"{quoted(next(iter(words)))} has no list of items; {_SHAPES}")
    return (dict(zip(roles, pair, strict=True)) for pair in mapping.items())


def _of_columns(columns: Mapping[Any, Any]) -> Iterator[Record]:
    cells = [
        list(each.values() if isinstance(each, Mapping) else each) for each in columns.values()
    ]
    if len(set(map(len, cells))) > 1:
        raise InputError("the columns differ in length")
    for row in zip(*cells, strict=True):
        yield dict(zip(map(str, columns), row, strict=True))
