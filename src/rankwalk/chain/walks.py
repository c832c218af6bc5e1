"""Random walks whose steps follow the lists, kept in factored form."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from rankwalk.chain.arrays import Floats, Mask, ratio
from rankwalk.chain.entries import Entries
from rankwalk.chain.lists import Lists


@dataclass(frozen=True)
class Walk:
    """From an entry's item the walker goes to each item in the entry's reach.

    The reach is what the list puts strictly below the entry (`downward`) or strictly above it,
    and with `ties` the entry's own tie too. Each such step has the list's weight, divided by
    `among`. An item's steps and its `idle` weight, with which the walker stays, are scaled to 1.
    """

    lists: Lists
    weight: Floats
    downward: bool
    ties: bool = False
    among: Callable[[Entries], Floats] | None = None
    idle: Callable[[Entries], Floats] | None = None

    def of_topic(self, topic: int) -> "Walk":
        run = slice(topic, topic + 1)
        weight = self.weight[self.lists.panels.span(run)]
        return replace(self, lists=self.lists.of_topics(run), weight=weight)

    def reach(self, part: Entries, values: Floats, backward: bool = False) -> Floats:
        """Sum over the entries in each entry's reach, or (backward) that have it in theirs."""
        beyond = part.below(values) if self.downward != backward else part.above(values)
        if not self.ties:
            return beyond
        # A step to the item itself is idling: as a step, it would trap the solver at the top.
        others = part.ties.spread(part.ties.sum(values)) - values * self.is_named(part)
        return beyond + others

    def is_named(self, part: Entries) -> Mask:
        return part.slot < self.lists.n_items

    @cached_property
    def rates(self) -> list[Floats]:
        """The weight of each entry's steps, part by part."""
        among = self.among or (lambda part: np.ones(1))
        return [part.of_list(self.weight) / among(part) for part in self.lists.parts]

    @cached_property
    def leaving(self) -> Floats:
        """The weight of all steps from each item."""
        return self.lists.collect(
            rate * self.reach(part, part.size)
            for part, rate in zip(self.lists.parts, self.rates, strict=True)
        )

    @cached_property
    def idling(self) -> Floats:
        if self.ties:
            return self.lists.collect(
                map(np.multiply, self.rates, map(self.is_named, self.lists.parts))
            )
        if self.idle is None:
            return np.zeros(self.lists.n_items)
        return self.lists.weighted_sum(self.weight, self.idle)

    def shares(self, restart: float) -> tuple[Floats, Floats, Floats]:
        """For each item: the chance per unit of step weight, of a jump, and of not staying."""
        total = self.leaving + self.idling
        per_weight = ratio(np.full(len(total), 1 - restart), total)
        jump = np.where(total > 0, restart, 1.0)
        return per_weight, jump, jump + per_weight * self.leaving

    def flow(self, sent: Floats) -> Floats:
        """What each item receives when each sends `sent` along every unit of step weight."""
        sent = self.lists.widen(sent)

        def received(part: Entries, rate: Floats) -> Floats:
            return self.reach(part, rate * sent.take(part.slot), backward=True)

        return self.lists.collect(self.lists.each(received, self.rates))
