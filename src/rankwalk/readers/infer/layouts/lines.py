"""A single column: one name a line, numbered, bulleted or bare, or one list a line."""

import re
from collections.abc import Iterable
from itertools import takewhile
from typing import Any

import numpy as np

from rankwalk.errors import InputError
from rankwalk.readers.grid import Grid, Row, letters, trimmed
from rankwalk.readers.infer.columns import likeness
from rankwalk.readers.infer.layouts.chains import marks_of
from rankwalk.readers.infer.owners import refuse_stacked_lists
from rankwalk.readers.messages import quoted, some
from rankwalk.readers.numbers import is_number, parse_either
from rankwalk.readers.settings import ReadOptions
from rankwalk.readers.spec import Question, Spec
from rankwalk.readers.words import BARE_NUMBER, Fit, key, meaning, role_of, words

Lines = dict[int, str]  # by the grid's row
Listed = tuple[Iterable[int], dict[str, Any]]  # the rows that count, and fields of the spec
_NUMBERED = re.compile(
    r"(?:#|=|T-?|\(|No\.? ?)?(?P<rank>\d{1,7})(?:st|nd|rd|th)?"
    r"(?:=?[.):](?!\d)\s*|=\s*|\s+[-\u2013\u2014]\s+|(\s+))(?P<item>\S.*)",
    re.DOTALL,
)
_BULLETED = re.compile(r"(?:[-*+\u2013]\s|[a-z]\)\s|[•·▪◦●‣])\s*(?P<item>\S.*)", re.DOTALL)
_TRAILING = r"(?P<item>.{{0,300}}?\S)(\s*[:=]|\s-)?\s{{1,20}}(?P<{}>-?\d+(?:[.,]\d+)?)"
_REMARK = re.compile(r"(?i)#(?!\w)|(my )?confidence\b(.*\d|\s*[:=])|.*:$")
_TITLE_WORDS = frozenset(
    {"my", "our", "top", "best", "picks", "ranking", "rankings", "ranked", "list", "week"}
    | {"favourites", "favorites", "export", "exported", "report", "first"}
)
_JOINING_WORDS = frozenset({"for", "of", "the", "to", "worst", "this", "in", "order", "w", "q"})


def propose(grid: Grid, options: ReadOptions) -> tuple[Spec, list[Row], list[str]] | None:
    """The spec, the lines that are no items, and notes; None if there is more than one column."""
    if grid.names is not None:
        return None
    form = _form(grid)
    filled = [n for n, cells in enumerate(grid.columns) if cells.slice(len(form)).count()]
    if len(filled) != 1:
        return None
    cells = enumerate(trimmed(grid.columns[filled[0]].to_list()))
    lines = {row: text for row, text in cells if text and row >= len(form)}
    first = options.header or 0
    listed = {
        row: text for row, text in lines.items() if row >= first and not _REMARK.match(text[:200])
    }
    if not listed:
        raise InputError("there are no items")
    kept, fields = _chains(grid, listed) or _marked(grid, listed) or _bare(grid, listed, options)
    others = {row: lines[row] for row in sorted(lines.keys() - set(kept))}
    for row, text in others.items():
        if (
            text.endswith(":")
            and min(kept) < row < max(kept)
            and "rank>" not in fields.get("pattern", "")
        ):
            cure = "give each list a file of its own, or start this line with '# '"
            raise InputError(
                f"{quoted(text)} seems to head another list; {cure}", place=grid.place(row)
            )
        if key(text) == "rank" and all(is_number(lines[each]) for each in kept):
            raise InputError("there is no item column, only ranks")
    skipped = [text for text in others.values() if meaning(text).fit > Fit.OWN]
    names = [letters(n) if n in filled else "" for n in range(len(grid.columns))]
    layout = "chains" if "order_mark" in fields else "list"
    spec = Spec(
        layout, [{"item": filled}], {}, names, start=len(form), skipped=list(others), **fields
    )
    notes = [f"not taken for an item: {some(skipped)}"] if skipped else []
    return spec, form + [[text] for text in others.values()], notes


def is_enumerated(lines: list[str], separator: str | None = None) -> bool:
    """Whether most lines begin as `1.` or a bullet does."""
    numbered = filter(None, (_NUMBERED.match(line.strip()) for line in lines))
    marked = sum(not found[2] and found["item"][0] != separator for found in numbered)
    return 2 * (marked + sum(bool(_BULLETED.match(line.strip())) for line in lines)) > len(lines)


def _form(grid: Grid) -> list[Row]:
    """Rows such as `Analyst | Ada` at the top, down to a blank row."""
    top = list(takewhile(any, grid.head[:10])) if len(grid.columns) > 1 else []
    labels = (next(filter(None, row)) for row in top)
    is_form = all(meaning(n).role not in (None, "item", "rank") or n.endswith(":") for n in labels)
    return top if len(top) < min(len(grid), 10) and is_form else []


