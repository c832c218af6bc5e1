"""Find the columns of ranks or scores. A heading proposes, and the values must bear it out."""

import re
from typing import NamedTuple

import numpy as np

from rankwalk.readers.infer.columns import Column, could_be_ranks, likeness, titles
from rankwalk.readers.infer.draft import Draft
from rankwalk.readers.numbers import plain
from rankwalk.readers.spec import Answer, Question
from rankwalk.readers.words import BARE_NUMBER, SCALES, Fit, is_criterion, key, words

_EITHER_WAY = ("value", "rating", "grade")  # if they hold 1, 2, 3, then 1 may well be the best
_NUMBERING = ("", "#", "no", "no.", "nr", "nr.", "pick")
_TOP_MARK = 10  # criteria are marked on small scales; larger numbers may be amounts
_OFFERED = 6


class Marks(NamedTuple):
    columns: list[Column]
    role: str = "rank"


def find_marks(draft: Draft) -> Marks:
    """No columns if the order of the rows is all there is."""
    if draft.marks:
        return Marks(draft.marks, "score" if draft.options.score else "rank")
    values = [each for each in draft.free if key(each.label) in ("value", BARE_NUMBER)]
    if draft.as_truth and values:
        return Marks(values[:1], "score")
    for role in ("rank", "score"):
        if called := [each for each in draft.of_role(role) if _holds_marks(draft, each)]:
            return _by_heading(draft, called, role)
    numeric = [each for each in draft.numeric() if not each.means("weight")]
    return _by_values(draft, numeric) if numeric else _without_numbers(draft)


def levels_of(draft: Draft, columns: list[Column]) -> dict[str, float]:
    """The value of each word, by the setting or by a known scale, if the columns hold words."""
    if draft.options.levels:
        return _levels(draft.options.levels)
    if any(column.is_numeric for column in columns):
        return {}
    used = {plain(word) for column in columns for word in column.words}
    used -= set(map(plain, draft.options.names("not_ranked")))
    scales = map(_levels, SCALES)
    return next((each for each in scales if 3 * len(used & each.keys()) >= 2 * len(used) > 0), {})


def are_computed(columns: list[Column]) -> bool:
    """Programs write ranks as 1.0, 2.0, and give 1 to the smallest value as often as to the best.

    pandas also writes whole numbers so in a column with blanks, such as a short list leaves.
    """
    are_floats = all(all(re.search(r"\.\d+$", cell) for cell in c.words) for c in columns)
    return are_floats and any(np.isnan(column.numbers).mean() <= 1 / 4 for column in columns)


def _levels(order: str) -> dict[str, float]:
    tiers = enumerate(reversed(order.split(">")), 1)
    return {plain(word): float(level) for level, tier in tiers for word in tier.split("=")}


def _by_heading(draft: Draft, called: list[Column], role: str) -> Marks:
    column, fit = called[0], called[0].meaning.fit
    best = [each for each in called if each.meaning.fit == fit]
    others = [each for each in draft.numeric() if each not in best and not each.means("weight")]
    unknown = [each for each in others if each.role != "fact"]
    stated = column.directions
    labels = {key(each.label) for each in best}
    if len(best) > 1:  # `ada rank` and `bo rank`, but not `2025 rank` and `2026 rank`
        are_alike = len(labels) == len(best) and not re.search(r"\d{4}", " ".join(labels))
        is_contested = fit < Fit.LOOSE or not are_alike or bool(unknown)
    else:
        is_contested = _has_rivals(draft, column, unknown)
    if is_contested or (not stated and _may_go_either_way(draft, best)):
        raise _which(draft, best + others)
    return Marks(best, *stated) if len(stated) == 1 else Marks(best, role)


def _has_rivals(draft: Draft, column: Column, others: list[Column]) -> bool:
    role, fit = column.role or "", column.meaning.fit
    if role == "score" and fit == Fit.LOOSE:
        return bool(others)
    if "expert" in draft.keys and fit < Fit.LOOSE:
        return fit > Fit.OWN and any(each.means(role) for each in others)
    rivals = [each for each in others if each.role == role or _looks_ranked(draft, each)]
    is_lesser = len(rivals) == 1 and rivals[0].role == role and rivals[0].meaning.fit > fit
    return bool(rivals) and not is_lesser  # as `Sector rank` is beside `Rank`


def _may_go_either_way(draft: Draft, columns: list[Column]) -> bool:
    """Whether the values leave the direction that the heading gives in doubt."""
    column = columns[0]
    is_derived = "expert" not in draft.keys and column.is_numeric and are_computed(columns)
    if column.role == "score":
        may_rank = key(column.label) in _EITHER_WAY or (is_derived and len(column.words) > 3)
        return may_rank and not draft.as_truth and _holds_ranks(draft, column)
    if {"rank", "ranking"} & set(words(column.label)) or not column.is_numeric:
        return is_derived and column.meaning.fit == Fit.LOOSE  # such as apply's `growth_rank`
    return not ((column.numbers <= 1).any() and could_be_ranks(column.numbers + 1))


