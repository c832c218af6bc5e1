"""Split text into cells: at a separator, at aligning spaces, or not at all."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import replace
from itertools import islice
from pathlib import Path

import polars as pl

from rankwalk.errors import InputError
from rankwalk.readers import limits
from rankwalk.readers.findings import Findings
from rankwalk.readers.formats import aligned
from rankwalk.readers.grid import SAMPLE, Page, Row, trimmed
from rankwalk.readers.header import telling_roles
from rankwalk.readers.layouts.lines import is_enumerated
from rankwalk.readers.typed import is_number

LARGE = 100_000  # bytes from which polars is the faster parser
_HEAD_BYTES = 1 << 18
_SEPARATORS = {"\t": "tabs", ";": "semicolons", "|": "bars", ",": "commas"}
_DECLARED = re.compile(rb'"?sep=([\t;|,])"?[\t;|,]*(?=\n)', re.IGNORECASE)
_DECORATION = re.compile(rb"(?m)^(?:```\w*|(?=.*(?:---|===))[-=+|: ]++|\x1a)$")


def page(content: bytes, found: Findings) -> Page:
    declared = _DECLARED.match(content)
    content = content[declared.end() :] if declared else content
    if len(content) < LARGE:
        content = _DECORATION.sub(b"", content)
    lines = _first_lines(content)
    separator = declared[1].decode() if declared else _separator(lines)
    if separator:
        limits.require_size(1, lines[0].count(separator))
    if separator in (None, "\t") and (rows := aligned.rows(lines, content, separator)):
        found.understood.append("format: text in aligned columns")
        return Page.of_rows(rows, separator=" ")
    if separator is None:
        found.understood.append("format: text, one name a line")
        limits.require_within(len(content), limits.HAND_MADE_BYTES, "bytes")
        return Page.of_rows([_unquoted(line)] for line in content.decode().split("\n"))
    found.understood.append(f"format: text separated by {_SEPARATORS[separator]}")
    if len(content) >= LARGE:
        with suppress(csv.Error):
            if quick := at_once(content, trimmed(_reader(lines, separator)), separator):
                return quick
    return Page.of_rows(_records(content, separator), separator)


def unpacked(whole: Page) -> Page:
    """A CSV that was opened with the wrong separator and saved again has each row in one cell."""
    first = next(filter(any, whole.head), [""])[0]
    marks = [mark for mark in _SEPARATORS if telling_roles(first.split(mark)) > 1]
    if len(whole.columns) != 1 or not marks:
        return whole
    content = "\n".join(whole.columns[0].fill_null("")).encode()
    return replace(Page.of_rows(_records(content, marks[0]), marks[0]), sheet=whole.sheet)


def _first_lines(content: bytes) -> list[str]:
    head = content[:_HEAD_BYTES]
    lines = head.split(b"\n", SAMPLE)
    whole = lines[:-1] if len(lines) > SAMPLE or len(head) < len(content) else lines
    return [line.decode(errors="replace") + "\n" for line in whole or lines]


def _separator(lines: list[str]) -> str | None:
    """The mark that makes a table of these lines; None if they are a list of names."""
    text, tables = "".join(lines), {}
    for mark in filter(text.__contains__, _SEPARATORS):
        with suppress(csv.Error):
            tables[mark] = [row for row in trimmed(_reader(lines, mark)) if any(row)]
    fits = {mark: _fit(rows) for mark, rows in tables.items()}
    if not fits:
        return None
    mark = max(fits, key=fits.__getitem__)
    has_header, split, _ = fits[mark]
    rows = tables[mark]
    if has_header or not rows:
        return mark
    chain = re.compile(rf"[^{mark}:]+: .*[{mark}]|[^{mark}]+>")
    if all(chain.match(line) for line in lines if line.strip()):
        return None  # `ada: A, B, C`, or `A > B; B > C`
    if 2 * split <= len(rows) or (mark != "\t" and is_enumerated(lines, mark)):
        return None
    if len(rows[0]) == 1 and telling_roles(rows[0]) and not _has_table(rows[1:]):
        return None
    is_prose = mark == "," and text.count(",") == text.count(", ") and max(map(len, rows)) < 4
    return None if is_prose and not telling_roles(rows[0]) and not _has_table(rows) else mark


def _fit(rows: list[Row]) -> tuple[bool, int, int]:
    widths = Counter(len(row) for row in rows if len(row) > 1)
    has_header = any(telling_roles(row) > 1 for row in rows[:20])
    return has_header, widths.total(), max(widths.values(), default=0)


def _has_table(rows: list[Row]) -> bool:
    """Numbers in a column, or the same names in several: more than `Smith, J.` line by line."""
    split = [row for row in rows if len(row) > 1]
    with_numbers = sum(any(map(is_number, row)) for row in split)
    recurring = {row[0] for row in split} & {cell for row in split for cell in row[1:]}
    return 2 * with_numbers > len(rows) or bool(recurring) or len(rows) == 1


def _reader(lines: Iterable[str], separator: str, strict: bool = False) -> Iterator[Row]:
    return csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=strict)


def _records(content: bytes, separator: str) -> Iterator[Row]:
    """Stray quotes are let pass, except where they would swallow the lines that follow."""

    def read(strict: bool) -> Iterator[Row]:
        lines = io.TextIOWrapper(io.BytesIO(content), "utf-8")
        return _reader((line.removesuffix("\n") + "\n" for line in lines), separator, strict)

    done = 0
    with suppress(csv.Error):
        for row in read(strict=True):
            yield row
            done += 1
        return
    with suppress(csv.Error):
        for row in islice(read(strict=False), done, None):
            if any("\n" in cell for cell in row):
                break
            yield row
            done += 1
        else:
            return
    cause = 'a quote (") opens here and does not close, or a cell is far too long'
    raise InputError(f"{cause}; close or remove the quote", place=f"row {done + 1}")


def at_once(source: bytes | Path, head: list[Row], separator: str) -> Page | None:
    """The same page by polars, given its first rows; None if the text is too irregular for it."""
    width = max(map(len, head))
    try:
        frame = pl.read_csv(
            source,
            has_header=False,
            separator=separator,
            schema={f"column_{index}": pl.String for index in range(width)},
            missing_columns="insert",
            n_rows=min(limits.ROWS, limits.CELLS // width) + 1,
            glob=False,
        )
    except pl.exceptions.PolarsError:
        return None
    limits.require_size(len(frame), width)
    is_alike = trimmed(frame.head(len(head)).rows()) == [
        [*row, *[""] * (width - len(row))] for row in head
    ]
    return Page(frame.get_columns(), head, separator=separator) if is_alike else None


def _unquoted(line: str) -> str:
    quoted = re.fullmatch(r'\s*"((?:[^"]|"")*+)"\s*', line)
    return quoted[1].replace('""', '"') if quoted else line