def _chains(grid: Grid, lines: Lines) -> Listed | None:
    """`A > B = C`, several to a line if semicolons part them."""
    texts = list(lines.values())
    are_chains = all(">" in text[1:] for text in texts)
    if not are_chains and not all(": " in text for text in texts):
        return None
    if not (fields := marks_of(texts, are_chains)):
        return None
    for row, text in lines.items():
        if re.match(r"\d+[:.)] ", text):
            cure = "put a name before the colon, or save counted ballots as a PrefLib .soi file"
            raise InputError(f"this number may be a count or a name; {cure}", place=grid.place(row))
    return lines, fields | {"list_mark": ";" if are_chains else None}


def _marked(grid: Grid, lines: Lines) -> Listed | None:
    numbered = {row: found for row, text in lines.items() if (found := _NUMBERED.fullmatch(text))}
    ranks = [int(found["rank"]) for found in numbered.values()]
    is_marked = sum(not found[2] for found in numbered.values()) > len(numbered) / 2
    # "7 Eleven" and "20 Minutes" are names; "1 Apple" and "2 Pear" are not.
    counts_up = 1 in ranks and len(ranks) > 1 and max(ranks) <= len(lines) + 1
    if is_marked + counts_up + (2 * len(numbered) > len(lines)) >= 2:
        _refuse_gaps(grid, lines, list(numbered), "number")
        if len(ranks) > 2 and set(ranks) == {1}:
            raise InputError(
                "every line has the number 1; number them 1, 2, 3, or leave numbers out"
            )
        refuse_stacked_lists(grid, np.array(list(numbered)), np.array(ranks, float))
        return numbered, {"pattern": _NUMBERED.pattern, "tie_mark": " = "}
    bulleted = [row for row, text in lines.items() if _BULLETED.fullmatch(text)]
    if 2 * len(bulleted) < len(lines) or len(bulleted) < 2:
        return None
    _refuse_gaps(grid, lines, bulleted, "bullet")
    return bulleted, {"pattern": _BULLETED.pattern}


def _refuse_gaps(grid: Grid, lines: Lines, marked: list[int], mark: str) -> None:
    """Lines before the list are a title, and those after a blank line a greeting or note."""
    for row in sorted(lines.keys() - set(marked)):
        if marked[0] < row <= marked[-1] + 1:
            cause = f"{quoted(lines[row])} has no {mark}, unlike the lines above"
            raise InputError(f"{cause}; give it one, or start it with '# '", place=grid.place(row))


def _bare(grid: Grid, lines: Lines, options: ReadOptions) -> Listed:
    rows = list(lines)
    while options.header is None and len(rows) > 1 and _is_title(grid, lines, rows, options):
        if role_of(lines[rows.pop(0)]) in ("item", "name"):
            break  # below the column's own name, even `Company` is an item
    if len(rows) == 1 and role_of(lines[rows[0]]):
        raise InputError("there is a header, but no rows below it")
    trailing = re.compile(_TRAILING.format("rank"))
    found = list(takewhile(bool, (trailing.fullmatch(lines[row]) for row in rows)))
    stems = {each["item"].casefold() for each in found if each}  # `Item 1`, `Item 2` have one
    if not len(stems) == len(rows) > 2 or options.exact or BARE_NUMBER in options.names("ignore"):
        return rows, {}
    told = [role for role in ("rank", "score") if BARE_NUMBER in options.names(role)]
    numbers = np.array([parse_either(each["rank"]) for each in found if each])
    if not told and not (all(each and each[2] for each in found) and likeness([numbers])):
        answers = ({role: [BARE_NUMBER]} for role in ("ignore", "score", "rank"))
        raise Question(
            "the numbers that end the lines may be part of the names, ranks or scores", answers
        )
    return rows, {"pattern": _TRAILING.format(told[0] if told else "rank")}


def _is_title(grid: Grid, lines: Lines, rows: list[int], options: ReadOptions) -> bool:
    text, following = lines[rows[0]], meaning(lines[rows[1]])
    if key(text) in map(key, options.names("item")) or role_of(text) in ("item", "name", "rank"):
        return True
    parts = {word for word in words(text) if not word.isdecimal()}
    telling, others = parts & _TITLE_WORDS, parts - _TITLE_WORDS - _JOINING_WORDS
    # `Top 10` or `Picks for week 3`, but not `Item 1` or `Best Buy`.
    is_heading = telling - {"week", "first", "list", "report"} and all(
        meaning(w).role == "item" for w in others
    )
    stands_apart = rows[1] > rows[0] + 1 and rows[-1] - rows[1] < 2 * len(rows) - 4
    if is_heading or parts & {"ranking", "rankings", "picks"} or len(telling) > 1 - stands_apart:
        return True
    if following.fit == Fit.OWN and following.role in ("item", "name"):
        return True
    if stands_apart:
        cause = f"{quoted(text)} stands apart from the list, as a title would"
        raise Question(cause, [{"header": rows[0] + 1}, {"header": 0}], grid.place(rows[0]))
    return False
