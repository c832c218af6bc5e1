"""Work out a grid's layout. Where two readings are possible, ask and do not guess."""

import re
from dataclasses import dataclass

import numpy as np

from rankwalk.errors import InputError
from rankwalk.readers.grid import Column, Grid
from rankwalk.readers.layouts import shapes
from rankwalk.readers.layouts.columns import Columns, titles
from rankwalk.readers.layouts.marks import find_marks
from rankwalk.readers.settings import ReadOptions
from rankwalk.readers.words import Fit, higher_is_better, place_named

CHAIN_MARKS = (">", ";", "|", ",")
_WHICH_WAY = (
    "add --layout {0}-columns if each column is one expert's list, or {0}-rows if each row is"
)
_DESCRIPTIONS = {
    "long": "one row an item",
    "rank-columns": "one row an item, one column an expert",
    "rank-rows": "one row an expert, one column an item",
    "name-columns": "one column an expert, with names from best to worst",
    "name-rows": "one row an expert, with names from best to worst",
    "chains": "one cell a whole list",
}


@dataclass
class Plan:
    layout: str
    items: list[Column]
    marks: list[Column]  # the ranks or scores
    keys: dict[str, Column]  # topic, expert, confidence, count and unlisted, where present
    unused: list[Column]
    are_scores: bool = False

    def describe(self) -> list[str]:
        roles = {role: [column] for role, column in self.keys.items()}
        roles |= {"item": self.items, "not used": self.unused}
        roles["score, higher is better" if self.are_scores else "rank, lower is better"] = (
            self.marks
        )
        lines = [f"{role}: {titles(columns)}" for role, columns in roles.items() if columns]
        order = [] if self.marks else ["rank: the order of the names"]
        return [f"layout: {self.layout} ({_DESCRIPTIONS[self.layout]})", *lines, *order]


def make_plan(grid: Grid, options: ReadOptions, is_truth: bool) -> Plan:
    columns = Columns(grid, options)
    plan = _of_names(columns, options.layout) or _of_numbers(columns, options, is_truth)
    if plan.layout.endswith(("rows", "chains")):
        _find_respondents(columns, plan)
    if "confidence" not in plan.keys and plan.layout != "rank-columns":
        _find_weights(columns, plan)
    plan.unused = columns.free
    return plan


def _of_names(columns: Columns, layout: str | None) -> Plan | None:
    """The layouts whose cells are names in order."""
    if layout in ("long", "rank-columns", "rank-rows"):
        return None
    if not layout and len(columns.items) < 2 and (chain := _chain_column(columns)):
        return Plan("chains", columns.take([chain]), [], columns.keys, [])
    if not layout and (len(columns.items) == 1 or columns.of_role("item", fit=Fit.OWN)):
        return None
    lists = columns.items or _name_columns(columns, layout)
    places = [place_named(column.label) for column in lists]
    are_places = None not in places and len(set(places)) == len(places) > 1
    if not lists or (not layout and not are_places and any(c.is_numeric for c in lists)):
        return None
    if are_places and layout != "name-columns":
        lists = sorted(lists, key=lambda column: place_named(column.label) or 0)
    columns.take(lists)
    ranks = columns.marks or [c for c in columns.of_role("rank", "index", None) if c.is_numeric]
    if not layout:
        by_row = "expert" in columns.keys or (are_places and not ranks)
        layout = "name-rows" if by_row else "name-columns" if ranks else _names_direction(lists)
    ranks = [c for c in ranks if c.role or c in columns.marks or not c.label][:1]
    return Plan(
        layout, lists, columns.take(ranks if layout == "name-columns" else []), columns.keys, []
    )


def _name_columns(columns: Columns, layout: str | None) -> list[Column]:
    texts = columns.texts()
    places = [
        column
        for column in columns.free
        if place_named(column.label)
        and (column.is_text or re.search(r"(?i)choice|pick|1st|2nd|3rd|\dth", column.label))
    ]
    if len(places) > 1 and layout != "name-columns":
        return places
    texts = [
        column for column in texts if column.role != "source" or column.meaning.fit > Fit.SYNONYM
    ]
    if layout:
        ids = [column for column in columns.numeric() if column.role != "rank"]
        return [c for c in texts if c.role != "name" or c.meaning.fit > Fit.SYNONYM] or ids
    if columns.of_role("item", fit=Fit.SYNONYM) or len(columns.numeric()) > 1:
        return []
    if len(columns.grid) == 1 and len(texts) > 1 and not any(c.label for c in columns.free):
        return texts
    if not shapes.share_names(texts):
        return []
    first, *rest = texts
    others = {name.casefold() for column in rest for name in column.filled}
    return texts if others.intersection(map(str.casefold, first.filled)) else rest


