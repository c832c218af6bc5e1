"""Tell whose lists the rows are, where the headings do not settle it."""

from collections.abc import Iterator, Sequence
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

# The role that a column of each kind takes unasked, if the lists start again as it changes.
_ROLES = dict.fromkeys(("source", "name", "id", "list"), "expert")
_ROLES |= {"period": "topic", "criterion": "criterion"}
_TALLIES = ("votes", "voters", "ballots", "n", "frequency", "freq")
_TRIED = 8  # columns, of which up to three together may part the lists
_OFFERED = 3


def split_lists(draft: Draft, items: list[Column]) -> None:
    """Where items repeat or ranks start again, find the columns within whose values they do not.

    With no `items`, a row is a list and it is experts that repeat.
    """
    marks = draft.marks + draft.of_role("rank", "score")
    if not (others := [c for c in draft.free if c not in marks and c.role not in ("note", "past")]):
        return
    ranks = [c for c in marks if c.is_numeric and items and not draft.options.score][:1]
    ranks = [c for c in ranks if c in draft.marks or c.role == "rank"]

    def flaws(keys: Sequence[Column]) -> int:
        winners = [draft.owners(*keys)[column.numbers == 1] for column in ranks]
        return draft.repeats(*items, *keys) + sum(len(w) - len(np.unique(w)) for w in winners)

    repeats, height = draft.repeats(*items), len(draft.table.rows)
    if repeats and items and repeats == draft.repeats(*items, *others, *marks):
        repeats = 0  # rows that were pasted twice
    if not repeats and not (ranks and flaws(()) > draft.repeats(*items)):
        return
    coarse = [c for c in others if 1 < c.cells.n_unique() <= height / 2]
    coarse = sorted(coarse, key=lambda c: (c.role not in _ROLES, c.is_numeric, len(c.words)))
    choices = [keys for size in (1, 2, 3) for keys in combinations(coarse[:_TRIED], size)]
    if 0 < 20 * repeats <= height and items:  # a few slips are no sign of other lists
        choices = []
    whole, left = flaws(()), {keys: flaws(keys) for keys in choices}
    choices = [keys for keys in choices if 3 * left[keys] <= whole]
    if not repeats:  # ties at the top are no sign either, unless each part counts 1, 2, 3
        choices = [
            keys
            for keys in choices
            if not left[keys] and likeness(draft.lists(ranks[0], *keys)) == 2
        ]
    for keys in (each for each in choices if 20 * left[each] < whole):
        roles = {
            _ROLES[c.role or ""]: c for c in keys if c.means(*(_ROLES if repeats else ["period"]))
        }
        if len(roles) == len(keys) and not roles.keys() & draft.keys.keys():
            for role, column in roles.items():
                draft.assign(role, [column])
            return
    if items:
        choices = [keys for keys in choices if 2 * draft.repeats(*keys) >= height]
        best = [keys for keys in choices if left[keys] == min(map(left.__getitem__, choices))]
        best = [
            k for k in best if (len(k), k[0].is_numeric) == (len(best[0]), best[0][0].is_numeric)
        ]
        _ask_for_keys(draft, items, best[:_OFFERED], others if repeats else [])


def check_ranks(draft: Draft, items: list[Column], ranks: Column) -> None:
    """Ask where ranks run on across several lists, and refuse two tables that look like one."""
    for role in ("topic", "expert") if draft.table.grid.is_typed else ():
        columns = draft.keys.get(role, [])
        if len(columns) == 1 and len(columns[0].words) > 1 and not draft.options.names(role):
            del draft.keys[role]
            is_one_list = not draft.repeats(ranks) and not draft.repeats(*items)
            if is_one_list and likeness(draft.lists(ranks)):
                cause = f"the ranks run on across the values of {titles(columns)}, as in one list"
                raise Question(cause, (draft.answer(each, *columns) for each in ("ignore", role)))
            draft.keys[role] = columns
    if not draft.keys.keys() & {"topic", "expert", "side"} and (ranks.numbers == 1).sum() > 1:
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
                cause = f"{titles([column])} adds up to a whole, and may be holdings"
                raise Question(
                    cause, (draft.answer(role, column) for role in ("ignore", "confidence"))
                )
            draft.assign("confidence", [column])


def _ask_for_keys(
    draft: Draft, items: list[Column], choices: list[tuple[Column, ...]], others: list[Column]
) -> None:
    """`others` are the columns that may tell namesakes apart, if items repeat."""
    answers = [answer for keys in choices for answer in _as_keys(draft, keys)]
    if not others and choices:
        cause = f"the ranks start again for each value of {titles(choices[0])}"
        raise Question(cause, [*answers, draft.answer("ignore", *(c for k in choices for c in k))])
    apart = [c for c in others if c.is_text and not draft.repeats(*items, c)][:_OFFERED]
    if 3 * draft.repeats(*items) <= len(draft.table.rows) and not any(len(k) > 1 for k in choices):
        answers = [draft.answer("item", *items, column) for column in apart] + answers
    if answers:
        owners = draft.owners(*items)
        second = int(pl.Series(owners).is_first_distinct().arg_min() or 0)
        rows = draft.table.rows[[int(np.argmax(owners == owners[second])), second]]
        name = " ".join(str(column.cells[second]).strip() for column in items)
        cause = f"{quoted(name)} is twice, with another {titles(choices[0] if choices else apart)}"
        raise Question(cause, answers, " and ".join(map(draft.table.grid.place, rows)))


def _as_keys(draft: Draft, keys: tuple[Column, ...]) -> Iterator[Answer]:
    """The roles that columns which part the lists may have."""

    def answer(role: str, *columns: Column) -> Answer:
        return draft.answer(role, *draft.keys.get(role, []), *columns)

    if len(keys) == 1 and keys[0].words <= SIDES.keys():
        yield answer("side", *keys)
    first = "list" if "expert" in draft.keys else "expert"
    for topic in keys if len(keys) > 1 else ():
        yield answer(first, *(each for each in keys if each is not topic)) | answer("topic", topic)
    for role in (first, "topic", *["criterion"] * ("expert" in draft.keys and len(keys) == 1)):
        yield answer(role, *keys)
