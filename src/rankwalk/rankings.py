"""The integer-coded lists that every method takes, with the names that the codes stand for."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import polars as pl
from numpy.typing import NDArray

from rankwalk.chain.arrays import Floats, Ints, Mask, Segments, changes
from rankwalk.chain.lists import PART, Lists
from rankwalk.chain.sorting import dense_codes, one_of_each, sort_within, sorted_runs
from rankwalk.parallel import on_cores
from rankwalk.topics import in_natural_order

# From the track record: a factor on a list's weight, and how sure that is, from 0 to 1.
RECORD = ("trust", "certainty")
_FEW_ROWS = 400  # up to which plain Python codes names faster than polars starts a query
_OF_LIST = ("topic", "expert", "confidence", "count", "unlisted", "inferred", *RECORD)


@dataclass(frozen=True)
class Rankings:
    """A long table in coded form. Codes follow the names' order, so row order leaves no trace."""

    lists: Lists
    topics: pl.Series
    items: pl.Series
    headers: pl.DataFrame  # for each list, those of the columns `_OF_LIST` that the table has
    switched_off: pl.DataFrame | None = None  # the rows of experts whose every confidence is 0

    @classmethod
    def from_table(cls, table: pl.DataFrame) -> "Rankings":
        """Code a long table that the readers have checked.

        An `unlisted` of `auto` counts as `ignore` until `methods.absence` has settled it.
        """
        switched_off = None
        if table["confidence"].min() == 0:
            off, table = table.filter(confidence=0), table.filter(pl.col("confidence") > 0)
            switched_off = off.join(table, ["topic", "expert"], how="anti")

        topic, topics = _topic_codes(table["topic"])
        (item, item_row), (expert, expert_row) = on_cores(
            lambda column: name_codes(topic, table[column]), ("item", "expert"), table.height > PART
        )
        owner, list_row = _list_codes(expert, expert_row, table.get_column("list", default=None))
        order, opens = _best_first(owner, table["rank"].to_numpy(), item)
        rows, experts = Segments(np.bincount(owner)), Segments(np.bincount(expert[list_row]))
        rosters = Segments(np.bincount(topic[expert_row]))
        headers = table[[name for name in _OF_LIST if name in table]][as_index(list_row)]
        emphasis = None
        if _varies(table["confidence"]):
            emphasis = table["confidence"].to_numpy()[order]
            # Taken relative to the highest, so that equal confidences keep their last bit.
            highest = rows.max(emphasis)
            confidence = highest * rows.mean(emphasis / rows.spread(highest))
            headers = headers.with_columns(confidence=confidence)
            emphasis = emphasis / rows.spread(confidence) if (confidence < highest).any() else None
        lists = Lists(
            Segments(np.bincount(topic[item_row])),
            Segments(np.add.reduceat(experts.sizes, rosters.starts)),
            experts,
            rows,
            item.take(order),
            opens,
            last=(headers["unlisted"] == "last").to_numpy(),
            score=_optional(table, "score", order, np.nan),
            emphasis=emphasis,
            listed=_optional(table, "listed", order, True),
            prior=_optional(table, "prior", item_row, 0.0),
            prior_weight=_optional(table, "prior_weight", item_row, 1.0),
        )
        return cls(lists, topics, table["item"][as_index(item_row)], headers, switched_off)

    @cached_property
    def experts(self) -> pl.DataFrame:
        """For each topic and expert, the header of their first list."""
        experts: pl.DataFrame = self.headers[self.lists.experts.starts]
        return experts

    def item_table(self) -> pl.DataFrame:
        """Each item's `topic` and `item`, in the order of their codes."""
        return pl.DataFrame(
            {"topic": self.topics.gather(self.lists.items.owner), "item": self.items}
        )

    def of_lists(self, column: str, default: float = 1.0) -> Floats:
        """A numeric column of the headers, with a default where it is null or missing."""
        values = _optional(self.headers, column, slice(None), default)
        return np.full(self.headers.height, default) if values is None else values.astype(float)

    def of_topics(self, run: slice) -> "Rankings":
        """A run of topics on their own."""
        if run.stop - run.start == len(self.topics):
            return self
        return Rankings(
            self.lists.of_topics(run),
            self.topics[run],
            self.items[self.lists.items.span(run)],
            self.headers[self.lists.panels.span(run)],
        )


def as_index(rows: Ints) -> pl.Series:
    """Row numbers in the form that polars takes without checking and converting them."""
    return pl.Series(rows.astype(np.uint32))


def _varies(column: pl.Series) -> bool:
    return column.min() != column.max()


def _optional(
    table: pl.DataFrame, name: str, rows: Ints | slice, default: float
) -> NDArray[Any] | None:
    """Some rows of a column, or None if the column is missing or all null."""
    column = table.get_column(name, default=None)
    if column is None or column.null_count() == table.height:
        return None
    values: NDArray[Any] = (column.fill_null(default) if column.has_nulls() else column).to_numpy()
    return values[rows]


def _list_codes(expert: Ints, expert_row: Ints, number: pl.Series | None) -> tuple[Ints, Ints]:
    """Number the lists by expert, then by their own number. Also gives a row of each."""
    if number is None or not _varies(number):
        return expert, expert_row
    within = number.to_numpy().astype(np.intp)
    within -= within.min()
    code = dense_codes(expert * (within.max() + 1) + within)
    return code, one_of_each(code)


def name_codes(group: Ints, names: pl.Series) -> tuple[Ints, Ints]:
    """Number the distinct (group, name) pairs in order. Also gives a row that holds each."""
    if len(names) <= _FEW_ROWS:
        keys = names.to_list()
        number = {key: index for index, key in enumerate(sorted(set(keys)))}
        code = np.fromiter(map(number.__getitem__, keys), np.intp, len(keys))
        if group.any():
            code = dense_codes(group * len(number) + code)
        return code, one_of_each(code)

    def by_name(row: Ints) -> Ints:
        order: Ints = names[as_index(row)].arg_sort().to_numpy()
        return order[np.argsort(group[row[order]], kind="stable")]

    hashes = names.hash().to_numpy()
    return _codes(hashes + group.view(np.uint64) if group.any() else hashes, by_name)


def _topic_codes(names: pl.Series) -> tuple[Ints, pl.Series]:
    def naturally(row: Ints) -> Ints:
        number = {name: index for index, name in enumerate(names.gather(row))}
        return np.array([number[name] for name in in_natural_order(number)], dtype=np.intp)

    if len(names) and (names == names[0]).all():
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
    """The rows by list, rank and item, and whether each has another rank than the one before."""
    order, keys = sort_within(owner, rank)
    opens = changes(keys)
    if not opens.all():
        order = order[sorted_runs((np.cumsum(opens) * len(item) + item[order]).view(np.uint64))[0]]
    return order, opens
