"""Which outcomes a topic may learn from: those of earlier topics, unless it shares them."""

from collections.abc import Callable, Iterable, Iterator

import numpy as np
import polars as pl
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components
from scipy.special import ndtri

from rankwalk.chain.arrays import Floats, Ints
from rankwalk.topics import in_natural_order, order_is_ambiguous

# Unrelated outcomes agree by chance on the ranks of 4 items once in 24 times, which costs one
# topic's lesson. Values that differ must agree on the order of 7, which happens once in 5,040.
_SAME_VALUES, _SAME_ORDER = 4, 7


class Outcomes:
    """The truths of some topics, which are numbered in their natural order."""

    def __init__(self, topics: Iterable[str], truth: pl.DataFrame, delay: int = 0) -> None:
        self.topics = in_natural_order(set(topics))
        self.number = {topic: number for number, topic in enumerate(self.topics)}
        self.truth, self._delay = truth.select("topic", "item", "value"), delay
        self.label = self._labels()  # equal for the topics of one outcome, as a season's weeks

    def normal_scores(self, items: pl.DataFrame) -> Floats:
        """For each `topic` and `item`, its outcome's normal score among these items, or NaN."""
        value = pl.col("value")
        items = items.join(self.truth, ["topic", "item"], how="left", maintain_order="left")
        tells = (value.count() >= 3) & (value.max() > value.min())
        share = pl.when(tells).then((value.rank() - 0.5) / value.count()).over("topic")
        scores: Floats = ndtri(items.select(share).to_series().to_numpy())
        return scores

    def sums_before(self, term: Callable[[int], Floats | None], zero: Floats) -> Iterator[Floats]:
        """For each topic, the sum of `term` over the topics that it may learn from.

        A topic whose turn rests on a date that can be read two ways neither teaches nor learns.
        """
        unclear = self._unclear()
        labels = self.label.tolist()
        final = {label: topic for topic, label in enumerate(labels)}
        total, without = zero, dict[int, Floats]()  # the sum without an outcome that recurs
        for topic, label in enumerate(labels):
            earlier = topic - self._delay - 1
            if earlier >= 0 and earlier not in unclear and (new := term(earlier)) is not None:
                own = labels[earlier]
                without = {
                    other: sums if other == own else sums + new
                    for other, sums in ({own: total} | without).items()
                    if final[other] >= topic
                }
                total = total + new
            yield zero if topic in unclear else without.get(label, total)

    def _unclear(self) -> set[int]:
        if not order_is_ambiguous(self.topics):
            return set()
        other = in_natural_order(self.topics, month_first=True)
        return {turn for turn, topic in enumerate(other) if topic != self.topics[turn]}

    def _labels(self) -> Ints:
        """Link topics whose truths are the same, or agree on the items that they have in common."""
        turns = pl.DataFrame({"topic": self.topics}, {"topic": pl.String}).with_row_index("turn")
        known = self.truth.join(turns, "topic").sort("item", "turn")
        value, before = pl.col("value"), pl.col("before")
        same_values = (value == before).all() & (pl.len() >= _SAME_VALUES)
        same_order = (value.rank() == before.rank()).all() & (value.n_unique() >= _SAME_ORDER)
        recurring = (
            known.with_columns(before=value.shift(), other=pl.col("turn").shift())
            .filter(pl.col("item") == pl.col("item").shift())
            .group_by("turn", "other")
            .agg(is_shared=(same_values & (value.n_unique() > 1)) | same_order)
            .filter("is_shared")
        )
        identical = (
            known.group_by("turn")
            .agg(pl.len(), digest=pl.struct("item", "value").hash().hash().sum())
            .filter(pl.col("len") >= _SAME_VALUES)
            .select("turn", other=pl.col("turn").min().over("digest"))
        )
        one, other = pl.concat([recurring.select("turn", "other"), identical]).to_numpy().T
        links = coo_array((np.ones(len(one)), (one, other)), (turns.height, turns.height))
        return connected_components(links, directed=False)[1].astype(np.intp)
