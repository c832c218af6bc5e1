"""The integer-coded lists that every method takes, with the names that the codes stand for."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import polars as pl
from numpy.typing import NDArray

from rankwalk.chain.arrays import Floats, Ints, Mask, Segments, changes
from rankwalk.chain.lists import PART, Lists
from rankwalk.chain.sorting import sort_within, sorted_runs
from rankwalk.parallel import on_cores
from rankwalk.topics import in_natural_order

# From the track record: a factor on a list's weight, and how sure that is, from 0 to 1.
RECORD = ("trust", "certainty")
_OF_LIST = ("topic", "expert", "confidence", "count", "unlisted", *RECORD)


@dataclass(frozen=True)
class Rankings:
    """A long table in coded form. Codes follow the names' order, so row order leaves no trace."""

    lists: Lists
    topics: pl.Series
    items: pl.Series
    experts: pl.DataFrame  # for each list: topic, expert, confidence, count, unlisted, the record
    switched_off: pl.DataFrame  # the same, and `items`, for the lists of confidence 0

    @classmethod
    def from_table(cls, table: pl.DataFrame) -> "Rankings":
        """Code a long table that the readers have checked."""
        if "trust" not in table.columns:
            table = table.with_columns(pl.lit(None, pl.Float64).alias(name) for name in RECORD)
        switched_off = table.clear().select(*_OF_LIST, items=pl.lit(0, pl.Int64))
        if (off := table["confidence"] == 0).any():
            switched_off = table.filter(off).group_by(_OF_LIST).agg(items=pl.len().cast(pl.Int64))
            table = table.filter(~off)

        topic, topics = _topic_codes(table["topic"])
        (item, item_row), (owner, list_row) = on_cores(
            lambda column: name_codes(topic, table[column]), ("item", "expert"), table.height > PART
        )
        experts = table.select(_OF_LIST)[list_row]
        lists = Lists(
            Segments(np.bincount(topic[item_row])),
            Segments(np.bincount(topic[list_row])),
            Segments(np.bincount(owner)),
            *_best_first(owner, table["rank"].to_numpy(), item),
            last=(experts["unlisted"] == "last").to_numpy(),
        )
        return cls(lists, topics, table["item"].gather(item_row), experts, switched_off)

    def of_topics(self, run: slice) -> "Rankings":
        """A run of topics on their own."""
        return Rankings(
            self.lists.of_topics(run),
            self.topics[run],
            self.items[self.lists.items.span(run)],
            self.experts[self.lists.panels.span(run)],
            self.switched_off.clear(),
        )


def name_codes(group: Ints, names: pl.Series) -> tuple[Ints, Ints]:
    """Number the distinct (group, name) pairs in order. Also gives a row that holds each."""

    def by_name(row: Ints) -> Ints:
        order: Ints = names.gather(row).arg_sort().to_numpy()
        return order[np.argsort(group[row[order]], kind="stable")]

    hashes = names.hash().to_numpy()
    return _codes(hashes + group.view(np.uint64) if group.any() else hashes, by_name)


def _topic_codes(names: pl.Series) -> tuple[Ints, pl.Series]:
    def naturally(row: Ints) -> Ints:
        number = {name: index for index, name in enumerate(names.gather(row))}
        return np.array([number[name] for name in in_natural_order(number)], dtype=np.intp)

    if len(names) and (names == names.first()).all():
        return np.zeros(len(names), dtype=np.intp), names.head(1)
    code, row = _codes(names.hash().to_numpy(), naturally)
    return code, names.gather(row)


def _codes(hashes: NDArray[np.uint64], arrange: Callable[[Ints], Ints]) -> tuple[Ints, Ints]:
    """Number the distinct hashes in the order that `arrange` gives one row of each."""
    # Sorting 64-bit hashes is three times as fast as a table of strings. Two of a million names
    # share a hash once in 40 million such inputs.
    opens = changes(hashes)
    runs = Segments.opened_by(opens) if 2 * np.count_nonzero(opens) <= len(opens) else None
    order, alike = sorted_runs(hashes[runs.starts] if runs else hashes)
    row = runs.starts[order[alike.starts]] if runs else order[alike.starts]
    arranged, number = arrange(row), np.empty(len(row), dtype=np.intp)
    number[arranged] = np.arange(len(row))
    code = np.empty(len(order), dtype=np.intp)
    code[order] = alike.spread(number)
    return runs.spread(code) if runs else code, row[arranged]


def _best_first(owner: Ints, rank: Floats, item: Ints) -> tuple[Ints, Mask]:
    """The items by list, rank and code, and whether each has another rank than the one before."""
    order, keys = sort_within(owner, rank)
    opens, item = changes(keys), item.take(order)
    if not opens.all():
        tie = np.cumsum(opens) * len(item)
        item = np.sort(tie + item) - tie
    return item, opens
