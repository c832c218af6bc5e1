"""Tell a file's format and open it."""

import re
from contextlib import suppress
from pathlib import Path

from rankwalk.errors import InputError
from rankwalk.readers import limits
from rankwalk.readers.findings import Findings
from rankwalk.readers.formats import delimited, frames, nested, preflib, trec, workbooks
from rankwalk.readers.formats.text import is_utf8, to_utf8
from rankwalk.readers.grid import Grid, Page
from rankwalk.readers.settings import AUTOMATIC, ReadOptions

HUGE = 1 << 22
TOP_BYTES = 1 << 16
_WORKBOOK_STARTS = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
_BINARY = (".parquet", ".xlsx", ".xlsm", ".xlsb", ".ods")
_JSON = (".json", ".jsonl", ".ndjson")
_JSON_START = re.compile(rb'[\[{][\[{\s]*"')
_PREFLIB = (".soc", ".soi", ".toc", ".toi", ".cat")
_LISTS = (".csv", ".tsv", ".tab", ".psv", ".txt", ".text", ".dat", ".list", ".md", ".xls", "")
SUFFIXES = frozenset(_BINARY + _JSON + _PREFLIB + _LISTS) - {""}
_FOREIGN = (".pdf", ".doc", ".docx", ".odt", ".rtf", ".html", ".htm", ".xml", ".numbers", ".zip")
_CURE = "save it as CSV, xlsx, ods, Parquet, JSON or plain text"


def open_path(
    path: Path, options: ReadOptions, found: Findings, is_truth: bool = False
) -> list[Page] | Grid:
    """A large table in plain UTF-8 goes straight to polars, without a copy in memory."""
    try:
        limits.require_within(size := path.stat().st_size, limits.FILE_BYTES, "bytes")
        trial = Findings()
        top = first_page(path, trial) if size >= HUGE else None
        if top and top.separator and (page := delimited.at_once(path, top.head, top.separator)):
            found.understood += trial.understood
            return [page]
        content = path.read_bytes()
    except OSError as error:
        raise InputError(f"this cannot be read: {error.strerror}") from None
    return open_file(path, content, options, found, is_truth)


def first_page(path: Path, found: Findings) -> Page | None:
    """The top of a file, if that is text with separators."""
    with path.open("rb") as file:
        top = file.read(TOP_BYTES).rpartition(b"\n")[0]
    if path.suffix.lower() not in _LISTS or not is_utf8(top):
        return None
    with suppress(InputError):
        match open_file(path, top, AUTOMATIC, found):
            case [page] if page.separator != " ":
                return page
    return None


def open_file(
    path: Path, content: bytes, options: ReadOptions, found: Findings, is_truth: bool = False
) -> list[Page] | Grid:
    """Pages where a person laid the cells out, or a grid where the format names the columns."""
    suffix = path.suffix.lower()
    limits.require_within(len(content), limits.FILE_BYTES, "bytes")
    if not content:
        raise InputError("the file is empty")
    if suffix in _FOREIGN:
        raise InputError(f"{suffix} files cannot be read; {_CURE}")
    if content.startswith(b"PAR1") and (suffix == ".parquet" or content.endswith(b"PAR1")):
        found.understood.append("format: Parquet")
        return frames.parquet_grid(content)
    if content.startswith(_WORKBOOK_STARTS):
        found.understood.append("format: workbook")
        return list(map(delimited.unpacked, workbooks.pages(content, options.columns("sheet"))))
    if suffix in _BINARY:
        raise InputError(f"this is no {suffix} file, or it is damaged; save it again")
    content = to_utf8(content, found)
    start = content[:200].lstrip()
    if not start and not content.strip():
        raise InputError("the file is empty")
    if start.lower().startswith((b"<!doctype", b"<html", b"<?xml", b"<table", b"{\\rtf", b"%pdf")):
        raise InputError(f"this is a document or web page, not a table; {_CURE}")
    if suffix in _JSON or _JSON_START.match(start):
        found.understood.append("format: JSON")
        return nested.json_grid(_text(content))
    if suffix in _PREFLIB or start.startswith(b"# FILE NAME:"):
        found.understood.append("format: PrefLib")
        return preflib.grid(_text(content), path.stem)
    if (grid := trec.grid(content, found, is_truth)) is not None:
        return grid
    page = delimited.unpacked(delimited.page(content, found))
    if suffix not in _LISTS and not page.separator:
        raise InputError(f"{suffix} is no known format; {_CURE}")
    return [page]


def _text(content: bytes) -> str:
    limits.require_within(len(content), limits.HAND_MADE_BYTES, "bytes")
    return content.decode()
