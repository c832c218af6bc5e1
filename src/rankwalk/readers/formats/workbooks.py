"""The sheets of xlsx, xls and ods workbooks, as text.

fastexcel reads the values. The little that it does not tell of an xlsx sheet is looked up in the
sheet's XML.
"""

import io
import re
import zlib
from collections import defaultdict
from collections.abc import Mapping, Sequence
from contextlib import suppress
from typing import TYPE_CHECKING, Any
from xml.etree import ElementTree
from zipfile import BadZipFile, ZipFile

import polars as pl

from rankwalk.errors import InputError
from rankwalk.readers import limits
from rankwalk.readers.grid import Grid
from rankwalk.readers.messages import quoted, some
from rankwalk.readers.words import key

if TYPE_CHECKING:
    from fastexcel import ExcelReader

_DAMAGE = (BadZipFile, zlib.error, EOFError, RuntimeError, ValueError, ElementTree.ParseError)
_ISO_DAY = r"^\d{4}-\d\d-\d\d(T|$)"
_CELL = re.compile(rb'<(?:\w+:)?c [^>]*?\br="([A-Z]{1,3})(\d{1,9})"([^>]*)(?<!/)>')
_MERGED = re.compile(rb'mergeCell ref="([A-Z]{1,3})(\d{1,9}):[A-Z]{1,3}(\d{1,9})"')
_FORMULA = re.compile(rb'<c r="(\w+)"(?![^>]*"str")[^>]*><f[^<]*</f>(?:<v ?/>|<v>([^<]*)</v>)?</c>')
_SHOWN = re.compile(r"00+|0\.0#*")  # the formats that add zeros to a whole number
_HIDDEN = re.compile(rb'<row r="(\d+)"[^>]* hidden="(?:1|true)"')


def grids(content: bytes, wanted: Sequence[str]) -> list[Grid]:
    """The sheets that are `wanted`, or else all that are visible and not empty."""
    import fastexcel

    try:
        package = _Package(content)
        book = fastexcel.read_excel(content)
        names = [_sheet_called(name, book.sheet_names) for name in wanted] or book.sheet_names
        sheets = [_sheet(book, package, name, bool(wanted)) for name in names]
    except InputError:
        raise
    except BaseException as error:
        is_panic = type(error).__name__ == "PanicException"  # Rust's, which cannot be imported
        if not is_panic and not isinstance(error, (fastexcel.FastExcelError, OSError, *_DAMAGE)):
            raise
        cause = "this workbook is damaged, cut off or locked by a password"
        raise InputError(f"{cause}; save it again as xlsx, without one") from None
    if not any(sheets):
        raise InputError("the workbook is empty")
    return list(filter(None, sheets))


class _Package:
    """The XML files of an xlsx workbook. Other workbooks have none of them."""

    def __init__(self, content: bytes) -> None:
        self.archive = ZipFile(io.BytesIO(content)) if content.startswith(b"PK") else None
        unpacked = sum(part.file_size for part in self.archive.infolist()) if self.archive else 0
        limits.require_within(unpacked, limits.UNPACKED_BYTES, "bytes when unpacked")
        links = self._tags("_rels/workbook.xml.rels", "Relationship")
        targets = {link.get("Id"): link.get("Target", "").removeprefix("/xl/") for link in links}
        sheets = self._tags("workbook.xml", "sheet")
        self.parts = {sheet.get("name"): targets.get(sheet.get("id"), "") for sheet in sheets}
        self.hidden = {each.get("name") for each in sheets if "idden" in each.get("state", "")}
        # Libraries that cannot compute formulas save 0 for each, and ask Excel to compute them.
        self.is_uncomputed = b'fullCalcOnLoad="1"' in self.read("workbook.xml")
        codes = {f.get("numFmtId"): f.get("formatCode") for f in self._tags("styles.xml", "numFmt")}
        styles = (codes.get(each.get("numFmtId")) for each in self._tags("styles.xml", "cellXfs/*"))
        self.formats = {
            b"%d" % n: code for n, code in enumerate(styles) if _SHOWN.fullmatch(code or "")
        }

    def read(self, part: str) -> bytes:
        with suppress(KeyError):
            return self.archive.read(f"xl/{part}") if self.archive else b""
        return b""

    def _tags(self, part: str, path: str) -> list[dict[str, str]]:
        found = ElementTree.fromstring(self.read(part) or b"<none/>").iterfind(f".//{{*}}{path}")
        return [{name.rpartition("}")[2]: text for name, text in tag.items()} for tag in found]


def _sheet_called(name: str, names: list[str]) -> str:
    for candidate in names:
        if key(candidate) == key(name):
            return candidate
    raise InputError(f"there is no sheet {quoted(name)}; the sheets are {some(names, shown=12)}")


