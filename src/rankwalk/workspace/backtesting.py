"""Add the comparison of methods to a run that is already published."""

from rankwalk.workspace.runs import BACKTEST, Run
from rankwalk.writers import write_table


def add_backtest(run: Run) -> None:
    from rankwalk.evaluation.backtest import compare_methods

    write_table(compare_methods(run.lists, run.truth, run.options).summary, run.folder / BACKTEST)
