"""Apply a saved table to a file, in memory that grows with neither of them."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from tempfile import TemporaryFile
from typing import IO

import numpy as np
import polars as pl

from rankwalk.progress import counting
from rankwalk.tables.curve import Curve
from rankwalk.tables.drift import Drift
from rankwalk.tables.frames import Frame, LazyFrame
from rankwalk.tables.lookup import look_up
from rankwalk.tables.numbers import Array, Groups, groups_at
from rankwalk.tables.recipe import Output
from rankwalk.tables.storage import TableFile

KNOTS_IN_MEMORY = 2_500_000


def ranked_batches(
    frame: LazyFrame,
    table: TableFile,
    columns: Sequence[str],
    output: Output,
    suffix: str,
    drift: Drift,
    scratch_folder: Path | None,
) -> Iterator[pl.DataFrame]:
    """The frame's rows in order, ranked; at least one batch."""
    if sum(table.knots[name] for name in columns) <= KNOTS_IN_MEMORY:
        curves = table.curves(columns)
        for batch in counting(frame.batches(frame.names), "batches"):
            values, groups = list(map(batch.column, columns)), table.header.grouping.of(batch)
            yield batch.with_block(columns, look_up(curves, values, groups, output, drift), suffix)
        return
    rows, start = len(frame), 0
    with TemporaryFile(dir=scratch_folder) as scratch:
        for place, name in enumerate(counting(columns, "columns")):
            # Each part ends with the first knot of the next, so that it holds whole segments.
            for first in range(0, max(table.knots[name] - 1, 1), KNOTS_IN_MEMORY):
                _apply_part(frame, table, name, first, output, drift, scratch, place * rows)
        for batch in counting(frame.batches(frame.names), "batches"):
            block = [_read(scratch, n * rows + start, len(batch)) for n in range(len(columns))]
            yield batch.with_block(columns, np.array(block), suffix)
            start += len(batch)


def _apply_part(
    frame: Frame,
    table: TableFile,
    name: str,
    first: int,
    output: Output,
    drift: Drift,
    scratch: IO[bytes],
    start: int,
) -> None:
    """Rank the values that fall among some consecutive knots, into the scratch file."""
    grouping, stop = table.header.grouping, min(first + KNOTS_IN_MEMORY + 1, table.knots[name])
    curve, first_group = table.part(name, first, stop)
    for batch in frame.batches([name, *grouping.names]):
        column, groups = pl.Series(batch.column(name)), grouping.of(batch) - first_group
        values = curve.read(column).values
        from_first = (first == 0) | ~_precede(values, groups, curve, 0)
        to_last = (stop == table.knots[name]) | _precede(values, groups, curve, -1)
        rows = np.flatnonzero(from_first & to_last)
        ranks = _read(scratch, start, len(batch)) if first else np.zeros(len(batch))
        chosen = column.alias("").gather(rows)
        ranks[rows] = look_up([curve], [chosen], groups_at(groups, rows), output, drift)[0]
        scratch.seek(8 * start)
        scratch.write(ranks.data)
        start += len(batch)


def _precede(values: Array, groups: Groups, curve: Curve, end: int) -> Array:
    """Whether values come before the curve's first (0) or last (-1) knot."""
    group, knot = end % len(curve.totals), curve.knots.values[end]
    before: Array = (groups < group) | ((groups == group) & (values.astype(knot.dtype) < knot))
    return before


def _read(scratch: IO[bytes], start: int, count: int) -> Array:
    scratch.seek(8 * start)
    return np.frombuffer(scratch.read(8 * count)).copy()
