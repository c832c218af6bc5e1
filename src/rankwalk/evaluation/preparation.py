"""The one step that looks across topics, and only back. After it, each topic stands alone."""

import polars as pl

from rankwalk.evaluation.track_record import with_track_record
from rankwalk.options import Options


def prepare(table: pl.DataFrame, truth: pl.DataFrame | None, options: Options) -> pl.DataFrame:
    """The long table with all that earlier topics teach about each of its topics."""
    return table if truth is None else with_track_record(table, truth, options)
