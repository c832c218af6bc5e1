"""Run columns through their curves, in chunks that stay in the processor's cache."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from rankwalk.tables.curve import Curve
from rankwalk.tables.drift import Drift
from rankwalk.tables.frames import Frame
from rankwalk.tables.line import Line
from rankwalk.tables.numbers import Array, Numbers
from rankwalk.tables.recipe import Output
from rankwalk.tables.search import Groups, groups_at
from rankwalk.tables.threads import spread

CHUNK = 131_072
FEW_ROWS = 16


def read_columns(curves: Sequence[Curve], frame: Frame) -> list[Numbers]:
    return spread(lambda c: c.read(frame.column(c.name)), curves, len(frame) * len(curves))


def look_up(
    curves: Sequence[Curve],
    columns: Sequence[Numbers],
    groups: Groups,
    output: Output,
    drift: Drift | None,
) -> Array:
    """The outputs, one row for each column."""
    rows = len(columns[0].values)
    block = np.empty((len(curves), rows))

    def run(job: tuple[int, int]) -> None:
        place, start = job
        curve, chunk = curves[place], slice(start, start + CHUNK)
        numbers, chunk_groups = columns[place].at(chunk), groups_at(groups, chunk)
        positions = curve.line(numbers, chunk_groups, out=block[place, chunk])
        if drift:
            drift.add(curve, curve.tally(numbers, chunk_groups, positions))
        curve.express(positions, chunk_groups, output)

    if drift:
        for curve in curves:
            drift.add(curve)  # lists the columns in order, also when they are empty
    spread(Line.build_index, [c.line for c in curves if c.line.wants_index(rows)], block.size)
    jobs = [(place, start) for place in range(len(curves)) for start in range(0, rows, CHUNK)]
    if not columns[0].values.flags.contiguous:  # a row-major array: read each stretch of it once
        jobs.sort(key=lambda job: job[1])
    spread(run, jobs, block.size)
    return block


def stack(curves: Sequence[Curve]) -> Curve | None:
    """Many small curves as the groups of one, if they are alike."""
    lines = [curve.line for curve in curves]
    are_alike = {(c.line.values.dtype.kind, c.descending) for c in curves} == {
        ("f", curves[0].descending)
    }
    if not are_alike or len(lines) < 12 or sum(len(line.values) for line in lines) > 2**21:
        return None
    line = Line(
        np.concatenate([line.values for line in lines]),
        np.concatenate([line.positions for line in lines]),
        np.cumsum(np.concatenate([[0], *(np.diff(line.starts) for line in lines)])),
    )
    return replace(curves[0], line=line, totals=np.concatenate([curve.totals for curve in curves]))


def look_up_stacked(
    stacked: Curve, columns: Sequence[Numbers], groups: Groups, output: Output
) -> Array:
    """As `look_up`, for a few rows of many columns, where the cost is in the number of calls."""
    values = np.array([column.values for column in columns], float)
    firsts = np.arange(0, len(stacked.totals), len(stacked.totals) // len(columns))
    each = np.broadcast_to(firsts[:, None] + groups, values.shape).ravel()
    with np.errstate(all="ignore"):
        positions = stacked.line(Numbers(values.ravel()), each)
        return stacked.express(positions, each, output).reshape(values.shape)
