"""Give columns their roles: as the user says, or by their names."""

from collections.abc import Callable
from fnmatch import fnmatchcase

import numpy as np

from rankwalk.errors import InputError
from rankwalk.readers.findings import quoted, some
from rankwalk.readers.grid import SURVEYED, Column, Floats, Grid, letters
from rankwalk.readers.numbers import loose_numbers
from rankwalk.readers.settings import ReadOptions
from rankwalk.readers.words import Fit, key

_OF_LISTS = ("topic", "expert", "confidence", "count", "unlisted")


class Columns:
    """The columns of a grid, of which `free` have no role yet."""

    def __init__(self, grid: Grid, options: ReadOptions) -> None:
        self.grid, self.options, self.free = grid, options, list(grid.columns)
        self.keys: dict[str, Column] = {}
        for name in options.columns("ignore"):  # may be meant for other files
            self.take(self._called(name))
        for role in ("topic", "expert", "confidence"):
            self.assign(role, self._named(role))
        self.items = self._named("item")
        self.marks = self._named("rank") + self._named("score")
        for role in _OF_LISTS:
            if role not in self.keys:
                self.assign(role, self._by_name(role))

    def take(self, columns: list[Column]) -> list[Column]:
        taken = set(columns)
        self.free = [column for column in self.free if column not in taken]
        return columns

    def assign(self, role: str, candidates: list[Column]) -> None:
        for column in self.take(candidates[:1]):
            self.keys[role] = column

    def of_role(self, *roles: str, fit: Fit = Fit.LOOSE) -> list[Column]:
        """The free columns with these roles, the surest first."""
        found = [each for each in self.free if each.role in roles and each.meaning.fit <= fit]
        return sorted(found, key=lambda column: column.meaning[:2])

    def numeric(self) -> list[Column]:
        return [each for each in self.free if not _is_aside(each) and each.is_numeric]

    def texts(self) -> list[Column]:
        return [each for each in self.free if not _is_aside(each) and each.is_text]

    def lists_of_sample(self) -> list[tuple[str, ...]]:
        """For each of the first rows, the topic and expert that it belongs to."""
        keys = [column.sample for column in owners(self.keys)]
        return list(zip(*keys, strict=True)) or [()] * len(self.grid.columns[0].sample)

    def is_survey(self) -> bool:
        """Whether each row seems to be one person's answers."""
        if "expert" not in self.keys:
            return bool(self.of_role("survey", fit=Fit.SYNONYM)) and not self.of_role("item")
        lists = self.lists_of_sample()
        return all(map(any, lists[:3])) and len(set(lists)) > 0.7 * len(lists)

    def numbers(self, columns: list[Column], one_list: bool = True) -> Floats:
        """The columns side by side: only in the rows of the first list, or in all."""
        codes = self.options.columns("not_ranked")
        parts = [loose_numbers(column.cells.head(SURVEYED), codes=codes) for column in columns]
        matrix = np.column_stack(parts)
        periods = self.of_role("period", "year", fit=Fit.SYNONYM)
        recurring = [each for each in periods if 0 < 2 * len(set(each.filled)) <= len(each.filled)]
        for column in owners(self.keys) + recurring if one_list else ():
            cells = column.cells.head(SURVEYED).forward_fill()
            matrix[~cells.eq_missing(cells.head(1)).to_numpy()] = np.nan
        return matrix

    def overview(self) -> str:
        if not self.grid.has_header:
            return "there is no header, so the columns are called A, B and so on"
        return f"the columns are {titles(self.grid.columns)}"

    def _by_name(self, role: str) -> list[Column]:
        found = self.of_role(role, fit=Fit.LOOSE if role == "confidence" else Fit.SYNONYM)
        if self.grid.by_hand:
            found = [column for column in found if column.cells.count()]
        if role == "expert":  # numbers under `voters` are a tally
            found = [
                each for each in found if not (key(each.label).endswith("s") and each.is_numeric)
            ]
        if role == "confidence":
            found = [
                each
                for each in found
                if each.means(role) or len(set(each.filled)) == 1 or each.is_numeric
            ]
        if len(found) < 2 or found[0].meaning[:2] != found[1].meaning[:2]:
            return found
        if role == "expert" and key(found[0].label) != key(found[1].label):  # a name and an id
            return sorted(found, key=lambda column: (-len(set(column.filled)), column.is_numeric))
        raise InputError(f"{titles(found)} could each be the {role}; leave one out with --ignore")

    def _named(self, role: str) -> list[Column]:
        columns: list[Column] = []
        for name in self.options.columns(role):
            found = self._called(name)
            if not found:
                cause = f"there is no column {quoted(name)} for --{role}"
                raise InputError(f"{cause}; {self.overview()}")
            if len(found) > 1 and "*" not in name:
                by_letter = ", ".join(letters(column.index) for column in found[:12])
                raise InputError(f"several columns are called {quoted(name)}; use {by_letter}")
            columns += self.take(found)
        return columns

    def _called(self, name: str) -> list[Column]:
        """By label, by another header row, by letter, or by a pattern."""
        wanted = key(name)
        tests: list[Callable[[Column], bool]] = [
            lambda column: column.label == name,
            lambda column: key(column.label) == wanted,
            lambda column: wanted in map(key, column.names),
            lambda column: letters(column.index) == name and self.grid.by_hand,
        ]
        for test in tests:
            if found := list(filter(test, self.free)):
                return found
        if name == "*":
            return [each for each in self.numeric() if not each.means("item", *_OF_LISTS)]
        pattern = wanted.replace("[", "[[]").replace("?", "[?]")
        found = [
            column
            for column in self.free
            if any(fnmatchcase(key(each), pattern) for each in (column.label, *column.names))
        ]
        return [column for column in found if column.is_numeric] or found


def owners(keys: dict[str, Column]) -> list[Column]:
    return [keys[role] for role in ("topic", "expert") if role in keys]


def titles(columns: list[Column]) -> str:
    return some([column.title for column in columns], shown=12)


def _is_aside(column: Column) -> bool:
    """Whether a column is no list, whatever it holds. `Week` is none, but `Week 1` may be."""
    is_remark = column.role in ("survey", "note", "past") and not column.question
    return is_remark or column.means("index", "id", "period", "year")
