"""A table as a Parquet file: one row a knot, and a JSON header in the file's metadata."""

import json
import os
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import asdict
from functools import cached_property
from itertools import accumulate
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import IO, Any

import numpy as np
import polars as pl

from rankwalk.errors import InputError
from rankwalk.tables.curve import Curve
from rankwalk.tables.groups import Grouping, Header
from rankwalk.tables.line import Line
from rankwalk.tables.numbers import Array, Kind
from rankwalk.tables.recipe import Recipe

FORMAT_VERSION = 1
_KEY = "rankwalk.table"
_ROW_GROUP = 1 << 18
_OUTLINE_PIECE = 1 << 21
_VALUE_COLUMNS = {"float64": "value", "int64": "int_value", "uint64": "uint_value"}


class DamagedTableError(InputError):
    """A file that is no whole rank table."""


@contextmanager
def parquet_writer(path: Path, like: pl.DataFrame, **options: object) -> Iterator[Any]:
    """Arrow's writer, for a file that appears whole or not at all."""
    from pyarrow.parquet import ParquetWriter

    if not path.parent.is_dir():
        raise InputError(f"there is no folder {path.parent}", str(path))
    with TemporaryDirectory(prefix=".", dir=path.parent) as folder:
        draft = Path(folder, path.name)
        with draft.open("wb") as file:
            with ParquetWriter(file, like.to_arrow().schema, **options) as writer:
                yield writer
            file.flush()
            os.fsync(file.fileno())
        draft.replace(path)


def write_curves(path: Path, header: Header, curves: Iterable[Curve]) -> None:
    """Write each curve as it comes, so that no two need be in memory."""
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
    with parquet_writer(path, blank, **options) as writer:
        for curve in curves:
            for start in range(0, len(curve.line.values), _ROW_GROUP):
                rows = _knot_rows(curve, keys, slice(start, start + _ROW_GROUP))
                writer.write_table(pl.concat([blank, rows], how="diagonal").to_arrow())
            entries.append(_entry(curve))
            del curve  # before the next one is fitted
        notes = {"version": FORMAT_VERSION, "recipe": asdict(header.recipe), "columns": entries}
        notes |= {"groups": list(header.grouping.numbers), "inputs": header.inputs}
        writer.add_key_value_metadata({_KEY: json.dumps(notes)})


def _knot_rows(curve: Curve, keys: pl.DataFrame, rows: slice) -> pl.DataFrame:
    values = curve.line.values[rows]
    stored = {_VALUE_COLUMNS[values.dtype.name]: values, "value": values.astype(float, copy=False)}
    stored["position"] = curve.line.positions[rows]
    table = curve.knots(keys, rows).with_columns(pl.DataFrame(stored))
    return table.with_columns(column=pl.lit(curve.name))


def _entry(curve: Curve) -> dict[str, Any]:
    return {
        "name": curve.name,
        "kind": curve.kind._asdict(),
        "dtype": curve.line.values.dtype.name,
        "descending": curve.descending,
        "error": curve.error,
        "knots": np.diff(curve.line.starts).tolist(),
        "totals": curve.totals.tolist(),
        "profile": curve.profile.tolist(),
    }


def _recipe(saved: dict[str, Any]) -> Recipe:
    lists: dict[str, Any] = {
        name: tuple(value) for name, value in saved.items() if isinstance(value, list)
    }
    return Recipe(**saved | lists)


class TableFile:
    """A saved table, whose curves are read whole or in pieces."""

    def __init__(self, path: Path) -> None:
        self.path = path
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
            self.profiles = {name: np.array(e["profile"]) for name, e in self._entries.items()}
        self._offsets = dict(
            zip(self.knots, accumulate(self.knots.values(), initial=0), strict=False)
        )

    @cached_property
    def curves(self) -> list[Curve]:
        stored = {_VALUE_COLUMNS[entry["dtype"]] for entry in self._entries.values()}
        rows = self._rows(stored, 0, sum(self.knots.values()))
        return [
            self._curve(name, rows.slice(self._offsets[name], knots), 0)[0]
            for name, knots in self.knots.items()
        ]

    def piece(self, name: str, start: int, stop: int) -> tuple[Curve, int]:
        """Some consecutive knots of a column, and the number of the first group among them."""
        stored = {_VALUE_COLUMNS[self._entries[name]["dtype"]]}
        return self._curve(
            name, self._rows(stored, self._offsets[name] + start, stop - start), start
        )

    def outline(self, name: str, points: int, groups: int) -> pl.DataFrame:
        """About `points` knots of each of a column's first groups, read a piece at a time."""
        sizes = self._entries[name]["knots"][: min(groups, len(self.header.grouping.numbers))]
        ends = np.cumsum(sizes)
        wanted = np.unique(np.linspace(ends - sizes, ends - 1, points).round().astype(int))
        parts: list[pl.DataFrame] = []
        for start in range(0, ends[-1], _OUTLINE_PIECE):
            curve, first = self.piece(name, start, min(start + _OUTLINE_PIECE, ends[-1]))
            rows = wanted[(wanted >= start) & (wanted < start + _OUTLINE_PIECE)] - start
            knots = curve.knots(self.header.grouping.table[first:])[rows]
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
        line = Line(values.to_numpy(), positions.to_numpy(), starts)
        totals = np.array(entry["totals"][first : last + 1], float)
        kind, profile = Kind(**entry["kind"]), self.profiles[name]
        return Curve(name, kind, entry["descending"], line, totals, entry["error"], profile), int(
            first
        )

    @contextmanager
    def _reading(self) -> Iterator[IO[bytes]]:
        with self.path.open("rb") as file:
            try:
                yield file
            except InputError:
                raise
            except (pl.exceptions.PolarsError, KeyError, TypeError, ValueError):
                cause = "this is not a rank table, or it is damaged; `rankwalk fit` makes one"
                raise DamagedTableError(cause, str(self.path)) from None
