"""Read columns from each kind of table, and give back the kind that came."""

import json
import sys
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import cached_property
from typing import Any

import numpy as np
import polars as pl

from rankwalk.errors import InputError
from rankwalk.tables.numbers import Array, Column, is_feature

BATCH_VALUES = 1_000_000
_DATE_HEADERS = ("date", "datetime", "timestamp")  # dates even as numbers, such as 20270131
_POLARS_UNITS = ("D", "ms", "us", "ns")


class Frame:
    """A polars frame; and the base of the others."""

    def __init__(self, data: Any, names: Iterable[object]) -> None:
        self.data, self.names = data, list(map(str, names))
        self.places = {name: place for place, name in enumerate(self.names)}

    def __len__(self) -> int:
        return len(self.data)

    def require(self, names: Sequence[str]) -> None:
        if absent := [name for name in names if name not in self.places]:
            found = ", ".join(map(repr, self.names[:30])) + (", ..." * (len(self.names) > 30))
            raise InputError(f"there is no column {', '.join(map(repr, absent))}; found {found}")
        if len(set(self.names)) < len(self.names):
            counts = Counter(self.names)
            for name in (name for name in names if counts[name] > 1):
                raise InputError(f"there are two columns called {name!r}; rename one")

    def check_suffix(self, names: Iterable[str], suffix: str) -> None:
        for name in (name + suffix for name in names if suffix and name + suffix in self.places):
            raise InputError(f"there is a column {name!r} already; choose another suffix")

    def features(self) -> list[str]:
        """The columns that are ranked without being named."""
        return [n for n in self.names if n.casefold() not in _DATE_HEADERS and self.is_feature(n)]

    def is_feature(self, name: str) -> bool:
        return is_feature(self.data.get_column(name).dtype)

    def column(self, name: str) -> Column:
        column: pl.Series = self.data.get_column(name)
        return column

    def batches(self, names: Sequence[str]) -> Iterator["Frame"]:
        """The rows in order, in frames that have at least these columns."""
        yield self

    def with_block(self, names: Sequence[str], block: Array, suffix: str) -> Any:
        """As `with_columns`, with a row of `block` for each column."""
        columns: Iterable[Column] = block
        if type(self) is Frame and block.shape[1] == 1:  # one call, in place of one a column
            columns = pl.DataFrame(block.T.tolist(), [n + suffix for n in names], orient="row")
        return self.with_columns(dict(zip(names, columns, strict=True)), suffix)

    def with_columns(self, columns: Mapping[str, Column], suffix: str) -> Any:
        """The data with these columns replaced or, given a suffix, added."""
        result = dict(zip(self.names, self.data.get_columns(), strict=True))
        for name, column in columns.items():
            if not (isinstance(column, pl.Series) and column.name == name + suffix):
                column = pl.Series(name + suffix, column)
            result[name + suffix] = nulled_like(result[name], column)
        return pl.DataFrame(list(result.values()))


def polars_frame(data: pl.DataFrame) -> Frame:
    return Frame(data, data.columns)


def nulled_like(old: pl.Series, new: pl.Series) -> pl.Series:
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

    def is_feature(self, name: str) -> bool:
        return is_feature(self.schema[name])

    def select(self, names: Iterable[str]) -> pl.LazyFrame:
        query: pl.LazyFrame = self.data.select(pl.selectors.by_name(list(dict.fromkeys(names))))
        return query

    def collect(self, names: Iterable[str]) -> Frame:
        return polars_frame(self.select(names).collect(engine="streaming"))

    def batches(self, names: Sequence[str]) -> Iterator[Frame]:
        query, rows = self.select(names), BATCH_VALUES // len(names) + 1
        yield polars_frame(pl.DataFrame(schema=query.collect_schema()))
        yield from map(polars_frame, query.collect_batches(chunk_size=rows, engine="streaming"))


