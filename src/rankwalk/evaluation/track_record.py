"""Trust from earlier topics' outcomes."""

import polars as pl

from rankwalk.options import Options


def with_track_record(table: pl.DataFrame, truth: pl.DataFrame, options: Options) -> pl.DataFrame:
    return table.with_columns(trust=pl.lit(None, pl.Float64))
