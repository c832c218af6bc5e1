"""Columns as plain numbers, without losing a digit of large integers or of times."""

import re
from typing import Any, NamedTuple

import numpy as np
import polars as pl
from numpy.typing import NDArray

from rankwalk.errors import InputError

Array = NDArray[Any]
Column = pl.Series | Array
Groups = int | Array  # each row's group, or the one group of all rows

EXACT_INTEGERS = 2**53
_NAN_IF = np.array([0, np.nan], np.float32)
NANOSECONDS = {"ns": 1, "us": 10**3, "ms": 10**6, "day": 86_400 * 10**9}
_ISO_TIME = re.compile(r"\d{4}-\d\d-\d\d([T ]\d\d:[\d:.]+(?P<zone>Z|[+-][\d:]+)?)?")


class Kind(NamedTuple):
    """What a column measures. Times are counted in `unit`s from 1970, or from midnight."""

    name: str = "number"
    unit: str = "ns"
    zone: str | None = None

    @property
    def dtype(self) -> pl.DataType:
        unit: Any = self.unit
        if self.name == "datetime":
            return pl.Date() if unit == "day" else pl.Datetime(unit, self.zone)
        return pl.Duration(unit) if self.name == "duration" else pl.Time()

    def __str__(self) -> str:
        return f"{self.name}s" + (" with a time zone" if self.zone else "")


NUMBER = Kind()


class Numbers(NamedTuple):
    """Floats, NaN where missing; or integers, whose `rest` is a fraction to add or NaN."""

    values: Array
    rest: Array | None = None

    def at(self, rows: slice | Array) -> "Numbers":
        return Numbers(self.values[rows], None if self.rest is None else self.rest[rows])

    def missing(self) -> Array:
        missing: Array = np.isnan(self.values if self.rest is None else self.rest)
        return missing


def groups_at(groups: Groups, rows: slice | Array) -> Groups:
    return groups if isinstance(groups, int) else groups[rows]


def is_feature(dtype: pl.DataType) -> bool:
    """Whether a column is ranked without being named. Dates and times are mostly keys."""
    return dtype.is_numeric() or dtype == pl.Duration


def is_rankable(dtype: pl.DataType) -> bool:
    return dtype.is_numeric() or dtype.is_temporal() or dtype == pl.Boolean


def time_parser(example: str, text: pl.Expr, strict: bool = True) -> pl.Expr | None:
    """The text as times, if it is written in ISO 8601 as the example is."""
    if not (time := _ISO_TIME.fullmatch(example)):
        return None
    return text.str.to_datetime(time_zone="UTC" if time["zone"] else None, strict=strict)


def training_numbers(name: str, column: Column) -> tuple[Numbers, Kind]:
    """A column as floats or, where floats would merge distinct values, as integers."""
    numbers, kind = _unpack(name, column)
    values, kind = numbers.values, kind or NUMBER
    if values.dtype.kind == "f" or not len(values):
        return numbers, kind
    if kind == NUMBER and max(-int(values.min()), int(values.max())) < EXACT_INTEGERS:
        return Numbers(np.asarray(_as_floats(numbers).values, float)), kind
    return Numbers(values if values.itemsize == 8 else values.astype(np.int64), numbers.rest), kind


def numbers_like(name: str, column: Column, kind: Kind, dtype: np.dtype[Any]) -> Numbers:
    """A column in the unit and the type of a table's knots."""
    numbers, found = _unpack(name, column)
    if found and found != kind:
        if str(found) != str(kind):
            raise InputError(f"column {name!r} holds {found}, but the table was fitted on {kind}")
        numbers = _in_unit(numbers, NANOSECONDS[found.unit], NANOSECONDS[kind.unit])
    return _as_floats(numbers) if dtype.kind == "f" else _as_integers(numbers, dtype)


def floats(name: str, column: Column) -> Array:
    """A column of plain numbers as float64."""
    return np.asarray(numbers_like(name, column, NUMBER, np.dtype(float)).values, float)


def gap(high: Array, low: Array) -> Array:
    """`high - low` as floats. Integers subtract first, and unsigned, so nothing overflows."""
    difference: Array = high - low
    return difference if high.dtype.kind == "f" else difference.view(np.uint64).astype(float)


