"""What the workbook library does not tell: a sheet's extent, merged cells, unsaved results."""

import re
from html import unescape
from zipfile import ZipFile

from rankwalk.errors import InputError
from rankwalk.readers import limits

Area = tuple[int, int, int]  # a column, and the first and last row that are merged in it
_CELL = re.compile(rb'<(?:\w+:)?c [^>]*?\br="([A-Z]{1,3})(\d{1,9})"[^>]*(?<!/)>')
_MERGED = re.compile(rb'mergeCell ref="([A-Z]{1,3})(\d{1,9}):[A-Z]{1,3}(\d{1,9})"')
_UNCOMPUTED = re.compile(rb'<c r="(\w+)"(?![^>]*"str")[^>]*><f[^<]*</f>(?:<v ?/>|<v></v>)?</c>')


def inspect_sheets(archive: ZipFile) -> dict[str, list[Area]]:
    """The cells of each sheet that are merged downward. Refuses what could not be read right."""
    merged = {}
    for name, part in _sheet_parts(archive).items():
        xml = archive.read(part)
        if formula := _UNCOMPUTED.search(xml):
            cause = "this formula has no saved result; open the workbook in Excel and save it"
            raise InputError(cause, place=f"sheet {name!r}, cell {formula[1].decode()}")
        _require_extent(xml, name)
        merged[name] = [
            (_index(column), int(first) - 1, int(last) - 1)
            for column, first, last in _MERGED.findall(xml)
        ]
    return merged


def _require_extent(xml: bytes, name: str) -> None:
    """The library holds a sheet as one rectangle, so one stray cell far out would fill memory."""
    columns, height = set(), 0
    for cell in _CELL.finditer(xml):
        columns.add(cell[1])
        height = max(height, int(cell[2]))
    if (cells := height * (max(map(_index, columns), default=0) + 1)) > limits.SHEET_CELLS:
        cause = f"the sheet spans {cells:,} cells, over the limit of {limits.SHEET_CELLS:,}"
        raise InputError(f"{cause}; delete stray cells, or use CSV", place=f"sheet {name!r}")


def _sheet_parts(archive: ZipFile) -> dict[str, str]:
    parts = set(archive.namelist())

    def tags(part: str, tag: str) -> list[dict[str, str]]:
        xml = archive.read(part).decode(errors="replace") if part in parts else ""
        found = re.findall(rf"<(?:\w+:)?{tag} [^<]*", xml)
        return [dict(re.findall(r'\b(\w{1,20})="([^"]*)"', each)) for each in found]

    targets = {
        link.get("Id"): "xl/" + link.get("Target", "").removeprefix("/xl/")
        for link in tags("xl/_rels/workbook.xml.rels", "Relationship")
    }
    return {
        unescape(sheet.get("name", "")): part
        for sheet in tags("xl/workbook.xml", "sheet")
        if (part := targets.get(sheet.get("id"), "")) in parts
    }


def _index(letters: bytes) -> int:
    return sum((letter - ord("@")) * 26**power for power, letter in enumerate(letters[::-1])) - 1
