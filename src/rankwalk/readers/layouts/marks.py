"""Find the columns of ranks or scores."""

import re
from typing import NamedTuple

from rankwalk.errors import InputError
from rankwalk.readers.grid import Column
from rankwalk.readers.layouts.columns import Columns, titles
from rankwalk.readers.layouts.shapes import Likeness, likeness
from rankwalk.readers.words import BARE_NUMBER, Fit, higher_is_better, key

_EITHER_WAY = ("value", "rating", "grade")  # if they hold 1, 2, 3, then 1 may well be the best
_NUMBERING = ("", "#", "no", "no.", "nr", "nr.")


class Marks(NamedTuple):
    columns: list[Column]
    are_scores: bool = False
    are_known: bool = True  # or only numbers, which have yet to prove to be ranks


def find_marks(columns: Columns, has_items: bool, is_truth: bool) -> Marks:
    if columns.marks:
        return Marks(columns.marks, are_scores=bool(columns.options.score))
    values = [each for each in columns.free if key(each.label) in ("value", BARE_NUMBER)]
    if is_truth and values:
        return Marks(values[:1], are_scores=True)
    marks = _by_name(columns) if has_items else None
    marks = marks or _by_contents(columns, has_items)
    for column in marks.columns[:1]:
        if (stated := higher_is_better(" ".join((column.label, *column.names)))) is not None:
            return Marks(marks.columns, are_scores=stated)
        if key(column.label) in _EITHER_WAY and not is_truth and _holds_ranks(columns, column):
            name = titles([column])
            cure = f"add --rank {name} if lower is better, or --score {name} if higher is"
            raise InputError(f"the numbers in column {name} may be ranks or scores; {cure}")
    return marks


def _by_name(columns: Columns) -> Marks | None:
    for role in ("rank", "score"):
        called = columns.of_role(role)
        own = [each for each in called if each.meaning.fit == Fit.OWN and each.cells.count()]
        if len(own) == 1 and ("expert" in columns.keys or len(columns.free) == 1):
            return Marks(own, are_scores=role == "score")
        if called := [each for each in called if each in own or each.is_numeric]:
            return Marks(_unrivalled(columns, called, role), are_scores=role == "score")
    return None


def _unrivalled(columns: Columns, called: list[Column], role: str) -> list[Column]:
    """The one column with the best name, or several alike if the file has no other numbers."""
    fit = called[0].meaning.fit
    best = [each for each in called if each.meaning.fit == fit]
    others = [each for each in columns.numeric() if each not in best]
    rivals = [
        each
        for each in others
        if each.role == role or (each.role != "score" and _holds_ranks(columns, each))
    ]
    # One more column of ranks is usually last week's; beside a doubtful name, it may be the list.
    if len(best) == 1 and len(rivals) <= ((role == "rank" and fit < Fit.LOOSE) or fit == Fit.OWN):
        return best
    labels = {key(each.label) for each in best}
    are_alike = fit == Fit.LOOSE and len(labels) == len(best) and not others
    if are_alike and "expert" not in columns.keys and not re.search(r"\d{4}", " ".join(labels)):
        return best
    flag = "rank" if any(each.role != "score" for each in best + rivals) else "score"
    raise InputError(
        f"{titles(best + rivals)} could each be the ranking; name one with --rank or --score, "
        f"or repeat --{flag} for each expert's column"
    )


def _by_contents(columns: Columns, has_items: bool) -> Marks:
    numeric = [each for each in columns.numeric() if not each.means("weight")]
    if numeric or not has_items:
        return Marks(numeric, are_known=False)
    # Words or blanks where the ranks should be are a fault, and no reason to go by row order.
    for column in columns.of_role("rank", "score", fit=Fit.SYNONYM):
        return Marks([column], are_scores=column.role == "score")
    for column in columns.of_role("weight"):
        stated = set(zip(columns.lists_of_sample(), column.sample, strict=True))
        if len(set(column.filled)) > 1 and len(stated) > len(dict(stated)):
            return Marks([column], are_known=False)
    numbering = [each for each in columns.of_role("index") if key(each.label) in _NUMBERING]
    return Marks([each for each in numbering if _holds_ranks(columns, each)][:1])


def _holds_ranks(columns: Columns, column: Column) -> bool:
    return likeness(columns.numbers([column]).T) > Likeness.NONE
