"""Give columns their roles: as the user says, or by their names."""

from fnmatch import fnmatchcase

from rankwalk.errors import InputError
from rankwalk.readers.findings import quoted, some
from rankwalk.readers.grid import Column, Grid, letters
from rankwalk.readers.settings import ReadOptions
from rankwalk.readers.words import Fit, key

_OF_LISTS = ("topic", "expert", "confidence", "count", "unlisted")
# Columns of these kinds are never one expert's list, whatever they hold.
ASIDE = ("past", "survey", "index", "id", "period", "year", "note")


class Columns:
    """The columns of a grid, of which `free` have no role yet."""

    def __init__(self, grid: Grid, options: ReadOptions) -> None:
        self.grid, self.free = grid, list(grid.columns)
        for name in options.columns("ignore"):  # may be meant for other files
            self.take(self._called(name))
        self.keys = {
            role: self._named(options, role)[0] for role in _OF_LISTS if options.columns(role)
        }
        self.items = self._named(options, "item")
        self.marks = self._named(options, "rank") + self._named(options, "score")
        for role in _OF_LISTS:
            if role not in self.keys and (column := self._key(role)):
                self.keys[role] = self.take([column])[0]

    def take(self, columns: list[Column]) -> list[Column]:
        taken = set(columns)
        self.free = [column for column in self.free if column not in taken]
        return columns

    def of_role(self, *roles: str | None, fit: Fit = Fit.NONE) -> list[Column]:
        """The free columns with these roles, the surest first."""
        found = [each for each in self.free if each.role in roles and each.meaning.fit <= fit]
        return sorted(found, key=lambda column: column.meaning[:2])

    def numeric(self) -> list[Column]:
        return [each for each in self.free if not _is_aside(each) and each.is_numeric]

    def texts(self) -> list[Column]:
        return [each for each in self.free if not _is_aside(each) and each.is_text]

    def lists_of_sample(self) -> list[tuple[str, ...]]:
        """For each of the first rows, the topic and expert that it belongs to."""
        keys = [self.keys[role].sample for role in ("topic", "expert") if role in self.keys]
        return list(zip(*keys, strict=True)) or [()] * len(self.grid.columns[0].sample)

    def overview(self) -> str:
        if not any(column.label for column in self.grid.columns):
            return "the file has no header, so its columns are called A, B and so on"
        return f"the columns are {titles(self.grid.columns)}"

    def _key(self, role: str) -> Column | None:
        found = self.of_role(role, fit=Fit.LOOSE if role == "confidence" else Fit.SYNONYM)
        if self.grid.by_hand:
            found = [column for column in found if column.cells.null_count() < len(column.cells)]
        if len(found) > 1 and found[0].meaning[:2] == found[1].meaning[:2]:
            if role != "expert" or key(found[0].label) == key(found[1].label):
                cure = f"name one with --{role}" if role in _OF_LISTS[:3] else "keep one"
                raise InputError(f"{titles(found)} could each be the {role}; {cure}")
            return max(found, key=lambda column: len(set(column.filled)))
        return found[0] if found else None

    def _named(self, options: ReadOptions, role: str) -> list[Column]:
        columns: list[Column] = []
        for name in options.columns(role):
            found = self._called(name)
            if not found:
                raise InputError(
                    f"there is no column {quoted(name)} for --{role}; {self.overview()}"
                )
            if len(found) > 1 and "*" not in name:
                by_letter = ", ".join(letters(column.index) for column in found[:12])
                raise InputError(f"several columns are called {quoted(name)}; use {by_letter}")
            columns += self.take(found)
        return columns

    def _called(self, name: str) -> list[Column]:
        """By label, by another header row, by a pattern, or by letter."""
        wanted, pattern = key(name), key(name).replace("[", "[[]").replace("?", "[?]")
        for fits in (
            lambda column: column.label == name,
            lambda column: key(column.label) == wanted,
            lambda column: wanted in map(key, column.names),
            lambda column: letters(column.index) == name and (self.grid.sheet or not column.label),
        ):
            if found := list(filter(fits, self.free)):
                return found
        found = [
            column
            for column in self.free
            if any(fnmatchcase(key(each), pattern) for each in (column.label, *column.names))
            and not (
                name == "*"
                and (_is_aside(column) or column.role in _OF_LISTS[:3])
                and column.meaning.fit < Fit.LOOSE
            )
        ]
        return [column for column in found if column.is_numeric] or found


def titles(columns: list[Column]) -> str:
    return some([column.title for column in columns], shown=12)


def _is_aside(column: Column) -> bool:
    """`Week` is beside the lists, but `Week 1` may be one, and so may an item `Last Supper`."""
    if column.question or column.role not in ASIDE:
        return False
    return column.meaning.fit < Fit.LOOSE or column.role in ("survey", "note", "past")
