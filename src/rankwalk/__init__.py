"""Merge experts' rankings into one consensus, and rank feature columns."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from rankwalk.errors import ConvergenceError, InputError, RankwalkError, TooLargeError

if TYPE_CHECKING:
    from rankwalk.api import backtest as backtest
    from rankwalk.api import combine as combine
    from rankwalk.api import influence as influence
    from rankwalk.api import similarity as similarity
    from rankwalk.api import transition_matrix as transition_matrix
    from rankwalk.assignment import assign as assign
    from rankwalk.evaluation.simulation import simulate_panel as simulate_panel
    from rankwalk.methods import Consensus as Consensus
    from rankwalk.report import write_report as write_report
    from rankwalk.tables import RankTable as RankTable
    from rankwalk.workspace.explaining import explain as explain
    from rankwalk.workspace.paths import Workspace as Workspace

# Imported on first use, so that each command loads only the libraries that it needs.
_HOMES = {
    "assign": "assignment",
    "backtest": "api",
    "combine": "api",
    "Consensus": "methods",
    "explain": "workspace.explaining",
    "influence": "api",
    "similarity": "api",
    "simulate_panel": "evaluation.simulation",
    "transition_matrix": "api",
    "RankTable": "tables",
    "Workspace": "workspace.paths",
    "write_report": "report",
}
__all__ = ["ConvergenceError", "InputError", "RankwalkError", "TooLargeError"]
__all__ += _HOMES


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'rankwalk' has no attribute {name!r}")
    return getattr(import_module(f"rankwalk.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
