"""Tables that hold no rankings, such as a roster or features, found as those of rankings are."""

from dataclasses import replace

import numpy as np
import polars as pl

from rankwalk.errors import InputError
from rankwalk.readers.formats import open_file
from rankwalk.readers.infer import data_sheets
from rankwalk.readers.infer.columns import Table
from rankwalk.readers.infer.header import find_table
from rankwalk.readers.infer.separator import find_separator
from rankwalk.readers.messages import as_unicode, quoted, some
from rankwalk.readers.names import as_text, tidied
from rankwalk.readers.settings import AUTOMATIC, ReadOptions


def read_table(name: str, content: bytes) -> tuple[pl.DataFrame, list[int]]:
    """A table as tidy text under its headings, null where blank, and each row's number in the file.

    The first row that is no title is the header.
    """
    try:
        table = open_table(name, content, needs_header=True)
        cells = {title: as_text(cells) for title, cells in named_columns(table).items()}
        frame = pl.DataFrame(
            {n: tidied(each, table.grid.sheet is not None) for n, each in cells.items()}
        )
    except InputError as error:
        raise InputError(error.cause, as_unicode(name), error.place) from None
    return frame, list(map(table.grid.number, table.rows))


def open_table(name: str, content: bytes, needs_header: bool = False) -> Table:
    """A file's one table, with all its rows of data."""
    grid, *others = data_sheets(open_file(name, content, find_separator))
    if others:
        sheets = some(each.sheet for each in (grid, *others))
        raise InputError(f"the sheets {sheets} each hold a table; keep one, or hide the others")
    if grid.flaw:
        raise grid.flaw
    table = find_table(grid, AUTOMATIC)
    if needs_header and not table.has_header:
        table = find_table(grid, ReadOptions(header=table.start + 1))
    rows = np.setdiff1d(np.arange(table.start, len(grid)), table.skipped, assume_unique=True)
    if grid.names is None:
        is_filled = np.any(
            [grid.columns[c.index].is_not_null().to_numpy() for c in table.columns], axis=0
        )
        rows = rows[is_filled[rows]]
    columns = [replace(each, cells=grid.columns[each.index].gather(rows)) for each in table.columns]
    return replace(table, columns=columns, rows=rows)


def named_columns(table: Table) -> dict[str, pl.Series]:
    """The cells by their whole heading."""
    columns: dict[str, pl.Series] = {}
    for column in table.columns:
        name = column.written or column.label or f"column {column.title}"
        if name in columns:
            raise InputError(f"two columns are called {quoted(name)}; rename one")
        columns[name] = column.cells
    return columns