class ArrowFrame(Frame):
    def is_feature(self, name: str) -> bool:
        is_index = name in (self.data.schema.pandas_metadata or {}).get("index_columns", ())
        return not is_index and is_feature(pl.Series(self.data.column(name)[:0]).dtype)

    def column(self, name: str) -> pl.Series:
        return pl.Series(name, self.data.column(self.places[name]))

    def with_columns(self, columns: Mapping[str, Column], suffix: str) -> Any:
        data = self.data
        for name, column in columns.items():
            ranks = nulled_like(self.column(name), pl.Series(column)).to_arrow()
            if suffix:
                data = data.append_column(name + suffix, ranks)
            else:
                data = data.set_column(self.places[name], name, ranks)
        if suffix or not (notes := data.schema.pandas_metadata):
            return data
        # pandas would cast the ranks back to the types that its metadata records.
        notes["columns"] = [note for note in notes["columns"] if note["field_name"] not in columns]
        return data.replace_schema_metadata({**data.schema.metadata, b"pandas": json.dumps(notes)})


class PandasFrame(Frame):
    """The named levels of the index can be keys, as columns can."""

    def __init__(self, data: Any) -> None:
        super().__init__(data, data.columns.tolist())
        for level, name in enumerate(data.index.names):
            if name is not None:
                self.places.setdefault(str(name), len(self.names) + level)

    @cached_property
    def _columns(self) -> list[Any]:
        return [series for _, series in self.data.items()]

    def is_feature(self, name: str) -> bool:
        series = self._columns[self.places[name]]
        if series.dtype == object:  # decimals come as objects
            found = sys.modules["pandas"].api.types.infer_dtype(series)
            return found in ("decimal", "floating", "integer")
        return series.dtype.kind in "fium"

    def column(self, name: str) -> Column:
        if (level := self.places[name] - len(self.names)) >= 0:
            series = self.data.index.get_level_values(level).to_series()
        else:
            series = self._columns[self.places[name]]
        if isinstance(series.dtype, np.dtype) and series.dtype.kind in "fiu":
            values: Array = series.values
            return values
        if isinstance(series.dtype, sys.modules["pandas"].PeriodDtype):
            series = series.dt.start_time
        try:
            return pl.Series(name, series)
        except (TypeError, ValueError, OverflowError) as error:
            raise InputError(f"column {name!r} mixes types: {error}") from None

    def with_block(self, names: Sequence[str], block: Array, suffix: str) -> Any:
        if suffix or list(names) != self.names:
            return super().with_block(names, block, suffix)
        return type(self.data)(block.T, self.data.index, self.data.columns, copy=False)

    def with_columns(self, columns: Mapping[str, Column], suffix: str) -> Any:
        arrays, labels = dict(enumerate(self._columns)), self.data.columns
        for name, column in columns.items():
            if (place := self.places[name]) >= len(self.names):
                raise InputError(f"{name!r} is part of the index; to rank it, call reset_index")
            if not isinstance(column, np.ndarray):
                nullable = column.dtype.is_integer() and column.has_nulls()
                column = column.to_pandas(use_pyarrow_extension_array=nullable).array
            arrays[len(arrays) if suffix else place] = column
            if suffix:
                labels = labels.insert(len(labels), _suffixed(labels[place], suffix))
        # Before pandas 3, writing to a shared column would change the caller's frame too.
        is_shared = sys.modules["pandas"].__version__.startswith("2.")
        result = type(self.data)(arrays, self.data.index, copy=is_shared)
        result.columns = labels
        return result


def _suffixed(label: object, suffix: str) -> object:
    return (*label[:-1], f"{label[-1]}{suffix}") if isinstance(label, tuple) else f"{label}{suffix}"


