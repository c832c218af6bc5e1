"""What a table knows about one column."""

from dataclasses import dataclass, field

import numpy as np
import polars as pl

from rankwalk.tables.interpolation import Knots
from rankwalk.tables.numbers import NUMBER, Array, Column, Groups, Kind, Numbers, numbers_like
from rankwalk.tables.recipe import Output

# A tally counts values: below the range, in each hundredth of the ranks, above it, missing.
BINS = 100
BELOW, ABOVE, MISSING, UNRANKED = 0, BINS + 1, BINS + 2, BINS + 3
TALLY_SIZE = BINS + 4

INSIDE_UNIT = np.finfo(float).tiny, np.nextafter(1, 0)


def to_output(positions: Array, totals: Array, descending: bool, output: Output) -> Array:
    """Turn positions into ranks or scores, in place."""
    if descending:
        np.subtract(totals, positions, out=positions)
    if output == "rank":
        positions += 0.5
        return positions
    positions /= totals
    if output == "normal":
        from scipy.special import ndtri

        ndtri(positions.clip(*INSIDE_UNIT, out=positions), out=positions)
    return positions


@dataclass(frozen=True, eq=False)
class Curve:
    """A column's knots, and what turns their positions into outputs."""

    name: str
    kind: Kind
    descending: bool
    knots: Knots
    totals: Array  # each group's training weight
    error: float = 0.0
    profile: Array = field(default_factory=lambda: np.zeros(TALLY_SIZE, int))  # training's tally

    def read(self, column: Column) -> Numbers:
        return numbers_like(self.name, column, self.kind, self.knots.values.dtype)

    def invert(self, outputs: Array, groups: Groups, output: Output) -> pl.Series:
        """The values that have these outputs."""
        totals = self.totals[groups]
        if output == "normal":
            from scipy.special import ndtr

            outputs = ndtr(outputs)
        positions = outputs - 0.5 if output == "rank" else outputs * totals
        if self.descending:
            positions = totals - positions
        # Allow for the rounding of both directions, so that training values come back exactly.
        slack = (totals + (output == "rank")) * 2.0**-49
        numbers = self.knots.values_at(positions, groups, slack)
        return self._typed(numbers.values, numbers.missing())

    def rows(self, keys: pl.DataFrame, rows: slice = slice(0, None)) -> pl.DataFrame:
        """Knots as rows: group, its keys, value and rank."""
        values, positions = self.knots.values[rows], self.knots.positions[rows]
        groups = self.knots.starts.searchsorted(rows.start + np.arange(len(values)), "right") - 1
        ranks = to_output(positions.copy(), self.totals[groups], self.descending, "rank")
        return pl.DataFrame(
            [
                pl.Series("group", groups, pl.UInt32),
                *(key.gather(groups) for key in keys),
                self._typed(values, np.isnan(positions)).alias("value"),
                pl.Series("rank", ranks),
            ]
        )

    def summary(self, groups: int) -> dict[str, object]:
        """A row that describes the first `groups` groups, which leaves out a fallback."""
        knots = int(self.knots.starts[groups] - np.count_nonzero(self.totals[:groups] == 0))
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
        """Count values by where they fall, for drift."""
        values, rest = numbers
        most = self.knots.most[groups]
        bins = (positions / self.totals[groups] * BINS).clip(0, BINS - 1).astype(np.intp) + 1
        bins[values < self.knots.least[groups]] = BELOW
        bins[values > most] = ABOVE
        if rest is not None:
            bins[(values == most) & (rest > 0)] = ABOVE
        if (unranked := np.isnan(positions)).any():
            bins[unranked] = UNRANKED
            bins[numbers.missing()] = MISSING
        return np.bincount(bins, minlength=TALLY_SIZE)
