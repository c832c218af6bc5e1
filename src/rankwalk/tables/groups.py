"""Number the groups of rows that have a table each."""

from collections.abc import Iterable, Sequence
from datetime import UTC, datetime
from typing import NamedTuple

import polars as pl

from rankwalk.errors import InputError
from rankwalk.tables.frames import Frame
from rankwalk.tables.numbers import Array, Column
from rankwalk.tables.recipe import Recipe
from rankwalk.tables.search import Groups

Key = tuple[str | None, ...]


class Grouping:
    """The groups seen in training. A fallback, if there is one, is the group after the last."""

    def __init__(self, recipe: Recipe, keys: Iterable[Key]) -> None:
        self.names = recipe.keys
        self.numbers = {key: number for number, key in enumerate(keys)}
        self.fallback = len(self.numbers) if self.names and recipe.unseen != "error" else None
        self.count = len(self.numbers) + (self.fallback is not None)

    @classmethod
    def found_in(cls, recipe: Recipe, frame: Frame) -> "Grouping":
        columns = [frame.column(name) for name in recipe.keys]
        if not columns:
            return cls(recipe, [()])
        keys = {_key(row) for row in _table(columns).unique().iter_rows()}
        return cls(recipe, sorted(keys, key=lambda key: [(part is None, part) for part in key]))

    @property
    def table(self) -> pl.DataFrame:
        """Row `g` holds the keys of group `g`; the fallback's are null."""
        schema = {f"by_{name}": pl.String for name in self.names}
        rows = [*self.numbers, (None,) * len(self.names)] if self.names else []
        return pl.DataFrame(rows, schema, orient="row")

    def of(self, frame: Frame) -> Groups:
        """Each row's group."""
        columns = [frame.column(name) for name in self.names]
        if not columns:
            return 0
        if len(columns[0]) == 1:
            return self._numbers([_key(pl.Series(column)[0] for column in columns)])[0]
        rows = _table(columns)
        distinct = rows.unique(maintain_order=True)
        numbers = self._numbers([_key(row) for row in distinct.iter_rows()])
        if len(numbers) == 1:
            return numbers[0]
        numbered = distinct.with_columns(number=pl.Series(numbers, dtype=pl.Int64))
        joined = rows.join(numbered, rows.columns, "left", nulls_equal=True, maintain_order="left")
        groups: Array = joined["number"].to_numpy()
        return groups

    def _numbers(self, keys: list[Key]) -> list[int]:
        if self.fallback is not None:
            return [self.numbers.get(key, self.fallback) for key in keys]
        if unseen := [key for key in keys if key not in self.numbers]:
            parts = zip(self.names, unseen[0], strict=True)
            group = ", ".join(f"{n} = {'(empty)' if p is None else repr(p)}" for n, p in parts)
            others = f", nor were {len(unseen) - 1:,} more" if len(unseen) > 1 else ""
            cure = 'fit again with it, or with unseen set to "pooled" or "missing"'
            raise InputError(f"the group {group} was not in the training data{others}; {cure}")
        return [self.numbers[key] for key in keys]


class Header(NamedTuple):
    """What a table knows beside its curves. `inputs` are the training data's columns."""

    recipe: Recipe
    grouping: Grouping
    inputs: tuple[str, ...]


def _table(columns: Sequence[Column]) -> pl.DataFrame:
    return pl.DataFrame({f"key{place}": column for place, column in enumerate(columns)})


def _key(row: Iterable[object]) -> Key:
    return tuple(map(_text, row))


def _text(part: object) -> str | None:
    """Keys match as text, as one file's 7 is another's 7.0 or "7", and a date a midnight."""
    if part is None or part != part:
        return None
    if isinstance(part, float) and part.is_integer():
        return str(int(part))
    if isinstance(part, datetime):
        return str(part.astimezone(UTC) if part.tzinfo else part).removesuffix(" 00:00:00")
    return str(part)
