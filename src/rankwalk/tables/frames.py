"""Read columns from each kind of table, and give back the kind that came."""

import json
import sys
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from typing import Any

import numpy as np
import polars as pl

from rankwalk.errors import InputError
from rankwalk.tables.numbers import Array, Column, is_rankable

_POLARS_UNITS = ("D", "ms", "us", "ns")


class Frame:
    """A polars frame; and the base of the others."""

    def __init__(self, data: Any, names: Iterable[object]) -> None:
        self.data, self.names = data, [str(name) for name in names]
        self.places = {name: place for place, name in enumerate(self.names)}

    def __len__(self) -> int:
        return len(self.data)

    def require(self, names: Iterable[str]) -> None:
        if absent := [name for name in names if name not in self.places]:
            found = ", ".join(map(repr, self.names[:30])) + (", ..." * (len(self.names) > 30))
            raise InputError(f"there is no column {', '.join(map(repr, absent))}; found {found}")
        if len(self.places) < len(self.names):
            counts = Counter(self.names)
            for name in (name for name in names if counts[name] > 1):
                raise InputError(f"there are two columns called {name!r}; rename one")

    def rankable(self, name: str) -> bool:
        return is_rankable(self.data.get_column(name).dtype)

    def column(self, name: str) -> Column:
        column: pl.Series = self.data.get_column(name)
        return column

    def batches(self, names: Sequence[str]) -> Iterator["Frame"]:
        """The rows in order, in frames that have at least these columns."""
        yield self

    def with_block(self, names: Sequence[str], block: Array) -> Any:
        """The data with these columns replaced by the rows of `block`."""
        return self.with_columns(dict(zip(names, block, strict=True)))

    def with_columns(self, columns: Mapping[str, Column]) -> Any:
        return pl.DataFrame(
            [
                _nulled_like(old, columns[old.name]) if old.name in columns else old
                for old in self.data.get_columns()
            ]
        )


def _nulled_like(old: pl.Series, column: Column) -> pl.Series:
    new = pl.Series(old.name, column)
    if not old.null_count():
        return new
    return new.zip_with(old.alias("").is_not_null(), pl.Series([None], dtype=new.dtype))


class LazyFrame(Frame):
    """Columns are collected on request."""

    def __init__(self, data: pl.LazyFrame) -> None:
        self.schema = data.collect_schema()
        super().__init__(data, self.schema)

    def __len__(self) -> int:
        return int(self.data.select(pl.len()).collect().item())

    def rankable(self, name: str) -> bool:
        return is_rankable(self.schema[name])

    def collect(self, names: Sequence[str]) -> Frame:
        return _eager(self._select(names).collect(engine="streaming"))

    def batches(self, names: Sequence[str]) -> Iterator[Frame]:
        query = self._select(names)
        yield _eager(pl.DataFrame(schema=query.collect_schema()))
        yield from map(_eager, query.collect_batches(engine="streaming"))

    def map(self, change: Callable[[Frame], pl.DataFrame]) -> pl.LazyFrame:
        """A query that changes each batch of rows."""
        schema = change(_eager(pl.DataFrame(schema=self.schema))).schema
        query: pl.LazyFrame = self.data.map_batches(
            lambda batch: change(_eager(batch)), schema=schema, streamable=True, slice_pushdown=True
        )
        return query

    def _select(self, names: Sequence[str]) -> pl.LazyFrame:
        places = [self.places[name] for name in dict.fromkeys(names)]
        query: pl.LazyFrame = self.data.select(pl.nth(places))  # a name could read as a pattern
        return query


def _eager(data: pl.DataFrame) -> Frame:
    return Frame(data, data.columns)


class ArrowFrame(Frame):
    def rankable(self, name: str) -> bool:
        is_index = name in (self.data.schema.pandas_metadata or {}).get("index_columns", ())
        return not is_index and is_rankable(pl.Series(self.data.column(name)[:0]).dtype)

    def column(self, name: str) -> Column:
        return pl.Series(name, self.data.column(self.places[name]))

    def with_columns(self, columns: Mapping[str, Column]) -> Any:
        data = self.data
        for name, column in columns.items():
            has_nulls = data.column(self.places[name]).null_count
            old = pl.Series(self.column(name)) if has_nulls else pl.Series(name)
            data = data.set_column(self.places[name], name, _nulled_like(old, column).to_arrow())
        # pandas would cast the ranks back to the types that its notes in the metadata record.
        return (
            data if b"pandas" not in (data.schema.metadata or {}) else self._renoted(data, columns)
        )

    def _renoted(self, data: Any, columns: Mapping[str, Column]) -> Any:
        notes = data.schema.pandas_metadata
        notes["columns"] = [note for note in notes["columns"] if note["field_name"] not in columns]
        return data.replace_schema_metadata({**data.schema.metadata, b"pandas": json.dumps(notes)})


