"""Columns of names: as text, tidy, and without the differences that nobody means."""

import re
import unicodedata

import numpy as np
import polars as pl
from numpy.typing import NDArray

from rankwalk.errors import InputError

Hashes = NDArray[np.uint64]
MAYBE_UNTIDY = r"^$|^[ '=]| $|[^ -~]"
_INVISIBLE = "\x00\u00ad\u200b\u200e\u200f\u2060\ufeff"
_UNTIDY = re.compile(rf"[{_INVISIBLE}]|\A\s*'(?=\s*[=+\-@])|\x1b\[[\d;]*m")
_SLICE = 1 << 17  # rows hashed at a time, so that polars reuses its memory
_FEW = 1000  # up to here a loop in Python is quicker than a query in polars


def as_text(cells: pl.Series) -> pl.Series:
    """Names as text; pandas holds the whole number 7 as 7.0 once its column has a blank."""
    if cells.dtype == pl.String:
        return cells
    if cells.dtype.is_float():
        return cells.fill_nan(None).cast(pl.String).str.strip_suffix(".0")
    try:
        return cells.cast(pl.String)
    except pl.exceptions.PolarsError:
        raise InputError(f"column {cells.name!r} holds {cells.dtype}, which is no text") from None


def hashes(*columns: pl.Series) -> Hashes:
    """A number for each row of the columns, to compare with others of as many rows.

    Telling these apart is quicker than telling text apart.
    """
    if len(columns[0]) < _FEW // 10:
        texts = map(repr, zip(*(each.to_list() for each in columns), strict=True))
        return np.fromiter(map(hash, texts), np.int64).view(np.uint64)
    rows = pl.DataFrame([each.alias(str(n)) for n, each in enumerate(columns)])
    found = np.empty(len(rows), np.uint64)
    for start in range(0, len(rows), _SLICE):
        found[start : start + _SLICE] = rows.slice(start, _SLICE).hash_rows().to_numpy()
    return found


def distinct(names: pl.Series) -> pl.Series:
    """In the order in which they first appear, without null."""
    if len(names) < _FEW:
        return pl.Series(
            names.name, [n for n in dict.fromkeys(names.to_list()) if n is not None], names.dtype
        )
    if names[0] == names[1] and 2 * names.head(_FEW).n_unique() < _FEW:  # in runs, as experts are
        names = names.rle().struct.field("value").alias(names.name)
    return names[names.hash().arg_unique()].drop_nulls()


def distinct_rows(rows: pl.DataFrame, keys: list[str]) -> pl.DataFrame:
    """The rows of a list mostly lie together, so most repeat the one above."""
    is_new = pl.any_horizontal(pl.col(keys).ne_missing(pl.col(keys).shift()))
    return rows.select(keys).filter(is_new).unique(maintain_order=True)


def matches(names: pl.Series, pattern: str) -> list[str]:
    """Those of some `distinct` names in which a pattern is found."""
    if len(names) < _FEW:
        return list(filter(re.compile(pattern).search, names.to_list()))
    return names.filter(names.str.contains(pattern)).to_list()


def tidy(name: str) -> str:
    """A name without padding, invisible characters, or what keeps it from running as a formula."""
    name = re.sub(r'\A="(.*)"\Z', r"\1", _UNTIDY.sub("", name)).strip()
    return unicodedata.normalize("NFC", re.sub(r"(?<! ) *+[\n\r\t\u00a0\u202f]\s*", " ", name))


def tidied(cells: pl.Series, is_sheet: bool = False) -> pl.Series:
    """Tidy names, null where blank. A sheet's days lose their 00:00:00."""
    midnight = " 00:00:00" * is_sheet
    odd = matches(distinct(cells), f"{MAYBE_UNTIDY}|{midnight}$" if midnight else MAYBE_UNTIDY)
    changes = {name: tidy(name).removesuffix(midnight) or None for name in odd}
    return cells.replace(changes) if changes else cells


def folded(names: pl.Series) -> pl.Series:
    """The same for names that differ only in case, outer spaces or Unicode form."""
    name = pl.first().str.replace_all(f"[{_INVISIBLE[1:]}]", "").str.normalize("NFKC")
    is_ascii = (
        "".join(filter(None, names.to_list())).isascii()
        if len(names) < _FEW
        else names.str.len_bytes().sum() == names.str.len_chars().sum()
    )
    name = pl.first() if is_ascii else name
    return names.to_frame().select(name.str.strip_chars().str.to_uppercase()).to_series()
