"""Work out a grid's layout. Where two readings are possible, ask and do not guess."""

from rankwalk.readers.grid import Column, Grid
from rankwalk.readers.layouts.columns import Columns
from rankwalk.readers.layouts.name_cells import plan_of_names
from rankwalk.readers.layouts.number_cells import plan_of_numbers
from rankwalk.readers.layouts.plan import Plan
from rankwalk.readers.layouts.splits import refuse_stacked_lists, split_lists
from rankwalk.readers.settings import ReadOptions
from rankwalk.readers.words import Fit, key

_TALLIES = ("votes", "voters", "ballots", "n", "frequency", "freq")


def make_plan(grid: Grid, options: ReadOptions, is_truth: bool) -> Plan:
    columns = Columns(grid, options)
    plan = plan_of_names(columns) or plan_of_numbers(columns, is_truth)
    if plan.has_row_an_expert and "expert" not in columns.keys:
        columns.assign("expert", _respondents(columns))
    if plan.has_row_an_expert and "count" not in columns.keys:
        columns.assign("count", [each for each in columns.numeric() if key(each.label) in _TALLIES])
    if "confidence" not in columns.keys:
        columns.assign("confidence", _weights(columns, plan))
    plan.keys, plan.unused = columns.keys, columns.free
    split_lists(grid, plan)
    refuse_stacked_lists(grid, plan)
    return plan


def _respondents(columns: Columns) -> list[Column]:
    """Columns that tell the rows apart; without one, the experts are numbered."""
    labels = [column for role in ("name", "source", "id") for column in columns.of_role(role)]
    labels += [column for column in columns.texts()[:1] if column is columns.grid.columns[0]]
    return [each for each in labels if each.cells.drop_nulls().n_unique() == len(each.cells)]


def _weights(columns: Columns, plan: Plan) -> list[Column]:
    """A `weight` is a confidence if it is the same throughout each list."""

    def is_one_a_list(column: Column) -> bool:
        rows = zip(columns.lists_of_sample(), column.sample, strict=True)
        stated = {(owner, cell) for owner, cell in rows if cell}
        return plan.has_row_an_expert or (
            "expert" in columns.keys and len(stated) == len(dict(stated))
        )

    weights = [each for each in columns.of_role("weight", fit=Fit.SYNONYM) if each.is_numeric]
    return [each for each in weights if is_one_a_list(each) or len(set(each.filled)) == 1]
