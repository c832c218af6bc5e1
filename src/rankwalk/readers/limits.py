"""How large an input may be. Each limit lies far above real use."""

from rankwalk.errors import InputError

FILE_BYTES = 2_000_000_000
HAND_MADE_BYTES = 200_000_000  # JSON, PrefLib and plain lists, which are parsed value by value
UNPACKED_BYTES = 500_000_000
ROWS = 50_000_000
COLUMNS = 20_000
CELLS = 250_000_000
SHEET_CELLS = 30_000_000


def require_within(found: int, limit: int, what: str) -> None:
    if found > limit:
        raise InputError(f"this is over the limit of {limit:,} {what}; split it")


def require_size(rows: int, columns: int) -> None:
    require_within(rows, ROWS, "rows")
    require_within(columns, COLUMNS, "columns")
    require_within(rows * columns, CELLS, "cells")
