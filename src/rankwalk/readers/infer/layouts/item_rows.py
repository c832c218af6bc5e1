"""One row an item. Its marks are in one column (`long`), or in one for each expert or criterion."""

import re
from itertools import pairwise

import numpy as np

from rankwalk.errors import InputError
from rankwalk.readers.infer.columns import Column, share_names, titles
from rankwalk.readers.infer.draft import Draft
from rankwalk.readers.infer.marks import find_marks, levels_of
from rankwalk.readers.infer.owners import check_ranks, find_confidence, split_lists
from rankwalk.readers.messages import quoted
from rankwalk.readers.numbers import is_number
from rankwalk.readers.spec import Answer, Part, Question, Spec
from rankwalk.readers.words import SIDES, Fit, key

_AFFILIATION = re.compile(r"(?i)team|country|city|brand|school")
_ROLE_WORD = re.compile(
    r"(?i)^(?:rank(?:ing)?|score)[ _.:-]+|(?:'s)?[ _.(-]{1,3}(?:rank(?:ing)?|score)\)?$"
)
_OFFERED = 4


def propose(draft: Draft) -> Spec:
    candidates = [] if draft.items else item_candidates(draft)
    if side_by_side := _side_by_side(draft, candidates):
        return side_by_side
    items = draft.take(draft.items or _items(draft, candidates))
    split_lists(draft, items)
    columns, role = find_marks(draft)
    draft.take(columns)
    levels = levels_of(draft, columns) if columns else {}
    role = "score" if levels else role
    if len(columns) == 1 and role == "rank":
        check_ranks(draft, items, columns[0])
        draft.assign(
            "score",
            [
                c
                for c in draft.of_role("score", fit=Fit.OWN)
                if c.words and all(map(is_number, c.words))
            ],
        )
    if len(columns) > 1 and draft.options.layout == "long":
        raise InputError(f"{titles(columns)} each hold numbers; name one with --rank or --score")
    _ask_about_sides(draft, columns, role)
    find_confidence(draft)
    if not draft.as_truth and len(items) == 1:  # a company beside its ticker
        names = [
            c
            for c in candidates
            if c in draft.free and c.means("item", "name") and not _AFFILIATION.search(c.label)
        ]
        draft.assign("other_name", [c for c in names if c.is_text and not draft.repeats(c)][:1])
    draft.assign("item", items)
    if len(columns) > 1:
        return draft.spec("rank-columns", heading_parts(draft, columns, role), levels=levels)
    return draft.spec("long", [{role: [columns[0].index]} if columns else {}], levels=levels)


def item_candidates(draft: Draft) -> list[Column]:
    """The columns that may name the items, the likeliest first."""
    called = draft.of_role("item", fit=Fit.OWN) or [
        c
        for c in draft.of_role("item", "name")
        if c.is_text or (c.words and c.means("item", "name"))
    ]
    if len(called) < 2:
        unknown = [each for each in draft.texts() if not each.means("rank", "score")]
        return called or unknown or draft.of_role("id")
    repeats = {column: draft.repeats(column) / len(column.cells) for column in called}

    def doubt(column: Column) -> tuple[int, ...]:
        """A ticker beats a name, which beats the team or country that goes with the name."""
        is_name = column.role == "name"
        is_person = is_name and (all(repeats.values()) or not column.means("name"))
        kind = 1 if is_name else 2 * bool(_AFFILIATION.search(column.label))
        return repeats[column] > 1 / 3, is_person, _is_numbering(column), repeats[column] > 0, kind

    return sorted(called, key=doubt)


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


def _is_numbering(column: Column) -> bool:
    """Whether a column such as `Pick` only counts from 1, and so names nothing."""
    if not column.is_numeric or column.meaning.fit == Fit.OWN:
        return False
    return bool(1 in column.numbers and np.nanmax(column.numbers) <= len(column.numbers))


def _items(draft: Draft, candidates: list[Column]) -> list[Column]:
    by_label = {key(column.label).replace(" ", ""): column for column in draft.free}
    first, last = by_label.get("firstname"), by_label.get("lastname", by_label.get("surname"))
    if (
        first
        and last
        and not (
            candidates[0].role == "item"
            and not draft.repeats(candidates[0])
            and not _AFFILIATION.search(candidates[0].label)
        )
    ):
        return [first, last]
    if not candidates:
        raise InputError(f"there is no item column; name it with --item ({draft.overview()})")
    best, has_header = candidates[0], draft.table.has_header
    if len(
        alike := [each for each in candidates if each is best or share_names([best, each])]
    ) > 1 and draft.repeats(best):
        candidates = alike  # such as `from_country` and `to_country`
    elif best.role in ("item", "name"):
        others = [each for each in draft.texts() if each is not best and not draft.repeats(each)]
        if not (others and _is_numbering(best)) or draft.marks or draft.of_role("rank", "score"):
            return [best]
        candidates = [*others, best]
    # With no number and no known word, the first row may be an item and no header.
    is_bare = not any(column.role or column.is_numeric for column in draft.table.columns)
    distinct = [column for column in candidates if not draft.repeats(column)]
    is_doubtful = is_bare and has_header and draft.options.header is None
    if not is_doubtful and 1 in (len(candidates), len(distinct)):
        return distinct or candidates
    most = max(len(column.words) for column in candidates)
    likely = [each for each in candidates if 2 * len(each.words) >= most][:_OFFERED]
    answers: list[Answer] = [
        draft.answer("item", column) for column in distinct[:_OFFERED] or likely
    ]
    if not distinct:  # first and last names
        pairs = [
            pair
            for pair in pairwise(candidates)
            if not draft.repeats(*pair) and not share_names([*pair])
        ]
        answers = [draft.answer("item", *pair) for pair in pairs[:1]] + answers
    if is_doubtful:
        answers += [{"header": 0}, {"layout": "name-columns"}]
    raise Question(f"{titles(candidates)} could each name the items", answers)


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
    for column in draft.texts():
        is_side = column.words <= SIDES.keys() and (
            "short" in column.words or key(column.label) == "side"
        )
        if is_side and "side" not in draft.keys:
            is_short = np.array([SIDES.get(cell.casefold(), 1) < 0 for cell in column.sample])
            order = (
                marks[0].numbers[: len(is_short)] * (1 if role == "rank" else -1) if marks else None
            )
            if (
                order is None
                or is_short.all()
                or not order[is_short].min(initial=np.inf) > order[~is_short].max()
            ):
                answers = (draft.answer(each, column) for each in ("side", "ignore"))
                raise Question(f"{titles([column])} marks some items as shorts", answers)