def _by_values(draft: Draft, numeric: list[Column]) -> Marks:
    if len(numeric) == 1 == len(stated := numeric[0].directions):
        return Marks(numeric, *stated)
    numbers = np.concatenate([column.numbers for column in numeric])
    is_plain = not any(each.means("summary", "fact") for each in numeric)
    ranked = [each for each in numeric if _holds_ranks(draft, each)]
    if is_plain and ranked == numeric and could_be_ranks(numbers):
        # An excerpt has ranks beyond its length, but one column alone is too little to show that.
        excerpts = [np.nanmax(each.numbers) for each in ranked if len(ranked) > 1]
        highest = max([2 * len(draft.table.rows), *excerpts])
        is_named = draft.table.has_header or len(numeric) == 1
        if is_named and np.nanmax(numbers) <= highest and not are_computed(numeric):
            return Marks(numeric)
    weighted = set(map(key, draft.options.criterion_weights))
    are_criteria = all(is_criterion(c.label) or key(c.label) in weighted for c in numeric)
    are_small = not ((numbers < 0) | (numbers > _TOP_MARK)).any()
    if are_criteria and "expert" in draft.keys and len(numeric) > 1 and are_small and not ranked:
        return Marks(numeric, "score")
    raise _which(draft, numeric)


def _without_numbers(draft: Draft) -> Marks:
    """Words or blanks where the marks should be are no reason to go by the order of the rows."""
    if called := draft.of_role("rank", "score", fit=Fit.SYNONYM):
        return Marks(called[:1], called[0].role or "rank")
    if worded := [
        each for each in draft.texts() if len(each.words) > 1 and levels_of(draft, [each])
    ]:
        answers = [draft.answer("score", *worded), draft.answer("ignore", *worded)]
        raise Question(f"the words in {titles(worded)} may be opinions", answers)
    weights = [each for each in draft.of_role("weight") if draft.repeats(each) < draft.repeats()]
    if weights and weights[0].is_numeric:
        return _by_values(draft, weights[:1])
    numbering = [
        c for c in draft.of_role("index", "item") if key(c.label) in _NUMBERING and c.is_numeric
    ]
    return Marks([each for each in numbering if _holds_ranks(draft, each)][:1])


def _holds_marks(draft: Draft, column: Column) -> bool:
    if column.is_numeric or (column.meaning.fit == Fit.OWN and column.words):
        return True
    return column.role == "score" and bool(levels_of(draft, [column]))


def _looks_ranked(draft: Draft, column: Column) -> bool:
    return column.role != "score" and _holds_ranks(draft, column)


def _holds_ranks(draft: Draft, column: Column) -> bool:
    return likeness(draft.lists(column)) > 0


def _which(draft: Draft, columns: list[Column]) -> Question:
    """The question which of these columns count, and which way round."""
    if len(columns) == 1:
        cause = f"the numbers in {titles(columns)} may be ranks or scores"
        roles = ("score", "rank", "ignore")[: 2 if columns[0].role in ("rank", "score") else 3]
        return Question(cause, (draft.answer(role, *columns) for role in roles))
    opinions = [each for each in columns if each.role not in ("summary", "fact")] or columns
    ranks = [each for each in opinions if each.role == "rank" or _looks_ranked(draft, each)]
    is_named = any(each.role in ("rank", "score") for each in opinions)
    groups = [("score", opinions)] * are_computed(opinions)
    criteria = [each for each in opinions if is_criterion(each.label)]
    groups += [("score", criteria)] * (not is_named and len(criteria) < len(opinions))
    groups.append(("rank", [each for each in ranks if not each.means("rank")]))
    if draft.table.has_header:
        are_alike = not is_named and len(ranks) < len(opinions)
        groups += [("score", opinions)] * are_alike
        groups.append(("score", [each for each in opinions if each not in ranks]))
        groups += [("rank", opinions)] * are_alike
    answers = [_all_of(draft, role, group) for role, group in groups if len(group) > 1]
    if answers and not (is_named or ranks or draft.options.layout or "expert" in draft.keys):
        answers.append(answers[0] | {"layout": "rank-rows"})
    totals = [each for each in columns if key(each.label) == "total" and each not in opinions]
    by_doubt = sorted(
        opinions + totals, key=lambda c: (c.role != "rank", c.role != "score", c.meaning.fit)
    )
    for column in by_doubt[:_OFFERED]:
        roles = ("rank", "score") if column in ranks else ("score", "rank")
        is_plain = (
            column.role in ("score", "summary") or _holds_ranks(draft, column) or len(opinions) > 3
        )
        own = [draft.answer(role, column) for role in roles[: 2 - is_plain]]
        is_first = (
            column is columns[0] and column.role == "rank" and sum(not c.role for c in ranks) < 3
        )
        answers = own[:is_first] + answers + own[is_first:]
    if not ranks and not is_named and len(columns) < _OFFERED:
        answers.append(draft.answer("ignore", *columns))
    return Question(f"{titles(columns)} could each hold the opinions", answers)


def _all_of(draft: Draft, role: str, group: list[Column]) -> Answer:
    rest = [each for each in draft.numeric() if each not in group]
    if len(rest) + 1 < len(group):
        return {role: ["*"]} | (draft.answer("ignore", *rest) if rest else {})
    return draft.answer(role, *group)
