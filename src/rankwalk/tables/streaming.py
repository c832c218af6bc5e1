"""Apply a saved table, in memory that grows with neither the data nor the table."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryFile
from threading import Lock
from typing import IO

import numpy as np
import polars as pl

from rankwalk.tables.drift import Drift
from rankwalk.tables.frames import Frame, LazyFrame
from rankwalk.tables.lookup import look_up
from rankwalk.tables.numbers import Array, Numbers
from rankwalk.tables.recipe import Output
from rankwalk.tables.search import Groups, groups_at
from rankwalk.tables.storage import TableFile
from rankwalk.tables.table import RankTable

KNOTS_IN_MEMORY = 4_000_000


@contextmanager
def ranked_rows(
    rows: pl.LazyFrame, table: TableFile, output: Output, drift: Drift, scratch: Path | None = None
) -> Iterator[pl.LazyFrame]:
    """A streaming query of the ranked rows, which must keep their order each time they are read.

    An exact table is as large as its training data. One that is too large to hold is applied a
    piece at a time, and the results wait in a nameless file in `scratch`.
    """
    if sum(table.knots.values()) <= KNOTS_IN_MEMORY:
        yield RankTable(table.header, table.curves).apply(rows, output, drift=drift)
        return
    frame = LazyFrame(rows)
    frame.require([*table.knots, *table.header.recipe.keys])
    with TemporaryFile(dir=scratch) as file:
        results = _Results(file, rows.select(pl.len()).collect().item())
        for place, (name, knots) in enumerate(table.knots.items()):
            # Each piece ends with the first knot of the next, so that it holds whole segments.
            for start in range(0, max(knots - 1, 1), KNOTS_IN_MEMORY):
                piece = _Piece(table, name, start, min(start + KNOTS_IN_MEMORY + 1, knots))
                piece.apply(frame, output, drift, results, place)
                del piece  # before the next one is read
        yield results.joined_to(rows, list(table.knots))


class _Results:
    """Ranked columns on disk, end to end."""

    def __init__(self, file: IO[bytes], rows: int) -> None:
        self._file, self._rows, self._lock = file, rows, Lock()

    def read(self, place: int, start: int, count: int) -> Array:
        with self._lock:
            self._file.seek(8 * (place * self._rows + start))
            return np.frombuffer(self._file.read(8 * count))

    def write(self, place: int, start: int, values: Array) -> None:
        self._file.seek(8 * (place * self._rows + start))
        self._file.write(values.data)

    def joined_to(self, rows: pl.LazyFrame, names: list[str]) -> pl.LazyFrame:
        row = max(rows.collect_schema(), key=len) + " row"  # longer than any name in use

        def replace(batch: Frame) -> pl.DataFrame:
            start = batch.data[row][0] if len(batch) else 0
            columns = {name: self.read(at, start, len(batch)) for at, name in enumerate(names)}
            return pl.DataFrame(batch.with_columns(columns).get_columns()[1:])

        return LazyFrame(rows.with_row_index(row)).map(replace)


class _Piece:
    """Consecutive knots of one column, which rank the values that fall among them."""

    def __init__(self, table: TableFile, name: str, start: int, stop: int) -> None:
        self._curve, self._first_group = table.piece(name, start, stop)
        self._grouping = table.header.grouping
        self._is_first, self._is_last = start == 0, stop == table.knots[name]

    def apply(
        self, frame: Frame, output: Output, drift: Drift, results: _Results, place: int
    ) -> None:
        start, curve = 0, self._curve
        for batch in frame.batches([curve.name, *self._grouping.names]):
            groups = self._grouping.of(batch) - self._first_group
            numbers = curve.read(batch.column(curve.name))
            rows = np.flatnonzero(self._covers(numbers, groups))
            ranked = (
                np.zeros(len(batch))
                if self._is_first
                else results.read(place, start, len(batch)).copy()
            )
            ranked[rows] = look_up(
                [curve], [numbers.at(rows)], groups_at(groups, rows), output, drift
            )[0]
            results.write(place, start, ranked)
            start += len(batch)

    def _covers(self, numbers: Numbers, groups: Groups) -> Array:
        line = self._curve.line
        values = numbers.values.astype(line.values.dtype, copy=False)

        def precedes(group: int, value: float) -> Array:
            before: Array = (groups < group) | ((groups == group) & (values < value))
            return before

        from_start = self._is_first | ~precedes(0, line.values[0])
        return from_start & (self._is_last | precedes(len(line.starts) - 2, line.values[-1]))
