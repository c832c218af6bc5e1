"""A table as a Parquet file: one row a knot, and a JSON header in the file's metadata."""

import json
import weakref
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import asdict
from itertools import accumulate
from os import PathLike
from typing import IO, Any

import numpy as np
import polars as pl

from rankwalk import io
from rankwalk.errors import InputError
from rankwalk.tables.curve import Curve
from rankwalk.tables.groups import Grouping, Header
from rankwalk.tables.interpolation import Knots
from rankwalk.tables.numbers import Array, Kind
from rankwalk.tables.recipe import Recipe

FORMAT_VERSION = 1
_KEY = "rankwalk.table"
_ROW_GROUP = 1 << 18
_KNOTS_AT_ONCE = 1 << 21
_VALUE_COLUMNS = {"float64": "value", "int64": "int_value", "uint64": "uint_value"}


class DamagedTableError(InputError):
    """A file that is no whole rank table."""


def write_curves(path: io.Location, header: Header, curves: Iterable[Curve]) -> None:
    """Write each curve as it comes, so that no two need be in memory."""
    from pyarrow.parquet import ParquetWriter

    keys = header.grouping.table
    schema: dict[str, Any] = {
        "column": pl.String,
        "group": pl.UInt32,
        **keys.schema,
        "value": pl.Float64,
    }
    schema |= {"rank": pl.Float64, "position": pl.Float64}
    blank = pl.DataFrame(schema=schema | {"int_value": pl.Int64, "uint_value": pl.UInt64})
    options = {"use_dictionary": ["column", "group", *keys.columns], "write_statistics": False}
    entries = []
    with (
        io.replacing(path) as draft,
        ParquetWriter(draft, blank.to_arrow().schema, **options) as writer,
    ):
        for curve in curves:
            for start in range(0, len(curve.knots.values), _ROW_GROUP):
                rows = _knot_rows(curve, keys, slice(start, start + _ROW_GROUP))
                writer.write_table(pl.concat([blank, rows], how="diagonal").to_arrow())
            entries.append(_entry(curve))
            del curve  # before the next one is fitted
        notes = {"version": FORMAT_VERSION, "recipe": asdict(header.recipe), "columns": entries}
        notes |= {"groups": list(header.grouping.numbers), "inputs": header.inputs}
        writer.add_key_value_metadata({_KEY: json.dumps(notes)})


def _knot_rows(curve: Curve, keys: pl.DataFrame, rows: slice) -> pl.DataFrame:
    values = curve.knots.values[rows]
    stored = {_VALUE_COLUMNS[values.dtype.name]: values, "value": values.astype(float, copy=False)}
    stored["position"] = curve.knots.positions[rows]
    table = curve.rows(keys, rows).with_columns(pl.DataFrame(stored))
    return table.with_columns(column=pl.lit(curve.name))


def _entry(curve: Curve) -> dict[str, Any]:
    return {
        "name": curve.name,
        "kind": curve.kind._asdict(),
        "dtype": curve.knots.values.dtype.name,
        "descending": curve.descending,
        "error": curve.error,
        "knots": np.diff(curve.knots.starts).tolist(),
        "totals": curve.totals.tolist(),
        "profile": curve.profile.tolist(),
    }


def _recipe(saved: dict[str, Any]) -> Recipe:
    lists: dict[str, Any] = {
        name: tuple(value) for name, value in saved.items() if isinstance(value, list)
    }
    return Recipe(**saved | lists)


