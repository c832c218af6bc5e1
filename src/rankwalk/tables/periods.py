"""Put the periods of a panel in order, and say which of them rank each one."""

import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from itertools import product
from numbers import Integral

import numpy as np
import polars as pl

from rankwalk.errors import InputError
from rankwalk.tables.groups import factorise
from rankwalk.tables.numbers import (
    Array,
    Column,
    time_parser,
)

_DAYS = ("{}-%m-%d", "%d-%m-{}", "%m-%d-{}", "%d-%B-{}", "%B-%d-{}")
_CLOCKS = ("", "-%H:%M", "-%H:%M:%S", "-%I:%M-%p", "-%I:%M:%S-%p")


@dataclass(frozen=True)
class Walk:
    """The column that names the periods, and which periods rank each one."""

    time: str = "date"
    window: int | None = None
    within: bool = False

    def __post_init__(self) -> None:
        if self.window is not None and not (isinstance(self.window, Integral) and self.window >= 1):
            raise InputError(f"window must be a number of periods from 1 up, not {self.window!r}")
        if self.window and self.within:
            raise InputError("give window or within, not both")


def number_periods(name: str, column: Column) -> Array:
    """Each row's period, counted from 0 in the order of time."""
    times = pl.Series("time", column)
    times = times.fill_nan(None) if times.dtype.is_float() else times
    if times.has_nulls():
        place = f"data row {times.is_null().arg_true()[0] + 1}"
        raise InputError(f"column {name!r} is empty, so the row has no period", place=place)
    if not len(times):
        return np.zeros(0, np.intp)
    distinct, places = factorise(times)
    is_text = isinstance(distinct.dtype, pl.Categorical | pl.Enum | pl.String)
    order = _text_order(name, distinct.cast(pl.String)) if is_text else distinct.rank("dense")
    return (order.to_numpy().astype(np.intp) - 1).take(places)


def _text_order(name: str, text: pl.Series) -> pl.Series:
    """Periods that are written as text, numbered from 1 if all their readings agree."""
    orders = [times.rank("dense") for times in _readings(text) if not times.has_nulls()]
    if orders and all(order.equals(orders[0]) for order in orders):
        return orders[0]
    row = 0 if orders else max((t.is_null().arg_max() or 0 for t in _readings(text)), default=0)
    cure = "write all periods alike and with the year first, such as 2027-01-31 or 2027-W05"
    raise InputError(f"column {name!r} holds {text[row][:40]!r}, whose order is unclear; {cure}")


def _readings(text: pl.Series) -> Iterator[pl.Series]:
    """The text in each form that a period may have; null where it does not fit."""
    if (iso := time_parser(text[0], pl.first(), strict=False)) is not None:
        with suppress(pl.exceptions.PolarsError):
            yield text.to_frame().select(iso).to_series()
        return
    parts = text.str.strip_chars().str.replace_all(r"[\s,./-]+", "-")
    for day, year, clock in product(_DAYS, ("%Y", "%y"), _CLOCKS):
        if (year == "%Y") == bool(re.search(r"\d{4}", text[0])):
            yield parts.str.to_datetime(day.format(year) + clock, strict=False)
    # Years, halves, quarters, months and weeks. 2027-W9 comes before 2027-W10.
    for letter in "", "H", "Q", "M", "W":
        found = parts.str.extract_groups(rf"(?i)^((?:19|20)\d\d)-?{letter}(\d{{0,2}})$").struct
        yield found[0].cast(int) * 100 + ("0" + found[1]).cast(int)
