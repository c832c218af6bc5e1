"""Write tables: whole or not at all, and with text that stays text in a spreadsheet."""

import os
from collections.abc import Collection, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import IO

import polars as pl
import polars.selectors as cs

from rankwalk.errors import InputError

TABLE_FORMATS = (".parquet", ".csv", ".tsv", ".json", ".jsonl", ".ndjson", ".xlsx")
SHEET_ROWS = 1_048_575
_FORMULA = r"^(\s*[=+\-@]|[\t\r])"
_SIGNED_NUMBER = r"^[+-]?(\d+\.?\d*|\.\d+)([eE][+-]?\d+)?$"


def check_target(path: Path, formats: Collection[str] = TABLE_FORMATS) -> None:
    """Refuse a name that could not be written, before the work that would fill it."""
    _require_folder(path)
    if path.suffix.lower() not in formats:
        *others, last = dict.fromkeys(formats)
        cure = f"end it in {', '.join(others)} or {last}"
        raise InputError(f"the name gives no known format; {cure}", str(path))


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """A hidden path to write to, which takes the place of `path` once it is complete."""
    _require_folder(path)
    draft = path.with_name(f".{os.getpid()}.{path.name}")
    try:
        yield draft
        with draft.open("rb+") as written:
            os.fsync(written.fileno())
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


def write_table(table: pl.DataFrame | pl.LazyFrame, path: Path) -> None:
    """Write in the format that the extension names. A lazy table streams where it can."""
    check_target(path)
    rows = table.lazy()
    with replacing(path) as draft:
        match path.suffix.lower():
            case ".parquet":
                rows.sink_parquet(draft)
            case ".csv":
                write_csv(rows, draft)
            case ".tsv":
                write_csv(rows, draft, separator="\t")
            case ".jsonl" | ".ndjson":
                rows.sink_ndjson(draft)
            case ".json":
                rows.collect().write_json(draft)
            case ".xlsx":
                write_workbook({"table": rows.collect()}, draft)


def write_csv(
    table: pl.DataFrame | pl.LazyFrame, target: Path | IO[bytes], separator: str = ","
) -> None:
    """Write CSV with an apostrophe before any text that a spreadsheet would run as a formula."""
    rows = table.lazy()
    names = rows.collect_schema().names()
    headers = pl.DataFrame({"name": names}).select(_inert(pl.col("name"))).to_series()
    text = (cs.string() | cs.categorical() | cs.enum()).cast(pl.String)
    rows = rows.with_columns(_inert(text)).rename(dict(zip(names, headers, strict=True)))
    rows.sink_csv(target, separator=separator)


def write_workbook(sheets: Mapping[str, pl.DataFrame], path: Path) -> None:
    """Write one sheet for each table."""
    from xlsxwriter import Workbook

    for name, table in sheets.items():
        check_fits_sheet(name, table)
    as_text = {"strings_to_formulas": False, "strings_to_urls": False, "nan_inf_to_errors": True}
    with path.open("wb") as file, Workbook(file, as_text) as workbook:
        for name, table in sheets.items():
            table.write_excel(workbook, name, autofit=True, freeze_panes=(1, 0))


def check_fits_sheet(name: str, table: pl.DataFrame) -> None:
    if table.height > SHEET_ROWS:
        raise InputError(f"the {name} has more rows than a sheet holds; write Parquet or CSV")


def _require_folder(path: Path) -> None:
    if not path.parent.is_dir():
        raise InputError(f"there is no folder {path.parent}", str(path))


def _inert(text: pl.Expr) -> pl.Expr:
    runs = text.str.contains(_FORMULA) & ~text.str.contains(_SIGNED_NUMBER)
    return pl.when(runs).then("'" + text).otherwise(text).name.keep()
