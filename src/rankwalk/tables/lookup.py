"""Run columns through their curves, in chunks that stay in the processor's cache."""

from collections.abc import Sequence

import numpy as np

from rankwalk.parallel import on_cores
from rankwalk.tables.curve import Curve, to_output
from rankwalk.tables.drift import Drift
from rankwalk.tables.numbers import NUMBER, Array, Column, Groups, Numbers, groups_at
from rankwalk.tables.recipe import Output

_CHUNK = 2**16
WORTH_THREADS = 200_000  # values; fewer take about a millisecond


@np.errstate(all="ignore")
def look_up(
    curves: Sequence[Curve],
    columns: Sequence[Column],
    groups: Groups,
    output: Output,
    drift: Drift | None,
) -> Array:
    """The outputs, one row for each column."""
    rows = len(columns[0])
    if rows == 1 and not drift and isinstance(groups, int):
        return _look_up_row(curves, columns, groups, output)
    block = np.empty((len(curves), rows))

    @np.errstate(all="ignore")
    def read(place: int) -> Numbers:
        curves[place].knots.expect(rows)
        return curves[place].read(columns[place])

    @np.errstate(all="ignore")
    def run(job: tuple[int, int]) -> None:
        place, start = job
        curve, chunk = curves[place], slice(start, start + _CHUNK)
        values, own = numbers[place].at(chunk), groups_at(groups, chunk)
        positions = curve.knots.positions_of(values, own, out=block[place, chunk])
        if drift:
            drift.add(curve, curve.tally(values, own, positions))
        totals = (
            curve.totals.take(own, mode="wrap")
            if curve.descending or output != "rank"
            else curve.totals
        )
        to_output(positions, totals, curve.descending, output)

    if drift:
        for curve in curves:
            drift.add(curve)  # lists the columns in order, also when they are empty
    numbers = on_cores(read, range(len(curves)), block.size > WORTH_THREADS)
    jobs = [(place, start) for place in range(len(curves)) for start in range(0, rows, _CHUNK)]
    if not numbers[0].values.flags.contiguous:  # a row-major array: read each stretch of it once
        jobs.sort(key=lambda job: job[1])
    on_cores(run, jobs, block.size > WORTH_THREADS)
    return block


def _look_up_row(
    curves: Sequence[Curve], columns: Sequence[Column], group: int, output: Output
) -> Array:
    """For one row the time goes into NumPy's calls, so plain Python is quicker."""
    positions, totals = [], []
    for curve, column in zip(curves, columns, strict=True):
        value, total = column.item(), curve.totals.item(group)
        if isinstance(value, float | int) and curve.kind == NUMBER and curve.knots.are_floats:
            position = curve.knots.position_of(float(value), group)
        else:
            position = curve.knots.positions_of(curve.read(column), group).item()
        positions.append(total - position if curve.descending else position)
        totals.append(total)
    return to_output(np.array(positions), np.array(totals), False, output)[:, None]
