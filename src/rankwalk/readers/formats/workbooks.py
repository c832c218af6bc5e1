"""Sheets of xlsx, xls and ods workbooks as pages of text."""

import io
import zipfile
import zlib
from collections.abc import Sequence
from typing import TYPE_CHECKING

import polars as pl

from rankwalk.errors import InputError
from rankwalk.readers import limits
from rankwalk.readers.findings import quoted, some
from rankwalk.readers.formats.xlsx import Area, inspect_sheets
from rankwalk.readers.grid import SAMPLE, Page, trimmed
from rankwalk.readers.words import key

if TYPE_CHECKING:
    from fastexcel import ExcelReader

_ISO_DAY = r"^\d{4}-\d\d-\d\d(T|$)"
_DAMAGE = (zipfile.BadZipFile, zlib.error, EOFError, NotImplementedError, RuntimeError, ValueError)


def pages(content: bytes, wanted: Sequence[str]) -> list[Page]:
    """The sheets that are `wanted`, or else all that are visible and not empty."""
    import fastexcel

    try:
        merged = _inspect(content)
        book = fastexcel.read_excel(content)
        names = [_sheet_called(name, book.sheet_names) for name in wanted] or book.sheet_names
        sheets = [_page(book, name, merged.get(name, []), bool(wanted)) for name in names]
    except InputError:
        raise
    except BaseException as error:
        is_panic = type(error).__name__ == "PanicException"  # Rust's, which cannot be imported
        if not is_panic and not isinstance(error, (fastexcel.FastExcelError, *_DAMAGE)):
            raise
        cause = "this workbook is damaged, cut off or locked by a password"
        raise InputError(f"{cause}; save it again as xlsx, without one") from None
    if not any(sheets):
        raise InputError("the workbook is empty")
    return list(filter(None, sheets))


def _inspect(content: bytes) -> dict[str, list[Area]]:
    if not content.startswith(b"PK"):
        return {}
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        unpacked = sum(part.file_size for part in archive.infolist())
        limits.require_within(unpacked, limits.UNPACKED_BYTES, "bytes when unpacked")
        return inspect_sheets(archive)


def _sheet_called(name: str, names: list[str]) -> str:
    for candidate in names:
        if key(candidate) == key(name):
            return candidate
    raise InputError(f"there is no sheet {quoted(name)}; the sheets are {some(names, shown=12)}")


def _page(book: "ExcelReader", name: str, merged: list[Area], is_wanted: bool) -> Page | None:
    sheet = book.load_sheet(name, header_row=None, skip_rows=0, dtypes="string")
    if not sheet.width or not (is_wanted or sheet.visible == "visible"):
        return None
    batch, errors = sheet.to_arrow_with_errors()
    exact = book.load_sheet(name, header_row=None, skip_rows=0, dtypes="float").to_polars()
    columns = list(map(_with_all_digits, pl.DataFrame(batch), exact))
    if any(cells.str.contains(_ISO_DAY).any() for cells in columns):
        dates = book.load_sheet(name, header_row=None, skip_rows=0, dtypes="date").to_polars()
        columns = list(map(_with_dates_alike, columns, dates))
    for error in errors.errors if errors else ():
        row, column = error.offset_position
        columns[column].scatter(row, "#N/A" if "(NA)" in error.detail else "#ERROR!")
    blank = pl.Series([None] * len(columns[0]), dtype=pl.String)
    columns = [blank] * (sheet.selected_columns[0].absolute_index) + columns
    for column, first, last in merged:
        if column < len(columns) and first < min(last, len(blank) - 1):
            below = range(first + 1, min(last + 1, len(blank)))
            columns[column] = columns[column].clone().scatter(list(below), columns[column][first])
    head = trimmed(zip(*(cells.head(SAMPLE) for cells in columns), strict=True))
    return Page(columns, head, sheet=name) if any(cells.count() for cells in columns) else None


def _with_all_digits(text: pl.Series, numbers: pl.Series) -> pl.Series:
    """The library rounds numbers to nine decimals when it makes text of them."""
    is_rounded = (text.cast(pl.Float64, strict=False) != numbers).fill_null(False)
    text = numbers.cast(pl.String).zip_with(is_rounded, text)
    return text.set((text.str.strip_chars() == "").fill_null(False), None)


def _with_dates_alike(text: pl.Series, dates: pl.Series) -> pl.Series:
    """The dates of ods in the form that those of xlsx have, which tells them from text."""
    is_date = (text.str.contains(_ISO_DAY) & dates.is_not_null()).fill_null(False)
    return (text + "T00:00:00").str.head(19).str.replace("T", " ").zip_with(is_date, text)
