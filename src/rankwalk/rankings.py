"""The integer-coded lists that every method takes, with the names that the codes stand for."""

from dataclasses import dataclass

import numpy as np
import polars as pl

from rankwalk.chain.arrays import Floats, Ints, Mask, Segments, changes, dense_codes, order_within
from rankwalk.chain.cores import on_cores
from rankwalk.chain.lists import PART, Lists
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
    code, row = _distinct(names.hash().to_numpy() + group.view(np.uint64))
    order = names.gather(row).arg_sort().to_numpy()
    return _renumber(code, row, order[np.argsort(group[row[order]], kind="stable")])


def _topic_codes(names: pl.Series) -> tuple[Ints, pl.Series]:
    code, row = _distinct(names.hash().to_numpy())
    number = {name: index for index, name in enumerate(names.gather(row))}
    order = np.array([number[name] for name in in_natural_order(number)], dtype=np.intp)
    code, row = _renumber(code, row, order)
    return code, names.gather(row)


def _distinct(hashes: Ints) -> tuple[Ints, Ints]:
    # Sorting 64-bit hashes is three times as fast as a table of strings. Two of a million names
    # share a hash once in 40 million such inputs.
    opens = changes(hashes)
    if 2 * np.count_nonzero(opens) > len(opens):
        return dense_codes(hashes)
    runs = Segments.opened_by(opens)
    code, run = dense_codes(hashes[runs.starts])
    return runs.spread(code), runs.starts[run]


def _renumber(code: Ints, row: Ints, order: Ints) -> tuple[Ints, Ints]:
    number = np.empty(len(order), dtype=np.intp)
    number[order] = np.arange(len(order))
    return number.take(code), row[order]


def _best_first(owner: Ints, rank: Floats, item: Ints) -> tuple[Ints, Mask]:
    """The items by list, rank and code, and whether each has another rank than the one before."""
    order = order_within(owner, rank)
    opens = changes(owner[order]) | changes(rank[order])
    item = item[order]
    if not opens.all():
        tie = np.cumsum(opens) * len(item)
        item = np.sort(tie + item) - tie
    return item, opens