def _names_direction(lists: list[Column]) -> str:
    down = [column.sample for column in lists]
    by_column = shapes.have_no_repeats(down)
    by_row = shapes.have_no_repeats(list(map(list, zip(*down, strict=True))))
    has_header = any(column.label for column in lists)
    if by_column and has_header:
        return "name-columns"
    if by_row != by_column or len(down[0]) == 1:
        return "name-rows" if by_row else "name-columns"
    raise InputError(f"these names could be read down or across; {_WHICH_WAY.format('name')}")


def _chain_column(columns: Columns) -> Column | None:
    """The column whose cells are whole lists, such as `A > B = C`."""
    if columns.marks or any(
        c.cells.dtype.is_numeric() or c.is_numeric for c in columns.of_role("rank", "score")
    ):
        return None
    found = []
    for column in columns.items or columns.texts():
        mark = chain_mark(column)
        lists = [set(map(str.strip, re.split(f"[{mark}=]", cell))) for cell in column.filled]
        sizes, names = sum(map(len, lists)), set().union(*lists)
        recur = sizes >= 1.5 * len(names) and mark != "," and column.meaning.fit > Fit.OWN
        is_plain = mark == ">" and (len(lists) == 1 or sizes > len(names) + len(lists) - 2)
        if mark and (recur or is_plain or column.role == "rank"):
            found.append(column)
    if len(found) > 1:
        raise InputError(f"{titles(found)} each hold whole lists; name one with --item")
    return found[0] if found else None


def chain_mark(column: Column) -> str:
    cells = column.filled
    return next((m for m in CHAIN_MARKS if 2 * sum(m in cell for cell in cells) > len(cells)), "")


def _of_numbers(columns: Columns, options: ReadOptions, is_truth: bool) -> Plan:
    """The layouts whose cells are ranks or scores, and the bare list."""
    layout = options.layout
    if len(columns.items) > 1 or (layout == "rank-rows" and columns.items):
        if layout not in (None, "rank-rows") or columns.marks:
            raise InputError("several --item columns go with neither --rank nor this layout")
        return Plan("rank-rows", [], columns.items, columns.keys, [])
    items = [] if layout == "rank-rows" else columns.items or columns.take(_item_column(columns))
    if columns.marks:
        marks, are_scores, are_known = columns.marks, bool(options.score), True
    else:
        marks, are_scores, are_known = find_marks(columns, bool(items), is_truth)
        if (
            marks
            and (stated := higher_is_better(" ".join(marks[0].names) or marks[0].label)) is not None
        ):
            are_scores, are_known = stated, True
    columns.take(marks)
    if len(marks) < 2 and not items:
        raise InputError(f"there is no item column; name it with --item ({columns.overview()})")
    if len(marks) > 1 and layout == "long":
        raise InputError(f"{titles(marks)} each hold numbers; name one with --rank or --score")
    if len(marks) < 2 and not are_known:
        _require_ranks(columns, marks)
    elif len(marks) > 1:
        layout = _numbers_direction(columns, items, marks, layout, are_known)
    if layout == "rank-rows" and items:
        columns.keys.setdefault("expert", items.pop())
    return Plan(layout or "long", items, marks, columns.keys, [], are_scores)


def _item_column(columns: Columns) -> list[Column]:
    own = columns.of_role("item", fit=Fit.OWN)
    called = own or [
        column
        for column in columns.of_role("item", "name")
        if not column.question
        and (column.is_text or (column.filled and column.meaning.fit < Fit.LOOSE))
    ]
    if len({column.label.casefold() for column in called}) < len(called):
        cure = "put the lists one below the other with an expert column, or in separate files"
        raise InputError(f"several columns are called {titles(called[:1])}; {cure}")
    if len(called) == 1:
        return called
    is_survey = columns.of_role("survey", fit=Fit.SYNONYM) or "expert" in columns.keys
    if not called and is_survey and len(columns.numeric()) > 2:
        return []
    unknown = [column for column in columns.texts() if column.role not in ("rank", "score")]
    candidates, lists = called or unknown or columns.of_role("id"), columns.lists_of_sample()
    distinct = [
        column
        for column in candidates
        if len(set(zip(lists, column.sample, strict=True))) == len(lists) and all(column.sample)
    ]
    if called:
        called.sort(
            key=lambda column: (
                column not in distinct,
                column.role == "name" and not distinct,
                _specificity(column),
            )
        )
        return called[:1]
    return candidates if len(candidates) == 1 else distinct if len(distinct) == 1 else []


