"""Number the groups of rows that have a table each."""

from collections.abc import Iterable, Sequence
from datetime import UTC, datetime
from typing import NamedTuple, cast

import numpy as np
import polars as pl

from rankwalk.errors import InputError
from rankwalk.parallel import on_cores
from rankwalk.tables.frames import Frame
from rankwalk.tables.numbers import Array, Column, Groups
from rankwalk.tables.recipe import Recipe

Key = tuple[str | None, ...]
_CHUNK = 2**17  # rows whose keys stay in the processor's cache


class Grouping:
    """The groups seen in training. A fallback, if there is one, is the group after the last."""

    def __init__(self, recipe: Recipe, keys: Iterable[Key]) -> None:
        self.names = recipe.keys
        self.numbers = {key: number for number, key in enumerate(keys)}
        self.fallback = len(self.numbers) if self.names and recipe.unseen != "error" else None
        self.count = len(self.numbers) + (self.fallback is not None)

    @classmethod
    def sorting(cls, recipe: Recipe, keys: Iterable[Key]) -> "Grouping":
        return cls(recipe, sorted(set(keys), key=lambda key: [(p is None, p) for p in key]))

    @classmethod
    def found_in(cls, recipe: Recipe, frame: Frame) -> tuple["Grouping", Groups]:
        """A frame's groups, and the group of each of its rows."""
        keys, codes = _distinct_keys([frame.column(name) for name in recipe.keys])
        grouping = cls.sorting(recipe, keys)
        return grouping, grouping._renumber(keys, codes)

    @property
    def table(self) -> pl.DataFrame:
        """Row `g` holds the keys of group `g`; the fallback's are null."""
        schema = {f"by_{name}": pl.String for name in self.names}
        rows = [*self.numbers, (None,) * len(self.names)] if self.names else []
        return pl.DataFrame(rows, schema, orient="row")

    def of(self, frame: Frame) -> Groups:
        """Each row's group."""
        if not self.names:
            return 0
        columns = [frame.column(name) for name in self.names]
        step = max(_CHUNK, 200 * self.count)  # each chunk looks up its keys in Python
        if len(frame) <= step:
            return self._renumber(*_distinct_keys(columns))
        groups = np.empty(len(frame), np.intp)

        def number(start: int) -> None:
            rows = slice(start, start + step)
            groups[rows] = self._renumber(*_distinct_keys([column[rows] for column in columns]))

        on_cores(number, range(0, len(frame), step))
        return groups

    def _renumber(self, keys: list[Key], codes: Groups) -> Groups:
        numbers = [self.numbers.get(key, self.fallback) for key in keys]
        if unseen := [key for key, number in zip(keys, numbers, strict=True) if number is None]:
            parts = zip(self.names, unseen[0], strict=True)
            group = ", ".join(f"{n} = {'(empty)' if p is None else repr(p)}" for n, p in parts)
            others = f", nor were {len(unseen) - 1:,} more" if len(unseen) > 1 else ""
            cure = 'fit again with it, or with unseen set to "pooled" or "missing"'
            raise InputError(f"the group {group} was not in the training data{others}; {cure}")
        table = np.array(numbers, np.intp)
        return table.item() if len(table) == 1 else table.take(codes)


class Header(NamedTuple):
    """What a table knows beside its curves. `inputs` are the training data's columns."""

    recipe: Recipe
    grouping: Grouping
    inputs: tuple[str, ...]


def stable_order(numbers: Array) -> Array:
    """A stable argsort, in the smallest type: NumPy sorts up to 16 bits in linear time."""
    return numbers.astype(np.min_scalar_type(numbers.max(initial=0))).argsort(kind="stable")


def _distinct_keys(columns: Sequence[Column]) -> tuple[list[Key], Groups]:
    """The keys that occur, and each row's place among them."""
    if not columns or len(columns[0]) == 1:
        return [tuple(_text(pl.Series(column)[0]) for column in columns)], 0
    keys: list[Key] = [()]
    codes: Groups = 0
    for column in columns:
        distinct, own = factorise(pl.Series(column))
        values = distinct.to_list()
        if len(keys) == 1:
            keys, codes = [(*keys[0], _text(value)) for value in values], own
        else:
            pairs, codes = factorise(pl.Series(codes * len(values) + own))
            keys = [(*keys[n // len(values)], _text(values[n % len(values)])) for n in pairs]
    return keys, codes


def factorise(column: pl.Series) -> tuple[pl.Series, Array]:
    """A column's distinct values, and each row's place among them."""
    column = column.alias("key")
    if column.dtype == pl.String:
        column = column.cast(pl.Categorical(pl.Categories.random()))
    if (stored := column.to_physical()).dtype.is_integer() and len(column) > column.null_count():
        least, most = cast(int, stored.min()), cast(int, stored.max())
        # In a narrow range, a table with a place for each number is quicker than hashing.
        if most - least < len(column) + 1000 and abs(most) < 2**62:
            numbers = stored.cast(pl.Int64).fill_null(most + 1).to_numpy() - least
            examples = np.full(most - least + 2, -1)
            examples[numbers] = np.arange(len(column))
            places = np.cumsum(examples >= 0) - 1
            return column.gather(examples[examples >= 0]), places.take(numbers)
    distinct = column.unique(maintain_order=True)
    numbered = distinct.to_frame().with_row_index()
    joined = column.to_frame().join(
        numbered, "key", "left", nulls_equal=True, maintain_order="left"
    )
    return distinct, joined["index"].to_numpy().astype(np.intp)


def _text(part: object) -> str | None:
    """Keys match as text, as one file's 7 is another's 7.0 or "7", and a date a midnight."""
    if part is None or part != part:
        return None
    if isinstance(part, float) and part.is_integer():
        return str(int(part))
    if isinstance(part, datetime):
        return str(part.astimezone(UTC) if part.tzinfo else part).removesuffix(" 00:00:00")
    return str(part)
