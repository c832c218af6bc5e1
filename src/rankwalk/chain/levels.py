"""Scores as terms of the balance: level = the list's offset + the item's strength + noise."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from rankwalk.chain.arrays import Floats, ratio
from rankwalk.chain.lists import Lists
from rankwalk.chain.solution import Shares


@dataclass(frozen=True)
class Levels:
    """Lists of levels, with normal noise and normal offsets. The offsets are integrated out."""

    lists: Lists
    level: Floats  # of each row
    precision: Floats  # of each row's noise
    # Of each list: the precision of its offset before its levels are seen. At infinity the levels
    # count as they are; near 0 only their differences within the list do.
    anchor: Floats

    def weighted(self, weight: Floats) -> "Levels":
        """With each list counting so many times."""
        precision = self.precision * self.lists.rows.spread(weight)
        return replace(self, precision=precision, anchor=self.anchor * weight)

    def at(self, strength: Floats) -> "Residuals":
        return Residuals(self, strength)

    def without_offsets(self, misfit: Floats) -> tuple[Floats, Floats]:
        """What remains of the rows' misfits when the lists take their offsets; and those."""
        offset = self.lists.rows.sum(self._share * misfit)
        return misfit - self.lists.rows.spread(offset), offset

    @cached_property
    def _share(self) -> Floats:
        rows = self.lists.rows
        return ratio(self.precision, rows.spread(rows.sum(self.precision) + self.anchor))

    @cached_property
    def own_stiffness(self) -> Floats:
        return self.precision * (1 - self._share)

    @cached_property
    def stiffness(self) -> Floats:
        return self.lists.totals(self.own_stiffness)


class Residuals:
    """How far some levels lie from given strengths."""

    def __init__(self, levels: Levels, strength: Floats) -> None:
        self._levels, self._lists = levels, levels.lists
        self._forces = self._force(levels.level - strength.take(self._lists.item))
        self.surplus = self._lists.totals(self._forces)
        self.flow = self.stiffness = levels.stiffness

    def response(self, step: Floats) -> Floats:
        return self._lists.totals(self._force(step.take(self._lists.item)))

    def shares(self) -> Shares:
        return Shares(self._forces, self._levels.own_stiffness, np.zeros(len(self._lists.rows)))

    def _force(self, misfit: Floats) -> Floats:
        return self._levels.precision * self._levels.without_offsets(misfit)[0]
