"""An explanation as sentences and tables, for the terminal."""

from collections.abc import Iterator

import polars as pl

from rankwalk.evaluation.explanation import Explanation
from rankwalk.report.wording import chance, counted, local_time


def reasons(found: Explanation) -> Iterator[str | pl.DataFrame]:
    yield from _standing(found)
    if found.placings.height:
        yield "\nWhat each expert said of it, and their share of the weight on it:"
        yield _placings(found.placings)
    if found.neighbours.height and found.standing["experts"]:
        yield "\nHow many experts put it above or below its neighbours:"
        yield _neighbours(found.neighbours)
    if found.features.height:
        yield "\nWhat each feature adds to the score that is expected of it:"
        yield found.features
    yield from _last_change(found)
    for note in found.notes:
        yield f"\nNote: {note}."


def _standing(found: Explanation) -> Iterator[str]:
    row = found.standing
    where = "" if found.topic == "default" else f" in {found.topic}"
    by = counted(row["experts"], "expert") if row["experts"] else "its features alone"
    yield f"{found.item} has rank {row['rank']:,} of {found.items:,}{where}. It is ranked by {by}."
    if (low := row["rank_low"]) is None:
        return
    span = f"{low:,}" if low == row["rank_high"] else f"from {low:,} to {row['rank_high']:,}"
    yield f"With 90% confidence its true rank is {span}."
    if found.items > found.top:
        yield f"Its chance of being in the top {found.top} is {chance(row['top_chance'])}."


def _placings(placings: pl.DataFrame) -> pl.DataFrame:
    said = pl.coalesce(
        pl.format("{} of {}", "place", "of"),
        pl.format("won {}, lost {}, drew {}", "wins", "losses", "draws"),
        pl.format("not in their top {}", "of"),
    )
    score = pl.col("score").round_sig_figs(6).cast(pl.String).str.strip_suffix(".0")
    return placings.select(
        "expert",
        pl.format("scored {} ({})", score, said).fill_null(said).alias("said"),
        _percent("confidence"),
        _percent("share").alias("weight"),
        "file",
    )


def _neighbours(neighbours: pl.DataFrame) -> pl.DataFrame:
    return neighbours.select(
        pl.col("item").alias("neighbour"),
        "rank",
        pl.col("wins").alias("above"),
        pl.col("losses").alias("below"),
        pl.col("ties").alias("level"),
        _percent("weight_for").alias("above, by weight"),
    )


def _last_change(found: Explanation) -> Iterator[str | pl.DataFrame]:
    rank, before = found.standing["rank"], found.previous_rank
    if before is None and found.causes.is_empty():
        return
    if before is None:
        move = "it was ranked for the first time"
    elif before == rank:
        move = f"it stayed at rank {rank:,}"
    else:
        move = f"it {'rose' if rank < before else 'fell'} from rank {before:,} to {rank:,}"
    yield f"\nWhen the topic last changed, on {local_time(found.changed)}, {move}."
    if found.causes.is_empty():
        return
    yield "These lists changed. Each effect is against the ranking with that one change undone:"
    effect = pl.col("effect")
    yield found.causes.select(
        "expert",
        "change",
        _text("place_before").alias("place before"),
        _text("place_now").alias("place now"),
        pl.when(effect > 0).then(pl.format("up {}", effect))
        .when(effect < 0).then(pl.format("down {}", -effect))
        .when(effect == 0).then(pl.lit("none"))
        .otherwise(pl.lit("-")).alias("effect"),
        "file",
    )  # fmt: skip


def _percent(column: str) -> pl.Expr:
    return ((pl.col(column) * 100).round().cast(pl.Int64).cast(pl.String) + "%").fill_null("-")


def _text(column: str) -> pl.Expr:
    return pl.col(column).cast(pl.String).fill_null("-")
