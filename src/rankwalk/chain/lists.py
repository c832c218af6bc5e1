"""Integer-coded lists of many topics, and the gather and scatter between items and entries."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, TypeVar

import numpy as np
from scipy.sparse import csc_array, csr_array
from scipy.special import ndtri

from rankwalk.chain.arrays import Floats, Ints, Mask, Numbers, Segments, batches
from rankwalk.chain.entries import Entries
from rankwalk.chain.sorting import dense_codes, one_of_each
from rankwalk.parallel import on_cores

# Entries worked on at a time, so that temporary arrays stay in the processor's cache.
PART = 1 << 16
_WAVE = 32
_OF_ROW = ("item", "opens", "score", "emphasis", "listed")
T = TypeVar("T")


@dataclass(frozen=True)
class Opinions:
    """One opinion for each expert and each item that they name, in however many lists."""

    experts: Segments  # the opinions of each expert
    item: Ints  # of each opinion
    of_row: Ints | None  # None where every expert has one list, so that a row is an opinion

    def spread(self, values: Floats) -> Floats:
        """Each row's opinion's value."""
        return values if self.of_row is None else values.take(self.of_row)

    def sum(self, values: Numbers) -> Floats:
        """Sum the rows' values by opinion."""
        if self.of_row is None:
            return values
        return np.bincount(self.of_row, values).astype(float, copy=False)


