"""Fit a table on files, one column at a time."""

import os
import re
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

import polars as pl

from rankwalk.errors import InputError
from rankwalk.tables.conforming import respelled, with_dates
from rankwalk.tables.fitting import fit_curves
from rankwalk.tables.frames import LazyFrame
from rankwalk.tables.numbers import is_rankable, not_numbers, training_numbers
from rankwalk.tables.recipe import Recipe, names
from rankwalk.tables.storage import write_curves

_MOSTLY = 0.9


def fit_files(files: Mapping[str, pl.LazyFrame], recipe: Recipe, path: Path) -> None:
    """Fit on the rows of all the files, which are given by name, and save the table."""
    frames: dict[str, LazyFrame] = {}
    spellings = [*names(recipe.columns), *recipe.unranked]
    for file, rows in files.items():
        frames[file] = LazyFrame(respelled(rows, spellings))
        spellings += frames[file].names
    columns = names(recipe.columns) or tuple(
        {
            name: None
            for frame in frames.values()
            for name in frame.names
            if name not in recipe.unranked and frame.rankable(name)
        }
    )
    parts = []
    for file, frame in frames.items():
        with blaming(file):
            frame.require((*columns, *recipe.unranked))
            if recipe.columns is None:
                _refuse_stray_words(frame, [n for n in frame.names if n not in recipe.unranked])
            dated = LazyFrame(with_dates(frame.data, columns))
            parts.append(_without_text(dated, (*columns, *names(recipe.weight))))
    with blaming(", ".join(files)):
        rows = pl.concat(parts, how="diagonal_relaxed")
        write_curves(path, *fit_curves(LazyFrame(rows), replace(recipe, columns=columns)))


@contextmanager
def blaming(file: str) -> Iterator[None]:
    """Name the file in faults of its data."""
    try:
        yield
    except InputError as error:
        raise InputError(error.cause, error.file or file, error.place) from None
    except (pl.exceptions.PolarsError, pl.exceptions.PanicException) as error:
        # polars reports a failed write, such as to a full disk, as a fault in the Parquet format.
        if code := re.search(r"\(os error (\d+)\)", str(error)):
            raise OSError(int(code[1]), os.strerror(int(code[1]))) from error
        raise InputError(str(error).partition("\n")[0], file) from error


def _without_text(frame: LazyFrame, columns: tuple[str, ...]) -> pl.LazyFrame:
    """Refuse text in these columns. A blank one must not turn another file's numbers into text."""
    rows: pl.LazyFrame = frame.data
    for name in dict.fromkeys(columns):
        if not (is_rankable(frame.schema[name]) or frame.schema[name] == pl.Boolean):
            training_numbers(name, frame.collect([name]).column(name))
            rows = rows.with_columns(pl.lit(None).alias(name))
    return rows


def _refuse_stray_words(frame: LazyFrame, columns: list[str]) -> None:
    """One typing error in a column of numbers would else leave it unranked, as text."""
    for name in (name for name in columns if frame.schema[name] == pl.String):
        text = pl.nth(frame.places[name]).drop_nulls()
        is_number = text.cast(pl.Float64, strict=False).is_not_null()
        counts = frame.data.select(
            share=is_number.mean(), is_code=text.str.contains(r"^0\d").any()
        ).collect(engine="streaming")
        share, is_code = counts.row(0)
        if share and _MOSTLY <= share < 1 and not is_code:
            cause = not_numbers(name, pl.Series(frame.collect([name]).column(name))).cause
            raise InputError(f"{cause}; correct that, or name the columns to rank")
