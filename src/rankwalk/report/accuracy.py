"""The backtest against the plain average, on as much history as a report can afford."""

from dataclasses import dataclass, field

import polars as pl

from rankwalk.errors import InputError
from rankwalk.evaluation.backtest import compare_methods
from rankwalk.options import Options
from rankwalk.report import limits

_LEAST_LENGTH = 20  # to which a sample of items may thin the average list


@dataclass(frozen=True)
class Accuracy:
    summary: pl.DataFrame  # as that of a `Backtest`; empty where there is nothing to score
    notes: list[str]
    by_group: pl.DataFrame = field(default_factory=pl.DataFrame)


def quick_backtest(
    lists: pl.DataFrame,
    truth: pl.DataFrame | None,
    options: Options,
    topics: pl.Series,
    groups: pl.DataFrame | None,
) -> Accuracy:
    """On the last of these topics. Until an outcome is known, held-out lists stand in."""
    if topics.is_empty():
        return Accuracy(pl.DataFrame(), [])
    sizes = topics.to_frame().join(
        lists.group_by("topic").len("rows"), "topic", maintain_order="left"
    )
    judged = limits.of_topics(sizes, truth["topic"].unique()) if truth is not None else sizes[:0]
    if judged.is_empty():
        truth, judged = None, sizes
    limit = limits.BACKTEST_WITHOUT_TRUTH if truth is None else limits.BACKTEST
    tried = limit.admit(judged.reverse())
    rows, notes = limits.of_topics(lists, tried), []
    if rows.height > 2 * limit.rows:
        rows = _sample(rows, limit.rows / rows.height)
        notes.append("this quick test covers a sample of the last topic's rankings")
    elif len(tried) < judged.height:
        notes.append(f"this quick test covers the last {len(tried):,} of {judged.height:,} topics")
    try:
        found = compare_methods(rows, truth, options, methods=[], groups=groups)
    except InputError as error:
        return Accuracy(pl.DataFrame(), [str(error)])
    return Accuracy(found.summary, notes + found.notes, found.by_group)


def _sample(rows: pl.DataFrame, share: float) -> pl.DataFrame:
    """Whole items while the lists stay long enough to compare, then whole lists."""
    length = rows.height / rows["expert"].n_unique()
    of_items = min(max(share, _LEAST_LENGTH / length), 1)
    return rows.filter(
        pl.col("item").hash() / 2.0**64 <= of_items,
        pl.col("expert").hash() / 2.0**64 <= share / of_items,
    )