@dataclass(frozen=True)
class Lists:
    """Lists in topic order. Items are numbered through all topics, so topics share none.

    A top-k list gets one more entry, its *rest*, which stands for all the items that it
    leaves out. Items and rests together are *slots*; only `widen` and `collect` tell them apart.
    """

    items: Segments  # the items of each topic
    panels: Segments  # the lists of each topic
    experts: Segments  # the lists of each expert of each topic
    rows: Segments  # the rows of each list
    item: Ints  # of each row, best first
    opens: Mask  # False where a row is tied with the one before
    last: Mask  # of each list: whether it puts the items that it leaves out last
    # Each of these is None where no row has it.
    score: Floats | None = None  # of each row; NaN in a list without scores
    emphasis: Floats | None = None  # of each row: its confidence over its list's mean confidence
    listed: Mask | None = None  # False for a row that stands for an item left out of a coverage
    prior: Floats | None = None  # of each item: the strength that the pull draws it toward
    prior_weight: Floats | None = None  # of each item: a factor on the pull

    @cached_property
    def n_items(self) -> int:
        return int(self.items.sizes.sum())

    @cached_property
    def rosters(self) -> Segments:
        """The experts of each topic."""
        if len(self.experts) == len(self.rows):
            return self.panels
        return Segments(np.bincount(self.panels.owner[self.experts.starts]))

    @cached_property
    def topic_rows(self) -> Segments:
        """The rows of each topic."""
        return Segments(np.add.reduceat(self.rows.sizes, self.panels.starts))

    def of_topics(self, run: slice) -> "Lists":
        """A run of topics on their own."""
        if run.stop - run.start == len(self.items):
            return self
        items, lists = self.items.span(run), self.panels.span(run)
        columns = self.columns(self.rows.span(lists))
        return Lists(
            Segments(self.items.sizes[run]),
            Segments(self.panels.sizes[run]),
            Segments(self.experts.sizes[self.rosters.span(run)]),
            Segments(self.rows.sizes[lists]),
            last=self.last[lists],
            **columns | {"item": columns["item"] - items.start},
            prior=None if self.prior is None else self.prior[items],
            prior_weight=None if self.prior_weight is None else self.prior_weight[items],
        )

    def columns(self, rows: Ints | slice) -> dict[str, Any]:
        """The fields that have a value for each row, for some rows."""
        columns = {name: getattr(self, name) for name in _OF_ROW}
        return {name: None if each is None else each[rows] for name, each in columns.items()}

    @cached_property
    def left_out(self) -> Ints:
        """How many items each list's rest stands for."""
        return (self.panels.spread(self.items.sizes) - self.rows.sizes) * self.last

    @cached_property
    def placed(self) -> Ints:
        """How many items each list places, by name or in its rest."""
        return self.rows.sizes + self.left_out

    @cached_property
    def puts_last(self) -> Mask:
        """The lists that put some item last by leaving it out, of the topic or of a coverage."""
        has_rest = self.left_out > 0
        return has_rest if self.listed is None else has_rest | self.rows.max(~self.listed)

    @cached_property
    def is_draw(self) -> Mask:
        """The lists that are a tied pair."""
        ends_tied: Mask = ~self.opens[self.rows.starts + self.rows.sizes - 1]
        ends_tied &= (self.rows.sizes == 2) & (self.left_out == 0)
        return ends_tied

    @cached_property
    def with_rest(self) -> Ints:
        return np.flatnonzero(self.left_out)

    @cached_property
    def places(self) -> Floats:
        """Each row's place in its list, from 1. Tied rows share the middle of their places."""
        place: Floats = np.arange(1.0, len(self.item) + 1)
        if not self.opens.all():
            ties = Segments.opened_by(self.opens)
            place = ties.spread(ties.starts + (ties.sizes + 1) / 2)
        place -= self.rows.spread(self.rows.starts)
        return place

    @cached_property
    def normal_scores(self) -> tuple[Floats, Floats]:
        """Where each row, and each list's rest, would stand in a sample of a standard normal.

        A list's scores average 0 over all that it places.
        """
        # Places are multiples of a half, so one table for each length holds all the quantiles.
        is_used = np.bincount(self.placed) > 0
        lengths = is_used.nonzero()[0]
        tables = Segments(2 * lengths - 1)
        half_place = np.arange(1, tables.sizes.sum() + 1) - tables.spread(tables.starts)
        table = -ndtri(half_place / tables.spread(2 * lengths))
        first = tables.starts[is_used.cumsum()[self.placed] - 1] - 2
        score = table.take((2 * self.places).astype(np.intp) + self.rows.spread(first))
        rest = table.take(first + np.minimum(self.rows.sizes + 1, self.placed) + self.placed)
        mean = (self.rows.sum(score) + self.left_out * rest) / self.placed
        score -= self.rows.spread(mean)
        return score, (rest - mean) * (self.left_out > 0)

    @cached_property
    def incidence(self) -> "csr_array[np.float64]":
        """Which items each list names."""
        return self.rows.matrix(np.ones(len(self.item)), self.item, self.n_items)

    def totals(self, values: Numbers) -> Floats:
        """Sum the rows' values by item."""
        return np.bincount(self.item, values, self.n_items).astype(float, copy=False)

    @cached_property
    def opinions(self) -> "Opinions":
        if len(self.experts) == len(self.rows):
            return Opinions(self.rows, self.item, None)
        # Each expert has a stretch of keys, one for each item of their topic.
        keys = Segments(self.rosters.spread(self.items.sizes))
        first = keys.starts - self.rosters.spread(self.items.starts)
        code = dense_codes(self.rows.spread(self.experts.spread(first)) + self.item)
        # Numbered in the order of the rows, so that sums round alike in any batch.
        row, is_chosen = one_of_each(code), np.zeros(len(code), dtype=bool)
        is_chosen[row] = True
        sizes = np.add.reduceat(is_chosen, self.rows.starts[self.experts.starts], dtype=np.intp)
        of_row = (is_chosen.cumsum()[row] - 1).take(code)
        return Opinions(Segments(sizes), self.item[is_chosen], of_row)

    @cached_property
    def is_named(self) -> Mask:
        """The opinions that an expert gave by name, and not by leaving an item out."""
        if self.listed is None:
            return np.ones(len(self.opinions.item), dtype=bool)
        return self.opinions.sum(self.listed * 1.0) > 0

    @cached_property
    def parts(self) -> list[Entries]:
        """All entries, in cache-sized parts of whole lists."""
        has_rest = self.left_out > 0
        lengths = self.rows.sizes + has_rest
        rest_slot = self.n_items + np.cumsum(has_rest) - 1
        size = np.concatenate([np.ones(self.n_items), self.left_out[has_rest]], dtype=float)
        order = np.argsort(lengths, kind="stable")
        parts = []
        for run in batches(lengths[order], PART):
            ids = order[run]
            rows = self.rows.elements(ids)
            slot, opens = self.item[rows], self.opens[rows]
            if has_rest[ids].any():
                ends = np.cumsum(self.rows.sizes[ids])[has_rest[ids]]
                slot = np.insert(slot, ends, rest_slot[ids[has_rest[ids]]])
                opens = np.insert(opens, ends, True)
            parts.append(Entries(ids, lengths[ids], slot, opens, size))
        return parts

    def each(self, work: Callable[..., T], *extras: Sequence[object]) -> Iterator[T]:
        """`work` on each part and its share of the extras, on all cores if there are many.

        Parts go in waves, so that gathering and scattering do not compete for the cache.
        """
        jobs = list(zip(self.parts, *extras, strict=True))
        for start in range(0, len(jobs), _WAVE):
            wave = jobs[start : start + _WAVE]
            yield from on_cores(lambda job: work(*job), wave, len(jobs) > _WAVE)

    def widen(self, values: Floats) -> Floats:
        """Items' values as slots' values: a rest takes the sum over its items."""
        if not len(self.with_rest):
            return values
        topic = self.panels.owner[self.with_rest]
        # The total less the named items, which may hold all but 1e-50 of it: hence exact limbs.
        rests = sum(
            self.items.sum(limb)[topic] - (self._listed @ limb) for limb in self.items.limbs(values)
        )
        return np.concatenate([values, rests])

    def collect(self, terms: Iterable[Floats]) -> Floats:
        """Sum each part's entries' terms by item. A rest's term goes to each of its items."""
        sums = np.zeros(self.n_items + len(self.with_rest))
        for part, term in zip(self.parts, terms, strict=True):
            np.add.at(sums, part.slot, term)
        if not len(self.with_rest):
            return sums
        sums, rests = sums[: self.n_items], sums[self.n_items :]
        by_list = np.zeros(len(self.rows))
        by_list[self.with_rest] = rests
        for limb in self.panels.limbs(by_list):
            sums += self.items.spread(self.panels.sum(limb)) - self._listing @ limb[self.with_rest]
        return sums

    def weighted_sum(self, weight: Floats, term: Callable[[Entries], Floats | Mask]) -> Floats:
        """For each item, the sum over its lists of the list's weight times its entry's term."""
        return self.collect(self.each(lambda part: part.of_list(weight) * term(part)))

    def support(self, weight: Floats) -> Floats:
        """For each item, the weight of the lists that place it, by name or in their rest."""
        return self.collect(part.of_list(weight) for part in self.parts)

    def by_list(self, terms: Iterable[Floats]) -> Floats:
        """Sum each part's entries' terms by list."""
        sums = np.empty(len(self.rows))
        for part, term in zip(self.parts, terms, strict=True):
            sums[part.ids] = part.lists.sum(term)
        return sums

    @cached_property
    def _listed(self) -> "csr_array[np.float64]":
        """Which items each list with a rest names."""
        item = self.item[self.rows.elements(self.with_rest)]
        rests = Segments(self.rows.sizes[self.with_rest])
        return rests.matrix(np.ones(len(item)), item, self.n_items)

    @cached_property
    def _listing(self) -> "csc_array[np.float64]":
        return self._listed.T
