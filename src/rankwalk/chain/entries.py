"""Running sums within lists: the step that stands in for a list's k(k-1)/2 pairs."""

from functools import cached_property
from itertools import pairwise

import numpy as np

from rankwalk.chain.arrays import Floats, Ints, Mask, Segments, changes


class Entries:
    """The rows of some lists, best first, with lists of one length side by side.

    Those lists form a matrix that is summed along its rows. One global running sum would let
    a heavy list's rounding drown the light lists after it.
    """

    def __init__(self, ids: Ints, lengths: Ints, slot: Ints, opens: Mask, size: Floats) -> None:
        self.ids = ids  # of the lists
        self.lists = Segments(lengths)
        self.slot = slot  # an item, or all that a top-k list leaves out
        self.opens = opens  # False where tied with the entry before
        self._final_size = size[slot[self.lists.starts + lengths - 1]]  # only a rest is not 1
        alike = Segments.opened_by(changes(lengths))
        starts, lengths = self.lists.starts[alike.starts], lengths[alike.starts]
        stops = starts + alike.sizes * lengths
        self.matrices: list[list[int]] = np.column_stack([starts, stops, lengths]).tolist()
        self._tied = not opens.all()

    @property
    def size(self) -> Floats:
        """How many items each entry stands for."""
        size = np.ones(len(self.slot))
        size[self.lists.starts + self.lists.sizes - 1] = self._final_size
        return size

    def of_list(self, values: Floats) -> Floats:
        """Each entry's list's value."""
        return self.lists.spread(values[self.ids])

    def down_to(self, values: Floats) -> Floats:
        """The sum over the entries above each entry or tied with it."""
        sums = self._running(values, 1)[1:-1]
        return sums[self._tie_ends] if self._tied else sums

    def up_to(self, values: Floats) -> Floats:
        """The sum over the entries below each entry or tied with it."""
        sums = self._running(values, -1)[1:-1]
        return sums[self._tie_starts] if self._tied else sums

    def above(self, values: Floats) -> Floats:
        """The sum over the entries strictly above each entry."""
        sums = self._running(values, 1)[:-2]
        sums[self.lists.starts] = 0
        return sums[self._tie_starts] if self._tied else sums

    def below(self, values: Floats) -> Floats:
        """The sum over the entries strictly below each entry."""
        sums = self._running(values, -1)[2:]
        sums[self.lists.starts - 1] = 0
        return sums[self._tie_ends] if self._tied else sums

    def total(self, values: Floats) -> Floats:
        """The sum over each entry's list."""
        return self.lists.spread(self.lists.sum(values))

    @cached_property
    def is_first(self) -> Mask:
        """Whether an entry is in its list's first tie."""
        return self._in_tie_of(self.lists.starts)

    @cached_property
    def is_final(self) -> Mask:
        return self._in_tie_of(self.lists.starts + self.lists.sizes - 1)

    @cached_property
    def position(self) -> Floats:
        """Each entry's place from 1; tied entries share the middle of their places."""
        size = self.size.astype(np.intp)  # whole numbers add up many times faster
        after = np.cumsum(size)
        before = after - size
        start = self.lists.spread(before[self.lists.starts])
        if self._tied:
            before, after = before[self._tie_starts], after[self._tie_ends]
        position: Floats = (before + after + 1) / 2 - start
        return position

    @cached_property
    def ties(self) -> Segments:
        return Segments.opened_by(self.opens)

    @cached_property
    def _tie_starts(self) -> Ints:
        return self.ties.spread(self.ties.starts)

    @cached_property
    def _tie_ends(self) -> Ints:
        return self.ties.spread(self.ties.starts + self.ties.sizes - 1)

    def _in_tie_of(self, entries: Ints) -> Mask:
        tie = np.cumsum(self.opens, dtype=np.intp)
        same: Mask = tie == self.lists.spread(tie[entries])
        return same

    def _running(self, values: Floats, direction: int) -> Floats:
        """The running sums, with a spare cell at each end so that a shift needs no copy."""
        sums = np.empty(len(values) + 2)
        for start, stop, length in self.matrices:
            terms = values[start:stop].reshape(-1, length)[:, ::direction]
            out = sums[start + 1 : stop + 1].reshape(-1, length)[:, ::direction]
            _accumulate_rows(terms, out)
        return sums


def _accumulate_rows(terms: Floats, out: Floats) -> None:
    """NumPy waits for each sum before the next, so rows go side by side. The rounding is equal."""
    rows, length = terms.shape
    if rows >= 500:
        columns = terms.T.copy()
        for before, column in pairwise(columns):
            column += before
        out[:] = columns.T
    elif rows * length >= 10_000 and rows > 1:
        half = (rows + 1) // 2
        pairs = np.empty((half, length), complex)
        pairs.real, pairs.imag = terms[:half], terms[-half:]
        np.add.accumulate(pairs, axis=1, out=pairs)
        out[:half], out[-half:] = pairs.real, pairs.imag
    else:
        np.add.accumulate(terms, axis=1, out=out)
