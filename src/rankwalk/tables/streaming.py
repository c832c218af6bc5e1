"""The workspace's earlier way to rank a file, until it calls `table_files`."""

from collections.abc import Callable
from pathlib import Path

import polars as pl

from rankwalk.tables import Drift, Output, RankTable, TableFile


def rank_file(
    source: Path,
    rows: pl.LazyFrame,
    table: TableFile,
    output: Output,
    target: Path | None,
    write: Callable[[pl.LazyFrame], None],
) -> Drift:
    whole, drift = RankTable(table.header, table.curves(table.knots)), Drift()
    write(whole.apply(rows.collect(), output, drift=drift).lazy())
    return drift
