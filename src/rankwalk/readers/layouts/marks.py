"""Find the columns of ranks or scores, where the user named none."""

import re
from typing import NamedTuple

from rankwalk.errors import InputError
from rankwalk.readers.formats.nested import NUMBER
from rankwalk.readers.grid import Column
from rankwalk.readers.layouts import shapes
from rankwalk.readers.layouts.columns import Columns, titles
from rankwalk.readers.words import Fit, key


class Marks(NamedTuple):
    columns: list[Column]
    are_scores: bool = False
    are_known: bool = True  # or only numbers, which have yet to prove to be ranks


def find_marks(columns: Columns, has_items: bool, is_truth: bool) -> Marks:
    values = [each for each in columns.free if key(each.label) in ("value", NUMBER)]
    if is_truth and values:
        return Marks(values[:1], are_scores=True)
    if has_items:
        for role in ("rank", "score"):
            if found := _called(columns, role):
                _refuse_values_like_ranks(columns, [each for each in found if each in values])
                return Marks(found, are_scores=role == "score")
    numeric = [each for each in columns.numeric() if each.role != "weight" or each.question]
    if numeric or not has_items:
        return Marks(numeric, are_known=False)
    # Words or blanks where the ranks should be are a fault, and no reason to go by row order.
    for column in columns.of_role("rank", "score", fit=Fit.SYNONYM):
        return Marks([column], are_scores=column.role == "score")
    weights = [each for each in columns.of_role("weight") if len(set(each.filled)) > 1]
    if weights and weights[0].is_numeric and "expert" not in columns.keys:
        return Marks(weights[:1], are_known=False)
    numbering = [each for each in columns.of_role("index", fit=Fit.SYNONYM) if each.is_numeric]
    return Marks(
        [each for each in numbering if each.label in ("#", "No", "No.", "Nr", "Nr.")][:1],
        are_known=False,
    )


def _called(columns: Columns, role: str) -> list[Column]:
    """The one column with such a name, or several if the file has nothing else."""
    called = columns.of_role(role)
    own = [each for each in called if each.meaning.fit == Fit.OWN and each.cells.count()]
    if len(own) == 1 and ("expert" in columns.keys or len(columns.free) == 1):
        return own
    called = [each for each in called if each in own or each.is_numeric]
    if not called:
        return []
    best = [each for each in called if each.meaning.fit == called[0].meaning.fit]
    others = [each for each in columns.numeric() if each not in best]
    rivals = [each for each in others if each.role == role or _holds_ranks(each)]
    if len(best) == 1 and len(rivals) < (
        1 if best[0].meaning.fit == Fit.LOOSE and role == "score" else 2
    ):
        return best
    labels = {key(each.label) for each in best}
    are_alike = best[0].meaning.fit == Fit.LOOSE and len(labels) == len(best) and not others
    if are_alike and "expert" not in columns.keys and not re.search(r"\d{4}", " ".join(labels)):
        return best
    raise InputError(
        f"{titles(best + rivals)} could each be the ranking; name one with --{role}, "
        "or repeat that flag for each expert's column"
    )


def _holds_ranks(column: Column) -> bool:
    if column.role == "score":
        return False
    return shapes.is_ranking(shapes.numbers_of([column], [])[:, 0])


def _refuse_values_like_ranks(columns: Columns, values: list[Column]) -> None:
    """`value` is also what pandas calls any unpivoted column."""
    group = [columns.keys[role] for role in ("topic", "expert") if role in columns.keys]
    if values and shapes.is_ranking(shapes.numbers_of(values, group)[:, 0]):
        name = titles(values)
        cure = f"add --rank {name} if lower is better, or --score {name} if higher is"
        raise InputError(f"the numbers in column {name} may be ranks or scores; {cure}")
