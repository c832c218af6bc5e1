"""A single column: one name a line, numbered, bulleted or bare."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import takewhile

import polars as pl

from rankwalk.errors import InputError
from rankwalk.readers.findings import Findings, quoted, some
from rankwalk.readers.grid import Grid, Page, Row
from rankwalk.readers.settings import ReadOptions
from rankwalk.readers.typed import is_number
from rankwalk.readers.words import BARE_NUMBER, Fit, key, meaning, words

Line = tuple[int, str]
Listed = tuple[list[int], dict[str, list[str]]]  # the entries' rows, and their columns
_NUMBERED = re.compile(
    r"(?:#|=|T-?|\(|No\.? ?)?(\d{1,7})(?:st|nd|rd|th)?"
    r"(?:=?[.):](?!\d)\s*|=\s*|\s+[-\u2013\u2014]\s+|(\s+))(\S.*)",
    re.DOTALL,
)
_BULLETED = re.compile(r"(?:[-*+\u2013]\s|[a-z]\)\s|[•·▪◦●‣])\s*(\S.*)", re.DOTALL)
_TRAILING = re.compile(r"(.*?\S)(?:\s*[:=]|\s-)?\s{1,20}(-?\d+(?:[.,]\d+)?)")
_REMARK = re.compile(r"#(?!\w)|(my )?confidence\b(.*\d|\s*[:=])|.*:$", re.IGNORECASE)
_TITLE_WORDS = frozenset(
    {"my", "our", "top", "best", "picks", "ranking", "rankings", "ranked", "list", "week"}
    | {"favourites", "favorites", "export", "exported", "report", "first"}
)
_JOINING_WORDS = frozenset({"for", "of", "the", "to", "worst", "this", "in", "order", "w", "q"})


def is_enumerated(lines: Iterable[str], separator: str | None = None) -> bool:
    """Whether most lines begin as `1.` or a bullet does."""
    texts = list(filter(None, map(str.strip, lines)))
    marked = [
        text
        for text in texts
        if _BULLETED.match(text)
        or ((found := _NUMBERED.match(text)) and not found[2] and found[3][0] != separator)
    ]
    return 2 * len(marked) > len(texts)


def list_grid(page: Page, options: ReadOptions, expert: str, found: Findings) -> Grid | None:
    """The list on a page of one column, below any form to fill in; None if the page has more."""
    form = _form(page)
    filled = [n for n, cells in enumerate(page.columns) if cells.slice(len(form)).count()]
    if len(filled) != 1:
        return None
    cells = enumerate(page.columns[filled[0]].slice(len(form)).to_list(), len(form) + 1)
    lines = [(row, text.strip()) for row, text in cells if text and text.strip()]
    listed = [line for line in lines if not _REMARK.match(line[1][:200])]
    if not listed:
        raise InputError("there are no items")
    rows, columns = (
        _chains(listed)
        or _numbered(listed)
        or _bulleted(listed)
        or _bare(listed, [expert, *options.columns("item")], options.exact)
    )
    found.is_bare = list(columns) == ["item"] and (rows[0], columns["item"][0]) == lines[0]
    used = set(rows)
    others = [(row, text) for row, text in lines if row not in used]
    _refuse_misleading(others, rows, columns)
    if skipped := [text for _, text in others if meaning(text).fit > Fit.OWN]:
        found.notes.append(f"not taken for an item: {some(skipped)}")
    grid = Grid.of_frame(pl.DataFrame(columns, dict.fromkeys(columns, pl.String)), rows)
    for column in grid.columns:
        column.index = filled[0]
    return replace(
        grid, sheet=page.sheet, by_hand=True, titles=form + [[text] for _, text in others]
    )


def _form(page: Page) -> list[Row]:
    """Rows such as `Analyst | Ada` at the top, down to a blank row."""
    top = list(takewhile(any, page.head[:10]))
    labels = [next(filter(None, row)) for row in top]
    is_form = all(
        meaning(label).role not in (None, "item", "rank") or label.endswith(":") for label in labels
    )
    return top if len(page.columns) > 1 and is_form and len(top) < min(len(page.head), 10) else []


def _refuse_misleading(others: list[Line], rows: list[int], columns: dict[str, list[str]]) -> None:
    for row, text in others:
        if text.endswith(":") and rows[0] < row < rows[-1] and "rank" not in columns:
            cure = "give each list a file of its own, or start this line with '# '"
            cause = f"{quoted(text)} seems to head another list; {cure}"
            raise InputError(cause, place=f"row {row}")
        if key(text) == "rank" and all(map(is_number, columns.get("item", ["x"]))):
            raise InputError("there is no item column, only ranks")


def _chains(lines: list[Line]) -> Listed | None:
    """`A > B = C`, several to a line if semicolons part them."""
    if not all(">" in text[1:] for _, text in lines):
        return None
    for row, text in lines:
        if re.match(r"\d+[:.)] ", text):
            cure = "put a name before the colon, or save counted ballots as a PrefLib .soi file"
            raise InputError(f"this number may be a count or a name; {cure}", place=f"row {row}")
    parts = [(row, part.strip()) for row, text in lines for part in text.split(";") if part.strip()]
    return [row for row, _ in parts], {"ranking": [part for _, part in parts]}


def _numbered(lines: list[Line]) -> Listed | None:
    matches = {row: found for row, text in lines if (found := _NUMBERED.fullmatch(text))}
    numbers = [int(found[1]) for found in matches.values()]
    is_marked = sum(not found[2] for found in matches.values()) > len(matches) / 2
    # "7 Eleven" and "20 Minutes" are names; "1 Apple" and "2 Pear" are not.
    counts_up = 1 in numbers and len(numbers) > 1 and max(numbers) <= len(lines) + 1
    if is_marked + counts_up + (2 * len(matches) > len(lines)) < 2:
        return None
    _refuse_gaps(lines, list(matches), "number")
    if len(numbers) > 2 and set(numbers) == {1}:
        raise InputError("every line has the number 1; number them 1, 2, 3, or leave numbers out")
    entries = [
        (row, name, found[1]) for row, found in matches.items() for name in found[3].split(" = ")
    ]
    rows, items, ranks = map(list, zip(*entries, strict=True))
    return rows, {"item": items, "rank": ranks}


def _bulleted(lines: list[Line]) -> Listed | None:
    items = {row: found[1] for row, text in lines if (found := _BULLETED.fullmatch(text))}
    if 2 * len(items) < len(lines) or len(items) < 2:
        return None
    _refuse_gaps(lines, list(items), "bullet")
    return list(items), {"item": list(items.values())}


def _refuse_gaps(lines: list[Line], marked: list[int], mark: str) -> None:
    """Lines before the list are a title, and those after a blank line a greeting or note."""
    within, before = set(marked), 0
    for row, text in lines:
        if row not in within and (marked[0] < row < marked[-1] or row - 1 == before == marked[-1]):
            cause = f"{quoted(text)} has no {mark}, unlike the lines above"
            raise InputError(f"{cause}; give it one, or start it with '# '", place=f"row {row}")
        before = row


def _bare(lines: list[Line], headings: Sequence[str], exact: bool) -> Listed:
    while len(lines) > 1 and _is_title(lines, headings):
        title, lines = meaning(lines[0][1]), lines[1:]
        if title.fit <= Fit.SYNONYM and title.role in ("item", "name"):
            break  # below the column's own name, even `Company` is an item
    rows, texts = [row for row, _ in lines], [text for _, text in lines]
    if len(lines) == 1 and meaning(texts[0]).fit <= Fit.SYNONYM:
        raise InputError("there is a header, but no rows below it")
    pairs = [found for text in texts if (found := _TRAILING.fullmatch(text[:300]))]
    stems = {pair[1].casefold() for pair in pairs}  # `Item 1`, `Item 2` have one
    if len(stems) == len(texts) > 2 and not exact:
        return rows, {"item": [pair[1] for pair in pairs], BARE_NUMBER: [p[2] for p in pairs]}
    return rows, {"item": texts}


def _is_title(lines: list[Line], headings: Sequence[str]) -> bool:
    (row, text), (next_row, following) = lines[:2]
    if (len(text) > 1 and key(text) in map(key, headings)) or _is_heading(text):
        return True
    parts = set(words(text))
    stands_apart = next_row > row + 1 and lines[-1][0] - next_row < 2 * len(lines) - 4
    if parts & _TITLE_WORDS and (stands_apart or len(parts & _TITLE_WORDS) > 1):
        return True
    if meaning(following).fit == Fit.OWN and meaning(following).role in ("item", "name"):
        return True
    if stands_apart:
        cure = "if it is a title, start it with '# '; if it is an item, remove the blank line"
        raise InputError(f"{quoted(text)} stands apart from the list; {cure}", place=f"row {row}")
    return False


def _is_heading(text: str) -> bool:
    """`Company`, `Top 10` or `Picks for week 3`, but not `Item 1` or `Best Buy`."""
    found = meaning(text)
    if found.fit <= Fit.SYNONYM and found.role in ("item", "name", "rank"):
        return True
    parts = {word for word in words(text) if not word.isdecimal()}
    if parts & {"ranking", "rankings", "picks"}:
        return True
    others = parts - _TITLE_WORDS - _JOINING_WORDS
    is_worded = all(meaning(word).role == "item" for word in others)
    return bool(parts & _TITLE_WORDS - {"week", "first", "list", "report"}) and is_worded
