"""The workspace's earlier way to fit on files, until it calls `table_files`."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path

import polars as pl

from rankwalk.errors import InputError
from rankwalk.tables.recipe import Recipe
from rankwalk.tables.sources import fit_curves
from rankwalk.tables.storage import write_curves


def fit_files(files: Mapping[str, pl.LazyFrame], recipe: Recipe, path: Path) -> None:
    with blaming(", ".join(files)):
        write_curves(path, *fit_curves(pl.concat(files.values(), how="diagonal_relaxed"), recipe))


@contextmanager
def blaming(file: str) -> Iterator[None]:
    try:
        yield
    except InputError as error:
        raise InputError(error.cause, error.file or file, error.place) from None
    except pl.exceptions.PolarsError as error:
        raise InputError(str(error).partition("\n")[0], file) from error
