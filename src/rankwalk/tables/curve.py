"""What a table knows about one column."""

from dataclasses import dataclass, field

import numpy as np
import polars as pl

from rankwalk.tables.line import Line
from rankwalk.tables.numbers import NUMBER, Array, Column, Kind, Numbers, numbers_like
from rankwalk.tables.recipe import Output
from rankwalk.tables.search import Groups

# A tally counts values: below the range, in each hundredth of the ranks, above it, missing.
BINS = 100
BELOW, ABOVE, MISSING, UNRANKED = 0, BINS + 1, BINS + 2, BINS + 3
TALLY_SIZE = BINS + 4

_INSIDE_UNIT = np.finfo(float).tiny, np.nextafter(1, 0)


@dataclass(frozen=True, eq=False)
class Curve:
    """A group without training values has one knot, whose position is NaN."""

    name: str
    kind: Kind
    descending: bool
    line: Line
    totals: Array  # each group's training weight
    error: float = 0.0
    profile: Array = field(default_factory=lambda: np.zeros(TALLY_SIZE, int))  # training's tally

    def read(self, column: Column) -> Numbers:
        return numbers_like(self.name, column, self.kind, self.line.values.dtype)

    def express(self, positions: Array, groups: Groups, output: Output) -> Array:
        """Turn positions into the output, in place."""
        if self.descending:
            np.subtract(self.totals[groups], positions, out=positions)
        if output == "rank":
            positions += 0.5
            return positions
        positions /= self.totals[groups]
        if output == "normal":
            from scipy.special import ndtri

            ndtri(positions.clip(*_INSIDE_UNIT, out=positions), out=positions)
        return positions

    def invert(self, outputs: Array, groups: Groups, output: Output) -> pl.Series:
        """The values that have these outputs."""
        totals = self.totals[groups]
        if output == "normal":
            from scipy.special import ndtr

            outputs = ndtr(outputs)
        positions = outputs - 0.5 if output == "rank" else outputs * totals
        if self.descending:
            positions = totals - positions
        # The way out and back rounds a little; training values must still come back as they were.
        slack = (totals + (output == "rank")) * 2.0**-49
        numbers = self.line.invert(positions, groups, slack)
        return self._typed(numbers.values, numbers.missing())

    def knots(self, keys: pl.DataFrame, rows: slice = slice(0, None)) -> pl.DataFrame:
        """Knots as rows: group, its keys, value and rank."""
        values, positions = self.line.values[rows], self.line.positions[rows]
        groups = self.line.starts.searchsorted(rows.start + np.arange(len(values)), "right") - 1
        return pl.DataFrame(
            [
                pl.Series("group", groups, pl.UInt32),
                *(key.gather(groups) for key in keys),
                self._typed(values, np.isnan(positions)).alias("value"),
                pl.Series("rank", self.express(positions.copy(), groups, "rank")),
            ]
        )

    def summary(self, groups: int) -> dict[str, object]:
        """A row that describes the first `groups` groups, which leaves out a fallback."""
        knots = int(self.line.starts[groups] - np.count_nonzero(self.totals[:groups] == 0))
        count = float(self.totals[:groups].sum())
        facts = {"column": self.name, "kind": self.kind.name, "descending": self.descending}
        return {**facts, "count": count, "groups": groups, "knots": knots, "error": self.error}

    def _typed(self, values: Array, missing: Array) -> pl.Series:
        """Values in the type of the training column; plain numbers as floats where exact."""
        if values.dtype.kind == "f":
            return pl.Series(np.where(missing, np.nan, values))
        series = pl.Series(values).set(pl.Series(missing), None)
        return series if self.kind == NUMBER else series.cast(self.kind.dtype)

    def tally(self, numbers: Numbers, groups: Groups, positions: Array) -> Array:
        values, rest = numbers
        most = self.line.most[groups]
        bins = (positions / self.totals[groups] * BINS).clip(0, BINS - 1).astype(np.intp) + 1
        bins[values < self.line.least[groups]] = BELOW
        bins[values > most] = ABOVE
        if rest is not None:
            bins[(values == most) & (rest > 0)] = ABOVE
        if (unranked := np.isnan(positions)).any():
            bins[unranked] = UNRANKED
            bins[numbers.missing()] = MISSING
        return np.bincount(bins, minlength=TALLY_SIZE)
