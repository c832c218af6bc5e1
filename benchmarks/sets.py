"""What the benchmarks of accuracy share."""

from pathlib import Path

import polars as pl

from rankwalk.evaluation.metrics import measure

DATA = Path(__file__).resolve().parents[2] / "shared" / "data"  # other people's real sets


def spearman(scored: pl.DataFrame, truth: pl.DataFrame) -> float:
    """The mean over topics, for a table with `topic`, `item` and `score`."""
    ranking = scored.with_columns(rank=-pl.col("score").fill_nan(0.0))
    return measure(ranking, truth)["spearman"].mean()


def coverage(ranking: pl.DataFrame, truth: pl.DataFrame) -> float:
    """The share of the intervals that hold the true rank."""
    true = pl.col("value").rank(descending=True).over("topic")
    known = ranking.join(truth, ["topic", "item"])
    return known.select(true.is_between("rank_low", "rank_high").mean()).item()


def show(*tables: pl.DataFrame) -> None:
    with pl.Config(tbl_formatting="MARKDOWN", tbl_rows=-1, tbl_cols=-1, float_precision=3):
        pl.Config.set_tbl_hide_column_data_types().set_tbl_width_chars(200).set_fmt_str_lengths(80)
        print(*tables, sep="\n")
