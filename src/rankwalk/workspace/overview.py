"""The picture of a run that the Prefect UI and the terminal both show."""

from dataclasses import dataclass

import polars as pl

from rankwalk.errors import InputError
from rankwalk.readers import DEFAULT_TOPIC
from rankwalk.workspace.runs import Run


@dataclass(frozen=True)
class Overview:
    """The top of a few topics: the latest of those that the run changed, else the latest of all."""

    headline: str
    ranking: pl.DataFrame
    experts: pl.DataFrame


def overview(run: Run, topics: int, items: int, experts: int, topic: str | None = None) -> Overview:
    every, changes = run.table("topics")["topic"], run.changes
    if topic is not None and topic not in every:
        raise InputError(f"there is no topic {topic!r}; the last are {', '.join(every.tail(5))}")
    changed = changes["topic"].unique(maintain_order=True)
    latest_first = (changed if len(changed) else every).reverse()
    shown = [topic] if topic else sorted(latest_first, key=DEFAULT_TOPIC.__eq__)[:topics]
    place = pl.col("topic").replace_strict(shown, range(len(shown)), default=None)

    def of_shown(table: pl.DataFrame) -> pl.DataFrame:
        return table.filter(pl.col("topic").is_in(shown)).sort(place, maintain_order=True)

    row = pl.int_range(pl.len()).over("topic")
    ranking = (
        of_shown(run.table("consensus"))
        .filter(row < items)
        .join(
            changes.select("topic", "item", move=_move()),
            ["topic", "item"],
            how="left",
            maintain_order="left",
        )
        .select(
            "topic",
            "rank",
            pl.col("move").fill_null(""),
            "item",
            pl.col("score").round(4),
            "experts",
        )
    )
    panel = (
        of_shown(run.table("experts").sort("weight", descending=True, maintain_order=True))
        .filter(row < experts)
        .select("topic", "expert", "items", pl.col("confidence", "weight", "agreement").round(3))
    )
    record = run.record
    time = record.time.astimezone().isoformat(" ", "seconds")
    headline = (
        f"Consensus of {time} by {run.options.method}. "
        f"Topics: {len(every):,}, changed: {len(changed):,}, shown: {len(shown)}."
    )
    return Overview(headline, ranking, panel)


def _move() -> pl.Expr:
    """Places gained or lost; `new` only for a newcomer to a topic that was there before."""
    move = pl.col("move")
    return (
        pl.when(move > 0)
        .then(pl.format("▲ {}", move))
        .when(move < 0)
        .then(pl.format("▼ {}", -move))
        .when(move.is_null() & move.is_not_null().any().over("topic"))
        .then(pl.lit("new"))
    )