class TableFile:
    """A saved table, whose curves are read whole or in parts."""

    def __init__(self, path: str | PathLike[str] | io.Url) -> None:
        self.path = io.locate(path)
        with ExitStack() as stack:
            self._local = stack.enter_context(io.local(self.path))
            weakref.finalize(self, stack.pop_all().close)  # a URL's copy lasts as long as this
        with self._reading() as file:
            notes = json.loads(pl.read_parquet_metadata(file)[_KEY])
            if notes["version"] > FORMAT_VERSION:
                raise InputError("a newer rankwalk saved this table; upgrade to read it", str(path))
            recipe = _recipe(notes["recipe"])
            grouping = Grouping(recipe, map(tuple, notes["groups"]))
            self.header = Header(recipe, grouping, tuple(notes["inputs"]))
            self._entries = {entry["name"]: entry for entry in notes["columns"]}
            self.knots = {name: sum(entry["knots"]) for name, entry in self._entries.items()}
            self.errors = {name: entry["error"] for name, entry in self._entries.items()}
        self._offsets = dict(
            zip(self.knots, accumulate(self.knots.values(), initial=0), strict=False)
        )

    def curves(self, columns: Iterable[str]) -> list[Curve]:
        if sum(self.knots.values()) > _KNOTS_AT_ONCE:
            return [self.part(name, 0, self.knots[name])[0] for name in columns]
        stored = {_VALUE_COLUMNS[entry["dtype"]] for entry in self._entries.values()}
        rows = self._rows(stored, 0, sum(self.knots.values()))
        return [self._curve(n, rows.slice(self._offsets[n], self.knots[n]), 0)[0] for n in columns]

    def part(self, name: str, start: int, stop: int) -> tuple[Curve, int]:
        """Some consecutive knots of a column, and the number of the first group among them."""
        stored = {_VALUE_COLUMNS[self._entries[name]["dtype"]]}
        return self._curve(
            name, self._rows(stored, self._offsets[name] + start, stop - start), start
        )

    def outline(self, name: str, points: int, groups: int) -> pl.DataFrame:
        """About `points` knots of each of a column's first groups, read a part at a time."""
        sizes = self._entries[name]["knots"][: min(groups, len(self.header.grouping.numbers))]
        ends = np.cumsum(sizes)
        wanted = np.unique(np.linspace(ends - sizes, ends - 1, points).round().astype(int))
        parts: list[pl.DataFrame] = []
        for start in range(0, ends[-1], _KNOTS_AT_ONCE):
            curve, first = self.part(name, start, min(start + _KNOTS_AT_ONCE, ends[-1]))
            rows = wanted[(wanted >= start) & (wanted < start + _KNOTS_AT_ONCE)] - start
            knots = curve.rows(self.header.grouping.table[first:])[rows]
            parts.append(knots.with_columns(pl.col("group") + first))
        return pl.concat(parts)

    def _rows(self, stored: set[str], start: int, count: int) -> pl.DataFrame:
        with self._reading() as file:
            rows = pl.scan_parquet(file).select(*stored, "position").slice(start, count).collect()
            if rows.height != count:
                raise ValueError("knots are missing")
        return rows

    def _curve(self, name: str, rows: pl.DataFrame, start: int) -> tuple[Curve, int]:
        entry = self._entries[name]
        starts: Array = np.cumsum([0, *entry["knots"]]) - start
        first, last = starts.searchsorted([0, rows.height - 1], "right") - 1
        values, positions = rows[_VALUE_COLUMNS[entry["dtype"]]], rows["position"]
        starts = starts[first : last + 2].clip(0, rows.height)
        knots = Knots(values.to_numpy(), positions.to_numpy(), starts)
        totals = np.array(entry["totals"][first : last + 1], float)
        kind, profile = Kind(**entry["kind"]), np.array(entry["profile"])
        curve = Curve(name, kind, entry["descending"], knots, totals, entry["error"], profile)
        return curve, int(first)

    @contextmanager
    def _reading(self) -> Iterator[IO[bytes]]:
        with self._local.open("rb") as file:
            try:
                yield file
            except InputError:
                raise
            except (pl.exceptions.PolarsError, KeyError, TypeError, ValueError):
                cause = "this is not a rank table, or it is damaged; `rankwalk fit` makes one"
                raise DamagedTableError(cause, str(self.path)) from None
