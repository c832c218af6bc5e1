"""Array types, and sums over the consecutive stretches that topics and lists take up."""

from collections.abc import Iterator
from functools import cached_property
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

Floats = NDArray[np.float64]
Ints = NDArray[np.intp]
Mask = NDArray[np.bool_]
Numbers = NDArray[Any]  # floats, integers or truth values
T = TypeVar("T", bound=np.generic)
_MANY = 1000  # elements, from which `reduceat` is slower on pairs than adding two slices


class Segments:
    """Consecutive, non-empty stretches of an array. No stretch's rounding reaches another."""

    def __init__(self, sizes: Ints) -> None:
        self.sizes = sizes
        self.starts = sizes.cumsum() - sizes

    @classmethod
    def opened_by(cls, opens: Mask) -> "Segments":
        starts = opens.nonzero()[0]
        return cls(np.concatenate([starts[1:], [len(opens)]])[: len(starts)] - starts)

    def __len__(self) -> int:
        return len(self.sizes)

    @cached_property
    def owner(self) -> Ints:
        """The segment of each element."""
        return self.spread(np.arange(len(self)))

    def spread(self, values: NDArray[T]) -> NDArray[T]:
        return values.repeat(self.sizes)

    def sum(self, values: Numbers) -> Floats:
        if len(values) == 2 * len(self.sizes) > _MANY and self._are_pairs:
            return np.add(values[::2], values[1::2], dtype=float)
        return np.add.reduceat(values, self.starts, dtype=float)

    @cached_property
    def _are_pairs(self) -> bool:
        return bool((self.sizes == 2).all())

    def max(self, values: NDArray[T]) -> NDArray[T]:
        return np.maximum.reduceat(values, self.starts)

    def min(self, values: NDArray[T]) -> NDArray[T]:
        return np.minimum.reduceat(values, self.starts)

    def mean(self, values: Numbers, weights: Numbers | None = None) -> Floats:
        if weights is None:
            return self.sum(values) / self.sizes
        return ratio(self.sum(values * weights), self.sum(weights))

    def centred(self, values: Numbers, weights: Numbers | None = None) -> Floats:
        """The values less their segment's mean."""
        return np.subtract(values, self.spread(self.mean(values, weights)), dtype=float)

    def limbs(self, values: Floats) -> Iterator[Floats]:
        """Split values into terms with exact sums in each segment (Rump, Ogita and Oishi 2008)."""
        for _ in range(6):
            scale = self.spread(np.ldexp(2.0, np.frexp(self.sum(np.abs(values)))[1]))
            limb = (values + scale) - scale
            yield limb
            if not (values := values - limb).any():
                return
        yield values

    def running_sum(self, values: Floats) -> Floats:
        """The running sum within each segment, taken in whole units so that it is exact."""
        unit = self.spread(np.ldexp(1.0, np.frexp(self.sum(np.abs(values)))[1] - 61))
        units = np.rint(values / unit).astype(np.int64)
        units[self.starts[1:]] -= np.add.reduceat(units, self.starts)[:-1]
        sums: Floats = np.cumsum(units) * unit
        return sums

    def elements(self, chosen: Ints) -> Ints:
        """The indices of the chosen segments' elements, in the order chosen."""
        picked = Segments(self.sizes[chosen])
        indices: Ints = picked.spread(self.starts[chosen] - picked.starts)
        indices += np.arange(len(indices))
        return indices

    def matrix(self, values: Floats, columns: Ints, width: int) -> "csr_array[np.float64]":
        """A sparse matrix with a row for each segment."""
        bounds = np.concatenate([self.starts, [len(values)]])
        return csr_array((values, columns, bounds), (len(self), width))

    def span(self, run: slice) -> slice:
        """The elements of a run of segments."""
        start = int(self.starts[run.start])
        return slice(start, start + int(self.sizes[run].sum()))


def batches(loads: Numbers, limit: int) -> list[slice]:
    """Runs of consecutive loads that add up to about `limit`."""
    if len(loads) == 1:
        return [slice(0, 1)]
    runs = Segments.opened_by(changes((np.cumsum(loads, dtype=float) - loads) // limit))
    return [slice(a, a + n) for a, n in zip(runs.starts.tolist(), runs.sizes.tolist(), strict=True)]


def changes(values: NDArray[np.generic]) -> Mask:
    """Where a value differs from the one before it, and at the start."""
    opens = np.ones(len(values), dtype=bool)
    np.not_equal(values[1:], values[:-1], out=opens[1:])
    return opens


def ratio(top: Floats, bottom: Floats) -> Floats:
    """top / bottom, and 0 where the bottom is 0."""
    quotient: Floats = top / np.where(bottom, bottom, np.inf)
    return quotient
