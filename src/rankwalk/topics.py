"""The order of topics: by name, with numbers and dates in their natural order."""

import re
from collections.abc import Iterable, Iterator

_MONTHS = (
    "january", "february", "march", "april", "may", "june",
    "july", "august", "september", "october", "november", "december",
)  # fmt: skip
_MONTH = "|".join([*_MONTHS, "sept", *(month[:3] for month in _MONTHS)])
_GAP = r"[\s,._/-]*"
_DAY = r"(\d{1,2})(?:st|nd|rd|th)?(?!\d)"
_NAMED_DATE = re.compile(
    rf"(?:(?<!\d)(\d{{4}}){_GAP})?(?:(?<![\w]){_DAY}{_GAP})?(?<![a-z])({_MONTH})(?![a-z])"
    rf"(?:{_GAP}{_DAY})?(?:{_GAP}(\d{{4}})(?!\d))?"
)
_YEAR_LAST_DATE = re.compile(r"(?<!\d)(\d{1,2})([./_-])(\d{1,2})\2(\d{4})(?!\d)")
_YEAR_LAST_PERIOD = re.compile(
    r"(?<![^\0])(q|h|w|wk|week|)[\s_-]*(\d{1,2})[\s,./_-]+(\d{4})(?![^\0])"
)
_NUMBER = re.compile(r"([0-9]{1,100})")


def in_natural_order(names: Iterable[str], month_first: bool | None = None) -> list[str]:
    """`week2` before `week10`, `Dec 2026` before `Jan 2027`, `31.12.2026` before `1.1.2027`."""
    names = list(names)
    if month_first is None:
        month_first = _possible_readings(names) == {True}
    return [name for _, name in sorted(zip(_keys(names, month_first), names, strict=False))]


def order_is_ambiguous(names: Iterable[str]) -> bool:
    """Whether the order rests on dates, such as 01/02/2027, that can be read two ways."""
    names = list(names)
    return len({tuple(in_natural_order(names, way)) for way in _possible_readings(names)}) > 1


def _possible_readings(names: list[str]) -> set[bool]:
    """Whether the month may come first in dates that end with the year."""
    dates = _YEAR_LAST_DATE.findall("\n".join(names))
    if all(mark == "." for _, mark, _, _ in dates) or any(int(date[0]) > 12 for date in dates):
        return {False}
    return {True} if any(int(date[2]) > 12 for date in dates) else {False, True}


def _keys(names: list[str], month_first: bool) -> Iterator[list[str | int]]:
    """Each name as text and numbers by turns, with dates rewritten year first."""
    text = "\0".join(name.replace("\0", " ") for name in names).casefold()
    text = _YEAR_LAST_DATE.sub(r"\4-\1-\3" if month_first else r"\4-\3-\1", text)
    if any(month[:3] in text for month in _MONTHS):
        text = _NAMED_DATE.sub(_year_first, text)
    for name in _YEAR_LAST_PERIOD.sub(r"\3-\2", text).split("\0"):
        pieces = _NUMBER.split(name)
        pieces[1::2] = map(int, pieces[1::2])
        yield pieces


def _year_first(date: re.Match[str]) -> str:
    year_before, day_before, name, day_after, year_after = date.groups()
    month = next(number for number, month in enumerate(_MONTHS, 1) if month.startswith(name))
    if day_before and day_after:  # 3-Jan-27
        return f"20{day_after}-{month}-{day_before}"
    return f"{year_before or year_after or 0}-{month}-{day_before or day_after or 0}"
