"""After publishing: add slow files to a run's own folder, while newer runs go ahead.

`results/latest` links to one run's folder, so it may lack an extra for a moment, but it never
shows that of another run.
"""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from prefect import flow

from rankwalk.errors import RankwalkError
from rankwalk.tasks.extras import backtest, report
from rankwalk.workspace.features.records import Store
from rankwalk.workspace.locks import lock
from rankwalk.workspace.paths import Workspace
from rankwalk.workspace.runs import BACKTEST, REPORT, Run


@dataclass(frozen=True)
class Extra:
    """A file, and the task that writes it, whole or not at all, into a run's folder."""

    file: str
    task: Callable[[Workspace, Path], None]
    only_with_backtest: bool = False
    shows_features: bool = False  # which change without a new run

    def is_due(self, workspace: Workspace, folder: Path) -> bool:
        store = Store(workspace)
        sources = [store.index_file, store.training_file] if self.shows_features else []
        made = _modified(folder / self.file)
        return not made or any(_modified(source) > made for source in sources)


# In order: an extra may use those before it, and is made again when one of them is.
EXTRAS = [
    Extra(BACKTEST, backtest, only_with_backtest=True),
    Extra(REPORT, report, shows_features=True),
]


def extras_due(workspace: Workspace, folder: Path, with_backtest: bool) -> list[Extra]:
    wanted = [extra for extra in EXTRAS if with_backtest or not extra.only_with_backtest]
    due = [place for place, extra in enumerate(wanted) if extra.is_due(workspace, folder)]
    return wanted[due[0] :] if due and Run(folder).is_whole else []


def make_extras(workspace: Workspace, folder: Path, with_backtest: bool) -> None:
    """The tasks of the extras, as part of the flow that calls this. One's fault stops no other."""
    faults = {}
    for extra in extras_due(workspace, folder, with_backtest):
        # So that a report begun before the backtest cannot replace the one made after it.
        with lock(workspace, f"extra-{extra.file}"):
            try:
                extra.task(workspace, folder)
            except Exception as error:
                faults[f"{extra.file} could not be made: {error}"] = error
    if faults:
        cause = next(iter(faults.values()))
        raise RankwalkError(f"the consensus is published, but {'; '.join(faults)}") from cause


def _modified(path: Path) -> int:
    try:
        return path.stat().st_mtime_ns
    except FileNotFoundError:
        return 0


@flow(name="rankwalk-extras", persist_result=False)
def add_extras(workspace: str, run: str) -> None:
    """Add what a published run still lacks."""
    make_extras(Workspace.at(workspace), Path(run), with_backtest=False)
