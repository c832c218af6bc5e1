"""Parquet files, and polars, pandas and Arrow tables."""

import io
from dataclasses import replace
from typing import Any

import polars as pl
from polars.exceptions import PanicException, PolarsError

from rankwalk.errors import InputError
from rankwalk.readers import limits
from rankwalk.readers.grid import Grid
from rankwalk.readers.names import hashes
from rankwalk.readers.words import BARE_NUMBER

MANY_PAIRS = 50_000


def parquet_grid(content: bytes) -> Grid:
    import pyarrow as pa
    import pyarrow.parquet as pq

    try:
        file = pq.ParquetFile(io.BytesIO(content))
        limits.require_size(file.metadata.num_rows, file.metadata.num_columns)
        # polars cannot hold a time zone that is an offset, such as +05:30.
        schema = stored = file.schema_arrow
        for n, each in enumerate(stored):
            if (getattr(each.type, "tz", None) or "").startswith(("+", "-")):
                schema = schema.set(n, each.with_type(pa.timestamp(each.type.unit, "UTC")))
        table = pl.read_parquet(content) if schema is stored else file.read().cast(schema)
        return replace(frame_grid(table), format="Parquet")
    except InputError:
        raise
    except (PolarsError, PanicException, pa.ArrowException, OSError, ValueError):
        raise InputError("this Parquet file is damaged or cut off; save it again") from None


def is_frame(source: object) -> bool:
    is_pandas = hasattr(source, "iloc")  # a Series has no Arrow stream before pandas 3
    return is_pandas or isinstance(source, pl.LazyFrame) or hasattr(source, "__arrow_c_stream__")


def frame_grid(source: Any) -> Grid:
    if isinstance(source, pl.LazyFrame):
        source = source.collect()
    elif type(source).__module__.partition(".")[0] == "pandas":
        source = _from_pandas(source)
    frame = source if isinstance(source, pl.DataFrame) else pl.DataFrame(source)
    if lists := [name for name, dtype in frame.schema.items() if isinstance(dtype, pl.List)]:
        frame = frame if "item" in frame and "item" not in lists else _exploded(frame, lists)
    flat = [cells for cells in frame if not cells.dtype.is_nested() and cells.dtype != pl.Object]
    return Grid.of_frame("table", frame if len(flat) == frame.width else pl.DataFrame(flat))


def with_pairs_counted(grid: Grid) -> Grid:
    """Many pairs without a judge are mostly alike, and are far less work with a count of each."""
    names = grid.names or []
    if len(grid) < MANY_PAIRS or set(names) - {"topic", "draw"} != {"winner", "loser"}:
        return grid
    keys = pl.Series(hashes(*grid.columns))
    rows = keys.arg_unique()
    counted = pl.DataFrame(grid.columns)[rows].with_columns(count=keys.unique_counts())
    return Grid.of_frame(grid.format, counted, rows + 1)


def _exploded(frame: pl.DataFrame, lists: list[str]) -> pl.DataFrame:
    """One row a list, with the items in a list column."""
    if len(lists) > 1 or "expert" not in frame:
        return frame
    return frame.rename({lists[0]: "item"}).explode("item")


def _from_pandas(table: Any) -> pl.DataFrame:
    """An index of names is a column. Columns of mixed objects become text."""
    if table.ndim == 1:
        table = table.to_frame(BARE_NUMBER if table.name is None else table.name)
    columns = [(str(name), table.iloc[:, index]) for index, name in enumerate(table.columns)]
    for level, name in reversed(list(enumerate(table.index.names))):
        values = table.index.get_level_values(level)
        if name not in table.columns and (name is not None or values.dtype.kind not in "iu"):
            columns.insert(0, (name if name is not None else " " * (level + 1), values.to_series()))
    if len({name for name, _ in columns}) < len(columns):
        raise InputError("two columns have the same name; rename one")
    return pl.DataFrame(
        [
            pl.Series(str(name), cells.astype("string") if cells.dtype == object else cells)
            for name, cells in columns
        ]
    )
