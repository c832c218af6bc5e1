"""One row an expert and one column an item, with marks in the cells, as surveys export."""

from collections import defaultdict
from statistics import mode

import numpy as np

from rankwalk.errors import InputError
from rankwalk.readers.grid import HEAD, Floats
from rankwalk.readers.infer.columns import Column, likeness, titles
from rankwalk.readers.infer.draft import Draft
from rankwalk.readers.infer.items import item_candidates
from rankwalk.readers.infer.layouts.item_rows import headings
from rankwalk.readers.infer.marks import levels_of
from rankwalk.readers.infer.owners import find_respondents
from rankwalk.readers.spec import Part, Question, Spec
from rankwalk.readers.words import Fit, words

_OFFERED = 8


def propose(draft: Draft) -> Spec | None:
    layout, named = draft.options.layout, draft.items
    if layout not in (None, "rank-rows"):
        return None
    if named:
        are_ranks = len(named) > 1 and not draft.marks and not any(each.is_text for each in named)
        return _spec(draft, named) if layout or are_ranks else None
    if draft.of_role("item", fit=Fit.OWN) and not layout:
        return None
    is_survey = bool(layout) or _is_survey(draft)
    if draft.marks:
        is_across = (
            is_survey
            or not item_candidates(draft)
            or _across(draft.marks) > _down(draft, draft.marks)
        )
        return _spec(draft, draft.marks) if layout or (len(draft.marks) > 1 and is_across) else None
    if is_survey and (found := _ranked_question(draft)):
        _ask_about_strays(draft, found)
        return _spec(draft, found)
    numeric = draft.numeric()
    if len(numeric) < 2 or not draft.table.has_header:
        if layout:
            raise InputError(
                f"there are no named columns of ranks for this layout; {draft.overview()}"
            )
        return None
    items = [] if layout else item_candidates(draft)
    if any(each.role == "item" for each in items) or (
        items and draft.of_role("rank", "score", fit=Fit.SYNONYM)
    ):
        return None
    across = _across(numeric)
    if is_survey or not items:
        if not across:
            raise _not_ranks(draft, numeric)
    elif across == (down := _down(draft, numeric)) > 0:
        answers = ({"layout": layout} for layout in ("rank-columns", "rank-rows"))
        raise Question("these ranks could be read down or across", answers)
    elif across <= down:
        return None
    _ask_about_strays(draft, numeric)
    return _spec(draft, numeric)


def _is_survey(draft: Draft) -> bool:
    """Whether each row seems to be one person's answers."""
    if "expert" in draft.keys:
        return draft.repeats() < 0.3 * len(draft.table.rows)
    return bool(draft.of_role("survey", fit=Fit.SYNONYM)) and not draft.of_role(
        "item", fit=Fit.SYNONYM
    )


def _rows(columns: list[Column]) -> Floats:
    return np.column_stack([column.numbers[:HEAD] for column in columns])


def _across(columns: list[Column]) -> int:
    rows = _rows(columns)
    return 0 if (rows > len(columns)).any() else likeness(rows)


def _down(draft: Draft, columns: list[Column]) -> int:
    return likeness(numbers for column in columns for numbers in draft.lists(column))


def _questions(columns: list[Column]) -> list[list[Column]]:
    found = defaultdict(list)
    for column in columns:
        found[column.question].append(column)
    return [each for each in found.values() if len(each) > 1]


def _ranked_question(draft: Draft) -> list[Column]:
    """The columns that each respondent ranks, even one called `Brand` or `Value`."""
    numeric = [
        each for each in draft.free if each.is_numeric and not each.means("index", "id", "survey")
    ]
    ranked = [each for each in _questions(numeric) if _across(each) == 2]
    if len(ranked) > 1:
        answers = (draft.answer("item", *columns) for columns in ranked[:_OFFERED])
        raise Question(f"this survey has {len(ranked)} questions with ranks", answers)
    if ranked and len(ranked[0]) == 2 and draft.of_role("rank"):
        return []
    if ranked and (others := [each for each in numeric if each not in ranked[0]]):
        draft.table.notes.append(f"not part of the ranked question, so left out: {titles(others)}")
    return ranked[0] if ranked else []


def _ask_about_strays(draft: Draft, columns: list[Column]) -> None:
    """A column that alone causes every tie and gap may be no item, unless a question says so."""
    rows = _rows(columns)
    if columns[0].question or len(columns) < 3 or len(rows) < 2 or all(map(_counts_up, rows)):
        return
    for n, column in enumerate(columns):
        if all(_counts_up(np.delete(row, n)) for row in rows):
            answers = [draft.answer("ignore", column), draft.answer("item", *columns)]
            raise Question(f"the rows count 1, 2, 3 only without {titles([column])}", answers)


def _counts_up(row: Floats) -> bool:
    ranks = np.sort(row[~np.isnan(row)])
    return np.array_equal(ranks, np.arange(len(ranks)) + 1)


def _not_ranks(draft: Draft, numeric: list[Column]) -> Question:
    """Offer each question, and the columns among them that are alike or small enough for ranks."""
    answers = []
    for columns in _questions(numeric)[:_OFFERED] or [numeric]:
        answers += [draft.answer("score", *c) | {"layout": "rank-rows"} for c in _alike(columns)]
        small = [c for c in columns if not (c.numbers > len(columns)).any() and c.role != "fact"]
        if 1 < len(small) < len(columns):
            answers.append(draft.answer("item" if _across(small) else "score", *small))
        answers += [
            draft.answer(role, *columns) | {"layout": "rank-rows"} for role in ("score", "rank")
        ]
    return Question(f"the numbers in {titles(numeric)} are not plainly ranks", answers)


def _alike(columns: list[Column]) -> list[list[Column]]:
    """Most of the columns, if their headings begin alike or their marks fit one usual scale."""
    start = mode(words(c.label)[:1] for c in columns)
    groups = [[c for c in columns if words(c.label)[:1] == start]]
    groups += [[c for c in columns if not (c.numbers > top).any()] for top in (10, 5)]
    return [each for each in groups if len(each) < len(columns) < 2 * len(each)]


def _spec(draft: Draft, columns: list[Column]) -> Spec:
    draft.take(columns)
    levels = levels_of(draft, columns)
    role = "score" if draft.options.score or levels else "rank"
    # In Qualtrics, what each respondent wrote for `Other` is in a column of its own.
    written = {each.written.removesuffix("_TEXT"): each for each in draft.free if each.written}
    parts: list[Part] = [
        {"item": [written[c.written].index] if c.written in written else name, role: [c.index]}
        for c, name in zip(columns, headings(columns), strict=True)
    ]
    find_respondents(draft)
    return draft.spec("rank-rows", parts, row_is_list=True, levels=levels)
