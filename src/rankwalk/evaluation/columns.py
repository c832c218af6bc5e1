"""The columns that a long table may lack."""

import polars as pl

_DEFAULTS = {
    "list": pl.lit(0, pl.Int32),
    "score": pl.lit(None, pl.Float64),
    "listed": pl.lit(True),  # False for an item that an expert covers and left out
    "inferred": pl.lit(False),  # `unlisted` was `auto`, and was concluded to be `last`
    "open": pl.lit(False),  # it was `auto`, and the lists gave no reason for `last`
}


def with_defaults(table: pl.DataFrame) -> pl.DataFrame:
    """The table with every optional column."""
    return table.with_columns(**{name: v for name, v in _DEFAULTS.items() if name not in table})