def _sheet(book: "ExcelReader", package: _Package, name: str, is_wanted: bool) -> Grid | None:
    if name in package.hidden and not is_wanted:
        return None
    xml = package.read(package.parts.get(name, ""))
    cells = _CELL.findall(xml)
    # The library holds a sheet as one rectangle, so one stray cell far out would fill memory.
    width = max(map(_index, {cell[0] for cell in cells}), default=0) + 1
    if (span := width * max((int(cell[1]) for cell in cells), default=0)) > limits.SHEET_CELLS:
        cause = f"the sheet spans {span:,} cells, over the limit of {limits.SHEET_CELLS:,}"
        raise InputError(f"{cause}; delete stray cells, or use CSV", place=f"sheet {name!r}")
    grid = Grid("workbook", _values(book, name, is_wanted), sheet=name)
    if not any(column.count() for column in grid.columns):
        return None
    if package.formats:
        _show_zeros(grid, cells, package.formats)
    for letters, first, last in _MERGED.findall(xml):
        below = list(range(int(first), min(int(last), len(grid))))
        if below and (text := _cell(grid, _index(letters), int(first) - 1)):
            grid.columns[_index(letters)].scatter(below, text)
    formulas = _FORMULA.findall(xml)
    are_zeros = package.is_uncomputed and all(result == b"0" for _, result in formulas)
    for cell in [cell for cell, result in formulas if not result or are_zeros][:1]:
        cause = "this formula has no saved result; open the workbook in Excel and save it"
        grid.flaw = InputError(cause, place=f"sheet {name!r}, cell {cell.decode()}")
    if hidden := list(map(int, _HIDDEN.findall(xml))):
        cure = "delete those that should not count"
        grid.notes.append(f"the hidden rows {some(hidden)} of sheet {name!r} were read too; {cure}")
    return grid


def _show_zeros(grid: Grid, cells: list[tuple[bytes, ...]], formats: Mapping[bytes, Any]) -> None:
    """A whole number is read as its format shows it: 700 as 0700, or as 700.0."""
    rows = defaultdict(list)
    for letters, row, attributes in cells:
        if (style := re.search(rb' s="(\d+)"', attributes)) and style[1] in formats:
            rows[_index(letters), formats[style[1]]].append(int(row) - 1)
    for (index, code), own in rows.items():
        if own := [row for row in own if index < len(grid.columns) and 0 <= row < len(grid)]:
            text = grid.columns[index].gather(own)
            shown = text + ".0" if "." in code else text.str.zfill(len(code))
            is_whole = text.str.contains(r"^\d+$").fill_null(False)
            grid.columns[index].scatter(own, shown.zip_with(is_whole, text))


def _values(book: "ExcelReader", name: str, is_wanted: bool) -> list[pl.Series]:
    sheet = book.load_sheet(name, header_row=None, skip_rows=0, dtypes="string")
    if not sheet.width or not (is_wanted or sheet.visible == "visible"):
        return []
    batch, errors = sheet.to_arrow_with_errors()
    exact = book.load_sheet(name, header_row=None, skip_rows=0, dtypes="float").to_polars()
    columns = list(map(_with_all_digits, pl.DataFrame(batch), exact))
    if any(cells.str.contains(_ISO_DAY).any() for cells in columns):
        dates = book.load_sheet(name, header_row=None, skip_rows=0, dtypes="date").to_polars()
        columns = list(map(_with_dates_alike, columns, dates))
    for error in errors.errors if errors else ():
        row, column = error.offset_position
        columns[column].scatter(row, "#N/A" if "(NA)" in error.detail else "#ERROR!")
    margin = sheet.selected_columns[0].absolute_index
    return [columns[0].clear(len(columns[0])) for _ in range(margin)] + columns


def _with_all_digits(text: pl.Series, numbers: pl.Series) -> pl.Series:
    """The library rounds numbers to nine decimals when it makes text of them."""
    is_rounded = (text.cast(pl.Float64, strict=False) != numbers).fill_null(False)
    text = numbers.cast(pl.String).zip_with(is_rounded, text)
    return text.set((text.str.strip_chars() == "").fill_null(False), None)


def _with_dates_alike(text: pl.Series, dates: pl.Series) -> pl.Series:
    """The dates of ods in the form that those of xlsx have, which tells them from text."""
    is_date = (text.str.contains(_ISO_DAY) & dates.is_not_null()).fill_null(False)
    return (text + "T00:00:00").str.head(19).str.replace("T", " ").zip_with(is_date, text)


def _cell(grid: Grid, column: int, row: int) -> str:
    is_within = column < len(grid.columns) and 0 <= row < len(grid)
    return (grid.columns[column][row] if is_within else None) or ""


def _index(letters: bytes) -> int:
    return sum((letter - ord("@")) * 26**power for power, letter in enumerate(letters[::-1])) - 1
