"""A spec in the making: the columns that have a role so far, and those that are still free."""

from collections.abc import Callable
from fnmatch import fnmatchcase
from typing import Any

import numpy as np
import polars as pl

from rankwalk.errors import InputError
from rankwalk.readers.grid import Floats, letters
from rankwalk.readers.infer.columns import Column, Table, titles
from rankwalk.readers.messages import quoted
from rankwalk.readers.names import Hashes
from rankwalk.readers.numbers import POINT_OR_THOUSANDS
from rankwalk.readers.settings import KEYS, ReadOptions
from rankwalk.readers.spec import Answer, Part, Question, Spec
from rankwalk.readers.words import NESTED_KEYS, Fit, key

_BY_NAME = ("topic", "expert", "confidence", "count", "unlisted", "conflict")
_LISTS_SEEN = 20


class Draft:
    """Starts with the roles that the user gave, and those that headings give to whole lists."""

    def __init__(self, table: Table, options: ReadOptions, as_truth: bool) -> None:
        self.table, self.options, self.as_truth = table, options, as_truth
        self.free, self.keys = list(table.columns), dict[str, list[Column]]()
        for column in table.columns:
            column.codes = options.names("not_ranked")
        for name in options.names("ignore"):  # may be meant for other files
            self.take(self._called(name))
        for role in filter(options.names, KEYS):
            self.assign(role, self._named(role))
        self.items, self.marks = self._named("item"), self._named("rank") + self._named("score")
        if tuple(column.label for column in self.free[:2]) == NESTED_KEYS:
            ways = NESTED_KEYS, NESTED_KEYS[::-1]
            answers = ({"expert": [expert], "topic": [topic]} for expert, topic in ways)
            raise Question("either key may be the expert's, and the other the topic's", answers)
        headed = {column.role for column in self.free}
        for role in _BY_NAME:
            if role in headed and role not in self.keys:
                self.assign(role, self._by_name(role))
        if "expert" in self.keys and "list" not in self.keys:
            self.assign("list", self.of_role("list", fit=Fit.OWN))
        if as_truth and table.grid.row_word == "entry" and "topic" not in self.keys:
            self.assign("topic", self.keys.pop("expert", []))  # {topic: [items]}

    def take(self, columns: list[Column]) -> list[Column]:
        taken = set(columns)
        self.free = [column for column in self.free if column not in taken]
        return columns

    def assign(self, role: str, columns: list[Column]) -> None:
        if self.take(columns):
            self.keys[role] = columns

    def of_role(self, *roles: str, fit: Fit = Fit.LOOSE) -> list[Column]:
        """The free columns with these roles, the surest first."""
        found = [each for each in self.free if each.role in roles and each.meaning.fit <= fit]
        return sorted(found, key=lambda column: column.meaning[:2])

    def numeric(self) -> list[Column]:
        """The free columns of numbers that could be an opinion."""
        return [
            c
            for c in self.free
            if not _is_aside(c) and c.is_numeric and not c.means("item", "source")
        ]

    def texts(self) -> list[Column]:
        return [each for each in self.free if not _is_aside(each) and each.is_text]

    def owners(self, *more: Column) -> Hashes:
        """A number for each row that is the same within a list, and with the same `more`."""
        roles = ("topic", "expert", "list", "criterion")
        keys = np.zeros(len(self.table.rows), np.uint64)
        for column in [*(each for role in roles for each in self.keys.get(role, [])), *more]:
            keys = keys * np.uint64(1_000_003) + column.hashes
        return keys

    def repeats(self, *columns: Column) -> int:
        """How many rows have the same list and the same cells as an earlier row."""
        return len(self.table.rows) - pl.Series(self.owners(*columns)).n_unique()

    def lists(self, column: Column, *more: Column) -> list[Floats]:
        """A column's numbers in each of the first lists."""
        owners = self.owners(*more)
        first = pl.Series(owners).unique(maintain_order=True).head(_LISTS_SEEN)
        return [column.numbers[owners == owner] for owner in first]

    def refs(self, columns: list[Column]) -> list[str]:
        """Names by which settings can call these columns."""
        question = columns[0].question
        if len(columns) > 1 and question and self._called(question, self.table.columns) == columns:
            return [question]
        labels = [each.label for each in self.table.columns]
        return [c.title if labels.count(c.label) == 1 else letters(c.index) for c in columns]

    def answer(self, setting: str, *columns: Column) -> Answer:
        return {setting: self.refs(list(columns))}

    def overview(self) -> str:
        if not self.table.has_header:
            return "there is no header, so the columns are called A, B and so on"
        return f"the columns are {titles(self.table.columns)}"

    def spec(self, layout: str, parts: list[Part], **more: Any) -> Spec:
        """The spec with these parts, which share the keys."""
        if not (self.marks or more.get("levels") or layout == "pairs"):
            self._ask_about_legends(layout, parts)
        table, names = self.table, [""] * len(self.table.grid.columns)
        for column in table.columns:
            names[column.index] = column.title
        shared: Part = {role: [c.index for c in columns] for role, columns in self.keys.items()}
        if "criterion" in shared and "score" not in parts[0]:  # only scores can be added up
            shared["list"] = shared.pop("criterion")
        blank = [role for role in ("topic", "expert") if self._is_written_once(role)]
        fill_down = [] if more.get("row_is_list") else blank
        more |= {"start": table.start, "skipped": table.skipped, "fill_down": fill_down}
        return Spec(layout, parts, shared, names, decimal=self._decimal_mark(parts), **more)

    def _ask_about_legends(self, layout: str, parts: list[Part]) -> None:
        """Marks are never read against a legend, nor past one that is not understood."""
        for role in parts[0].keys() & {"rank", "score"}:
            sources = [part[role] for part in parts]
            marks = [each for each in self.table.columns if [each.index] in sources]
            if doubtful := [each for each in marks if each.directions - {role}]:
                across: Answer = {"layout": layout} if layout == "rank-rows" else {}
                across |= {"item": []} if across and self.items else {}
                likely = role if role in doubtful[0].directions else min(doubtful[0].directions)
                roles = (likely, *{"rank", "score"} - {likely})
                cause = f"by the legend of {titles(doubtful)}, high or low numbers may be best"
                raise Question(cause, (self.answer(each, *marks) | across for each in roles))

    def _is_written_once(self, role: str) -> bool:
        """Whether a name stands only above each list, as in a pivot table, and is no oversight."""
        if role not in self.keys or self.table.grid.names is not None:
            return False
        if not (cells := self.keys[role][0].cells).null_count():
            return False
        is_named = cells.is_not_null().to_numpy()
        return bool(2 * (is_named[1:] & is_named[:-1]).sum() < is_named.sum())

    def _decimal_mark(self, parts: list[Part]) -> str | None:
        """Among semicolons, 1.234 may well be thousands."""
        table = self.table
        if not table.grid.separator or self.options.decimal:
            return None
        sources = [part.get("score") or part.get("rank") for part in parts]
        for column in table.columns if table.grid.separator == ";" and not table.decimal else ():
            is_doubtful = column.cells.str.contains(POINT_OR_THOUSANDS)
            if [column.index] in sources and is_doubtful.any():
                row = is_doubtful.arg_true()[0]
                cause = f"{quoted(column.cells[row])} may have decimals or thousands"
                answers = ({"decimal": each} for each in ".,")
                raise Question(cause, answers, table.grid.place(table.rows[row]))
        return table.decimal

    def _by_name(self, role: str) -> list[Column]:
        found = self.of_role(role, fit=Fit.LOOSE if role == "confidence" else Fit.SYNONYM)
        found = [each for each in found if each.cells.count() or not self.table.grid.is_typed]
        if role == "expert":  # numbers under `voters` are a tally
            found = [c for c in found if not (key(c.label).endswith("s") and c.is_numeric)]
        if role == "confidence":
            found = [c for c in found if c.means(role) or len(c.words) == 1 or c.is_numeric]
        if len(found) < 2 or found[0].meaning[:2] != found[1].meaning[:2]:
            return found[:1]
        if role == "expert" and key(found[0].label) != key(found[1].label):  # a name and an id
            return [min(found, key=lambda column: (-len(column.words), column.is_numeric))]
        answers = (
            self.answer("ignore", *(c for c in found if c is not kept)) for kept in found[:4]
        )
        raise Question(f"{titles(found)} could each be the {role}", answers)

    def _named(self, role: str) -> list[Column]:
        columns: list[Column] = []
        for name in self.options.names(role):
            if not (found := self._called(name)):
                raise InputError(
                    f"there is no column {quoted(name)} for --{role}; {self.overview()}"
                )
            if len(found) > 1 and "*" not in name and key(found[0].question) != key(name):
                by_letter = ", ".join(letters(column.index) for column in found[:12])
                raise InputError(f"several columns are called {quoted(name)}; use {by_letter}")
            columns += self.take(found)
        return columns

    def _called(self, name: str, among: list[Column] | None = None) -> list[Column]:
        """By label, by question, by another header row, by letter, or by a pattern."""
        if name == "*":
            return [c for c in self.numeric() if not c.means(*_BY_NAME)]
        wanted = key(name)
        pattern = wanted.replace("[", "[[]").replace("?", "[?]")
        tests: list[Callable[[Column], bool]] = [
            lambda column: column.label == name,
            lambda column: letters(column.index) == name and not column.label,
            lambda column: key(column.label) == wanted,
            lambda column: key(column.question) == wanted,
            lambda column: wanted in map(key, column.names),
            lambda column: letters(column.index) == name,
            lambda column: any(fnmatchcase(key(n), pattern) for n in (column.label, *column.names)),
        ]
        found = next(filter(None, (list(filter(test, among or self.free)) for test in tests)), [])
        return [column for column in found if column.is_numeric] or found


def _is_aside(column: Column) -> bool:
    """Whether a column is no list, whatever it holds. `Week` is none, but `Week 1` may be."""
    return column.role in ("survey", "note", "past") or column.means(
        "index", "id", "period", "year"
    )