def _specificity(column: Column) -> int:
    """A ticker beats a name, which beats the team or country that the named thing belongs to."""
    if re.search(r"(?i)team|country|city|brand|school", column.label):
        return 2
    return column.role == "name"


def _group(columns: Columns) -> list[Column]:
    weak = [
        c
        for c in columns.of_role("period", fit=Fit.SYNONYM)
        if len(set(c.filled)) * 2 <= len(c.filled)
    ]
    return [columns.keys[role] for role in ("topic", "expert") if role in columns.keys] + weak


def _require_ranks(columns: Columns, marks: list[Column]) -> None:
    if marks and not shapes.is_ranking(shapes.numbers_of(marks, _group(columns))[:, 0]):
        name = titles(marks)
        raise InputError(
            f"the numbers in column {name} may be ranks or scores; add --score {name} if higher is "
            f"better, --rank {name} if lower is, or --ignore {name} to go by the order of the rows"
        )


def _numbers_direction(
    columns: Columns, items: list[Column], marks: list[Column], layout: str | None, are_known: bool
) -> str:
    """Whether each column or each row is a list. Numbers that may be no ranks are asked about."""
    is_labelled = bool(columns.items) or any(column.role == "item" for column in items)
    layout = layout or ("rank-columns" if is_labelled else None if items else "rank-rows")
    if layout and are_known:
        return layout
    if not are_known and not any(column.label for column in marks):
        raise InputError("there is no header row to name the columns; add one, such as item,rank")
    if len(questions := list(dict.fromkeys(column.question for column in marks))) > 1 and all(
        questions
    ):
        cure = f"name the columns of one, as in --item '{questions[0][:40]}*'"
        raise InputError(f"this survey has {len(questions)} questions with numbers; {cure}")
    down = shapes.numbers_of(marks, _group(columns)).T
    across = shapes.numbers_of(marks, [])
    fits = {
        "rank-columns": "expert" not in columns.keys and shapes.are_rankings(down, down.shape[1]),
        "rank-rows": shapes.are_rankings(across, len(marks))
        and bool(np.nanmax(across) <= len(marks)),
    }
    possible = [name for name, fit in fits.items() if fit and layout in (None, name)]
    if len(possible) == 1 and (
        are_known or not any(c.role == "summary" and c.meaning.fit < Fit.LOOSE for c in marks)
    ):
        return possible[0]
    if are_known and not possible:
        return "rank-columns"
    if len(possible) == 2:
        raise InputError(f"these ranks could be read down or across; {_WHICH_WAY.format('rank')}")
    raise InputError(
        f"not all of the columns {titles(marks)} are plainly ranks; name those to use with --rank, "
        "or with --score if higher is better ('*' names all), or leave some out with --ignore"
    )


def _find_respondents(columns: Columns, plan: Plan) -> None:
    """A column that tells the rows apart names the experts; without one they are numbered."""
    if "expert" not in plan.keys:
        for column in columns.of_role("name", "source", "id", None):
            is_label = column.role or (column.index == 0 and column.is_text)
            if (
                is_label
                and column.cells.n_unique() == len(column.cells) > column.cells.null_count()
            ):
                plan.keys["expert"] = columns.take([column])[0]
                return


def _find_weights(columns: Columns, plan: Plan) -> None:
    """A `weight` is a confidence if it is the same throughout each list."""
    for column in columns.of_role("weight", fit=Fit.SYNONYM)[:1]:
        lists = columns.lists_of_sample()
        stated = {(owner, cell) for owner, cell in zip(lists, column.sample, strict=True) if cell}
        if column.is_numeric and (plan.layout != "long" or len(stated) == len(dict(stated))):
            plan.keys["confidence"] = columns.take([column])[0]
