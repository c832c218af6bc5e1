"""PrefLib's ordinal formats: each line is a count and an order, with ties in braces."""

import re
from collections import Counter

import polars as pl

from rankwalk.errors import InputError
from rankwalk.readers.grid import NUMBERED, Grid
from rankwalk.readers.messages import quoted
from rankwalk.readers.names import tidy

_NAME = re.compile(r"#\s*ALTERNATIVE\s+NAME\s+(\d{1,9}):(.*)")
_VOTERS = re.compile(r"#\s*NUMBER\s+VOTERS:\s*(\d{1,18})")
_PLACE = r"(?:\d{1,9}|\{(?:\d{1,9}(?:,\d{1,9})*+)?\})"
_ORDER = re.compile(rf"(\d{{1,15}}):((?:{_PLACE}(?:,{_PLACE})*+)?),?")
_TIED = re.compile(r"\{[^}]*\}|\d+")


def grid(text: str) -> Grid:
    names: dict[int, str] = {}
    stated, voters, orders, entries = None, 0, 0, []
    for number, line in enumerate(map(str.strip, text.split("\n")), 1):
        if name := _NAME.fullmatch(line):
            names[int(name[1])] = tidy(name[2]) or name[1]
        elif total := _VOTERS.fullmatch(line):
            stated = int(total[1])
        elif line and not line.startswith("#"):
            order = _ORDER.fullmatch(re.sub(r"(?<!\d)\s+|\s+(?![\d\s])", "", line))
            if not order:
                cause = f"{quoted(line)} is no PrefLib order, such as '3: 1,{{2,4}},5'"
                raise InputError(cause, place=f"row {number}")
            count, orders = int(order[1]), orders + 1
            voters += count
            entries += [
                (number, orders, int(code), rank, count)
                for rank, tied in enumerate(_TIED.findall(order[2]) if count else (), 1)
                for code in tied.strip("{}").split(",")
                if code
            ]
    if stated not in (None, voters):
        cause = f"the header states {stated:,} voters, but the orders add up to {voters:,}"
        raise InputError(f"{cause}; the file is cut off, or its header is out of date")
    if not entries:
        raise InputError("there are no orders in this file")
    rows, order_of, codes, ranks, counts = map(pl.Series, zip(*entries, strict=True))
    frame = pl.DataFrame(
        {
            "expert": NUMBERED + order_of.cast(pl.String).str.zfill(len(str(orders))),
            "item": _items(codes, names, rows),
            "rank": ranks,
            "count": counts,
        }
    )
    return Grid.of_frame("PrefLib", frame, rows)


def _items(codes: pl.Series, names: dict[int, str], rows: pl.Series) -> pl.Series:
    if not names:
        return codes.cast(pl.String)
    uses = Counter(names.values())
    apart = {code: name if uses[name] == 1 else f"{name} ({code})" for code, name in names.items()}
    items = codes.replace_strict(apart, default=None, return_dtype=pl.String)
    for index in items.is_null().arg_true().head(1):
        cause = f"alternative {codes[index]} has no name in the header"
        raise InputError(cause, place=f"row {rows[index]}")
    return items
