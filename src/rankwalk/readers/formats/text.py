"""Plain text, split into cells at a given separator."""

import codecs
import csv
import io
import re
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from dataclasses import replace
from itertools import islice

import polars as pl

from rankwalk.errors import InputError
from rankwalk.readers import limits
from rankwalk.readers.grid import HEAD, Grid, Row, trimmed

LARGE = 100_000  # bytes from which polars is the faster parser
MARKS = {"tab": "\t", ";": ";", "|": "|", ",": ","}
CELLS = {"aligned": re.compile(r"\S+(?: \S+)*"), "spaces": re.compile(r'"[^"]*"|\S+')}
_FORMATS = {"tab": "tabs", ";": "semicolons", "|": "bars", ",": "commas", "aligned": "wide gaps"}
_HEAD_BYTES = 1 << 18
_DECLARED = re.compile(rb'(?i)"?sep=([\t;|,])"?[\t;|,]*(?=\n)')  # Excel's first line
_DECORATION = re.compile(rb"(?m)^(?:```\w*|(?=.*(?:---|===))[-=+|: ]++|\x1a)$")
# What spreadsheets and Windows write. Rare code pages would only add wrong guesses.
_ENCODINGS = ["utf_16", "utf_16_le", "utf_16_be", "utf_32", "cp1252", "cp1250", "cp1251"]
_ENCODINGS += ["cp1253", "cp1255", "cp1256", "mac_roman", "cp932", "gb18030", "cp949", "big5"]


def to_utf8(content: bytes) -> tuple[bytes, list[str]]:
    """UTF-8 with plain line feeds and no Markdown rules, and a note if the encoding is a guess."""
    content, notes = content.removeprefix(codecs.BOM_UTF8), []
    if not _is_utf8(content):
        from charset_normalizer import from_bytes

        # A few names are too little to tell a language by, so the commonest page wins a tie.
        guesses = from_bytes(content, cp_isolation=_ENCODINGS)
        guess = min(
            guesses, key=lambda g: (g.chaos, "cp1252" not in g.could_be_from_charset), default=None
        )
        if guess is None:
            raise InputError("this is not text in a known encoding; save it as CSV UTF-8 or xlsx")
        if not guess.encoding.startswith("utf"):
            cure = "if a name looks wrong, save the file as CSV UTF-8"
            notes.append(f"this is not UTF-8 and was read as {guess.encoding}; {cure}")
        content = str(guess).encode()
    if b"\r" in content:
        content = content.replace(b"\r\n", b"\n").replace(b"\r", b"\n")
    return _DECORATION.sub(b"", content) if len(content) < LARGE else content, notes


def decoded(content: bytes) -> str:
    """UTF-8 that will be parsed value by value."""
    limits.require_within(len(content), limits.HAND_MADE_BYTES, "bytes")
    return content.decode()


def grid(content: bytes, separator_of: Callable[[list[str]], str]) -> Grid:
    if declared := _DECLARED.match(content):
        content = content[declared.end() :]
    lines = content[:_HEAD_BYTES].decode(errors="replace").split("\n", HEAD)
    if len(lines) > 1 and (len(lines) > HEAD or len(content) > _HEAD_BYTES):
        lines.pop()  # only part of a line, or the rest of the text
    separator = declared[1].decode().replace("\t", "tab") if declared else separator_of(lines)
    format = f"text separated by {_FORMATS.get(separator, separator)}"
    if separator == "none":
        rows = ([_unquoted(line)] for line in decoded(content).split("\n"))
        return Grid.of_rows("text, one name a line", rows, separator)
    if separator in CELLS:
        return Grid.of_rows(format, _aligned(decoded(content), separator, lines), separator)
    mark = MARKS[separator]
    limits.require_size(1, lines[0].count(mark))
    if len(content) >= LARGE and (columns := _by_polars(content, lines, mark)):
        return Grid(format, columns, separator=separator)
    return Grid.of_rows(format, _records(content, mark), separator)


def unpacked(whole: Grid, separator: str) -> Grid:
    """The cells of a CSV file that was opened with the wrong separator and saved again."""
    content = "\n".join(whole.columns[0].fill_null("")).encode()
    columns = Grid.of_rows("", _records(content, MARKS[separator])).columns
    return replace(whole, columns=columns, separator=separator)


def split(lines: Iterable[str], separator: str) -> list[Row]:
    """Lines as rows of trimmed cells; none if they are no CSV."""
    if separator in CELLS:
        return [[cell.strip('"') for cell in CELLS[separator].findall(line)] for line in lines]
    with suppress(csv.Error):
        return list(map(trimmed, _reader(lines, MARKS[separator])))
    return []


def usual_width(rows: list[Row]) -> int:
    widths = [len(row) for row in reversed(rows) if row]
    return max(dict.fromkeys(widths), key=widths.count, default=0)


def _is_utf8(content: bytes) -> bool:
    """UTF-16 without a mark passes for UTF-8, but for its zero bytes."""
    try:
        if not content.isascii():
            content.decode()
    except UnicodeDecodeError:
        return False
    return 4 * content[:1000].count(0) <= len(content[:1000])


def _reader(lines: Iterable[str], mark: str, strict: bool = False) -> Iterator[Row]:
    return csv.reader(lines, delimiter=mark, skipinitialspace=True, strict=strict)


def _records(content: bytes, mark: str) -> Iterator[Row]:
    """Stray quotes are let pass, except where they would swallow the lines that follow."""
    done, content = 0, content.removesuffix(b"\n") + b"\n"
    for strict in (True, False):
        with suppress(csv.Error):
            lines = io.TextIOWrapper(io.BytesIO(content), "utf-8")
            for row in islice(_reader(lines, mark, strict), done, None):
                if not strict and any("\n" in cell for cell in row):
                    break
                yield row
                done += 1
            else:
                return
    cause = 'a quote (") opens here and does not close, or a cell is far too long'
    raise InputError(f"{cause}; close or remove the quote", place=f"row {done + 1}")


def _by_polars(content: bytes, lines: list[str], mark: str) -> list[pl.Series]:
    """No columns if the text is too irregular for polars to split it as `csv` does."""
    try:
        head = list(map(trimmed, _reader((f"{line}\n" for line in lines), mark)))
        width = max(1, *map(len, head))
        frame = pl.read_csv(
            content,
            has_header=False,
            separator=mark,
            schema={f"column_{index}": pl.String for index in range(width)},
            missing_columns="insert",
            n_rows=min(limits.ROWS, limits.CELLS // width) + 1,
        )
    except (csv.Error, pl.exceptions.PolarsError):
        return []
    limits.require_size(len(frame), width)
    expected = [row + [""] * (width - len(row)) for row in head[:-1]]  # the last may be cut off
    is_alike = list(map(trimmed, frame.head(len(expected)).rows())) == expected
    return frame.get_columns() if is_alike else []


def _aligned(text: str, separator: str, lines: list[str]) -> Iterator[Row]:
    width, has_begun = usual_width(split(lines, separator)), False
    for number, row in enumerate(split(text.split("\n"), separator), 1):
        if has_begun and row and len(row) != width:
            cure = "write - for a blank and put quotes around a name with spaces, or save as CSV"
            cause = f"this row has {len(row)} cells, and the others {width}; {cure}"
            raise InputError(cause, place=f"row {number}")
        has_begun = has_begun or len(row) == width
        yield ["", *row] if len(row) == width - 1 > 1 else row  # no heading above the names


def _unquoted(line: str) -> str:
    quoted = re.fullmatch(r'\s*"((?:[^"]|"")*+)"\s*', line)
    return quoted[1].replace('""', '"') if quoted else line
