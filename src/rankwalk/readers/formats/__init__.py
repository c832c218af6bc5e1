"""From bytes, or Python's objects, to grids of cells. One module a format."""

import gzip
import io
import os
import re
import zlib
from collections.abc import Callable, Sequence

from rankwalk.errors import InputError
from rankwalk.readers import limits
from rankwalk.readers.formats import frames, nested, preflib, text, trec, workbooks
from rankwalk.readers.grid import Grid

_BINARY = (".parquet", ".xlsx", ".xlsm", ".xlsb", ".ods")
_JSON = (".json", ".jsonl", ".ndjson")
_PREFLIB = (".soc", ".soi", ".toc", ".toi", ".cat")
_TEXT = (".csv", ".tsv", ".tab", ".psv", ".txt", ".text", ".dat", ".list", ".md", ".xls")
SUFFIXES = frozenset(_BINARY + _JSON + _PREFLIB + _TEXT + trec.SUFFIXES)
_FOREIGN = (".pdf", ".doc", ".docx", ".odt", ".rtf", ".html", ".htm", ".xml", ".numbers", ".zip")
_DOCUMENT = re.compile(rb"(?i)\s*(<!doctype|<html|<\?xml|<table|\{\\rtf|%pdf)")
_JSON_START = re.compile(rb'\s*[\[{][\[{\s]*"')
_CURE = "save it as CSV, xlsx, ods, Parquet, JSON or plain text"


def split_name(path: str) -> tuple[str, str]:
    """A file's stem and its suffix in lower case, both without a last `.gz`."""
    name = os.path.basename(path).removesuffix(".gz")  # noqa: PTH119
    stem, dot, suffix = name.rpartition(".")
    return (stem, dot + suffix.lower()) if stem else (name, "")


def open_file(
    name: str,
    content: bytes,
    separator_of: Callable[[list[str]], str],
    sheets: Sequence[str] = (),
    as_truth: bool = False,
) -> list[Grid]:
    """One grid, or one for each sheet. `separator_of` is given the first lines of plain text."""
    suffix = split_name(name)[1]
    content = _unzipped(content) if content.startswith(b"\x1f\x8b") else content
    limits.require_within(len(content), limits.FILE_BYTES, "bytes")
    if suffix in _FOREIGN:
        raise InputError(f"{suffix} files cannot be read; {_CURE}")
    if content.startswith(b"PAR1") and (suffix == ".parquet" or content.endswith(b"PAR1")):
        return [frames.parquet_grid(content)]
    if content.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0")):
        return workbooks.grids(content, sheets)
    if content and suffix in _BINARY:
        raise InputError(f"this is no {suffix} file, or it is damaged; save it again")
    content, notes = text.to_utf8(content)
    if not content or content.isspace():
        raise InputError("the file is empty")
    if _DOCUMENT.match(content):
        raise InputError(f"this is a document or web page, not a table; {_CURE}")
    if suffix in _JSON or _JSON_START.match(content):
        grid = nested.json_grid(text.decoded(content))
    elif suffix in _PREFLIB or content.startswith(b"# FILE NAME:"):
        grid = preflib.grid(text.decoded(content))
    elif (found := trec.grid(content, suffix, as_truth)) is not None:
        grid = found
    else:
        grid = text.grid(content, separator_of)
        if suffix and suffix not in _TEXT and len(grid.columns) < 2:
            raise InputError(f"{suffix} is no known format; {_CURE}")
    grid.notes += notes
    return [grid]


def _unzipped(content: bytes) -> bytes:
    try:
        return gzip.GzipFile(fileobj=io.BytesIO(content)).read(limits.FILE_BYTES + 1)
    except (OSError, EOFError, zlib.error):
        raise InputError("this gzip file is damaged or cut off; save it again") from None
