"""Run columns through their curves, in chunks that stay in the processor's cache."""

from collections.abc import Sequence

import numpy as np

from rankwalk.tables.curve import Curve
from rankwalk.tables.drift import Drift
from rankwalk.tables.frames import Frame
from rankwalk.tables.numbers import Array, Numbers
from rankwalk.tables.recipe import Output
from rankwalk.tables.search import Groups, groups_at
from rankwalk.tables.threads import spread

CHUNK = 32_768


def look_up(
    curves: Sequence[Curve], frame: Frame, groups: Groups, output: Output, drift: Drift | None
) -> Array:
    """The outputs, one row for each column."""
    rows = len(frame)
    block = np.empty((len(curves), rows))

    def prepare(curve: Curve) -> Numbers:
        curve.line.expect(rows)
        return curve.read(frame.column(curve.name))

    def run(job: tuple[int, int]) -> None:
        place, start = job
        curve, chunk = curves[place], slice(start, start + CHUNK)
        part = numbers[place].at(chunk), groups_at(groups, chunk)
        positions = curve.line(*part, out=block[place, chunk])
        if drift:
            drift.add(curve, curve.tally(*part, positions))
        curve.express(positions, part[1], output)

    if drift:
        for curve in curves:
            drift.add(curve)  # the columns are listed in order, also when they are empty
    numbers = spread(prepare, curves, block.size)
    jobs = [(place, start) for place in range(len(curves)) for start in range(0, rows, CHUNK)]
    if not numbers[0].values.flags.contiguous:  # a row-major array: read each stretch of it once
        jobs.sort(key=lambda job: job[1])
    spread(run, jobs, block.size)
    return block
