"""Tasks that fit rank tables and apply them. Files are streamed; tables in memory stay there."""

from collections.abc import Mapping, ValuesView
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from prefect import task

from rankwalk.errors import InputError
from rankwalk.table_files import apply_file, fit_files
from rankwalk.tables import Output, RankTable, Recipe
from rankwalk.tasks.common import Place, is_place, task_options


@task(**task_options("fit table"))
def fit_table(training: Any, target: Place | None = None, **recipe: Any) -> RankTable | str:
    """Fit a rank table.

    Args:
        training: A data frame, a path or URL, or a list of those paths.
        target: A path or URL. The table is saved there, and `target` is returned.
        **recipe: The arguments of `RankTable.fit`, such as `by="sector"`.

    Example:
        >>> fit_table("train.parquet", "s3://lake/table.parquet", by="sector")  # doctest: +SKIP
        's3://lake/table.parquet'
    """
    files = [training] if is_place(training) else training
    if not _are_places(files):
        table = RankTable.fit(training, **recipe)
        if target is None:
            return table
        table.save(str(target))
    elif target is None:
        with TemporaryDirectory() as folder:
            fit_files(files, saved := Path(folder, "table.parquet"), Recipe(**recipe))
            return RankTable.load(saved)
    else:
        fit_files(files, target, Recipe(**recipe))
    return str(target)


@task(**task_options("apply table"))
def apply_table(
    table: RankTable | Place,
    data: Any,
    target: Place | None = None,
    output: Output = "rank",
    drift: bool = False,
) -> Any:
    """Replace features by their ranks in a table.

    Args:
        table: What `fit_table` gave.
        data: A data frame, which comes back ranked; or the path or URL of a file.
        target: For a file, the path or URL of the result, which is returned.
        output: `rank`, `uniform` or `normal`.
        drift: Return the table of `RankTable.drift` instead. A file is still written.

    Example:
        >>> apply_table("table.parquet", "today.csv", "ranked.parquet")  # doctest: +SKIP
        'ranked.parquet'
    """
    if is_place(data) == (target is None):
        raise InputError("give a file and a target, or else a data frame alone")
    if target is None:
        loaded = table if isinstance(table, RankTable) else RankTable.load(str(table))
        return loaded.drift(data) if drift else loaded.apply(data, output)
    with TemporaryDirectory() as folder:
        if isinstance(table, RankTable):
            table.save(saved := Path(folder, "table.parquet"))
            table = saved
        distances = apply_file(data, table, target, output)
    return distances if drift else str(target)


def _are_places(files: object) -> bool:
    places = files.values() if isinstance(files, Mapping) else files
    return isinstance(places, ValuesView | list | tuple) and all(map(is_place, places))
