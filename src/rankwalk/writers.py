"""Write tables: whole or not at all, and with text that stays text in a spreadsheet."""

from collections.abc import Collection, Mapping
from pathlib import Path
from typing import IO, Any

import polars as pl
import polars.selectors as cs

from rankwalk import io
from rankwalk.errors import InputError

TABLE_FORMATS = (".parquet", ".csv", ".tsv", ".json", ".jsonl", ".ndjson", ".xlsx")
RUN_FORMATS = (".run", ".trec")  # for a ranking alone
SHEET_ROWS, SHEET_COLUMNS, CELL_LENGTH = 1_048_575, 16_384, 32_767  # Excel's limits
_EXACT_IN_A_SHEET = 10**15  # Excel keeps 15 digits
_FORMULA = r"^(\s*[=+\-@]|[\t\r])"
_SIGNED_NUMBER = r"^[+-]?(\d+\.?\d*|\.\d+)([eE][+-]?\d+)?$"
_SHOWN_AS = {pl.Date: "yyyy-mm-dd", pl.Datetime: "yyyy-mm-dd hh:mm:ss", pl.Time: "hh:mm:ss"}
_SHOWN_AS |= {pl.Float64: "0.0###", pl.Float32: "0.0###"}


def check_target(place: str | io.Location, formats: Collection[str] = TABLE_FORMATS) -> None:
    """Refuse a name that could not be written, before the work that would fill it."""
    io.require_folder(place := io.locate(place))
    if place.suffix.lower() not in formats:
        *others, last = dict.fromkeys(formats)
        cure = f"end it in {', '.join(others)} or {last}"
        raise InputError(f"the name gives no known format; {cure}", str(place))


def write_table(table: pl.DataFrame | pl.LazyFrame, place: str | io.Location) -> None:
    """Write to a path or URL, in the format that its extension names. A lazy table streams."""
    check_target(place, TABLE_FORMATS + RUN_FORMATS)
    rows = table.lazy()
    with io.replacing(place) as draft:
        match draft.suffix.lower():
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
            case _:
                write_run(rows.collect(), draft)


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


def write_run(ranking: pl.DataFrame, path: Path) -> None:
    """Write a ranking as a TREC run. trec_eval sorts by score, so the scores follow the ranks."""
    if not {"topic", "item", "rank"} <= set(ranking.columns):
        raise InputError("only a ranking can be written as a TREC run")
    for name in ("topic", "item"):
        for spaced in ranking[name].filter(ranking[name].str.contains(r"\s")).head(1):
            raise InputError(f"a TREC run cannot hold the {name} {spaced!r}, which has a space")
    place = pl.col("rank").rank("ordinal").over("topic")
    score = pl.len().over("topic") + 1 - pl.col("rank")
    run = ranking.select(
        "topic", pl.lit("Q0"), "item", place, score.alias("score"), tag=pl.lit("rankwalk")
    )
    run.write_csv(path, include_header=False, separator=" ", quote_style="never")


def write_workbook(sheets: Mapping[str, pl.DataFrame], path: Path) -> None:
    """Write one sheet for each table."""
    from xlsxwriter import Workbook

    for name, table in sheets.items():
        check_fits_sheet(name, table)
    with path.open("wb") as file, Workbook(file, {"nan_inf_to_errors": True}) as workbook:
        bold = workbook.add_format({"bold": True})
        styles = {kind: workbook.add_format({"num_format": f}) for kind, f in _SHOWN_AS.items()}
        for name, table in sheets.items():
            sheet = workbook.add_worksheet(name)
            sheet.add_write_handler(str, _write_text)
            sheet.write_row(0, 0, table.columns, bold)
            for index, cells in enumerate(map(_for_sheet, table)):
                sheet.write_column(1, index, cells.to_list(), styles.get(cells.dtype.base_type()))
            sheet.freeze_panes(1, 0)
            sheet.autofilter(0, 0, table.height, max(table.width - 1, 0))
            sheet.autofit()


def check_fits_sheet(name: str, table: pl.DataFrame) -> None:
    """Refuse what a sheet would cut off."""
    longest = (
        table.select(cs.string().str.len_chars().max()).row(0)
        if table.select(cs.string()).width
        else ()
    )
    if table.height > SHEET_ROWS or table.width > SHEET_COLUMNS:
        raise InputError(
            f"the {name} has more rows or columns than a sheet holds; write Parquet or CSV"
        )
    if max(filter(None, longest), default=0) > CELL_LENGTH:
        raise InputError(f"the {name} has longer text than a cell holds; write Parquet or CSV")


def _for_sheet(cells: pl.Series) -> pl.Series:
    """What a sheet cannot hold as it is becomes text: long ids, time zones and nested values."""
    dtype = cells.dtype
    if dtype.is_nested() or dtype in (pl.Binary, pl.Object):
        return pl.Series(
            [None if cell is None else str(cell) for cell in cells.to_list()], dtype=pl.String
        )
    is_long = dtype.is_integer() and (cells.cast(pl.Float64).abs() >= _EXACT_IN_A_SHEET).any()
    return cells.cast(pl.String) if is_long or getattr(dtype, "time_zone", None) else cells


def _write_text(sheet: Any, row: int, column: int, text: str, style: Any = None) -> Any:
    """Never a formula or a link. XlsxWriter takes `<r>...</r>` for XML, unless it is in runs."""
    if text.startswith("<r>") and text.endswith("</r>"):
        return sheet.write_rich_string(row, column, text[0], text[1], text[2:])
    return sheet.write_string(row, column, text, style)


def _inert(text: pl.Expr) -> pl.Expr:
    runs = text.str.contains(_FORMULA) & ~text.str.contains(_SIGNED_NUMBER)
    return pl.when(runs).then("'" + text).otherwise(text).name.keep()
