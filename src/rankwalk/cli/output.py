"""Show results: a table on a terminal, CSV when piped, a file with `-o`; messages on stderr."""

import re
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager

import polars as pl

from rankwalk.io import Location
from rankwalk.progress import reporting_to
from rankwalk.writers import write_csv, write_table

TERMINAL_ROWS = 50
_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]")


def emit(table: pl.DataFrame | pl.LazyFrame, output: str | Location | None) -> None:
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
    """On a terminal, show the time that long work has taken and the counts that it reports."""
    if not sys.stderr.isatty():
        yield
        return
    from rich.console import Console
    from rich.progress import Progress, TextColumn, TimeElapsedColumn

    columns = TimeElapsedColumn(), TextColumn("{task.description}", markup=False)
    with Progress(*columns, console=Console(stderr=True), transient=True) as display:
        task = display.add_task(printable(label), total=None)

        def show_count(counted: str, done: int, total: int | None) -> None:
            count = f"{done:,}" if total is None else f"{done:,} of {total:,}"
            display.update(task, description=printable(f"{label}: {count} {counted}"))

        with reporting_to(show_count):
            yield
