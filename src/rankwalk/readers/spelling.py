"""The distinct names of a column, and their spellings."""

import re
import unicodedata
from collections import defaultdict

import polars as pl

from rankwalk.errors import InputError

_INVISIBLE = "\x00\u00ad\u200b\u200e\u200f\u2060\ufeff"
_UNTIDY = re.compile(rf"[{_INVISIBLE}]|\A\s*'(?=\s*[=+\-@])|\x1b\[[\d;]*m")
BLANK = r"^\s*$"
MAYBE_UNTIDY = r"^$|^[ '=]| $|[^ -~]"
_MIDNIGHT = " 00:00:00"
_FEW = 1000  # up to here Python is quicker than building a regular expression for polars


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


def distinct(names: pl.Series) -> pl.Series:
    """Telling hashes apart is much quicker than telling text apart."""
    found = (
        names.unique(maintain_order=True) if len(names) < _FEW else names[names.hash().arg_unique()]
    )
    return found.drop_nulls() if found.null_count() else found


def matches(names: pl.Series, pattern: str) -> list[str]:
    if len(names) < _FEW:
        return list(filter(re.compile(pattern).search, names.to_list()))
    return names.filter(names.str.contains(pattern)).to_list()


def tidy(name: str) -> str:
    """A name without padding, invisible characters, or what keeps it from running as a formula."""
    name = re.sub(r'\A="(.*)"\Z', r"\1", _UNTIDY.sub("", name))
    return unicodedata.normalize(
        "NFC", re.sub(r"(?<! ) *+[\n\r\t\u00a0\u202f]\s*", " ", name.strip())
    )


def untidy(names: list[str]) -> dict[str, str]:
    """Those of the distinct names that `tidy` changes, with what it makes of them."""
    return {name: neat for name in names if (neat := tidy(name)) != name or not name}


def tidied(cells: pl.Series, names: pl.Series, is_sheet: bool) -> pl.Series:
    """Cells of keys, whose distinct `names` are given, tidy; a sheet's days without 00:00:00."""
    changes = {name: neat or None for name, neat in untidy(matches(names, MAYBE_UNTIDY)).items()}
    if is_sheet:
        days = names.filter(names.str.ends_with(_MIDNIGHT))
        changes |= {day: day.removesuffix(_MIDNIGHT) for day in days}
    return cells.replace(changes) if changes else cells


def folded(names: pl.Series) -> pl.Series:
    """The same for names that differ only in case, outer spaces or Unicode form."""
    if names.str.len_bytes().sum() != names.str.len_chars().sum():
        names = names.str.replace_all(f"[{_INVISIBLE[1:]}]", "").str.normalize("NFKC")
    return names.str.strip_chars().str.to_uppercase()


def garbled(names: pl.Series, right: pl.Series) -> dict[str, str]:
    """The names that are one `right` name as Windows mangles it: `Plzeòský`, `Plze?ský`."""
    if right.str.len_bytes().sum() == right.str.len_chars().sum():
        return {}
    if not (suspects := set(matches(names, r"[?\u00a1-\u00ffŒœŸ]"))):
        return {}
    sources = defaultdict(set)
    for name in matches(right, r"[\u0100-\u02dd]"):
        for page in ("cp1250", "cp1252"):
            shown = name.encode(page, "replace").decode("cp1252", "replace")
            if shown != name and shown in suspects:
                sources[shown].add(name)
    return {
        shown: min(each) for shown, each in sources.items() if len(set(map(str.upper, each))) == 1
    }
