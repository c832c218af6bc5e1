"""Numbers and ranks as people type them, one cell at a time."""

import re
import unicodedata
from collections.abc import Iterable
from functools import lru_cache

from rankwalk.readers.words import ORDINALS

MISSING = frozenset(
    {"", "-", "--", ".", "nr", "n/r", "n.r.", "na", "n/a", "n.a.", "#n/a", "nan", "null", "none"}
    | {"<na>", "\\n", "#nv", "unranked", "not ranked"}
)
_DASHES = str.maketrans(dict.fromkeys("\u2010\u2011\u2012\u2013\u2014\u2212", "-"))
_CURRENCY = r"(?:[$€£¥₹]|usd|eur|gbp|chf)"
_DRESSED = re.compile(
    rf"([+-]?)(?:{_CURRENCY} ?)?([+-]?)([\d.,][\d.,' \u2019]*?)(e[+-]?\d{{1,3}})?"
    rf" ?(%|{_CURRENCY})?(-?)"
)
_EITHER_WAY = re.compile(r"[1-9]\d{0,2}[.,]\d{3}")
_DIGITS = {
    mark: re.compile(
        rf"(?:\d*|[1-9]\d{{0,2}}(?:(?:,\d\d)*[{other}' \u2019]\d{{3}})+)(?:[{mark}]\d*)?"
    )
    for mark, other in (".,", ",.")
}
_RANK = re.compile(
    r"(?:#|=|t-?|no\.?|nr\.?|rank(?= ?#?\d{1,3}(?!\d))|joint|tied?)? ?#?(?P<number>\d[\d.,]*?)"
    r"(?:st|nd|rd|th|er|e|°)?[.)]?"
    r"(?: ?(?:=|\+|\*|t|tied?|place|choice|(?:-|to) ?(?P<end>\d[\d.,]*)"
    r"|\([a-z ]+\)|[-=] (?:best|worst|most|least|top|high|low)[a-z ]*))?"
)
_LONGEST = 60


class AmbiguousError(ValueError):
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
        raise ValueError(text)
    before, between, digits, exponent, unit, after = found.groups("")
    if _EITHER_WAY.fullmatch(digits):
        mark = digits[-4] if exponent else mark
        if not mark:
            raise AmbiguousError(text)
    elif not (mark := next((mark for mark in ".," if _DIGITS[mark].fullmatch(digits)), None)):
        raise ValueError(text)
    bare = re.sub(rf"[^\d{mark}]", "", digits).replace(",", ".")
    return float(before + between + after + bare + exponent) / (100 if unit == "%" else 1)


def parse_rank(text: str, mark: str | None = None) -> float:
    """`1st`, `#3`, `=12`, `33=` or `T3`. A band, `201-250` or `601+`, ties at its start."""
    text = plain(text)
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


@lru_cache(maxsize=1 << 14)
def is_number(text: str) -> bool:
    """Whether a cell could be a rank or a score."""
    if text.isdecimal() or text.lower() in ORDINALS:
        return True
    if len(text) > _LONGEST or not (re.search(r"\d", text) or text.endswith("hoice")):
        return False
    try:
        (parse_number if "%" in text else parse_rank)(text, ".")
    except ValueError:
        return False
    return True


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