def _unpack(name: str, column: Column) -> tuple[Numbers, Kind | None]:
    """A column's numbers as they are stored. An empty column has no kind, whatever its type."""
    if isinstance(column, np.ndarray):
        return Numbers(column), NUMBER
    dtype, nulls = column.dtype, column.null_count()
    if nulls or not dtype.is_float():
        column = column.alias("")  # polars would read a name such as ^a$ as a pattern
    if nulls == len(column):
        return Numbers(np.full(nulls, np.nan)), None
    if dtype.is_float() or dtype.is_decimal():
        plain = column.cast(pl.Float64) if dtype.is_decimal() else column
        return Numbers((plain.fill_null(np.nan) if nulls else plain).to_numpy()), NUMBER
    if not is_rankable(dtype):
        raise not_numbers(name, column)
    whole = _within_64_bits(name, column.to_physical())
    if not nulls:
        return Numbers(whole.to_numpy()), _kind(dtype)
    rest = _NAN_IF.take(whole.is_null().to_numpy().view(np.uint8))
    return Numbers(whole.fill_null(strategy="zero").to_numpy(), rest), _kind(dtype)


def _within_64_bits(name: str, column: pl.Series) -> pl.Series:
    if column.dtype not in (pl.Int128, pl.UInt128, pl.Boolean):
        return column
    for dtype in (pl.Int64, pl.UInt64):
        narrow = column.cast(dtype, strict=False)
        if narrow.null_count() == column.null_count():
            return narrow
    raise InputError(f"column {name!r} holds integers beyond 64 bits; cast it to floats")


def _kind(dtype: pl.DataType) -> Kind:
    if isinstance(dtype, pl.Datetime):
        return Kind("datetime", dtype.time_unit, dtype.time_zone)
    if isinstance(dtype, pl.Duration):
        return Kind("duration", dtype.time_unit)
    if isinstance(dtype, pl.Date):
        return Kind("datetime", "day")
    return Kind("clock time") if isinstance(dtype, pl.Time) else NUMBER


def not_numbers(name: str, column: pl.Series) -> InputError:
    if column.dtype != pl.String:
        return InputError(f"column {name!r} holds {column.dtype}, not numbers")
    column = column.alias("")
    is_word = column.is_not_null() & column.cast(pl.Float64, strict=False).is_null()
    row = (is_word if is_word.any() else column.is_not_null()).arg_true()[0]
    example = f"{column[row][:40]!r} (data row {row + 1})"
    return InputError(f"column {name!r} holds text such as {example}, not numbers")


def _in_unit(numbers: Numbers, given: int, wanted: int) -> Numbers:
    ticks = numbers.values.astype(np.int64)
    if given >= wanted:
        limit = np.iinfo(np.int64).max // (given // wanted)
        return Numbers(ticks.clip(-limit, limit) * (given // wanted), numbers.rest)
    whole, part = np.divmod(ticks, wanted // given)
    return Numbers(whole, part / (wanted // given) + (0 if numbers.rest is None else numbers.rest))


def _as_floats(numbers: Numbers) -> Numbers:
    # Without a rest the look-up converts them itself, a cache-sized chunk at a time.
    values, rest = numbers
    return numbers if rest is None else Numbers(np.add(values, rest, dtype=float))


def _as_integers(numbers: Numbers, dtype: np.dtype[Any]) -> Numbers:
    values, rest = numbers
    if values.dtype == dtype:
        return numbers
    limits = np.iinfo(dtype)
    if values.dtype.kind != "f":
        own = np.iinfo(values.dtype)
        inside = values.clip(max(limits.min, own.min), min(limits.max, own.max))
        return Numbers(inside.astype(dtype), rest)
    top = float(limits.max)  # rounds up, to the first float that does not fit
    inside = values.astype(float).clip(limits.min, np.nextafter(top, 0))
    whole = np.floor(np.nan_to_num(inside))
    return Numbers(np.where(inside < values, limits.max, whole.astype(dtype)), inside - whole)
