"""Read each role's cells, and name each cell that does not fit its role."""

import math
import re
from collections.abc import Mapping
from typing import Any
from unicodedata import normalize

import numpy as np
import polars as pl

from rankwalk.readers.grid import NUMBERED
from rankwalk.readers.legends import stated_range
from rankwalk.readers.messages import counted, some
from rankwalk.readers.names import MAYBE_UNTIDY, as_text, distinct, matches, tidied, tidy
from rankwalk.readers.numbers import (
    DecimalMarkError,
    is_missing,
    parse_number,
    parse_rank,
    plain,
    to_numbers,
)
from rankwalk.readers.spec import Answer
from rankwalk.readers.strict.entries import Entries
from rankwalk.readers.words import NO, SIDES

_MONTH = "(Jan|Feb|Mar|Apr|May|Jun|Jul|Aug|Sep|Oct|Nov|Dec)"
_DATE_CELL = r"^\d{4}-\d\d-\d\d \d\d:\d\d:\d\d"
_DATE = rf"{_DATE_CELL}|^(\d\d?-{_MONTH}|{_MONTH}-\d\d)$"
_SHEET_ERROR = r"^#(ERROR!|REF!|NAME\?|VALUE!|DIV/0!|NUM!|NULL!|SPILL!)$"
_ODD_NAME = f"{MAYBE_UNTIDY}|{_DATE}|{_SHEET_ERROR}"
_BLANK = r"^\s*$"
_TURNED = "has been turned into a date; format the column as text and type it again"
_OTHER_SCALE = re.compile(r"(?:\b[01] ?(?:-|to) ?|out of |/ ?)([3-7]|10)\b")
_CODES_OFFERED = 8  # more words than these among numbers are no codes for "not ranked"


def read_values(entries: Entries, stem: str) -> None:
    """Replace the cells by their values, null where blank. `stem` names numbered experts."""
    cells = entries.cells
    cells["item"] = _items(entries)
    for role in cells.keys() & {"topic", "expert", "criterion", "other_name"}:
        cells[role] = _labels(entries, role)
    if "expert" in cells and not entries.grid.is_typed and entries.grid.numbers is not None:
        cells["expert"] = cells["expert"].str.replace(NUMBERED, f"{stem} #", literal=True)
    for role in ("rank", "score", "weight"):
        if role in cells:
            cells[role] = _numbers(entries, role)
    readers = {"confidence": _confidences, "count": _counts, "unlisted": _unlisted}
    for role, read in readers.items():
        if role in cells:
            cells[role] = read(entries)
    if "result" in cells:
        cells["rank"] = _ranks_in_pairs(entries)
    if "side" in cells:
        cells["side"] = _words(entries, "side", SIDES, "is neither long nor short")
    if "conflict" in cells:
        words = as_text(cells["conflict"]).fill_null("").str.strip_chars().str.to_lowercase()
        cells["conflict"] = ~words.is_in(list(NO))


def _items(entries: Entries) -> pl.Series:
    items, spec = as_text(entries.cells["item"]), entries.spec
    if spec.not_ranked and not spec.columns("rank") + spec.columns("score"):
        codes = set(map(plain, spec.not_ranked))
        items = items.replace([name for name in distinct(items) if plain(name) in codes], None)
    names = distinct(items)
    if not (odd := matches(names, _ODD_NAME if entries.grid.is_typed else _BLANK)):
        entries.items = names
        return items
    _refuse_damaged(entries, items, odd, len(names))
    changes = {name: neat for name in odd if (neat := tidy(name)) != name or not name}
    # Two spellings of one name stay for the step that sees what all lists hold.
    neat_names = names.replace(changes)
    clashing = set(neat_names.filter(neat_names.is_duplicated()))
    kept = {
        name: new or None
        for name, new in changes.items()
        if not new
        or not (spec.exact or (new in clashing and normalize("NFC", name.strip()) == new))
    }
    if changed := [name for name, new in kept.items() if new and new != name.strip(" '")]:
        what = f"spaces or Unicode forms were tidied in {counted(len(changed), 'name')}"
        entries.notes.append(f"{what}: {some(changed, shown=2)}")
    return items.replace(kept)


