"""Apply a table that is too large to hold, as an exact one may be, a piece at a time."""

from threading import Lock
from typing import IO

import numpy as np
import polars as pl

from rankwalk.tables.drift import Drift
from rankwalk.tables.frames import Frame
from rankwalk.tables.lookup import look_up
from rankwalk.tables.numbers import Array, Numbers
from rankwalk.tables.recipe import Output
from rankwalk.tables.search import Groups, groups_at
from rankwalk.tables.storage import TableFile

KNOTS_IN_MEMORY = 2_500_000


class Results:
    """Ranked columns in a scratch file, end to end."""

    def __init__(self, file: IO[bytes], names: list[str], rows: int) -> None:
        self._file, self._lock = file, Lock()
        self._starts = {name: place * rows for place, name in enumerate(names)}

    def read(self, name: str, start: int, count: int) -> Array:
        with self._lock:
            self._file.seek(8 * (self._starts[name] + start))
            return np.frombuffer(self._file.read(8 * count))

    def write(self, name: str, start: int, values: Array) -> None:
        self._file.seek(8 * (self._starts[name] + start))
        self._file.write(values.data)

    def put_into(self, batch: Frame, start: int) -> pl.DataFrame:
        """The batch that begins at row `start`, ranked."""
        columns = {name: self.read(name, start, len(batch)) for name in self._starts}
        ranked: pl.DataFrame = batch.with_columns(columns)
        return ranked


def rank_in_pieces(
    frame: Frame, table: TableFile, output: Output, drift: Drift, results: Results
) -> None:
    for name, knots in table.knots.items():
        # Each piece ends with the first knot of the next, so that it holds whole segments.
        for start in range(0, max(knots - 1, 1), KNOTS_IN_MEMORY):
            stop = min(start + KNOTS_IN_MEMORY + 1, knots)
            _Piece(table, name, start, stop).apply(frame, output, drift, results)


class _Piece:
    """Consecutive knots of one column, which rank the values that fall among them."""

    def __init__(self, table: TableFile, name: str, start: int, stop: int) -> None:
        self._curve, self._first_group = table.piece(name, start, stop)
        self._grouping = table.header.grouping
        self._is_first, self._is_last = start == 0, stop == table.knots[name]

    def apply(self, frame: Frame, output: Output, drift: Drift, results: Results) -> None:
        start, curve = 0, self._curve
        for batch in frame.batches([curve.name, *self._grouping.names]):
            groups = self._grouping.of(batch) - self._first_group
            numbers = curve.read(batch.column(curve.name))
            rows = np.flatnonzero(self._covers(numbers, groups))
            ranked = (
                np.zeros(len(batch))
                if self._is_first
                else results.read(curve.name, start, len(batch)).copy()
            )
            ranked[rows] = look_up(
                [curve], [numbers.at(rows)], groups_at(groups, rows), output, drift
            )[0]
            results.write(curve.name, start, ranked)
            start += len(batch)

    def _covers(self, numbers: Numbers, groups: Groups) -> Array:
        line = self._curve.line
        values = numbers.values.astype(line.values.dtype, copy=False)

        def precedes(group: int, value: float) -> Array:
            before: Array = (groups < group) | ((groups == group) & (values < value))
            return before

        from_start = self._is_first | ~precedes(0, line.values[0])
        return from_start & (self._is_last | precedes(len(line.starts) - 2, line.values[-1]))