class ArrayFrame(Frame):
    """An array, whose columns go by position."""

    def __init__(self, data: Any, layouts: Sequence[Sequence[str]]) -> None:
        array = data.astype(float).filled(np.nan) if hasattr(data, "mask") else np.asarray(data)
        if array.ndim not in (1, 2):
            raise InputError(f"an array must have one or two dimensions, not {array.ndim}")
        self._shape, matrix = array.shape, array[:, None] if array.ndim == 1 else array
        width = matrix.shape[1]
        names = next((layout for layout in layouts if len(layout) == width), None)
        if layouts and names is None:
            raise InputError(f"the table was fitted on {len(layouts[0])} columns, not {width}")
        super().__init__(matrix, names or range(width))

    def features(self) -> list[str]:
        return self.names

    def column(self, name: str) -> Column:
        column: Array = self.data[:, self.places[name]]
        if column.dtype.kind in "fiu":
            return column
        if column.dtype.kind in "mM" and np.datetime_data(column.dtype)[0] not in _POLARS_UNITS:
            column = column.astype(f"{column.dtype.kind}8[ms]")
        return pl.Series(name, column.tolist() if column.dtype == object else column, strict=False)

    def with_block(self, names: Sequence[str], block: Array, suffix: str) -> Any:
        if suffix or list(names) != self.names:
            return super().with_block(names, block, suffix)
        return block.T.reshape(self._shape)

    def with_columns(self, columns: Mapping[str, Column], suffix: str) -> Any:
        result = dict(zip(self.names, self.data.T, strict=True))
        result |= {name + suffix: np.asarray(column) for name, column in columns.items()}
        matrix = np.column_stack(list(result.values()))
        return matrix if suffix else matrix.reshape(self._shape)


class SingleColumn(Frame):
    """A series or an Arrow array, as a frame of that column. It is ranked whatever its type."""

    def __init__(self, frame: Frame, unwrap: Callable[[Any], Any]) -> None:
        super().__init__(frame.data, frame.names)
        self.places, self._frame, self._unwrap = frame.places, frame, unwrap

    def features(self) -> list[str]:
        return self.names

    def column(self, name: str) -> Column:
        return self._frame.column(name)

    def with_columns(self, columns: Mapping[str, Column], suffix: str) -> Any:
        result = self._frame.with_columns(columns, suffix)
        return result if suffix else self._unwrap(result)


def as_frame(data: Any, *layouts: Sequence[str]) -> Frame | None:
    """Data without column names takes those of the first layout that has its width."""
    if isinstance(data, pl.DataFrame):
        return polars_frame(data)
    if isinstance(data, pl.LazyFrame):
        return LazyFrame(data)
    if isinstance(data, np.ndarray | list | tuple | range):
        return ArrayFrame(data, layouts)
    pandas, arrow = sys.modules.get("pandas"), sys.modules.get("pyarrow")
    if pandas and isinstance(data, pandas.DataFrame):
        return PandasFrame(data)
    if arrow and isinstance(data, arrow.Table | arrow.RecordBatch):
        return ArrowFrame(data, data.column_names)
    own = getattr(data, "name", None)
    name = "0" if own in (None, "") else str(own)
    name = next((layout[0] for layout in layouts if len(layout) == 1), name)
    if isinstance(data, pl.Series):
        return SingleColumn(polars_frame(data.to_frame(name)), lambda out: out[name].alias(own))
    if pandas and isinstance(data, pandas.Series):
        return SingleColumn(PandasFrame(data.to_frame(name)), lambda out: out[name].rename(own))
    if arrow and isinstance(data, arrow.Array | arrow.ChunkedArray):
        holder = arrow.record_batch if isinstance(data, arrow.Array) else arrow.table
        return SingleColumn(ArrowFrame(holder({name: data}), [name]), lambda out: out.column(0))
    return None


def open_frame(data: Any, *layouts: Sequence[str]) -> Frame:
    if (frame := as_frame(data, *layouts)) is None:
        given = f"{type(data).__module__}.{type(data).__name__}".removeprefix("builtins.")
        raise InputError(f"give a polars, pandas, Arrow or NumPy table, not {given}")
    return frame
