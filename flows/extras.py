"""After publishing: add slow files to a run's own folder, while newer runs go ahead.

`results/latest` links to one run's folder, so it may lack an extra for a moment, but it never
shows that of another run.
"""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from prefect import flow

from rankwalk.tasks.extras import backtest
from rankwalk.workspace.locks import lock
from rankwalk.workspace.paths import Workspace
from rankwalk.workspace.runs import BACKTEST, Run


@dataclass(frozen=True)
class Extra:
    """A file, and the task that writes it, whole or not at all, into a run's folder."""

    file: str
    task: Callable[[Path], None]
    only_with_backtest: bool = False


# In order: an extra may use those before it, and is made again when one of them is.
EXTRAS = [Extra(BACKTEST, backtest, only_with_backtest=True)]


def extras_due(folder: Path, with_backtest: bool) -> list[Extra]:
    wanted = [extra for extra in EXTRAS if with_backtest or not extra.only_with_backtest]
    missing = [place for place, extra in enumerate(wanted) if not (folder / extra.file).exists()]
    return wanted[missing[0] :] if missing and Run(folder).is_whole else []


def make_extras(workspace: Workspace, folder: Path, with_backtest: bool) -> None:
    """The tasks of the extras, as part of the flow that calls this."""
    for extra in extras_due(folder, with_backtest):
        # So that a report begun before the backtest cannot replace the one made after it.
        with lock(workspace, f"extra-{extra.file}"):
            extra.task(folder)


@flow(name="rankwalk-extras", persist_result=False)
def add_extras(workspace: str, run: str) -> None:
    """Add what a published run still lacks."""
    make_extras(Workspace.at(workspace), Path(run), with_backtest=False)
