"""The result of merging rankings."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from typing import Any

import polars as pl

from rankwalk.topics import in_natural_order

_TABLES = ("ranking", "experts", "topics")


class _Table:
    """A field that takes a table, or a function that makes it when it is first read."""

    def __set_name__(self, owner: type, name: str) -> None:
        self._name = name

    def __set__(self, instance: object, table: pl.DataFrame | Callable[[], pl.DataFrame]) -> None:
        vars(instance)[self._name] = table

    def __get__(self, instance: object, owner: type) -> pl.DataFrame:
        if instance is None:
            raise AttributeError(self._name)  # tells `dataclass` that there is no default
        if callable(make := vars(instance)[self._name]):
            self.__set__(instance, make())
        table: pl.DataFrame = vars(instance)[self._name]
        return table


@dataclass(frozen=True)
class Consensus:
    """Three tables, each with a `topic` column; docs/methods.md lists their columns."""

    ranking: _Table = _Table()
    experts: _Table = _Table()
    topics: _Table = _Table()
    remarks: tuple[str, ...] = ()  # on how the input was read

    def __getstate__(self) -> dict[str, Any]:
        return {name: getattr(self, name) for name in vars(self)}

    def with_remarks(self, remarks: Iterable[str]) -> "Consensus":
        """The same result with these remarks. Unlike `replace`, this builds no table."""
        ranking, experts, topics = (vars(self)[name] for name in _TABLES)
        return Consensus(ranking, experts, topics, tuple(remarks))

    @classmethod
    def concat(cls, parts: Iterable["Consensus"], in_order: bool = False) -> "Consensus":
        """Join the results of different topics, in the topics' natural order."""
        parts = list(parts)
        tables = [
            pl.concat([getattr(part, name) for part in parts], how="diagonal") for name in _TABLES
        ]
        if not in_order:
            order = pl.col("topic").cast(pl.Enum(in_natural_order(tables[1]["topic"].unique())))
            tables = [table.sort(order, maintain_order=True) for table in tables]
        return cls(tables[0], tables[1], tables[2])

    def of_topics(self, topics: Iterable[str]) -> "Consensus":
        """The part that concerns some topics."""
        chosen = pl.col("topic").is_in(list(topics))
        return replace(self, **{name: getattr(self, name).filter(chosen) for name in _TABLES})

    @property
    def notes(self) -> list[str]:
        """What a reader of the ranking should know, each statement once."""
        noted = self.topics.drop_nulls("note").group_by("note", maintain_order=True).agg("topic")
        several = self.topics.height > 1
        own = [f"{_name(topics)}: {note}" if several else note for note, topics in noted.rows()]
        return [*self.remarks, *own]


def _name(topics: list[str]) -> str:
    more = f" and {len(topics) - 3:,} more topics" if len(topics) > 3 else ""
    return ", ".join(topics[:3]) + more
