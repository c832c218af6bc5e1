"""The result of merging rankings."""

from collections.abc import Iterable
from dataclasses import dataclass, replace

import polars as pl

from rankwalk.topics import in_natural_order

_TABLES = ("ranking", "experts", "topics")


@dataclass(frozen=True)
class Consensus:
    """Three tables, each with a `topic` column; docs/methods.md lists their columns."""

    ranking: pl.DataFrame
    experts: pl.DataFrame
    topics: pl.DataFrame
    remarks: tuple[str, ...] = ()  # on how the input was read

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

    @classmethod
    def without_ranking(cls, switched_off: pl.DataFrame) -> "Consensus":
        """The result for lists of confidence 0: experts without weight, and nothing else."""
        experts = switched_off.select("topic", "expert", "items", "confidence", "count")
        ranking = {"topic": str, "item": str, "rank": int, "score": float, "experts": int}
        topics = {"topic": str, "items": int, "lists": int, "groups": int, "iterations": int}
        unknown = pl.lit(None, pl.Float64)
        return cls(
            pl.DataFrame(schema=ranking),
            experts.sort("expert").with_columns(weight=0.0, agreement=unknown, trust=unknown),
            pl.DataFrame(schema=topics | {"residual": float, "note": str}),
        )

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
