"""The panel's tables at the top of a workspace, which the owner may also edit by hand."""

import re
from codecs import BOM_UTF8
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from io import BytesIO
from typing import Any, TypeVar
from unicodedata import normalize

import polars as pl

from rankwalk.errors import InputError
from rankwalk.readers import quoted, read_table, some
from rankwalk.writers import write_csv

T = TypeVar("T")
Row = dict[str, Any]  # text, or None for a blank cell

# The headings that people give a column, if not its own name. Case and punctuation do not matter.
_HEADINGS = {
    "expert": [r"(expert|reviewer|analyst|judge|member)s?( name)?", r"(full )?names?"],
    "item": [r"(item|ticker|id|proposal|candidate)s?( id)?", r"names?"],
    "other names": [r"(other|alternative) names?|alias(es)?|also known as|aka"],
    "covers": [r"cover(ed|age)?|sectors?"],
    "conflicts": [r".*conflict.*|coi"],
    "group": [r"sector|category"],
    "topic": [r"round"],
}


@dataclass(frozen=True)
class Document:
    """A table of text. It must have its first `required` columns, and may have any others."""

    name: str
    columns: tuple[str, ...]
    required: int = 1

    def read(self, content: bytes | None) -> tuple[pl.DataFrame, list[int]]:
        """The table with all its columns under their own names, and the numbers of its rows."""
        if not content or not content.strip():
            return self.conform(pl.DataFrame(schema=self.columns)), []
        table, numbers = self._as_written(content) or read_table(self.name, content)
        table = self.conform(table)
        for column in self.columns[: self.required]:
            for row in table[column].is_null().arg_true():
                raise InputError(f"the {column} is missing", self.name, f"row {numbers[row]}")
        return table, numbers

    def records(self, content: bytes | None, record: Callable[[Row], T]) -> list[T]:
        """What `record` makes of each row. Its faults get the file and the row."""
        table, numbers = self.read(content)
        records = []
        for row, number in zip(table.iter_rows(named=True), numbers, strict=True):
            try:
                records.append(record(row))
            except InputError as error:
                raise InputError(error.cause, self.name, f"row {number}") from None
        return records

    def _as_written(self, content: bytes) -> tuple[pl.DataFrame, list[int]] | None:
        """A table that is still as `as_csv` wrote it. No row of it is a title or a total."""
        if content.removeprefix(BOM_UTF8).startswith(",".join(self.columns).encode()):
            with suppress(pl.exceptions.PolarsError):  # a spreadsheet saved it in its own way
                cells = pl.all().str.strip_chars().str.replace(r"^'([=+\-@])", "$1")
                table = pl.read_csv(content, infer_schema=False).select(cells.replace("", None))
                rows = (
                    table.select(pl.any_horizontal(pl.all().is_not_null())).to_series().arg_true()
                )
                return table[rows], (rows + 2).to_list()
        return None

    def conform(self, table: pl.DataFrame) -> pl.DataFrame:
        """A table as text, with this document's columns first."""
        words = {heading: key(re.sub(r"[\W_]+", " ", heading)) for heading in table.columns}
        for column in self.columns:
            patterns = column, *_HEADINGS.get(column, [])
            fitting = (h for p in patterns for h, word in words.items() if re.fullmatch(p, word))
            if (heading := next(fitting, None)) is not None:
                table = table.rename({heading: column})
                del words[heading]
            elif column in self.columns[: self.required]:
                found = f"its columns are {some(table.columns)}"
                raise InputError(f"it needs a column {quoted(column)}; {found}", self.name)
            else:
                table = table.with_columns(pl.Series(column, [None] * table.height))
        return table.select(*self.columns, pl.exclude(self.columns)).cast(pl.String)


EXPERTS = Document("experts.csv", ("expert", "other names", "covers", "conflicts", "load"))
ITEMS = Document("items.csv", ("item", "other names", "group", "topic"))
ROUNDS = Document(
    "rounds.csv",
    ("topic", "deadline", "answer", "lowest", "highest", "show consensus", "instructions"),
)
ASSIGNMENTS = Document("assignments.csv", ("topic", "expert", "item", "time"), required=3)
CLOSINGS = Document(
    "closings.csv", ("topic", "action", "time", "reason", "checksum", "report", "folder"), 3
)
DOCUMENTS = (EXPERTS, ITEMS, ROUNDS, ASSIGNMENTS, CLOSINGS)


def as_csv(table: pl.DataFrame) -> bytes:
    """With the mark by which Excel knows UTF-8, where that matters."""
    write_csv(table, content := BytesIO())
    return BOM_UTF8 * (not content.getvalue().isascii()) + content.getvalue()


def key(name: str) -> str:
    """The same for names that differ only in case, spacing or Unicode form."""
    return " ".join(normalize("NFKC", name).casefold().split())


def keys(names: pl.Series) -> pl.Series:
    distinct = names.drop_nulls().unique()
    return names.replace(distinct, pl.Series(map(key, distinct), dtype=pl.String))
