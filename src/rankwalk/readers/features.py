"""Feature files: the same cells and headers as rankings, with numbers typed and the rest as text."""

from contextlib import suppress
from pathlib import Path

import polars as pl

from rankwalk.errors import InputError
from rankwalk.readers.findings import Findings, quoted, some
from rankwalk.readers.folders import as_unicode
from rankwalk.readers.formats.delimited import find_separator, first_lines
from rankwalk.readers.formats.files import open_file
from rankwalk.readers.grid import Column, Grid, Page
from rankwalk.readers.header import find_grid
from rankwalk.readers.margins import without_margins
from rankwalk.readers.numbers import doubtful_points, to_numbers
from rankwalk.readers.settings import AUTOMATIC
from rankwalk.readers.sources import load
from rankwalk.readers.spelling import distinct, untidy
from rankwalk.readers.tables import data_sheets
from rankwalk.readers.typed import AmbiguousError, is_number, parse_number
from rankwalk.readers.values import DATE_CELL

STREAMED = 1 << 22  # bytes from which a plain file is not held in memory
_CODE = r"^\s*0\d"
_MISSING = ["", "NA", "N/A", "n/a", "#N/A", "null", "NULL", "None", "-"]


def scan_features(path: Path) -> pl.LazyFrame:
    """Parquet and large plain CSV files stream; other files are read whole."""
    if path.suffix.lower() == ".parquet":
        return pl.scan_parquet(path, glob=False)
    try:
        if path.is_file() and path.stat().st_size >= STREAMED:
            with suppress(InputError, pl.exceptions.PolarsError):
                if (rows := _streamed(path)) is not None:
                    return rows
        return _typed_frame(_grid(path, load(path))).lazy()
    except InputError as error:
        raise InputError(error.cause, as_unicode(str(path)), error.place) from None


def _grid(path: Path, content: bytes) -> Grid:
    found = Findings()
    opened = open_file(path, content, AUTOMATIC, found)
    if isinstance(opened, Grid):
        return opened
    page, *others = data_sheets(opened, found)
    if others:
        sheets = some(each.sheet for each in (page, *others))
        raise InputError(f"the sheets {sheets} each hold a table; keep one, or hide the others")
    grid = find_grid(page, (), found)
    if not any(column.label for column in grid.columns):
        grid = _with_numbers_for_names(page)
    return without_margins(grid, found)


def _with_numbers_for_names(page: Page) -> Grid:
    """pandas calls unnamed columns 0, 1, 2."""
    names = page.head[0]
    counts = [name for name in names if is_number(name)]
    if counts != [str(number) for number in range(len(counts))] or len(names) < len(page.columns):
        raise InputError("there is no header row to name the columns; add one")
    columns = [Column(n, names[n], cells.slice(1)) for n, cells in enumerate(page.columns)]
    return Grid(columns, None, page.sheet, page.separator, by_hand=True)


def _typed_frame(grid: Grid) -> pl.DataFrame:
    columns: dict[str, pl.Series] = {}
    for column in grid.columns:
        name = (
            next((name for name in column.names if name.endswith(column.label)), column.label)
            if column.question
            else column.label
        )
        name = name or f"column {column.title}"
        if name in columns:
            raise InputError(f"two columns are called {quoted(name)}; rename one")
        columns[name] = _typed(column, grid)
    return pl.DataFrame(columns)


def _typed(column: Column, grid: Grid) -> pl.Series:
    """Numbers if all cells are, unless zeros in front show them to be codes."""
    cells = column.cells
    if cells.dtype != pl.String:
        return cells
    if (
        column.is_numeric or not cells.count() or set(column.filled) <= set(_MISSING)
    ) and not cells.str.contains(_CODE).any():
        mark = grid.decimal if grid.by_hand and not grid.sheet else "."
        values, unread = to_numbers(cells, parse_number, mark)
        if not mark and grid.separator == ";":
            unread |= doubtful_points(cells)
        if not unread:
            return _whole(cells, values)
        if all(isinstance(error, AmbiguousError) for error in unread.values()):
            row = cells.is_in(list(unread)).arg_true()[0]
            cause = f"{quoted(cells[row])} in column {quoted(column.title)} may have decimals or thousands"
            raise InputError(
                f"{cause}; save it without marks for thousands", place=grid.place(row, column)
            )
        return cells.set(values.is_null() & ~cells.is_in(list(unread)), None)
    changes = untidy(names := distinct(cells))
    if grid.sheet:
        changes |= {
            day: day.removesuffix(" 00:00:00")
            for day in names.filter(names.str.contains(DATE_CELL))
        }
    return cells.replace(changes) if changes else cells


def _whole(cells: pl.Series, values: pl.Series) -> pl.Series:
    """Integers stay integers, with every digit."""
    integers = cells.str.strip_chars().cast(pl.Int64, strict=False)
    if integers.null_count() == values.null_count():
        return integers if integers.count() else values
    return values


def _streamed(path: Path) -> pl.LazyFrame | None:
    """A scan that gives what reading the file whole would, if one pass shows it to be plain."""
    with path.open("rb") as file:
        head = file.read(1 << 18).rpartition(b"\n")[0]
    separator = find_separator(first_lines(head), path.suffix.lower()) or ","
    grid = _grid(path, head)
    text = pl.scan_csv(path, separator=separator, infer_schema=False, glob=False)
    schema = _typed_frame(grid).schema
    if not len(grid) or grid.number(0) != 2 or text.collect_schema().names() != schema.names():
        return None
    text = text.select(pl.nth(n).alias(str(n)) for n in range(len(schema)))
    cells = [
        pl.nth(n).replace(_MISSING, None) if dtype.is_numeric() else pl.nth(n)
        for n, dtype in enumerate(schema.values())
    ]
    signs = {"blank": pl.all_horizontal(pl.all().is_null()).any()}
    for n, dtype in enumerate(schema.values()):
        if dtype.is_numeric():
            signs[f"odd {n}"] = (
                cells[n].cast(pl.Float64, strict=False).null_count() > cells[n].null_count()
            )
        if dtype.is_integer():
            signs[f"code {n}"] = cells[n].str.contains(_CODE).any()
            signs[f"float {n}"] = (
                cells[n].cast(pl.Int64, strict=False).null_count() > cells[n].null_count()
            )
        elif dtype == pl.String:
            signs[f"padded {n}"] = (cells[n].str.strip_chars() != cells[n]).any() | cells[
                n
            ].str.contains(r"^\s*(?i:total|sum)$").last()
    seen = {
        name
        for name, value in text.select(**signs)
        .collect(engine="streaming")
        .row(0, named=True)
        .items()
        if value
    }
    if any(not name.startswith("float") for name in seen) or grid.decimal == ",":
        return None
    return text.select(
        cells[n].cast(pl.Float64 if f"float {n}" in seen else dtype).alias(name)
        for n, (name, dtype) in enumerate(schema.items())
    )
