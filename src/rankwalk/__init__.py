"""Merge experts' rankings into one consensus, and rank feature columns."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from rankwalk.errors import ConvergenceError, InputError, RankwalkError, TooLargeError

if TYPE_CHECKING:
    from rankwalk.api import combine as combine
    from rankwalk.tables import RankTable as RankTable

# Imported on first use, so that each command loads only the libraries that it needs.
_HOMES = {
    "combine": "api",
    "RankTable": "tables",
}
__all__ = ["ConvergenceError", "InputError", "RankwalkError", "TooLargeError"]
__all__ += _HOMES


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'rankwalk' has no attribute {name!r}")
    return getattr(import_module(f"rankwalk.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
