"""Unfold a grid into one entry for each item of each list, and remember where each came from."""

import re
from collections.abc import Callable, Sequence

import numpy as np
import polars as pl

from rankwalk.errors import InputError
from rankwalk.readers.grid import Grid, Indices, Mask
from rankwalk.readers.messages import quoted
from rankwalk.readers.names import as_text
from rankwalk.readers.spec import Answer, Question, Source, Spec

FAULTS_KEPT = 200  # of each kind


class Entries:
    """`cells` has a column for each role, first as typed and then as read."""

    def __init__(self, grid: Grid, spec: Spec) -> None:
        self.grid, self.spec = grid, spec
        self.notes: list[str] = []
        self.items: pl.Series | None = None  # each once, for as long as that is known
        self._faults: list[InputError] = []
        self._cures: list[Answer] = []
        # Each entry's row of data times the number of parts, plus its part; None if it counts up.
        self._origin: Indices | None = None
        self.cells = self._unfolded()
        if spec.skipped:
            self.keep(~np.isin(self.rows(), spec.skipped))
        if spec.pattern:
            self._match(re.compile(spec.pattern, re.DOTALL))
        if spec.row_is_list:
            self.cells["row"] = pl.Series(self.rows())
        self._split_lists()

    def __len__(self) -> int:
        return len(self.cells["item"])

    def origin(self) -> Indices:
        return np.arange(len(self)) if self._origin is None else self._origin

    def rows(self) -> Indices:
        """Each entry's row of the grid."""
        return self.origin() // len(self.spec.parts) + self.spec.start

    def keep(self, mask: Mask) -> None:
        self._take(np.flatnonzero(mask))

    def title(self, role: str) -> str | None:
        """What the one column of a role is called."""
        columns = self.spec.columns(role)
        return self.spec.titles[columns[0]] if len(columns) == 1 else None

    def place(self, entry: int, role: str) -> str:
        origin = entry if self._origin is None else int(self._origin[entry])
        row, part = divmod(origin, len(self.spec.parts))
        source = (self.spec.shared | self.spec.parts[part]).get(role)
        column = source[0] if isinstance(source, list) else None
        place = self.grid.place(row + self.spec.start, column)
        is_one_column = role in self.spec.shared or len(self.spec.parts) < 2
        if column is None or self.grid.sheet or is_one_column:
            return place
        return f"{place}, column {quoted(self.spec.titles[column])}"

    def fault(self, cause: str, place: str | None = None, cures: Sequence[Answer] = ()) -> None:
        """Record a fault and go on, so that the user hears of all at once."""
        self._cures = self._cures if self._faults else list(cures)
        self._faults.append(InputError(cause, place=place))

    def refuse(
        self,
        role: str,
        is_bad: pl.Series,
        cause: Callable[[str], str],
        cures: Sequence[Answer] = (),
    ) -> None:
        """A fault for each bad cell, which `cause` is given in quotes."""
        for entry in is_bad.arg_true().head(FAULTS_KEPT):
            self.fault(cause(quoted(self.cells[role][entry])), self.place(entry, role), cures)

    def raise_faults(self) -> None:
        if self._faults:
            first = self._faults[0]
            raise Question(first.cause, self._cures, first.place, tuple(self._faults))

    def _unfolded(self) -> dict[str, pl.Series]:
        parts, height = self.spec.parts, len(self.grid) - self.spec.start
        cells = {role: self._column(source, height) for role, source in self.spec.shared.items()}
        for role in self.spec.fill_down:
            cells[role] = cells[role].forward_fill()
        if len(parts) == 1:
            return cells | {role: self._column(source, height) for role, source in parts[0].items()}
        # The entries of one list lie together: along the rows, or down the columns.
        row, part = np.indices((height, len(parts)))
        row, part = (each.ravel("C" if self.spec.row_is_list else "F") for each in (row, part))
        self._origin = None if self.spec.row_is_list else row * len(parts) + part
        cells = {role: column.gather(row) for role, column in cells.items()}
        for role in parts[0]:
            columns = [self._column(each[role], height) for each in parts]
            if len({column.dtype for column in columns}) > 1:
                columns = list(map(as_text, columns))
            cells[role] = pl.concat(columns, rechunk=True).gather(part * height + row)
        return cells

    def _column(self, source: Source, height: int) -> pl.Series:
        if isinstance(source, str):
            return pl.Series([source or None], dtype=pl.String).new_from_index(0, height)
        first, *others = columns = [self.grid.columns[n].slice(self.spec.start) for n in source]
        if not others:
            return first
        words = [pl.lit(as_text(each)).str.strip_chars(" ,") for each in columns]
        return pl.select(pl.concat_str(words, separator=" ", ignore_nulls=True)).to_series()

    def _take(self, entries: Indices) -> None:
        self._origin, self.items = self.origin()[entries], None
        self.cells = pl.DataFrame(self.cells)[entries].to_dict()

    def _match(self, pattern: re.Pattern[str]) -> None:
        texts = [(text or "").strip() for text in as_text(self.cells["item"])]
        found = [pattern.fullmatch(text) for text in texts]
        is_odd = [bool(text and not match) for text, match in zip(texts, found, strict=True)]
        self.refuse("item", pl.Series(is_odd), lambda cell: f"{cell} is unlike the other lines")
        for role in pattern.groupindex:
            self.cells[role] = pl.Series(
                [match and match[role] for match in found], dtype=pl.String
            )

    def _split_lists(self) -> None:
        """`A > B = C; C > A` holds two lists."""
        if self.spec.list_mark:
            self._split(self.spec.list_mark)
            self.cells["row"] = pl.Series(np.arange(len(self)))
        if self.spec.order_mark:
            self.cells["rank"] = self._split(self.spec.order_mark)
        if self.spec.tie_mark:
            self._split(self.spec.tie_mark)

    def _split(self, mark: str) -> pl.Series:
        """Make an entry of each piece of each item's cell. Gives the pieces' places, from 1."""
        pieces = as_text(self.cells["item"]).fill_null("").str.split(mark)
        sizes = pieces.list.len().to_numpy().astype(np.intp)
        self._take(np.repeat(np.arange(len(sizes)), sizes))
        self.cells["item"] = pieces.explode().str.strip_chars()
        return pl.Series(np.arange(len(self)) - np.repeat(sizes.cumsum() - sizes, sizes) + 1)
