"""Running sums within lists: the step that stands in for a list's k(k-1)/2 pairs."""

from functools import cached_property

import numpy as np

from rankwalk.chain.arrays import Floats, Ints, Mask, Segments, changes

# Below this length NumPy adds whole columns faster than it accumulates row by row.
_SHORT = 12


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
        self._slot_size = size
        alike = Segments.opened_by(changes(lengths))
        starts, lengths = self.lists.starts[alike.starts], lengths[alike.starts]
        stops = starts + alike.sizes * lengths
        self.matrices: list[list[int]] = np.column_stack([starts, stops, lengths]).tolist()
        self._tied = not opens.all()

    @property
    def size(self) -> Floats:
        """How many items each entry stands for."""
        return self._slot_size.take(self.slot)

    def of_list(self, values: Floats) -> Floats:
        """Each entry's list's value."""
        return self.lists.spread(values[self.ids])

    def down_to(self, values: Floats) -> Floats:
        """The sum over the entries above each entry or tied with it."""
        sums = self._running(values, 1)
        return sums[self._tie_ends] if self._tied else sums

    def up_to(self, values: Floats) -> Floats:
        """The sum over the entries below each entry or tied with it."""
        sums = self._running(values, -1)
        return sums[self._tie_starts] if self._tied else sums

    def above(self, values: Floats) -> Floats:
        """The sum over the entries strictly above each entry."""
        sums = np.roll(self._running(values, 1), 1)
        sums[self.lists.starts] = 0
        return sums[self._tie_starts] if self._tied else sums

    def below(self, values: Floats) -> Floats:
        """The sum over the entries strictly below each entry."""
        sums = np.roll(self._running(values, -1), -1)
        sums[self.lists.starts - 1] = 0
        return sums[self._tie_ends] if self._tied else sums

    def total(self, values: Floats) -> Floats:
        """The sum over each entry's list."""
        return self.lists.spread(self.lists.sum(values))

    @cached_property
    def position(self) -> Floats:
        """Each entry's place from 1; tied entries share the middle of their places."""
        size = self.size
        return (self.above(size) + self.down_to(size) + 1) / 2

    @cached_property
    def ties(self) -> Segments:
        return Segments.opened_by(self.opens)

    @cached_property
    def _tie_starts(self) -> Ints:
        return self.ties.spread(self.ties.starts)

    @cached_property
    def _tie_ends(self) -> Ints:
        return self.ties.spread(self.ties.starts + self.ties.sizes - 1)

    def _running(self, values: Floats, direction: int) -> Floats:
        sums = np.empty(len(values))
        for start, stop, length in self.matrices:
            terms = values[start:stop].reshape(-1, length)[:, ::direction]
            out = sums[start:stop].reshape(-1, length)[:, ::direction]
            if length < _SHORT and len(terms) > 30 * length:
                out[:, 0] = terms[:, 0]
                for column in range(1, length):
                    np.add(out[:, column - 1], terms[:, column], out=out[:, column])
            else:
                np.add.accumulate(terms, axis=1, out=out)
        return sums
