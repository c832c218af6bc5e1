"""The layouts whose cells are ranks or scores, and the bare list."""

from rankwalk.errors import InputError
from rankwalk.readers.grid import Column
from rankwalk.readers.layouts.columns import Columns, titles
from rankwalk.readers.layouts.items import item_columns
from rankwalk.readers.layouts.marks import Marks, find_marks
from rankwalk.readers.layouts.name_cells import share_names
from rankwalk.readers.layouts.plan import WHICH_WAY, Plan
from rankwalk.readers.layouts.shapes import Likeness, could_be_ranks, likeness
from rankwalk.readers.words import Fit


def plan_of_numbers(columns: Columns, is_truth: bool) -> Plan:
    layout, named = columns.options.layout, columns.items
    if len(named) > 1 or (named and layout == "rank-rows"):
        if layout not in (None, "rank-rows") or columns.marks:
            raise InputError("several --item columns go with neither --rank nor this layout")
        return Plan("rank-rows", [], named)
    if not (layout or named or columns.marks) and (answers := _survey_answers(columns)):
        return Plan("rank-rows", [], columns.take(answers))
    candidates = [] if layout == "rank-rows" else named or item_columns(columns)
    items = columns.take(candidates[:1])
    marks = find_marks(columns, bool(items), is_truth)
    columns.take(marks.columns)
    if layout in ("rank-columns", "rank-rows") and not marks.columns:
        raise InputError(f"there is no column of ranks for --layout {layout}; {columns.overview()}")
    if len(marks.columns) < 2 or (layout == "rank-columns" and not items):
        _require_one_list(columns, items, marks)
        return Plan(layout or "long", items, marks.columns, marks.are_scores)
    if layout == "long":
        cause = f"{titles(marks.columns)} each hold numbers"
        raise InputError(f"{cause}; name one with --rank or --score")
    if share_names(candidates):
        items = _side_by_side(columns, candidates, marks.columns)
    direction = _direction(columns, items, marks)
    if direction == "rank-rows" and items:
        columns.keys.setdefault("expert", items.pop())
    return Plan(direction, items, marks.columns, marks.are_scores)


def _survey_answers(columns: Columns) -> list[Column]:
    """All columns of numbers, if each respondent ranks them, even one called `Brand` or `Value`."""
    if columns.of_role("item", fit=Fit.OWN) or not columns.is_survey():
        return []
    answers = [
        each for each in columns.free if each.is_numeric and not each.means("index", "id", "survey")
    ]
    if len(answers) < 2 or len({column.question for column in answers}) > 1:
        return []
    is_ranked = likeness(columns.numbers(answers, one_list=False)) == Likeness.EXACT
    return answers if is_ranked and (len(answers) > 2 or not columns.of_role("rank")) else []


def _require_one_list(columns: Columns, items: list[Column], marks: Marks) -> None:
    if not items:
        raise InputError(f"there is no item column; name it with --item ({columns.overview()})")
    if marks.are_known or not marks.columns:
        return
    everywhere = columns.numbers(marks.columns, one_list=False)
    if not likeness(columns.numbers(marks.columns).T) or not could_be_ranks(everywhere):
        name = titles(marks.columns)
        raise InputError(
            f"the numbers in column {name} may be ranks or scores; add --score {name} if higher is "
            f"better, --rank {name} if lower is, or --ignore {name} to go by the order of the rows"
        )


def _side_by_side(columns: Columns, names: list[Column], marks: list[Column]) -> list[Column]:
    """Each expert has a column of names and one of ranks."""
    names = sorted(names, key=lambda column: column.index)
    gaps = {name.index - mark.index for name, mark in zip(names, marks, strict=False)}
    if len(names) != len(marks) or len(gaps) > 1:
        raise InputError(f"{titles(names)} each hold the items; name one with --item")
    return columns.take(names)


def _direction(columns: Columns, items: list[Column], marks: Marks) -> str:
    """Whether each column or each row is a list. Numbers that may be no ranks are asked about."""
    is_labelled = bool(columns.items) or any(column.role == "item" for column in items)
    given = columns.options.layout or (
        "rank-columns" if is_labelled else "" if items else "rank-rows"
    )
    if given and marks.are_known:
        return given
    if not marks.are_known:
        _require_one_question(columns, marks.columns)
    across = columns.numbers(marks.columns, one_list=False)
    fits = {
        "rank-columns": likeness(columns.numbers(marks.columns).T),
        "rank-rows": Likeness.NONE if (across > len(marks.columns)).any() else likeness(across),
    }
    best = fits[given] if given else max(fits.values())
    if marks.are_known and not best:
        return "rank-columns"
    has_summary = not marks.are_known and any(each.means("summary") for each in marks.columns)
    if not best or has_summary:
        raise InputError(
            f"not all of the columns {titles(marks.columns)} are plainly ranks; name those to use "
            "with --rank, or with --score if higher is better ('*' names all), or leave some out "
            "with --ignore"
        )
    if not given and len(set(fits.values())) == 1:
        raise InputError(f"these ranks could be read down or across; {WHICH_WAY.format('rank')}")
    return given or max(fits, key=fits.__getitem__)


def _require_one_question(columns: Columns, marks: list[Column]) -> None:
    if not columns.grid.has_header:
        raise InputError(
            "there is no header row to name the columns; add one, such as item,rank, "
            "or --layout name-rows if each row lists items by their numbers"
        )
    questions = list(dict.fromkeys(column.question for column in marks if column.question))
    if len(questions) > 1:
        cure = f"name the columns of one, as in --item '{questions[0][:40]}*'"
        raise InputError(f"this survey has {len(questions)} questions with numbers; {cure}")