def _refuse_damaged(entries: Entries, items: pl.Series, odd: list[str], names: int) -> None:
    """Spreadsheets turn names such as MARCH1 or 1-2 into dates."""
    dates = list(filter(re.compile(_DATE_CELL if entries.grid.sheet else _DATE).match, odd))
    if dates and (entries.grid.sheet or not (entries.spec.exact or 2 * len(dates) > names)):
        entries.refuse("item", items.is_in(dates), lambda cell: f"the item {cell} {_TURNED}")
    if errors := list(filter(re.compile(_SHEET_ERROR).match, odd)):
        cause = "the item is the error of a formula, {}; correct the cell"
        entries.refuse("item", items.is_in(errors), cause.format)


def _labels(entries: Entries, role: str) -> pl.Series:
    labels = as_text(entries.cells[role])
    if entries.grid.is_typed:
        return tidied(labels, entries.grid.sheet is not None)
    blank = matches(distinct(labels), _BLANK)
    return labels.replace(blank, None) if blank else labels


def _numbers(entries: Entries, role: str) -> pl.Series:
    cells, spec = entries.cells[role], entries.spec
    if spec.levels and role == "score":
        return _words(entries, role, spec.levels, f"is none of {some(spec.levels, shown=9)}")
    parse = parse_rank if role == "rank" else parse_number
    values, unread = to_numbers(
        cells, parse, spec.decimal, spec.not_ranked if spec.columns(role) else ()
    )
    cures: list[Answer] = []
    if doubtful := [text for text, error in unread.items() if isinstance(error, DecimalMarkError)]:
        cause = "{} may have decimals or thousands"
        entries.refuse(role, cells.is_in(doubtful), cause.format, [{"decimal": m} for m in ".,"])
    if dates := list(filter(re.compile(_DATE).match, unread)):
        entries.refuse(role, cells.is_in(dates), lambda cell: f"the {role} {cell} {_TURNED}")
    if words := sorted(unread.keys() - {*doubtful, *dates}):
        is_word, codes = cells.cast(pl.String).is_in(words), sorted(set(map(str.strip, words)))
        cause = f"the {role} {{}} is not a number"
        # A code such as Ret recurs or is short. Anything else is more likely a slip.
        are_codes = is_word.sum() > len(codes) or all(
            re.fullmatch("[A-Z][A-Za-z]{,3}", c) for c in codes
        )
        if not values.count():
            cause += "; give the order of such words, as in --levels 'good>fair>bad'"
        elif are_codes and len(codes) <= _CODES_OFFERED:
            cures = [{"not_ranked": codes}]
        else:
            cause += "; correct it, or add it with --not-ranked if it means no rank"
        entries.refuse(role, is_word, cause.format, cures)
    if not math.isfinite(values.sum()):
        entries.refuse(role, values.is_infinite(), lambda cell: f"{cell} is no {role}")
    _refuse_out_of_range(entries, role, values)
    return values


def _refuse_out_of_range(entries: Entries, role: str, values: pl.Series) -> None:
    spec = entries.spec
    for number, part in enumerate(spec.parts):
        source = part.get(role) or spec.shared.get(role)
        if isinstance(source, list) and (ends := stated_range(spec.titles[source[0]])):
            is_own = pl.Series(entries.origin() % len(spec.parts) == number)
            cause = f"the {role} {{}} is outside its heading's range, {ends[0]} to {ends[1]}"
            cause += "; correct it, or add it with --not-ranked if it means no rank"
            entries.refuse(role, is_own & ~values.is_between(*ends), cause.format)


def _words(entries: Entries, role: str, known: Mapping[str, float], problem: str) -> pl.Series:
    """The value of each word, null for a blank."""
    words, codes = as_text(entries.cells[role]), set(map(plain, entries.spec.not_ranked))
    values = {word: known.get(plain(word)) for word in distinct(words)}
    odd = [w for w in values if values[w] is None and not (is_missing(w) or plain(w) in codes)]
    cures = [{"not_ranked": odd}] if len(odd) <= _CODES_OFFERED else []
    entries.refuse(role, words.is_in(odd), lambda cell: f"the {role} {cell} {problem}", cures)
    return words.replace_strict(values, default=None, return_dtype=pl.Float64)


