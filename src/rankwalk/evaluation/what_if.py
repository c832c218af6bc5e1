"""Solve one topic again with one expert's lists at a time taken out, or put back as they were."""

from collections.abc import Iterator, Sequence

import polars as pl

from rankwalk.evaluation.columns import with_defaults
from rankwalk.evaluation.features import PRIOR
from rankwalk.methods import solve
from rankwalk.options import Options
from rankwalk.progress import counting
from rankwalk.rankings import Rankings

MAX_ROWS = 4_000_000  # over all the variants of a topic
FEWEST_VARIANTS = 3
_AT_ONCE = 500_000


def affordable(rows: pl.DataFrame, max_rows: int = MAX_ROWS) -> int:
    """How many variants of this topic to try."""
    return min(max(max_rows // rows.height, FEWEST_VARIANTS), 1000)


def ranks_without(
    rows: pl.DataFrame,
    experts: Sequence[str],
    options: Options,
    instead: pl.DataFrame | None = None,
) -> pl.DataFrame:
    """Each `expert`, `item` and `rank` with that expert's list gone, or taken from `instead`."""
    if instead is not None:
        rows = with_defaults(rows)
        priors = rows.select("item", PRIOR).unique("item")  # an item has one prior, today's
        earlier = with_defaults(instead).drop(PRIOR).join(priors, "item", how="left")

    def batches() -> Iterator[pl.DataFrame]:
        step = _AT_ONCE // rows.height + 1
        for start in counting(range(0, max(len(experts), 1), step), "batches of experts"):
            chosen = pl.DataFrame({"topic": experts[start : start + step]}, {"topic": pl.String})
            variants = chosen.join(rows.drop("topic"), how="cross")
            variants = variants.filter(pl.col("topic") != pl.col("expert"))
            if instead is not None:
                own = earlier.with_columns(topic="expert").join(chosen, "topic")
                variants = pl.concat([variants, own], how="diagonal_relaxed")
            yield solve(Rankings.from_table(variants), options).ranking

    return pl.concat(ranking.select("item", "rank", expert="topic") for ranking in batches())
