"""The one step that looks across topics, and only back. After it, each topic stands alone."""

import polars as pl

from rankwalk.evaluation.features import with_prior
from rankwalk.evaluation.outcomes import Outcomes
from rankwalk.evaluation.track_record import with_track_record
from rankwalk.methods.absence import settle_unlisted
from rankwalk.options import Options


def prepare(
    table: pl.DataFrame,
    truth: pl.DataFrame | None,
    options: Options,
    *,
    coverage: pl.DataFrame | None = None,
    features: pl.DataFrame | None = None,
    stood: pl.DataFrame | None = None,
) -> pl.DataFrame:
    """The long table with `unlisted` settled, the track record, and what the features expect.

    Args:
        table: The long table as it was read.
        truth: `topic`, `item` and `value`.
        options: The settings of the consensus.
        coverage: The `topic`, `expert` and `item` that could have been named, where that is known.
        features: `item`, maybe `topic`, and numeric columns.
        stood: The lists that stood when each outcome arrived; only they earn a record.
    """
    outcomes = None
    if truth is not None:
        topics = [*table["topic"].unique(), *(() if stood is None else stood["topic"].unique())]
        outcomes = Outcomes(topics, truth, options.truth_delay)
    table = _settled(table, coverage)
    if outcomes and options.learns:
        past = table if stood is None else _settled(stood, coverage)
        table = with_track_record(table, outcomes, past)
    return table if features is None else with_prior(table, features, outcomes, options)


def _settled(table: pl.DataFrame, coverage: pl.DataFrame | None) -> pl.DataFrame:
    """`open` marks an `auto` that the lists gave no reason to change; outcomes still may."""
    table = table.with_columns(open=pl.col("unlisted") == "auto", inferred=False)
    table = settle_unlisted(table, coverage)
    is_open = pl.col("open") & ~pl.col("inferred")
    if coverage is None:
        return table.with_columns(open=is_open)
    covered = coverage.select("topic", "expert", covered=True).unique()
    table = table.join(covered, ["topic", "expert"], how="left", maintain_order="left")
    return table.with_columns(open=is_open & pl.col("covered").is_null()).drop("covered")