def _ranks_in_pairs(entries: Entries) -> pl.Series:
    """A result is the winner's name, or a word whose level is above 0 if the first item won."""
    cells, levels = entries.cells, entries.spec.levels
    results = as_text(cells["result"]).fill_null("")
    is_winner = (results.str.strip_chars() == cells["item"]).fill_null(False).to_numpy()
    by_name = np.repeat(is_winner[::2].astype(int) - is_winner[1::2], 2)
    cells["result"] = results.set(pl.Series(by_name != 0), None)
    by_word = _words(entries, "result", levels, "names neither of the two, nor a draw").to_numpy()
    lead = np.where(by_name != 0, by_name, by_word) * np.resize([1, -1], len(entries))
    return pl.Series(np.where(np.isnan(lead), np.nan, 1.0 + (lead < 0)), nan_to_null=True)


def _confidences(entries: Entries) -> pl.Series:
    cells, title = entries.cells["confidence"], entries.title("confidence") or ""
    values, unread = to_numbers(cells, lambda text, _: parse_number(text, _mark(text)), None)
    how, ignore = "give 0 to 1, or a percentage such as 50%", [{"ignore": [title]}] * bool(title)
    if unread:
        is_unread = cells.cast(pl.String).is_in(list(unread))
        _refuse_once(entries, "confidence", is_unread, f"is no number; {how}", ignore)
    stated = _OTHER_SCALE.search(title)
    scale = entries.spec.confidence_scale or (float(stated[1]) if stated else None)
    if not scale and _are_between(values, 0, 1):
        return values
    is_bare = ~cells.cast(pl.String).str.contains("%", literal=True).fill_null(False)
    if not scale:
        is_percent = (values > (1 if "%" in title else 10)).fill_null(False)
        problem = "is ambiguous, as it may be out of 5, 10 or 100"
        cures = [{"confidence_scale": top} for top in (5, 10, 100)]
        _refuse_once(entries, "confidence", is_bare & ~is_percent & (values > 1), problem, cures)
        is_bare &= is_percent
    shares = (values / (scale or 100)).zip_with(is_bare, values)
    _refuse_once(entries, "confidence", values < 0, f"is negative; {how}", ignore)
    is_above = (shares > 1) & (is_bare | (values > 10) | cells.cast(pl.String).str.contains("%"))
    _refuse_once(entries, "confidence", is_above, f"is above 100%; {how}", ignore)
    return shares.clip(0, 1)


def _counts(entries: Entries) -> pl.Series:
    cells = entries.cells["count"]
    if cells.dtype.is_integer() and _are_between(cells, 1, 1e15):
        return cells.cast(pl.Int64)
    values, unread = to_numbers(cells, parse_number, entries.spec.decimal or ".")
    is_bad = ~values.is_between(1, 1e15) | (values % 1 != 0)
    is_bad = is_bad.fill_null(False) | cells.cast(pl.String).is_in(list(unread))
    cures = [{"ignore": [entries.title("count")]}]
    _refuse_once(entries, "count", is_bad, "must be a whole number of voters, 1 or more", cures)
    return values.cast(pl.Int64, strict=False)


def _unlisted(entries: Entries) -> pl.Series:
    cells, rules = entries.cells["unlisted"].cast(pl.String), ["auto", "ignore", "last"]
    if not cells.is_in(rules).all():
        cells = cells.str.strip_chars().str.to_lowercase().replace("", None)
        _refuse_once(entries, "unlisted", ~cells.is_in(rules), "must be auto, ignore or last", [])
    return cells


def _refuse_once(
    entries: Entries, role: str, is_bad: pl.Series, problem: str, cures: list[Answer]
) -> None:
    """A list's value is repeated in all its rows, and is one fault."""
    if is_bad.any():
        is_first = entries.cells[role].is_first_distinct()
        entries.refuse(role, is_bad & is_first, lambda cell: f"the {role} {cell} {problem}", cures)


def _are_between(numbers: pl.Series, low: float, high: float) -> bool:
    ends: Any = numbers.min(), numbers.max()
    return not numbers.count() or bool(low <= ends[0] and ends[1] <= high)


def _mark(text: str) -> str:
    return "," if "," in text else "."
