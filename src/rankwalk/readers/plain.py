"""Tables that hold no rankings, such as a roster or features, found as those of rankings are."""

from dataclasses import replace

import numpy as np
import polars as pl

from rankwalk.errors import InputError
from rankwalk.readers.formats import open_file
from rankwalk.readers.grid import Grid
from rankwalk.readers.infer import data_sheets
from rankwalk.readers.infer.columns import Column, Table
from rankwalk.readers.infer.header import find_table, header_row
from rankwalk.readers.infer.separator import find_separator
from rankwalk.readers.messages import as_unicode, quoted, some
from rankwalk.readers.names import as_text, tidied
from rankwalk.readers.settings import AUTOMATIC, ReadOptions


def read_table(name: str, content: bytes) -> tuple[pl.DataFrame, list[int]]:
    """A table as tidy text under its one row of headings, and each row's number in the file."""
    try:
        grid = _only_grid(name, content)
        header = header_row(grid) if grid.names is None else -1
        titles = grid.names or grid.head[header]
        columns = [
            Column(n, titles[n].strip(), c.slice(header + 1)) for n, c in enumerate(grid.columns)
        ]
        named = named_columns(
            Table(grid, [c for c in columns if c.label or c.cells.count()], np.arange(0))
        )
        frame = pl.DataFrame(
            {n: tidied(as_text(each), bool(grid.sheet)) for n, each in named.items()}
        )
    except InputError as error:
        raise InputError(error.cause, as_unicode(name), error.place) from None
    rows = frame.select(pl.any_horizontal(pl.all().is_not_null())).to_series().arg_true()
    return frame[rows], [grid.number(header + 1 + row) for row in rows]


def open_table(name: str, content: bytes, needs_header: bool = False) -> Table:
    """A file's one table, with all its rows of data."""
    grid = _only_grid(name, content)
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


def _only_grid(name: str, content: bytes) -> Grid:
    grid, *others = data_sheets(open_file(name, content, find_separator))
    if others:
        sheets = some(each.sheet for each in (grid, *others))
        raise InputError(f"the sheets {sheets} each hold a table; keep one, or hide the others")
    if grid.flaw:
        raise grid.flaw
    return grid
