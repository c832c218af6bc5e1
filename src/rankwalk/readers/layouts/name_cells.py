"""The layouts whose cells are names in order: down the columns, along the rows, or in one cell."""

import re
from collections.abc import Iterable

from rankwalk.errors import InputError
from rankwalk.readers.grid import Column
from rankwalk.readers.layouts.columns import Columns, titles
from rankwalk.readers.layouts.plan import WHICH_WAY, Plan
from rankwalk.readers.words import Fit, place_named

OWNER = re.compile(r"([^>=:,;]+): ")  # of `ada: A > B`
_CHAIN_MARKS = (">", ";", "|", ",")
_ORDINAL = re.compile(r"(?i)choice|pick|1st|2nd|3rd|\dth")


def plan_of_names(columns: Columns) -> Plan | None:
    layout, named = columns.options.layout, columns.items
    if layout in ("long", "rank-columns", "rank-rows"):
        return None
    if not layout and len(named) < 2 and (chains := _chain_columns(columns)):
        return Plan("chains", columns.take(chains), [])
    if not layout and (len(named) == 1 or (not named and columns.of_role("item", fit=Fit.OWN))):
        return None
    lists = named or _places(columns) or _lists(columns)
    if layout and not lists:
        raise InputError(f"there is no column of names for --layout {layout}; {columns.overview()}")
    places = [place_named(column.label) for column in lists]
    are_places = None not in places and len(set(places)) == len(places) > 1
    if not lists or (not layout and not are_places and any(each.is_numeric for each in lists)):
        return None
    columns.take(lists)
    numbering = columns.of_role("rank", "index", fit=Fit.SYNONYM)
    ranks = columns.marks or [column for column in numbering if column.is_numeric]
    by_row = layout == "name-rows" if layout else _by_row(columns, lists, are_places, ranks)
    if not by_row:
        return Plan("name-columns", lists, columns.take(ranks[:1]), bool(columns.options.score))
    if are_places:
        lists = sorted(lists, key=lambda column: place_named(column.label) or 0)
    return Plan("name-rows", lists, [])


def chain_mark(column: Column) -> str:
    cells = column.filled
    marks = (mark for mark in _CHAIN_MARKS if 2 * sum(mark in cell for cell in cells) > len(cells))
    return next(marks, "")


def share_names(columns: list[Column]) -> bool:
    """Whether the columns draw on the same names."""
    names = [set(map(str.casefold, column.filled)) for column in columns]
    return len(names) > 1 and sum(map(len, names)) >= 1.2 * len(set().union(*names))


def _places(columns: Columns) -> list[Column]:
    """`1st choice`, `2nd choice` and so on."""
    places = [
        column
        for column in columns.free
        if place_named(column.label) and (column.is_text or _ORDINAL.search(column.label))
    ]
    return places if len(places) > 1 and columns.options.layout != "name-columns" else []


def _lists(columns: Columns) -> list[Column]:
    texts = [each for each in columns.texts() if not each.means("source", "name")]
    if columns.options.layout:
        return texts or [each for each in columns.numeric() if not each.means("rank")]
    if columns.of_role("item", fit=Fit.SYNONYM) or len(columns.numeric()) > 1:
        return []
    if len(columns.grid) == 1 and len(texts) > 1 and not columns.grid.has_header:
        return texts
    if len(texts) > 1 and all(column.role == "expert" for column in texts):
        return texts
    if not share_names(texts):
        return []
    others = {name.casefold() for column in texts[1:] for name in column.filled}
    return texts if others.intersection(map(str.casefold, texts[0].filled)) else texts[1:]


def _by_row(columns: Columns, lists: list[Column], are_places: bool, ranks: list[Column]) -> bool:
    down = [column.sample for column in lists]
    by_column, by_row = _have_no_repeats(down), _have_no_repeats(zip(*down, strict=True))
    has_labels = "expert" in columns.keys or any(each.is_text for each in columns.free[:1])
    if are_places:
        return not (by_column and any(column.role == "rank" for column in ranks))
    if not columns.grid.has_header:
        if not ranks and by_row == by_column and len(down[0]) > 1 and not has_labels:
            raise InputError(
                f"these names could be read down or across; {WHICH_WAY.format('name')}"
            )
        return not ranks and (by_row or has_labels)
    stems = {re.sub(r"\d+$", "", column.label) for column in lists}
    is_series = len(stems) == 1 and lists[0].role not in ("expert", "source", "period")
    if "expert" in columns.keys and not (columns.items or is_series):
        cure = "name them with --item, best first"
        raise InputError(f"the order of the columns {titles(lists)} is not clear; {cure}")
    return "expert" in columns.keys or (
        by_row and not by_column and (is_series or bool(columns.items)) and not ranks
    )


def _have_no_repeats(lists: Iterable[Iterable[str]]) -> bool:
    """Most, so that one mistake is reported as such and does not hide the layout."""
    filled = [list(filter(None, names)) for names in lists]
    return 3 * sum(len(set(names)) == len(names) for names in filled) >= 2 * len(filled)


def _chain_columns(columns: Columns) -> list[Column]:
    if columns.marks or any(each.is_numeric for each in columns.of_role("rank", "score")):
        return []
    has_items = columns.of_role("item", fit=Fit.SYNONYM)
    candidates = columns.items or (
        columns.of_role("item", "rank") if has_items else columns.texts()
    )
    found = list(filter(_holds_chains, candidates))
    if len(found) > 1:
        raise InputError(f"{titles(found)} each hold whole lists; name one with --item")
    return found


def _holds_chains(column: Column) -> bool:
    """`A > B = C`. Names may hold such marks too, but their parts are not shuffled about."""
    if not (mark := chain_mark(column)):
        return False
    lists = [
        list(map(str.strip, re.split(f"[{mark}=]", OWNER.sub("", cell)))) for cell in column.filled
    ]
    firsts, others = {names[0] for names in lists}, {name for names in lists for name in names[1:]}
    is_shuffled = len(firsts & others) * 4 >= len(firsts)
    is_repeated = len(set(map(frozenset, lists))) == 1 and mark == ">"
    return (
        is_shuffled
        or is_repeated
        or column.role == "rank"
        or (mark == ">" and all(map(OWNER.match, column.filled)))
    )
