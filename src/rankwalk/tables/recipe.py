"""How a rank table is fitted."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Literal, get_args

import numpy as np

from rankwalk.errors import InputError

Labels = str | int | Iterable[str | int]
Output = Literal["rank", "uniform", "normal"]
Unseen = Literal["error", "pooled", "missing"]


@dataclass(frozen=True)
class Recipe:
    """The settings of a fit; docs/tables.md describes each."""

    columns: str | tuple[str, ...] | None = None
    by: str | tuple[str, ...] = ()
    knots: int | None = None
    descending: bool | tuple[str, ...] = False
    max_error: float | None = None
    weight: str | None = None
    unseen: Unseen = "error"

    def __post_init__(self) -> None:
        if self.knots is not None and not (self.knots >= 2 and self.knots % 1 == 0):
            raise InputError(f"knots must be a whole number from 2 up, not {self.knots!r}")
        if self.max_error is not None and not 0 <= self.max_error < 1:
            cure = "a share of all ranks from 0 to below 1, such as 0.001"
            raise InputError(f"max_error must be {cure}, not {self.max_error!r}")
        if self.knots is not None and self.max_error is not None:
            raise InputError("give knots or max_error, not both")
        check_choice("unseen", self.unseen, Unseen)
        for name in set(names(self.columns)) & set(self.keys):
            raise InputError(f"column {name!r} cannot be ranked and also name the groups")

    @property
    def is_compact(self) -> bool:
        return bool(self.knots or self.max_error)

    @property
    def keys(self) -> tuple[str, ...]:
        """The columns that name a row's group."""
        return names(self.by)

    @property
    def unranked(self) -> tuple[str, ...]:
        """The columns that a fit needs beside those that it ranks."""
        return (*self.keys, *names(self.weight))

    def descends(self, column: str) -> bool:
        return self.descending if isinstance(self.descending, bool) else column in self.descending


def names(given: object) -> tuple[str, ...]:
    """One column label or several, as distinct names."""
    if given is None:
        return ()
    labels = [given] if isinstance(given, str) or not hasattr(given, "__iter__") else given
    return tuple(dict.fromkeys(map(str, labels)))


def directions(descending: object) -> bool | tuple[str, ...]:
    """Whether all columns descend, or the names of those that do."""
    return bool(descending) if isinstance(descending, bool | np.bool_) else names(descending)


def check_choice(setting: str, value: str, choices: object) -> None:
    if value not in get_args(choices):
        raise InputError(f"{setting} must be one of {', '.join(get_args(choices))}, not {value!r}")


def chosen_columns(fitted: Sequence[str], given: Labels | None) -> tuple[str, ...]:
    """Some of a table's columns, or all."""
    columns = tuple(fitted) if given is None else names(given)
    if not columns or not set(columns) <= set(fitted):
        found, wanted = (", ".join(map(repr, each)) for each in (fitted[:30], columns))
        raise InputError(f"columns must be among the table's, {found}; not {wanted or 'none'}")
    return columns
