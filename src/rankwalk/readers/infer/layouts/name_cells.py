"""The cells are names in order: along each row, as on ballots, or down each column."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable
from typing import Any

from rankwalk.errors import InputError
from rankwalk.readers.infer.columns import Column, share_names, titles
from rankwalk.readers.infer.draft import Draft
from rankwalk.readers.infer.layouts.item_rows import heading_parts
from rankwalk.readers.infer.owners import find_respondents
from rankwalk.readers.numbers import is_number
from rankwalk.readers.spec import Part, Question, Spec
from rankwalk.readers.words import ORDINALS, Fit, words

_PLACES = ORDINALS | {"gold": 1, "silver": 2, "bronze": 3}
_PLACE_WORD = re.compile(
    "choice|pick|place|rank|ranking|preference|pref|position|pos|top|st|nd|rd|th"
)
_FILLER = re.compile("no|#|item|option")
_NO_NAME = {"undervote", "overvote", "skipped", "blank", "-", "--", "n/a", "#n/a"}
_TIE_MARKS = ("|", "=", "/", ";", "&")


def propose(draft: Draft) -> Spec | None:
    layout, named = draft.options.layout, draft.items
    if layout not in (None, "name-rows", "name-columns"):
        return None
    if not layout and (len(named) == 1 or (not named and draft.of_role("item", fit=Fit.OWN))):
        return None
    lists = named or _places(draft) or _lists(draft)
    if layout and not lists:
        raise InputError(f"there is no column of names for --layout {layout}; {draft.overview()}")
    places = [_place(column.label)[1] for column in lists]
    are_places = all(places) and len(set(places)) == len(places) > 1
    are_names = share_names(lists) and not any(each.is_numeric for each in lists)
    if not lists or (named and not layout and not are_places and not are_names):
        return None
    draft.take(lists)
    ranks = draft.marks or [
        c for c in draft.of_role("rank", "index", fit=Fit.SYNONYM) if c.is_numeric
    ]
    names = set().union(*(column.words | ({*column.filled} & _NO_NAME) for column in lists))
    marks: dict[str, Any] = {"not_ranked": sorted(names & _NO_NAME), "tie_mark": _tie_mark(names)}
    if layout == "name-rows" if layout else _is_by_row(draft, lists, are_places, ranks):
        find_respondents(draft)
        lists = sorted(lists, key=lambda column: _place(column.label)[1]) if are_places else lists
        parts: list[Part] = [{"item": [c.index], "rank": str(n)} for n, c in enumerate(lists, 1)]
        if all(re.search("(?i)choice|pref", each.written or each.label) for each in lists):
            marks["unlisted"] = "last"  # a choice is made from all the candidates
        return draft.spec("name-rows", parts, row_is_list=True, **marks)
    draft.assign("score" if draft.options.score else "rank", ranks[:1])
    return draft.spec("name-columns", heading_parts(draft, lists, "item"), **marks)


def _place(label: str) -> tuple[str, int]:
    """The question and the place that a heading such as `Mayor choice 3 (55)` names; else 0."""
    parts = words(re.sub(r"\(\d+\)$", "", label))
    at = [
        n for n, word in enumerate(parts) if word in _PLACES or (word.isdecimal() and len(word) < 4)
    ]
    beside = [n for n in at if any(map(_PLACE_WORD.fullmatch, parts[max(n - 2, 0) : n + 2]))]
    for n in (beside or at)[-1:]:
        rest = [
            w
            for w in parts[:n] + parts[n + 1 :]
            if not _PLACE_WORD.fullmatch(w) and not _FILLER.fullmatch(w)
        ]
        if beside or not rest:
            return " ".join(rest), _PLACES.get(parts[n]) or int(parts[n])
    return "", 0


def _places(draft: Draft) -> list[Column]:
    """`1st choice`, `2nd choice` and so on."""
    questions = defaultdict(list)
    for column in draft.free if draft.options.layout != "name-columns" else ():
        if not column.is_numeric or re.search(
            r"(?i)choice|pick|pref|1st|2nd|3rd|\dth", column.label
        ):
            stem, place = _place(column.label)
            if place:
                questions[column.question, stem].append(column)
    found = [each for each in questions.values() if len(each) > 1 and each[0].words]
    if len(found) > 1:
        answers = (draft.answer("item", *columns) for columns in found)
        raise Question(f"there are {len(found)} questions with ranked choices", answers)
    return found[0] if found else []


def _lists(draft: Draft) -> list[Column]:
    """Columns that draw on the same names, without the labels in front of them."""
    texts, layout = (
        [c for c in draft.texts() if not c.means("source", "name")],
        draft.options.layout,
    )
    has_header = draft.table.has_header
    if not layout:
        if draft.of_role("item", fit=Fit.SYNONYM) or draft.marks or len(draft.numeric()) > 1:
            return []
        if len(texts) > 1 and all(
            c.role == "expert" or (len(c.cells) == 1 and not has_header) for c in texts
        ):
            return texts
        if draft.of_role("score") or not (
            share_names(texts) or (len(texts) > 8 and not has_header)
        ):
            return []
    uses = Counter(name for column in texts for name in column.words)
    shared = [n for n, c in enumerate(texts) if any(uses[name] > 1 for name in c.words)]
    labels = texts[: shared[0]] if shared else []
    if (
        has_header
        and not layout
        and (apart := [c for n, c in enumerate(texts) if n > shared[0] and n not in shared])
    ):
        answers = [draft.answer("ignore", *apart), {"layout": "name-columns"}]
        raise Question(f"no other column has any name of {titles(apart)}", answers)
    people = [column for column in labels if len(column.words) == len(column.cells)]
    if labels == people == texts[:1] and "expert" not in draft.keys and layout != "name-columns":
        return texts[1:]
    if labels and not layout:
        answers = [
            draft.answer("ignore", *labels) | {"layout": "name-rows"},
            {"layout": "name-rows"},
        ]
        if people and "expert" not in draft.keys:
            rest = [column for column in labels if column is not people[-1]]
            answers[0] |= draft.answer("expert", people[-1]) | draft.answer("ignore", *rest)
        answers += [{"layout": "name-columns"}] * (len(texts) < 100)
        raise Question(f"{titles(labels)} may hold labels and no items", answers)
    return texts or [each for each in draft.numeric() if not each.means("rank")]


def _is_by_row(draft: Draft, lists: list[Column], are_places: bool, ranks: list[Column]) -> bool:
    down = [column.sample for column in lists]
    by_column, by_row = _have_no_repeats(down), _have_no_repeats(zip(*down, strict=True))
    if are_places:
        return not (by_column and any(column.role == "rank" for column in ranks))
    has_experts = "expert" in draft.keys
    if not draft.table.has_header:
        has_labels = has_experts or any(each.is_text for each in draft.free[:1])
        if not ranks and by_row == by_column and len(down[0]) > 1 and not has_labels:
            answers = ({"layout": layout} for layout in ("name-rows", "name-columns"))
            raise Question("these names could be read across or down", answers)
        return not ranks and (by_row or has_labels)
    stems = {re.sub(r"\d+$", "", column.label) for column in lists}
    is_series = len(stems) == 1 and lists[0].role not in ("expert", "source", "period")
    is_open = is_series or draft.items or not any(_have_no_repeats([names]) for names in down)
    is_across = has_experts or bool(by_row and not by_column and not ranks and is_open)
    if is_across and not (draft.items or is_series):
        answers = (
            draft.answer("item", *order) | {"layout": "name-rows"} for order in (lists, lists[::-1])
        )
        cause = f"the order of the columns {titles(lists)} is not clear"
        raise Question(cause, [{"layout": "name-columns"}, *answers][has_experts:])
    return is_across


def _have_no_repeats(lists: Iterable[Iterable[str]]) -> bool:
    """Most, so that one mistake is reported as such and does not hide the layout."""
    filled = [
        [name for name in names if name and name.casefold() not in _NO_NAME] for names in lists
    ]
    return 3 * sum(len(set(names)) == len(names) for names in filled) >= 2 * len(filled)


def _tie_mark(names: set[str]) -> str | None:
    """The mark of `Ona|Pim`, if all that it joins are names elsewhere."""
    for mark in _TIE_MARKS:
        joined = [name for name in names if mark in name and not is_number(name)]
        if joined and all(part.strip() in names for name in joined for part in name.split(mark)):
            return mark
    return None
