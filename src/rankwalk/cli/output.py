"""Show results: a table on a terminal, CSV when piped, a file with `-o`; messages on stderr."""

import re
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

import polars as pl

from rankwalk.writers import write_csv, write_table

TERMINAL_ROWS = 50
_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]")


def emit(table: pl.DataFrame | pl.LazyFrame, output: Path | None) -> None:
    """Send a command's result where the user asked for it."""
    if output:
        write_table(table, output)
    elif sys.stdout.isatty():
        show(table.lazy().head(TERMINAL_ROWS + 1).collect())
    else:
        write_csv(table, sys.stdout.buffer)


def show(table: pl.DataFrame, rows: int = TERMINAL_ROWS) -> None:
    """Print the first rows as an aligned table."""
    with pl.Config(
        tbl_formatting="NOTHING",
        tbl_hide_column_data_types=True,
        tbl_hide_dataframe_shape=True,
        tbl_cell_numeric_alignment="RIGHT",
        tbl_rows=-1,
        tbl_cols=-1,
        fmt_str_lengths=200,
        float_precision=4,
    ):
        print(printable(str(table.head(rows))))
    if table.height > rows:
        tell([f"These are the first {rows} rows."])


def tell(messages: Iterable[object]) -> None:
    """Print messages on stderr."""
    for message in messages:
        print(printable(str(message)), file=sys.stderr)


def printable(text: str) -> str:
    """Text without the control characters by which a name could steer a terminal."""
    return _CONTROL.sub("\N{REPLACEMENT CHARACTER}", text)


@contextmanager
def working(label: str) -> Iterator[None]:
    """Show a spinner on a terminal while long work goes on."""
    if not sys.stderr.isatty():
        yield
        return
    from rich.console import Console
    from rich.text import Text

    with Console(stderr=True).status(Text(printable(label))):
        yield
