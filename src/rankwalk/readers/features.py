"""Feature files: read as rankings are, with numbers typed and all else kept as text."""

from contextlib import suppress
from pathlib import Path

import numpy as np
import polars as pl

from rankwalk.errors import InputError
from rankwalk.readers.findings import Findings, quoted, some
from rankwalk.readers.folders import as_unicode
from rankwalk.readers.formats.files import HUGE, first_page, open_path
from rankwalk.readers.grid import Column, Grid, Page
from rankwalk.readers.header import find_grid
from rankwalk.readers.margins import TOTAL, without_margins
from rankwalk.readers.numbers import doubtful_points, to_numbers
from rankwalk.readers.settings import AUTOMATIC
from rankwalk.readers.spelling import distinct, tidied
from rankwalk.readers.tables import data_sheets
from rankwalk.readers.typed import AmbiguousError, is_number, parse_number

_CODE = r"^\s*0\d"
_MISSING = ["", "NA", "N/A", "n/a", "#N/A", "null", "NULL", "None", "-"]


def scan_features(path: Path) -> pl.LazyFrame:
    """Parquet and large plain CSV files stream; other files are read whole."""
    if path.suffix.lower() == ".parquet":
        return pl.scan_parquet(path, glob=False)
    try:
        with suppress(InputError, pl.exceptions.PolarsError):
            if path.is_file() and (rows := _streamed(path)) is not None:
                return rows
        return _typed_frame(_grid(open_path(path, AUTOMATIC, Findings()))).lazy()
    except InputError as error:
        raise InputError(error.cause, as_unicode(str(path)), error.place) from None


def _grid(opened: list[Page] | Grid) -> Grid:
    found = Findings()
    if isinstance(opened, Grid):
        return opened
    page, *others = data_sheets(opened, found)
    if others:
        sheets = some(each.sheet for each in (page, *others))
        raise InputError(f"the sheets {sheets} each hold a table; keep one, or hide the others")
    grid = find_grid(page, (), found)
    if not any(column.label for column in grid.columns):
        grid = _with_numbers_for_names(page)
    if len(grid.columns) == 1:  # where a blank line is a missing value
        filled = grid.columns[0].cells.is_not_null().to_numpy()
        return grid.keeping(np.logical_or.accumulate(filled[::-1])[::-1])
    return without_margins(grid, found)


def _with_numbers_for_names(page: Page) -> Grid:
    """pandas calls unnamed columns 0, 1, 2."""
    names = page.head[0]
    counts = [name for name in names if is_number(name)]
    if counts != [str(number) for number in range(len(counts))] or len(names) < len(page.columns):
        raise InputError("there is no header row to name the columns; add one")
    columns = [Column(n, names[n], cells.slice(1)) for n, cells in enumerate(page.columns)]
    return Grid(
        columns, range(2, len(page.columns[0]) + 1), page.sheet, page.separator, by_hand=True
    )


def _typed_frame(grid: Grid) -> pl.DataFrame:
    columns: dict[str, pl.Series] = {}
    for column in grid.columns:
        name = column.written or column.label or f"column {column.title}"
        if name in columns:
            raise InputError(f"two columns are called {quoted(name)}; rename one")
        columns[name] = _typed(column, grid) if column.cells.dtype == pl.String else column.cells
    return pl.DataFrame(columns)


def _typed(column: Column, grid: Grid) -> pl.Series:
    """Numbers if all cells are, unless zeros in front show them to be codes."""
    cells = column.cells
    is_text = not column.is_numeric and not set(column.filled) <= set(_MISSING)
    if is_text or cells.str.contains(_CODE).any():
        return tidied(cells, distinct(cells), grid.sheet is not None)
    mark = grid.decimal if grid.by_hand else "."
    values, unread = to_numbers(cells, parse_number, mark)
    if not mark and grid.separator == ";":
        unread |= doubtful_points(cells)
    if not unread:
        integers = cells.str.strip_chars().cast(pl.Int64, strict=False)
        return integers if 0 < integers.count() == values.count() else values
    is_unread = cells.is_in(list(unread))
    if all(isinstance(error, AmbiguousError) for error in unread.values()):
        row = is_unread.arg_true()[0]
        cause = f"{quoted(cells[row])} in {quoted(column.title)} may have decimals or thousands"
        cure = "save the file as xlsx, or without marks for thousands"
        raise InputError(f"{cause}; {cure}", place=grid.place(row, column))
    return cells


def _streamed(path: Path) -> pl.LazyFrame | None:
    """A scan that gives what reading the file whole would, if one pass shows it to be plain."""
    if path.stat().st_size < HUGE or not (top := first_page(path, Findings())):
        return None
    grid = _grid([top])
    schema, separator = _typed_frame(grid).schema, grid.separator or ","
    text = pl.scan_csv(path, separator=separator, infer_schema=False, null_values="", glob=False)
    if not len(grid) or grid.number(0) != 2 or text.collect_schema().names() != schema.names():
        return None
    # By number, since polars would take a name such as ^a$ for a pattern.
    text = text.select(pl.nth(n).alias(str(n)) for n in range(len(schema)))
    if len(schema) > 1:
        text = text.filter(pl.any_horizontal(pl.all().is_not_null()))
    signs = [_signs(pl.nth(n), dtype).alias(str(n)) for n, dtype in enumerate(schema.values())]
    seen = text.select(signs).collect(engine="streaming").row(0)
    if any(each["is_odd"] for each in seen) or grid.decimal == ",":
        return None
    return text.select(
        pl.nth(n).cast(pl.Float64 if seen[n]["has_fractions"] else dtype, strict=False).alias(name)
        for n, (name, dtype) in enumerate(schema.items())
    )


def _signs(cells: pl.Expr, dtype: pl.DataType) -> pl.Expr:
    """What in a whole column may belie the type that its first rows gave it."""
    if not dtype.is_numeric():
        is_odd = (cells.str.strip_chars() != cells).any() | cells.last().str.contains(TOTAL)
        return pl.struct(is_odd=is_odd, has_fractions=False)
    numbers = cells.cast(pl.Float64, strict=False)
    is_odd = (numbers.is_null() & ~cells.is_in(_MISSING)) | cells.str.contains(_CODE)
    has_fractions = cells.cast(dtype, strict=False).null_count() > numbers.null_count()
    return pl.struct(is_odd=is_odd.any(), has_fractions=has_fractions)
