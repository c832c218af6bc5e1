"""One row an item. Its marks are in one column (`long`), or in one for each expert or criterion."""

import re

import numpy as np

from rankwalk.errors import InputError
from rankwalk.readers.infer.columns import Column, share_names, titles
from rankwalk.readers.infer.draft import Draft
from rankwalk.readers.infer.items import find_items, find_other_name, item_candidates
from rankwalk.readers.infer.marks import find_marks, levels_of
from rankwalk.readers.infer.owners import check_ranks, find_confidence, split_lists
from rankwalk.readers.messages import quoted
from rankwalk.readers.numbers import is_number
from rankwalk.readers.spec import Part, Question, Spec
from rankwalk.readers.words import SIDES, Fit, key

_ROLE_WORD = re.compile(
    r"(?i)^(?:rank(?:ing)?|score)[ _.:-]+|(?:'s)?[ _.(-]{1,3}(?:rank(?:ing)?|score)\)?$"
)


def propose(draft: Draft) -> Spec:
    candidates = [] if draft.items else item_candidates(draft)
    if side_by_side := _side_by_side(draft, candidates):
        return side_by_side
    items = draft.take(draft.items or find_items(draft, candidates))
    split_lists(draft, items)
    columns, role = find_marks(draft)
    draft.take(columns)
    levels = levels_of(draft, columns) if columns else {}
    role = "score" if levels else role
    if len(columns) == 1 and role == "rank":
        check_ranks(draft, items, columns[0])
        scores = draft.of_role("score", fit=Fit.OWN)[:1]
        draft.assign("score", [c for c in scores if c.words and all(map(is_number, c.words))])
    if len(columns) > 1 and draft.options.layout == "long":
        raise InputError(f"{titles(columns)} each hold numbers; name one with --rank or --score")
    _ask_about_sides(draft, columns, role)
    find_confidence(draft)
    if not draft.as_truth and len(items) == 1:
        find_other_name(draft, candidates)
    draft.assign("item", items)
    if len(columns) > 1:
        return draft.spec("rank-columns", heading_parts(draft, columns, role), levels=levels)
    return draft.spec("long", [{role: [columns[0].index]} if columns else {}], levels=levels)


def headings(columns: list[Column]) -> list[str]:
    """The labels of columns that stand for items, experts or criteria."""
    seen = set()
    for column in columns:
        if column.title in seen:
            raise InputError(f"two columns are called {quoted(column.title)}; rename one")
        seen.add(column.title)
    return [column.title for column in columns]


def heading_parts(draft: Draft, columns: list[Column], role: str) -> list[Part]:
    """A part for each column, whose heading names its expert, or what else is still open."""
    if draft.as_truth and "topic" not in draft.keys:
        named = "topic"
    elif "expert" in draft.keys or draft.options.criterion_weights:
        named = "criterion" if role == "score" else "list"
    else:
        named = "expert"
    labels = [_ROLE_WORD.sub("", label) or label for label in headings(columns)]
    return [{named: label, role: [c.index]} for c, label in zip(columns, labels, strict=True)]


def _side_by_side(draft: Draft, names: list[Column]) -> Spec | None:
    """Each expert has a column of names and one of ranks."""
    if len(names) < 2 or not share_names(names) or any(draft.repeats(each) for each in names):
        return None
    names, free = sorted(names, key=lambda column: column.index), draft.free
    draft.take(names)
    columns, role = find_marks(draft) if len(draft.numeric()) == len(names) else ([], "")
    if len(columns) != len(names):
        draft.free = free
        return None
    parts = zip(heading_parts(draft, columns, role), names, strict=True)
    return draft.spec("rank-columns", [part | {"item": [name.index]} for part, name in parts])


def _ask_about_sides(draft: Draft, marks: list[Column], role: str) -> None:
    """A first short is the worst item, unless the ranks already run from longs to shorts."""
    for column in draft.texts() if "side" not in draft.keys else ():
        if column.words <= SIDES.keys() and (
            "short" in column.words or key(column.label) == "side"
        ):
            is_short = np.array([SIDES.get(cell.casefold(), 1) < 0 for cell in column.sample])
            if marks and not is_short.all():
                order = marks[0].numbers[: len(is_short)] * (1 if role == "rank" else -1)
                if order[is_short].min(initial=np.inf) > order[~is_short].max():
                    continue
            answers = (draft.answer(each, column) for each in ("side", "ignore"))
            raise Question(f"{titles([column])} marks some items as shorts", answers)
