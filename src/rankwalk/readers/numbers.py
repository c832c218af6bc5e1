"""Ranks and numbers as people type them."""

import math
import re
import unicodedata
from collections.abc import Callable, Collection, Iterable
from functools import lru_cache

import polars as pl

from rankwalk.readers.words import ORDINALS

MISSING = frozenset(
    {"", "-", "--", ".", "nr", "n/r", "n.r.", "na", "n/a", "n.a.", "#n/a", "nan", "null", "none"}
    | {"<na>", "\\n", "#nv", "unranked", "not ranked"}
)
POINT_OR_THOUSANDS = r"^\s*[+-]?[1-9]\d{0,2}\.\d{3}\s*$"
_DASHES = str.maketrans(dict.fromkeys("\u2010\u2011\u2012\u2013\u2014\u2212", "-"))
_CURRENCY = r"(?:[$€£¥₹]|usd|eur|gbp|chf)"
_DRESSED = re.compile(
    rf"([+-]?)(?:{_CURRENCY} ?)?([+-]?)([\d.,][\d.,' \u2019]*?)(e[+-]?\d{{1,3}})?"
    rf" ?(%|{_CURRENCY})?(-?)"
)
_LABELLED = re.compile(r"(\d\d?|-\d(?=:))(?:: ?| ?[-=] | ?\()[^\W\d]")  # `8: accept`
_EITHER_WAY = re.compile(r"[1-9]\d{0,2}[.,]\d{3}")
_DIGITS = {
    mark: re.compile(
        rf"(?:\d*|[1-9]\d{{0,2}}(?:(?:,\d\d)*[{other}' \u2019]\d{{3}})+)(?:[{mark}]\d*)?"
    )
    for mark, other in (".,", ",.")
}
_RANK = re.compile(
    r"(?:#|=|t-?|no\.?|nr\.?|(?:rank|choice)(?= ?#?\d{1,3}(?!\d))|joint|tied?)? ?#?"
    r"(?P<number>\d[\d.,]*?)(?:st|nd|rd|th|er|e|°)?[.)]?"
    r"(?: ?(?:=|\+|\*|t|tied?|place|choice|preference|(?:-|to) ?(?P<end>\d[\d.,]*)|\([a-z ]+\)))?"
)
_LONGEST = 60
Parser = Callable[[str, str | None], float]


class DecimalMarkError(ValueError):
    """A number such as 1,234, whose mark may be for decimals or for thousands."""


def plain(text: str) -> str:
    """Text in lower case, with ordinary digits, spaces and dashes."""
    if not text.isascii():
        text = unicodedata.normalize("NFKC", text.replace("º", "°")).translate(_DASHES)
    return text.strip().lower()


def parse_number(text: str, mark: str | None = None) -> float:
    """`1 234,5`, `$1,200`, `(3.5)` or `5%`. The decimal `mark` decides only a doubtful case."""
    text = plain(text)
    if text.startswith("(") and text.endswith(")"):
        text = f"-{text[1:-1]}"
    if len(text) > _LONGEST or not (found := _DRESSED.fullmatch(text)):
        if labelled := _LABELLED.match(text):
            return float(labelled[1])
        raise ValueError(text)
    before, between, digits, exponent, unit, after = found.groups("")
    if _EITHER_WAY.fullmatch(digits):
        if not (mark := digits[-4] if exponent else mark):
            raise DecimalMarkError(text)
    elif not (mark := next((mark for mark in ".," if _DIGITS[mark].fullmatch(digits)), None)):
        raise ValueError(text)
    bare = re.sub(rf"[^\d{mark}]", "", digits).replace(",", ".")
    return float(before + between + after + bare + exponent) / (100 if unit == "%" else 1)


def parse_rank(text: str, mark: str | None = None) -> float:
    """`1st`, `#3`, `=12`, `33=` or `T3`. A band, `201-250` or `601+`, ties at its start."""
    text, mark = plain(text), mark or "."  # no rank has three decimals, so 1,001 is whole
    if number := ORDINALS.get(text.removesuffix(" choice").removesuffix(" place")):
        return number
    if text.startswith(">"):
        return parse_number(text[1:], mark) + 1
    if len(text) > _LONGEST or not (found := _RANK.fullmatch(text)):
        if "%" in text:
            raise ValueError(text)
        return parse_number(text, mark)
    start = parse_number(found["number"], mark)
    if found["end"] and parse_number(found["end"], mark) < start:
        raise ValueError(text)
    return start


def parse_either(text: str, mark: str | None = None) -> float:
    """A rank or a score."""
    return (parse_number if "%" in text else parse_rank)(text, mark or ".")


@lru_cache(maxsize=1 << 14)
def is_number(text: str) -> bool:
    """Whether a cell could be a rank or a score."""
    try:
        return text.isdecimal() or parse_either(text[: 2 * _LONGEST]) is not None
    except ValueError:
        return False


@lru_cache(maxsize=1 << 14)
def is_missing(text: str) -> bool:
    return plain(text) in MISSING


def decimal_mark(cells: Iterable[str]) -> str | None:
    """The mark that the cells show beyond doubt, if they show just one."""
    marks = set()
    for cell in cells:
        found = ("," in cell or "." in cell) and _DRESSED.fullmatch(plain(cell[:_LONGEST]))
        if found and not _EITHER_WAY.fullmatch(found[3]) and found[3][-1].isdigit():
            marks.add(tuple(mark for mark in ".," if _DIGITS[mark].fullmatch(found[3])))
    sure = {each[0] for each in marks if len(each) == 1}
    return sure.pop() if len(sure) == 1 else None


def to_numbers(
    cells: pl.Series, parse: Parser, mark: str | None, codes: Collection[str] = ()
) -> tuple[pl.Series, dict[str, ValueError]]:
    """A column's numbers, null where there is none, and the cells that could not be read.

    Plain numbers are cast at once, and the others parsed once for each distinct text. `codes` are
    further words for a missing value.
    """
    if is_text := not cells.dtype.is_numeric():
        cells = cells.cast(pl.String)
        whole = cells.cast(pl.Int32, strict=False)  # as most ranks are; they parse twice as fast
        if not codes and whole.null_count() == cells.null_count():
            return whole.cast(pl.Float64), {}
    values = cells.cast(pl.Float64, strict=False)
    if is_text and mark == ",":
        values = cells.str.replace(",", ".", literal=True).cast(pl.Float64, strict=False)
        values = values.set(cells.str.contains(POINT_OR_THOUSANDS).fill_null(False), None)
    missing, parsed, unread = MISSING.union(map(plain, codes)), {}, {}
    if values.null_count() > cells.null_count():
        for text in cells.filter(values.is_null()).drop_nulls().unique().to_list():
            try:
                if plain(text) not in missing:
                    parsed[text] = float(parse(text, mark))
            except ValueError as error:
                unread[text] = error
        typed = cells.replace_strict(parsed, default=None, return_dtype=pl.Float64)
        values = values.zip_with(values.is_not_null(), typed)
    if codes:
        coded = pl.Series(list(codes)).cast(pl.Float64, strict=False).drop_nulls()
        values = values.set(values.is_in(coded.implode()).fill_null(False), None)
    return values.fill_nan(None) if math.isnan(values.sum()) else values, unread
