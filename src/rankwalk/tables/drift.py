"""How far new data lies from the training data."""

from threading import Lock

import numpy as np
import polars as pl

from rankwalk.tables.curve import ABOVE, BELOW, MISSING, UNRANKED, Curve
from rankwalk.tables.numbers import Array

DRIFT_SCHEMA = pl.Schema(
    {
        "column": pl.String,
        **dict.fromkeys(["values", "missing", "below", "above", "unranked"], pl.Int64),
        "outside": pl.Float64,
        "distance": pl.Float64,
    }
)


class Drift:
    """Counts of the values that passed through a table, over any number of batches."""

    def __init__(self) -> None:
        self._columns: dict[str, tuple[Array, Array]] = {}
        self._lock = Lock()

    def add(self, curve: Curve, tally: Array | int = 0) -> None:
        with self._lock:
            sofar = self._columns.get(curve.name, (np.zeros_like(curve.profile),))[0]
            self._columns[curve.name] = sofar + tally, curve.profile

    @property
    def table(self) -> pl.DataFrame:
        """One row for each column."""
        rows = [(name, *_measures(*tallies)) for name, tallies in self._columns.items()]
        return pl.DataFrame(rows, DRIFT_SCHEMA, orient="row")


def out_of_range(drift: pl.DataFrame) -> list[str]:
    """A sentence for each column with values that the training data did not cover."""
    lines = []
    for row in drift.iter_rows(named=True):
        start = f"{row['column']}: of {row['values']:,} values,"
        if row["below"] or row["above"]:
            counts = f"{row['below']:,} below and {row['above']:,} above"
            lines.append(f"{start} {counts} the training range took the end ranks")
        if row["unranked"]:
            lines.append(f"{start} {row['unranked']:,} had no training values and got no rank")
    return lines


def _measures(tally: Array, profile: Array) -> tuple[float | None, ...]:
    missing, below, above, unranked = tally[[MISSING, BELOW, ABOVE, UNRANKED]].tolist()
    values = int(tally.sum()) - missing
    outside = (below + above + unranked) / values if values else None
    new, old = np.cumsum(tally[:MISSING]), np.cumsum(profile[:MISSING])
    # Kolmogorov-Smirnov on the ranks of both, so that ties and groups are no false alarm.
    distance = float(np.abs(new / new[-1] - old / old[-1]).max()) if new[-1] and old[-1] else None
    return values, missing, below, above, unranked, outside, distance
