"""Feature files: read as rankings are, with numbers typed and all else kept as text."""

from contextlib import suppress
from dataclasses import replace
from pathlib import Path

import polars as pl

from rankwalk.errors import InputError
from rankwalk.readers.formats.text import MARKS
from rankwalk.readers.infer.columns import Column, Table
from rankwalk.readers.infer.remarks import TOTAL
from rankwalk.readers.messages import as_unicode, quoted
from rankwalk.readers.names import tidied
from rankwalk.readers.numbers import (
    POINT_OR_THOUSANDS,
    DecimalMarkError,
    is_number,
    parse_number,
    to_numbers,
)
from rankwalk.readers.plain import named_columns, open_table
from rankwalk.readers.sources import read_bytes

HUGE = 1 << 22  # bytes from which a plain CSV file streams
TOP_BYTES = 1 << 16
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
        return _typed_frame(_table(path.name, read_bytes(path))).lazy()
    except InputError as error:
        raise InputError(error.cause, as_unicode(str(path)), error.place) from None


def _table(name: str, content: bytes) -> Table:
    table = open_table(name, content)
    if not table.has_header:  # pandas calls unnamed columns 0, 1, 2
        counts = list(filter(is_number, table.grid.head[0]))
        if not counts or counts != [str(number) for number in range(len(counts))]:
            raise InputError("there is no header row to name the columns; add one")
        table = open_table(name, content, needs_header=True)
    if len(table.columns) == 1 and len(table.rows):  # where a blank line is a missing value
        [column] = table.columns
        cells = table.grid.columns[column.index][table.start : int(table.rows[-1]) + 1]
        table.columns = [replace(column, cells=cells)]
    return table


def _typed_frame(table: Table) -> pl.DataFrame:
    typed = [
        replace(each, cells=_typed(each, table)) if each.cells.dtype == pl.String else each
        for each in table.columns
    ]
    return pl.DataFrame(named_columns(replace(table, columns=typed)))


def _typed(column: Column, table: Table) -> pl.Series:
    """Numbers if all cells are, unless zeros in front show them to be codes."""
    cells, grid = column.cells, table.grid
    is_text = not column.is_numeric and not set(column.filled) <= set(_MISSING)
    if is_text or cells.str.contains(_CODE).any():
        return tidied(cells, grid.sheet is not None)
    mark = table.decimal if grid.separator else "."
    values, unread = to_numbers(cells, parse_number, mark)
    is_doubtful = cells.is_in([t for t, e in unread.items() if isinstance(e, DecimalMarkError)])
    if (
        not mark
        and grid.separator == ";"
        and not (points := cells.str.contains(POINT_OR_THOUSANDS)).all()
    ):
        is_doubtful |= points
    if not all(isinstance(error, DecimalMarkError) for error in unread.values()):
        return cells
    if is_doubtful.any():
        row = is_doubtful.arg_true()[0]
        cause = f"{quoted(cells[row])} in {quoted(column.title)} may have decimals or thousands"
        cure = "save the file as xlsx, or without marks for thousands"
        place = grid.place(table.rows[min(row, len(table.rows) - 1)], column.index)
        raise InputError(f"{cause}; {cure}", place=place)
    integers = cells.str.strip_chars().cast(pl.Int64, strict=False)
    return integers if 0 < integers.count() == values.count() else values


def _streamed(path: Path) -> pl.LazyFrame | None:
    """A scan that gives what reading the file whole would, if one pass shows it to be plain."""
    if path.stat().st_size < HUGE:
        return None
    with path.open("rb") as file:
        table = _table(path.name, file.read(TOP_BYTES).rpartition(b"\n")[0])
    if table.grid.notes or table.start != 1 or table.decimal == ",":
        return None
    schema, separator = _typed_frame(table).schema, MARKS.get(table.grid.separator or "", ",")
    text = pl.scan_csv(path, separator=separator, infer_schema=False, null_values="", glob=False)
    if text.collect_schema().names() != schema.names():
        return None
    # By number, since polars would take a name such as ^a$ for a pattern.
    text = text.select(pl.nth(n).alias(str(n)) for n in range(len(schema)))
    if len(schema) > 1:
        text = text.filter(pl.any_horizontal(pl.all().is_not_null()))
    signs = [_signs(pl.nth(n), dtype).alias(str(n)) for n, dtype in enumerate(schema.values())]
    seen = text.select(signs).collect(engine="streaming").row(0)
    if any(each["is_odd"] for each in seen):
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
