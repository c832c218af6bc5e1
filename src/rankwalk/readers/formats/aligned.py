"""Tables whose columns are lined up with tabs or spaces."""

import re
from collections import Counter
from collections.abc import Iterator

from rankwalk.errors import InputError
from rankwalk.readers.grid import Row
from rankwalk.readers.header import telling_roles
from rankwalk.readers.layouts.lines import is_enumerated
from rankwalk.readers.typed import is_number

_TABS = re.compile(r"[^\t ][^\t]*")
_WIDE_GAPS = re.compile(r"\S+(?: \S+)*")
_ANY_GAP = re.compile(r'"[^"]*"|\S+')


def rows(lines: list[str], content: bytes, separator: str | None) -> Iterator[Row] | None:
    """The rows of `content`, if its first `lines` are such a table."""
    lines = [line.rstrip("\n") for line in lines if line.strip()]
    if not lines or (separator and len({line.count("\t") for line in lines}) == 1):
        return None
    if not separator and is_enumerated(lines):
        return None
    for cell in (_TABS,) if separator else (_WIDE_GAPS, _ANY_GAP):
        split = [_cells(cell, line) for line in lines]
        width = Counter(map(len, split)).most_common(1)[0][0] if split else 0
        first = next((n for n, row in enumerate(split) if len(row) == width), 0)
        header = next((row for row in split if telling_roles(row) > 1), [])
        body = split[first + 1 :]
        is_even = all(len(row) == width for row in body)
        if separator:
            is_table = is_even and _is_padded(lines[first:], split[: first + 1], width)
        else:
            numbers = min((sum(map(is_number, row)) for row in body), default=0)
            is_table = len(header) == width or (is_even and numbers > 1)
        if width > 1 and body and is_table:
            return _rows(content, cell, width)
    return None


def _is_padded(lines: list[str], above: list[Row], width: int) -> bool:
    """Runs of tabs may also be blank cells, and then the header is the wider."""
    has_short_header = len(above) > 1 and len(above[-2]) == width - 1 > 1
    is_ragged = len({line.rstrip().count("\t") for line in lines}) > 1
    return max(map(len, above)) == width and (is_ragged or (has_short_header and width > 3))


def _cells(cell: re.Pattern[str], line: str) -> Row:
    return [text.strip().strip('"') for text in cell.findall(line)]


def _rows(content: bytes, cell: re.Pattern[str], width: int) -> Iterator[Row]:
    has_begun = False
    for number, line in enumerate(content.decode().split("\n"), 1):
        row = _cells(cell, line)
        if has_begun and row and len(row) != width:
            cure = "write - for a blank and put quotes around a name with spaces, or save as CSV"
            cause = f"this row has {len(row)} cells, and the others {width}; {cure}"
            raise InputError(cause, place=f"row {number}")
        has_begun = has_begun or len(row) == width
        yield ["", *row] if len(row) == width - 1 > 1 else row  # no heading above the names
