"""How much a report works out, so that any report takes seconds. docs/defending.md lists them."""

from dataclasses import dataclass

import polars as pl

from rankwalk.evaluation.what_if import FEWEST_VARIANTS


@dataclass(frozen=True)
class Limit:
    topics: int
    rows: int  # of lists, over those topics

    def admit(self, topics: pl.DataFrame, cost: pl.Expr | None = None) -> pl.Series:
        """The leading topics that fit, and the very first at any cost."""
        spent = (pl.col("rows") if cost is None else cost).cum_sum()
        fits = (spent <= self.rows) | (pl.int_range(pl.len()) == 0)
        return topics.head(self.topics).filter(fits)["topic"]


SHOWN = Limit(2_000, 1_200_000)
SIMILARITY = Limit(40, 500_000)
WHAT_IF = Limit(12, 400_000)  # a topic's rows count once for each time that it is solved again
WHAT_IF_OF_ONE = 1_300_000  # enough for all 50 lists of 500 items
BACKTEST = Limit(2_000, 250_000)
BACKTEST_WITHOUT_TRUTH = Limit(2_000, 15_000)  # each method is solved five times


def what_if_topics(topics: pl.DataFrame, variants: pl.Expr) -> pl.Series:
    """The leading topics that can be solved again in so many variants, or at least in a few."""
    rows = pl.col("rows")
    return WHAT_IF.admit(topics.filter(FEWEST_VARIANTS * rows <= WHAT_IF_OF_ONE), rows * variants)


def of_topics(table: pl.DataFrame, topics: pl.Series) -> pl.DataFrame:
    return table.filter(pl.col("topic").is_in(topics.implode()))
