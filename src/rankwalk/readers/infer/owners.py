"""Tell whose lists the rows are, where the headings do not settle it."""

from itertools import combinations

import numpy as np
import polars as pl

from rankwalk.errors import InputError
from rankwalk.readers.grid import Floats, Grid, Indices
from rankwalk.readers.infer.columns import Column, likeness, titles
from rankwalk.readers.infer.draft import Draft
from rankwalk.readers.messages import quoted
from rankwalk.readers.spec import Answer, Question
from rankwalk.readers.words import SIDES, Fit, key

_KINDS = {
    "expert": ("source", "name", "id", "list"),
    "topic": ("period",),
    "criterion": ("criterion",),
}
_TALLIES = ("votes", "voters", "ballots", "n", "frequency", "freq")
_TRIED = 30  # columns that are tried as keys
_OFFERED = 3


def split_lists(draft: Draft, items: list[Column]) -> None:
    """Where items repeat, find the column within whose values they do not.

    With no `items`, a row is a list and it is experts that repeat.
    """
    marks = draft.marks + draft.of_role("rank", "score")
    others = [c for c in draft.free if c not in marks and c.role not in ("note", "past")][:_TRIED]
    if not others or not (repeats := draft.repeats(*items)):
        return
    if items and repeats == draft.repeats(*items, *others, *marks):  # rows that were pasted twice
        return
    height = len(draft.table.rows)
    coarse = [c for c in others if 1 < c.cells.n_unique() <= height / 2 and 20 * repeats > height]
    known = [(role, c) for role, kinds in _KINDS.items() for c in coarse if c.means(*kinds)]
    known = [(role, column) for role, column in known if role not in draft.keys][:6]
    for choice in (dict(each) for size in (1, 2) for each in combinations(known, size)):
        if 20 * draft.repeats(*items, *choice.values()) < repeats:
            for role, column in choice.items():
                draft.assign(role, [column])
            return
    if not items:
        return
    left = {column: draft.repeats(*items, column) for column in others}
    keys = [c for c in coarse if 3 * left[c] <= repeats and 2 * draft.repeats(c) >= height]
    keys = sorted(keys, key=lambda column: (left[column], column.is_numeric, len(column.words)))
    keys = [each for each in keys if each.is_numeric == keys[0].is_numeric]
    answers = [answer for column in keys[:_OFFERED] for answer in _as_key(draft, column)]
    if 3 * repeats <= height:  # namesakes
        apart = [column for column in others if column.is_text and not left[column]][:_OFFERED]
        answers = [draft.answer("item", *items, column) for column in apart] + answers
        keys = apart + keys
    if answers:
        second = int(pl.Series(owners := draft.owners(*items)).is_first_distinct().arg_min() or 0)
        rows = draft.table.rows[[np.argmax(owners == owners[second]), second]]
        cause = f"{quoted(items[0].cells[second])} is twice, with another {titles(keys[:1])}"
        raise Question(cause, answers, " and ".join(map(draft.table.grid.place, rows)))


def check_ranks(draft: Draft, items: list[Column], ranks: Column) -> None:
    """Ask where the ranks belie the lists: they start again within one, or run on across several."""
    for role in ("topic", "expert") if draft.table.grid.is_typed else ():
        columns = draft.keys.get(role, [])
        if len(columns) == 1 and len(columns[0].words) > 1 and not draft.options.names(role):
            del draft.keys[role]
            runs_on = (
                not draft.repeats(ranks)
                and not draft.repeats(*items)
                and likeness(draft.lists(ranks))
            )
            draft.keys[role] = columns
            if runs_on:
                cause = f"the ranks run on across the values of {titles(columns)}, as in one list"
                raise Question(cause, (draft.answer(each, *columns) for each in ("ignore", role)))
    if not _has_two_winners(draft, ranks):
        return
    for column in draft.free[:_TRIED]:
        is_coarse = 1 < column.cells.n_unique() <= len(column.cells) / 2
        if (
            is_coarse
            and not _has_two_winners(draft, ranks, column)
            and likeness(draft.lists(ranks, column)) == 2
        ):
            if column.means("period") and "topic" not in draft.keys:
                draft.assign("topic", [column])
                return
            answers = [draft.answer("side", column)] * (column.words <= SIDES.keys())
            answers += [*_as_key(draft, column), draft.answer("ignore", column)]
            raise Question(f"the ranks start again for each value of {titles([column])}", answers)
    if not draft.keys.keys() & {"topic", "expert", "side"}:
        refuse_stacked_lists(draft.table.grid, draft.table.rows, ranks.numbers)


def refuse_stacked_lists(grid: Grid, rows: Indices, ranks: Floats) -> None:
    """Two tables, one below the other, would else be one list full of ties."""
    rows, ranks = rows[~np.isnan(ranks)], ranks[~np.isnan(ranks)]
    starts = np.flatnonzero(ranks[1:] < ranks[:-1]) + 1
    if (
        len(starts)
        and (rows[starts] > rows[starts - 1] + 1).all()
        and (ranks[[0, *starts]] == 1).all()
    ):
        cure = "give each list a file of its own, or add an expert or topic column"
        raise InputError(f"the ranks start again at 1; {cure}", place=grid.place(rows[starts[0]]))


def find_respondents(draft: Draft) -> None:
    """Where a row is a list: the columns that name its expert, count its voters and weigh it."""
    if "expert" not in draft.keys:
        labels = [
            c for role in ("source", "name", "id") for c in draft.of_role(role) if not c.question
        ]
        labels += [column for column in draft.texts()[:1] if column is draft.table.columns[0]]
        height = len(draft.table.rows)
        # An address stands for a person, even one who sent the form twice.
        people = [c for c in labels if "mail" in key(c.label) and 2 * c.cells.n_unique() > height]
        draft.assign(
            "expert",
            (people or [c for c in labels if c.cells.drop_nulls().n_unique() == height])[:1],
        )
    if "expert" in draft.keys and not draft.options.resent:
        split_lists(draft, [])
    if "count" not in draft.keys:
        draft.assign("count", [each for each in draft.numeric() if key(each.label) in _TALLIES][:1])
    find_confidence(draft, row_is_list=True)


def find_confidence(draft: Draft, row_is_list: bool = False) -> None:
    """A `weight` is a confidence if it is the same throughout each list, and is no holding."""
    for column in [each for each in draft.of_role("weight", fit=Fit.SYNONYM) if each.is_numeric][
        :1
    ]:
        if "criterion" in draft.keys:
            draft.assign("weight", [column])
        elif "confidence" not in draft.keys and (
            row_is_list or draft.repeats(column) == draft.repeats()
        ):
            sums = np.array([np.nansum(weights) for weights in draft.lists(column)])
            if not row_is_list and (np.isclose(sums, 1, 0.02) | np.isclose(sums, 100, 0.02)).all():
                cause = f"{titles([column])} adds up to a whole, as holdings do, and may be no confidence"
                raise Question(
                    cause, (draft.answer(role, column) for role in ("ignore", "confidence"))
                )
            draft.assign("confidence", [column])


def _has_two_winners(draft: Draft, ranks: Column, *more: Column) -> bool:
    winners = draft.owners(*more)[ranks.numbers == 1]
    return len(winners) > 1 and len(np.unique(winners)) < len(winners)


def _as_key(draft: Draft, column: Column) -> list[Answer]:
    """The roles that a column which parts the lists may have."""
    roles = ("list", "topic", "criterion") if "expert" in draft.keys else ("expert", "topic")
    return [draft.answer(role, *draft.keys.get(role, []), column) for role in roles]