class PandasFrame(Frame):
    def __init__(self, data: Any) -> None:
        super().__init__(data, data.columns.tolist())
        self._series = [series for _, series in data.items()]

    def rankable(self, name: str) -> bool:
        series = self._series[self.places[name]]
        if series.dtype == object:  # dates and decimals come as objects
            found = sys.modules["pandas"].api.types.infer_dtype(series)
            return found in ("date", "datetime", "decimal", "floating", "integer")
        return series.dtype.kind in "fiumM"

    def column(self, name: str) -> Column:
        series = self._series[self.places[name]]
        if isinstance(series.dtype, np.dtype) and series.dtype.kind in "fiu":
            values: Array = series.values
            return values
        try:
            return pl.Series(name, series)
        except (TypeError, ValueError, OverflowError) as error:
            raise InputError(f"column {name!r} mixes types: {error}") from None

    def with_block(self, names: Sequence[str], block: Array) -> Any:
        if list(names) != self.names:
            return super().with_block(names, block)
        return type(self.data)(block.T, self.data.index, self.data.columns, copy=False)

    def with_columns(self, columns: Mapping[str, Column]) -> Any:
        arrays = dict(enumerate(self._series))
        arrays |= {self.places[name]: _for_pandas(column) for name, column in columns.items()}
        result = type(self.data)(arrays, self.data.index, copy=False)
        result.columns = self.data.columns
        return result


def _for_pandas(column: Column) -> Any:
    if isinstance(column, np.ndarray):
        return column
    nullable = column.dtype.is_integer() and column.has_nulls()
    return column.to_pandas(use_pyarrow_extension_array=nullable).array


class ArrayFrame(Frame):
    """A two-dimensional array."""

    def rankable(self, name: str) -> bool:
        return True

    def column(self, name: str) -> Column:
        column: Array = self.data[:, self.places[name]]
        if column.dtype.kind in "fiu":
            return column
        if column.dtype.kind in "mM" and np.datetime_data(column.dtype)[0] not in _POLARS_UNITS:
            column = column.astype(f"{column.dtype.kind}8[ms]")
        return pl.Series(name, column.tolist() if column.dtype == object else column, strict=False)

    def with_block(self, names: Sequence[str], block: Array) -> Any:
        return block.T if list(names) == self.names else super().with_block(names, block)

    def with_columns(self, columns: Mapping[str, Column]) -> Any:
        pairs = zip(self.names, self.data.T, strict=True)
        return np.column_stack([np.asarray(columns.get(name, old)) for name, old in pairs])


def open_frame(data: Any, *layouts: Sequence[str]) -> tuple[Frame, Callable[[Any], Any]]:
    """A frame over any data, and a function that gives a result the data's own shape.

    Data without column names takes those of the first layout that has its width.
    """
    if isinstance(data, pl.DataFrame):
        return _eager(data), _same
    if isinstance(data, pl.LazyFrame):
        return LazyFrame(data), _same
    if isinstance(data, np.ndarray | list | tuple | range):
        return _open_array(data, layouts)
    pandas, arrow = sys.modules.get("pandas"), sys.modules.get("pyarrow")
    if pandas and isinstance(data, pandas.DataFrame):
        return PandasFrame(data), _same
    if arrow and isinstance(data, arrow.Table | arrow.RecordBatch):
        return ArrowFrame(data, data.column_names), _same
    own = getattr(data, "name", None)
    name = "0" if own in (None, "") else str(own)
    name = next((layout[0] for layout in layouts if len(layout) == 1), name)
    if isinstance(data, pl.Series):
        return Frame(data.to_frame(name), [name]), lambda out: out.to_series().alias(data.name)
    if pandas and isinstance(data, pandas.Series):
        return PandasFrame(data.to_frame(name)), lambda out: out[name].rename(data.name)
    if arrow and isinstance(data, arrow.Array | arrow.ChunkedArray):
        holder = arrow.record_batch if isinstance(data, arrow.Array) else arrow.table
        return ArrowFrame(holder({name: data}), [name]), lambda out: out.column(0)
    raise InputError(f"give a polars, pandas, Arrow or NumPy table, not {type(data).__name__}")


def _open_array(data: Any, layouts: Sequence[Sequence[str]]) -> tuple[Frame, Callable[[Any], Any]]:
    array = data.astype(float).filled(np.nan) if hasattr(data, "mask") else np.asarray(data)
    if array.ndim not in (1, 2):
        raise InputError(f"an array must have one or two dimensions, not {array.ndim}")
    matrix = array[:, None] if array.ndim == 1 else array
    width = matrix.shape[1]
    names = next((layout for layout in layouts if len(layout) == width), None)
    if layouts and names is None:
        raise InputError(f"the table was fitted on {len(layouts[0])} columns, not {width}")
    return ArrayFrame(matrix, names or range(width)), lambda out: out.reshape(array.shape)


def _same(result: Any) -> Any:
    return result
