"""Columns of numbers: cast at once where they are plain, parsed by distinct value where not."""

from collections.abc import Callable, Collection
from typing import NamedTuple

import numpy as np
import polars as pl

from rankwalk.readers.grid import Floats
from rankwalk.readers.typed import (
    MISSING,
    AmbiguousError,
    decimal_mark,
    parse_number,
    parse_rank,
    plain,
)

Parser = Callable[[str, str | None], float]
_POINT_OR_THOUSANDS = r"^\s*[+-]?[1-9]\d{0,2}\.\d{3}\s*$"
_MANY = 1000


class Numbers(NamedTuple):
    values: pl.Series  # null where a cell is missing or cannot be read
    unread: dict[str, ValueError]


def to_numbers(
    cells: pl.Series, parse: Parser, mark: str | None, codes: Collection[str] = ()
) -> Numbers:
    """`mark` is the decimal mark if it is known; `codes` are further words for a missing value."""
    if cells.dtype != pl.String:
        if not codes and (cells.dtype.is_numeric() or cells.dtype == pl.Null):
            values = cells.cast(pl.Float64)
            return Numbers(values.fill_nan(None) if _has_nan(cells) else values, {})
        cells = cells.cast(pl.String)
    if len(cells) > _MANY and not codes and (whole := _whole_numbers(cells)) is not None:
        return Numbers(whole, {})
    values = cells.cast(pl.Float64, strict=False)
    if mark == "," or (not mark and values.null_count() > cells.null_count()):
        odd = cells.filter(values.is_null()).drop_nulls().head(_MANY)
        mark = mark or decimal_mark({*odd, *cells.head(_MANY).drop_nulls()})
    if mark == ",":
        values = cells.str.replace(",", ".", literal=True).cast(pl.Float64, strict=False)
        values = values.set(cells.str.contains(_POINT_OR_THOUSANDS).fill_null(False), None)
    missing, unread = MISSING.union(map(plain, codes)), {}
    if values.null_count() > cells.null_count():
        parsed = {}
        for text in cells.filter(values.is_null()).drop_nulls().unique().to_list():
            try:
                if plain(text) not in missing:
                    parsed[text] = float(parse(text, mark))
            except ValueError as error:
                unread[text] = error
        if parsed:
            typed = cells.replace_strict(parsed, default=None, return_dtype=pl.Float64)
            values = values.zip_with(values.is_not_null(), typed)
    if codes:
        coded = pl.Series(list(codes)).cast(pl.Float64, strict=False).drop_nulls()
        values = values.set(values.is_in(coded.implode()).fill_null(False), None)
    return Numbers(values.fill_nan(None) if _has_nan(values) else values, unread)


def loose_numbers(cells: pl.Series, mark: str | None = None, codes: Collection[str] = ()) -> Floats:
    """The numbers that can be made out, and NaN for the rest. For telling layouts apart."""
    return to_numbers(cells, _rank_or_number, mark, codes).values.to_numpy()


def doubtful_points(cells: pl.Series) -> dict[str, ValueError]:
    """Cells such as 1.234 among whole numbers, where a point may well set off thousands."""
    pointed = cells.filter(cells.str.contains(".", literal=True))
    if len(pointed) == cells.count() or not pointed.str.contains(_POINT_OR_THOUSANDS).all():
        return {}
    return {text: AmbiguousError(text) for text in pointed.head(1)}


def _whole_numbers(cells: pl.Series) -> pl.Series | None:
    """Ranks mostly are, and integers parse twice as fast."""
    for part in (cells.head(_MANY), cells):
        integers = part.cast(pl.Int32, strict=False)
        if integers.null_count() > part.null_count():
            return None
    return integers.cast(pl.Float64)


def _has_nan(values: pl.Series) -> bool:
    return values.dtype.is_float() and bool(np.isnan(values.nan_max() or 0))  # type: ignore[arg-type]


def _rank_or_number(text: str, mark: str | None) -> float:
    return (parse_number if "%" in text else parse_rank)(text, mark or ".")
