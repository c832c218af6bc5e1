"""Flatten dicts and lists, however they nest topics, experts and items, to one record a row."""

from collections.abc import Iterator, Mapping, Sequence, Set
from numbers import Real
from typing import Any

from rankwalk.errors import InputError
from rankwalk.readers.findings import quoted
from rankwalk.readers.typed import is_missing, is_number
from rankwalk.readers.words import BARE_NUMBER, Fit, meaning

Record = dict[str, Any]
WRAPPERS = {"data", "item", "items", "list", "meta", "ranking", "rankings", "results", "rows"}
SHAPES = "give records with item and rank, a list of names, or {expert: [items]}"


class JsonNumber(str):
    """A JSON number, digit for digit, since it may be a name."""


def _is_list(value: Any) -> bool:
    if isinstance(value, str | bytes | Mapping):
        return False
    return isinstance(value, Sequence | Set) or getattr(value, "shape", ()) != ()


def is_nested(value: Any) -> bool:
    return not isinstance(value, str) and (isinstance(value, Mapping) or _is_list(value))


def role_of(name: Any) -> str | None:
    found = meaning(str(name))
    return found.role if found.fit <= Fit.SYNONYM else None


def flatten(value: Any, depth: int = 0) -> Iterator[Record]:
    """`depth` counts the names around the value: the nearest is an expert's, the next a topic's."""
    if isinstance(value, Mapping):
        yield from _of_mapping(value, depth)
    elif isinstance(value, Set) or not _is_list(value):
        raise InputError(f"{quoted(value)} is no ordered list; {SHAPES}")
    elif any(isinstance(each, Mapping) for each in value):
        for each in value:
            yield from _of_record(each, depth) if isinstance(each, Mapping) else [{}]
    elif len(value) and all(map(_is_pair, value)):
        yield from ({"item": item, BARE_NUMBER: number} for item, number in value)
    elif not depth and len(value) and all(map(_is_list, value)):
        for number, each in enumerate(value, 1):
            if len({type(cell) is str for cell in each if not is_nested(cell)}) > 1:
                raise InputError(f"these rows have no column names; {SHAPES}")
            yield from ({"expert": f"#{number}"} | row for row in flatten(each, 1))
    else:
        for rank, tied in enumerate(value, 1):
            items = tied if _is_list(tied) else [tied]
            yield from ({"item": item, "rank": rank} for item in items)


def _is_pair(pair: Any) -> bool:
    """A name and a number, and not two tied names."""
    is_two = isinstance(pair, list | tuple) and len(pair) == 2
    return is_two and type(pair[0]) is str and isinstance(pair[1], Real | JsonNumber)


def _of_record(record: Mapping[Any, Any], depth: int) -> Iterator[Record]:
    """A row, or a list with its particulars: `{"expert": "ada", "items": [...]}`."""
    flat = {str(name): each for name, each in record.items() if not is_nested(each)}
    inner = {name: each for name, each in record.items() if is_nested(each)}
    roles = set(map(role_of, flat))
    if not inner or "item" in roles or roles & {"rank", "score"}:
        yield flat
        return
    lists = [name for name in inner if role_of(name) in ("item", "rank", "score", "expert")]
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
        "expert" if role_of(name) == "name" and "expert" not in roles else name: each
        for name, each in flat.items()
        if role_of(name) in kept
    }
    rows = flatten(inner[lists[0]], depth + 1)
    yield from (shared | row for row in rows)


def _of_mapping(mapping: Mapping[Any, Any], depth: int) -> Iterator[Record]:
    roles, nested = set(map(role_of, mapping)), list(map(is_nested, mapping.values()))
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
    elif not all(nested) or mapping.keys() <= WRAPPERS:
        if not has_items and not roles & {"rank", "expert"} and not mapping.keys() & WRAPPERS:
            name = list(mapping)[nested.index(False)]
            raise InputError(f"{quoted(name)} has no list of items; {SHAPES}")
        yield from _of_record(mapping, depth)
    else:
        for name, inner in mapping.items():
            for row in flatten(inner, depth + 1):
                if "expert" in row and "topic" in row:
                    raise InputError(f"this is nested too deeply; {SHAPES}")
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
        raise InputError(f"{quoted(next(iter(words)))} has no list of items; {SHAPES}")
    return (dict(zip(roles, pair, strict=True)) for pair in mapping.items())


def _of_columns(columns: Mapping[Any, Any]) -> Iterator[Record]:
    cells = [
        list(each.values() if isinstance(each, Mapping) else each) for each in columns.values()
    ]
    if len(set(map(len, cells))) > 1:
        raise InputError("the columns differ in length")
    for row in zip(*cells, strict=True):
        yield dict(zip(map(str, columns), row, strict=True))
