"""Meet a file halfway: its headers may be in another case, and its dates are text."""

import re
from collections import Counter
from collections.abc import Iterable

import polars as pl

_DAY = re.compile(r"\d{4}-\d\d-\d\d([T ]\d\d:[\d:.]+(?P<zone>Z|[+-][\d:]+)?)?")


def respelled(rows: pl.LazyFrame, wanted: Iterable[str]) -> pl.LazyFrame:
    """A column that is missing takes the one header that differs from it only in case or spaces."""
    present, wanted = rows.collect_schema().names(), dict.fromkeys(wanted)
    missing = {_key(name): name for name in wanted.keys() - present}
    spare = [name for name in present if name not in wanted and _key(name) in missing]
    counts = Counter(map(_key, [*spare, *wanted]))
    changes = {name: missing[_key(name)] for name in spare if counts[_key(name)] == 2}
    return rows.rename(changes) if changes else rows


def with_dates(rows: pl.LazyFrame, ranked: Iterable[str]) -> pl.LazyFrame:
    """Those of the `ranked` columns that hold ISO 8601 text, as times."""
    ranked = set(ranked)
    for place, (name, dtype) in enumerate(rows.collect_schema().items()):
        if dtype == pl.String and name in ranked:
            first = rows.select(pl.nth(place)).drop_nulls().head(1).collect().to_series()
            if day := _DAY.fullmatch("".join(first)):
                zone = "UTC" if day["zone"] else None
                rows = rows.with_columns(pl.nth(place).str.to_datetime(time_zone=zone))
    return rows


def _key(name: str) -> str:
    return " ".join(name.casefold().replace("_", " ").split())
