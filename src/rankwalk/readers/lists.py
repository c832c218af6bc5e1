"""Check entries and make the long table of them, which the methods then trust."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
import polars as pl

from rankwalk.errors import InputError
from rankwalk.parallel import on_cores
from rankwalk.readers.findings import FAULTS_KEPT, Reading, counted, quoted, some
from rankwalk.readers.grid import Indices
from rankwalk.readers.labels import Items, read_items, read_owners
from rankwalk.readers.spelling import as_text, distinct
from rankwalk.readers.values import Values

SCHEMA = pl.Schema(
    {
        "topic": pl.String,
        "expert": pl.String,
        "list": pl.Int32,
        "item": pl.String,
        "rank": pl.Float64,
        "score": pl.Float64,
        "confidence": pl.Float64,
        "count": pl.Int64,
        "unlisted": pl.String,
    }
)
_LARGE = 500_000
_OWNERS = ["topic", "expert"]


def long_table(values: Values, topic: str, expert: str) -> Reading:
    """Faults go to `values.found`; with any, the table is not fit for use."""
    return _Lists(values).finish(topic, expert)


class _Lists:
    """The entries as a frame, from which those that rank nothing are taken out."""

    frame: pl.DataFrame
    may_repeat: bool

    def __init__(self, values: Values) -> None:
        self.values, self.found, cells = values, values.found, values.entries.cells
        self.owners = [role for role in _OWNERS if role in cells]
        self.kept: Indices | None = None
        items = as_text(cells["item"])
        survey = partial(Items.survey, items, values.entries.grid.by_hand)
        jobs: list[Callable[[], Any]] = [survey, partial(self._read_all_but, items)]
        surveyed, _ = on_cores(lambda job: job(), jobs, worthwhile=len(items) > _LARGE)
        items, self.names = read_items(values, surveyed)
        self.may_repeat |= len(self.names) < len(surveyed.names)  # tidying made two names one
        self.frame = pl.DataFrame([*self.frame, items.alias("item")])

    def _read_all_but(self, items: pl.Series) -> None:
        values = self.values
        readers = {role: partial(read_owners, values, role) for role in self.owners} | {
            "rank": values.ranks,
            "confidence": values.confidences,
            "count": values.counts,
            "unlisted": values.unlisted,
        }
        present = [role for role in readers if role in values.entries.cells]
        self.frame = pl.DataFrame([readers[role]().alias(role) for role in present])
        self.lists = np.zeros(len(items), np.uint64)
        if self.owners:
            self.lists = self.frame[self.owners].hash_rows().to_numpy()

        pairs = items.hash(1).to_numpy() + self.lists
        pairs.sort()
        self.may_repeat = bool((pairs[1:] == pairs[:-1]).any())

    def finish(self, topic: str, expert: str) -> Reading:
        defaults = {"topic": topic, "expert": expert, "confidence": 1.0, "count": 1}
        defaults["unlisted"] = self.values.options.unlisted or "auto"
        defaults |= {"list": 0, "score": None}
        if self.values.entries.plan.are_scores and "rank" in self.frame:
            self.frame = self.frame.with_columns(score=0.0 - pl.col("rank"))
        present = self.frame.columns
        for role in ("confidence", "count", "unlisted"):
            if role in present:
                self._one_value_a_list(role, defaults[role])
        self._drop_blanks()
        if "rank" not in present:
            self._rank_by_order()
        if self.may_repeat:
            self._repeats()
        if self.frame.is_empty() and not self.found.faults:
            raise InputError("no item has a rank" if len(self.names) else "there are no items")
        absent = {role: value for role, value in defaults.items() if role not in self.frame}
        table = self.frame.select(
            pl.lit(absent[role], dtype).alias(role) if role in absent else role
            for role, dtype in SCHEMA.items()
        )
        return Reading(table, names=self.names if self.kept is None else distinct(table["item"]))

    def _place(self, row: int, role: str) -> str:
        return self.values.entries.place(row if self.kept is None else self.kept[row], role)

    def _places(self, first: int, second: int, role: str) -> str:
        places = dict.fromkeys(self._place(row, role) for row in (first, second))
        sheet = f"sheet {self.values.entries.grid.sheet!r}, "
        return " and ".join(p.removeprefix(sheet) if n else p for n, p in enumerate(places))

    def _list(self, row: int) -> str:
        named = {role: quoted(self.frame[role][row]) for role in self.owners}
        whose = f"the list of {named['expert']}" if "expert" in named else "the list"
        return whose + (f" on {named['topic']}" if "topic" in named else "")

    def _keep(self, mask: pl.Series) -> None:
        rows = np.flatnonzero(mask.to_numpy())
        self.frame, self.lists = self.frame.filter(mask), self.lists[rows]
        self.kept = rows if self.kept is None else self.kept[rows]

    def _drop_blanks(self) -> None:
        frame, layout = self.frame, self.values.entries.plan.layout
        if not any(cells.null_count() for cells in frame):
            return
        has_item = frame["item"].is_not_null()
        has_rank = frame["rank"].is_not_null() if "rank" in frame else has_item
        is_gap = has_rank & ~has_item & (not layout.startswith("name"))
        if self.values.entries.grid.by_hand and layout == "long" and "rank" in frame:
            # A numbered form that is not filled in to its end has ranks without items.
            is_after = frame.select(pl.col("rank") > pl.col("rank").filter(has_item).max())
            is_spare = is_after.to_series().fill_null(False)
            is_gap &= ~is_spare if is_spare.sum() > 1 else True
        for row in is_gap.arg_true().head(FAULTS_KEPT):
            self.found.fault("this row has a rank but no item", self._place(row, "item"))
        is_ranked = has_item & has_rank
        for role in self.owners:
            for row in (is_ranked & frame[role].is_null()).arg_true().head(FAULTS_KEPT):
                self.found.fault(f"the {role} is missing", self._place(row, role))
        if layout == "long" and len(left := frame["item"].filter(has_item & ~has_rank)):
            is_joined = ~has_rank & frame["item"].str.contains(r"[;,|]\d+$")
            for row in is_joined.arg_true().head(FAULTS_KEPT):
                cause = "name and number are in one cell; use the separator of the other rows"
                self.found.fault(cause, self._place(row, "item"))
            self.found.notes.append(f"not ranked, so left out: {some(left, len(left))}")
        self._keep(is_ranked)

    def _rank_by_order(self) -> None:
        order = pl.int_range(1, pl.len() + 1).cast(pl.Float64)
        self.frame = self.frame.with_columns(rank=order.over(self.owners) if self.owners else order)

    def _one_value_a_list(self, role: str, default: Any) -> None:
        """A value in one row of a list holds for all its rows."""
        cells = self.frame[role]
        if not cells.null_count() and (cells == cells[0]).all():
            return
        is_new = cells.ne_missing(cells.shift()).to_numpy(writable=True)
        is_new[1:] |= self.lists[1:] != self.lists[:-1]
        rows = np.flatnonzero(is_new)
        stated = pl.DataFrame({"list": self.lists[rows], "value": cells.gather(rows), "row": rows})
        stated = stated.drop_nulls().unique(["list", "value"], keep="first", maintain_order=True)
        if stated["list"].n_unique() < len(stated):
            both = stated.group_by("list", maintain_order=True).agg(pl.col("row").head(2))
            for first, second in both.filter(pl.col("row").list.len() > 1)["row"].head(FAULTS_KEPT):
                values = f"{cells[first]} and {cells[second]}"
                cause = f"{self._list(first)} has two values of {role}, {values}"
                cure = "give one for the whole list, or leave the column out with --ignore"
                self.found.fault(f"{cause}; {cure}", self._places(first, second, role))
        elif cells.null_count():
            filled = pl.Series(role, self.lists).replace_strict(
                stated["list"], stated["value"], default=default, return_dtype=cells.dtype
            )
            self.frame = self.frame.with_columns(filled)

    def _repeats(self) -> None:
        """A row that only repeats another is dropped; an item at two ranks is a fault."""
        is_first = self.frame.select(pl.struct(*self.owners, "item", "rank").is_first_distinct())
        if len(again := self.frame["item"].filter(~is_first.to_series())):
            what = f"{counted(len(again), 'row')} repeated an item at the same rank"
            self.found.notes.append(
                f"{what} and counted once: {some(again.unique().sort().head(5))}"
            )
            self._keep(is_first.to_series())
        rows = self.frame.with_row_index("row").filter(
            pl.struct(*self.owners, "item").is_duplicated()
        )
        twice = rows.group_by(*self.owners, "item", maintain_order=True).agg(pl.col("row").head(2))
        for item, (first, second) in twice.select("item", "row").head(FAULTS_KEPT).rows():
            cause = f"{quoted(item)} is twice in {self._list(first)}; keep one"
            self.found.fault(cause, self._places(first, second, "item"))
