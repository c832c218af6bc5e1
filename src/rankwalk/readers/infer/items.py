"""Find the column that names the items, where the user named none."""

import re
from itertools import pairwise

import numpy as np

from rankwalk.errors import InputError
from rankwalk.readers.infer.columns import Column, share_names, titles
from rankwalk.readers.infer.draft import Draft
from rankwalk.readers.spec import Question
from rankwalk.readers.words import Fit, key

_AFFILIATION = re.compile(r"(?i)team|country|city|brand|school")
_OFFERED = 4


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


def find_items(draft: Draft, candidates: list[Column]) -> list[Column]:
    """One of the candidates, or a first and a last name."""
    if not candidates:
        raise InputError(f"there is no item column; name it with --item ({draft.overview()})")
    best = candidates[0]
    by_label = {key(column.label).replace(" ", ""): column for column in draft.free}
    first, last = by_label.get("firstname"), by_label.get("lastname", by_label.get("surname"))
    if first and last and not (best.role == "item" and _names_each_row(draft, best)):
        return [first, last]
    alike = [each for each in candidates[1:] if share_names([best, each])]
    if alike and draft.repeats(best):  # such as `from_country` and `to_country`
        return _only_one(draft, [best, *alike])
    if best.role not in ("item", "name"):
        return _only_one(draft, candidates)
    if _is_numbering(best) and not draft.marks and not draft.of_role("rank", "score"):
        return _only_one(draft, [*(c for c in draft.texts() if not draft.repeats(c)), best])
    return [best]


def find_other_name(draft: Draft, candidates: list[Column]) -> None:
    """A company beside its ticker, by which other files may call the item."""
    names = [c for c in candidates if c in draft.free and c.means("item", "name") and c.is_text]
    draft.assign("other_name", [each for each in names if _names_each_row(draft, each)][:1])


def _only_one(draft: Draft, candidates: list[Column]) -> list[Column]:
    """The only candidate, or the only one without repeats; else a question."""
    table, distinct = draft.table, [each for each in candidates if not draft.repeats(each)]
    # With no number and no known word, the first row may be an item and no header.
    is_bare = not any(column.role or column.is_numeric for column in table.columns)
    is_doubtful = is_bare and table.has_header and draft.options.header is None
    if not is_doubtful and 1 in (len(candidates), len(distinct)):
        return distinct or candidates
    most = max(len(column.words) for column in candidates)
    likely = distinct or [each for each in candidates if 2 * len(each.words) >= most]
    answers = [draft.answer("item", column) for column in likely[:_OFFERED]]
    for pair in pairwise([] if distinct else candidates):  # first and last names
        if not draft.repeats(*pair) and not share_names([*pair]):
            answers.insert(0, draft.answer("item", *pair))
            break
    if is_doubtful:
        answers += [{"header": 0}, {"layout": "name-columns"}]
    raise Question(f"{titles(candidates)} could each name the items", answers)


def _names_each_row(draft: Draft, column: Column) -> bool:
    return not draft.repeats(column) and not _AFFILIATION.search(column.label)


def _is_numbering(column: Column) -> bool:
    """Whether a column such as `Pick` only counts from 1, and so names nothing."""
    if not column.is_numeric or column.meaning.fit == Fit.OWN:
        return False
    return bool(1 in column.numbers and np.nanmax(column.numbers) <= len(column.numbers))
