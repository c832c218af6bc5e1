"""Fit and apply rank tables on files, each given by its path or its URL."""

import os
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from itertools import chain
from pathlib import Path
from unicodedata import normalize

import polars as pl
from polars.io.plugins import register_io_source

from rankwalk import io
from rankwalk.errors import InputError, system_error
from rankwalk.progress import counting
from rankwalk.readers import scan_features
from rankwalk.tables import Drift, Output, Recipe, TableFile, check_choice
from rankwalk.tables.frames import Frame, LazyFrame, polars_frame
from rankwalk.tables.numbers import is_rankable, not_numbers, time_parser, training_numbers
from rankwalk.tables.out_of_core import ranked_batches
from rankwalk.tables.periods import Walk, number_periods
from rankwalk.tables.recipe import chosen_columns, names
from rankwalk.tables.sources import fit_curves
from rankwalk.tables.storage import write_curves
from rankwalk.tables.walk_forward import rank_periods
from rankwalk.writers import check_target, write_table

__all__ = ["Walk", "apply_file", "fit_files", "walk_file"]

Place = str | os.PathLike[str] | io.Url
Files = Iterable[Place] | Mapping[str, Place]  # a mapping gives the names to use in messages
Target = Place | Callable[[pl.LazyFrame], None]  # a file, or a function that takes the rows

_MOSTLY = 0.9  # a column with this share of numbers is taken to be numbers with typing errors
_PARSED_ONCE = 2**27  # bytes; a larger text file is parsed again for each pass, to save memory
_DEFAULTS = Recipe()


def fit_files(files: Files, target: Place, recipe: Recipe = _DEFAULTS) -> TableFile:
    """Fit one table on the rows of all the files, and save it as `target`.

    Example:
        >>> files = ["data/example/features/train/history.csv"]
        >>> fit_files(files, "table.parquet", Recipe(columns="momentum", knots=10)).knots
        {'momentum': 10}
    """
    with ExitStack() as stack:
        frames, columns = _open_alike(stack, _named(files), recipe)
        with _blaming(", ".join(name for name, _ in frames)):
            rows = pl.concat([frame.data for _, frame in frames], how="diagonal_relaxed")
            write_curves(io.locate(target), *fit_curves(rows, replace(recipe, columns=columns)))
    return TableFile(target)


def apply_file(
    source: Place,
    table: Place | TableFile,
    target: Target,
    output: Output = "rank",
    *,
    columns: Sequence[str] | None = None,
    suffix: str = "",
) -> pl.DataFrame:
    """Write a file's rows with their features ranked by a saved table. Returns the drift table.

    Example:
        >>> week = "data/example/features/incoming/2026-W06.csv"
        >>> apply_file(week, fit_files([week], "table.parquet"), "ranks.csv")["outside"].max()
        0.0
    """
    check_choice("output", output, Output)
    table, drift = table if isinstance(table, TableFile) else TableFile(table), Drift()
    columns = chosen_columns(list(table.knots), columns)
    needed = [*columns, *table.header.recipe.keys]
    # Beside the target, as the system's folder for temporary files may itself be in memory.
    folder = None if callable(target) else io.locate(target).parent
    write = _writer(target)
    with _blaming(str(source)), io.local(io.locate(source)) as path:
        frame = LazyFrame(_with_times(_respelled(_scan(path), needed), columns))
        frame.require(needed)
        frame.check_suffix(columns, suffix)
        _without_text(frame, columns)
        scratch = folder if isinstance(folder, Path) else None
        _stream(ranked_batches(frame, table, columns, output, suffix, drift, scratch), write)
    return drift.table


def walk_file(
    source: Place,
    target: Target,
    walk: Walk,
    recipe: Recipe = _DEFAULTS,
    output: Output = "rank",
    *,
    history: Files = (),
    suffix: str = "",
) -> int:
    """Write a file's rows with each period ranked as `walk` says. Returns the number of rows.

    The rows of the `history` files count as the file's own do, but are not written.

    Example:
        >>> walk_file("data/example/features/train/history.csv", "ranks.csv", Walk("week", 2))
        240
    """
    check_choice("output", output, Output)
    write = _writer(target)
    with ExitStack() as stack:
        files = [(str(source), source), *_named(history)]
        frames, columns = _open_alike(stack, files, recipe, walk.time)
        needed = [*columns, *recipe.keys, walk.time]
        parts: list[Frame] = []
        for name, frame in frames:
            with _blaming(name):
                parts.append(frame.collect(needed if parts else frame.names))
                if len(frames) > 1:  # so that a bad period is blamed on its own file
                    number_periods(walk.time, parts[-1].column(walk.time))
        with _blaming(str(source)):
            parts[0].check_suffix(columns, suffix)
            panel = _stacked([LazyFrame(part.data.lazy()).select(needed) for part in parts], walk)
            ranked = rank_periods(panel, walk, replace(recipe, columns=columns), output, "")
            ranks = {name: ranked[name].head(len(parts[0])) for name in columns}
            write(parts[0].with_columns(ranks, suffix).lazy())
    return len(parts[0])


def _stacked(parts: list[pl.LazyFrame], walk: Walk) -> Frame:
    if len(parts) > 1:  # one file's dates may be text, and another's typed
        parts = [_with_times(part, [walk.time]) for part in parts]
    return polars_frame(pl.concat(parts, how="diagonal_relaxed").collect())


def _named(files: Files) -> list[tuple[str, Place]]:
    if isinstance(files, Mapping):
        return list(files.items())
    if isinstance(files, str | os.PathLike | io.Url):
        return [(str(files), files)]
    return [(str(file), file) for file in files]


def _scan(path: Path) -> pl.LazyFrame:
    if not path.exists():
        raise InputError("there is no such file")
    rows = scan_features(path)
    is_held = not _is_parquet(path) and path.stat().st_size < _PARSED_ONCE
    return rows.collect().lazy() if is_held else rows


def _is_parquet(place: io.Location) -> bool:
    return place.suffix.lower() == ".parquet"


def _open_alike(
    stack: ExitStack, files: list[tuple[str, Place]], recipe: Recipe, *keys: str
) -> tuple[list[tuple[str, LazyFrame]], tuple[str, ...]]:
    """The files with their headers spelled alike, and the columns to rank, which all must have."""
    if not files:
        raise InputError("there are no files to fit on")
    frames, unranked = [], (*keys, *recipe.unranked)
    spellings = [*names(recipe.columns), *unranked]
    for name, file in counting(files, "files"):
        with _blaming(name):
            rows = _scan(stack.enter_context(io.local(io.locate(file))))
            frames.append((name, frame := LazyFrame(_respelled(rows, spellings))))
        spellings += frame.names
    features = (name for _, frame in frames for name in frame.features())
    columns = names(recipe.columns) or names(n for n in features if n not in unranked)
    checked, seen = [], {key: dict[str, str]() for key in recipe.keys}
    for (name, frame), (_, file) in zip(frames, files, strict=True):
        with _blaming(name):
            frame.require((*columns, *unranked))
            for key in () if _is_parquet(io.locate(file)) else recipe.keys:
                if frame.schema[key] == pl.String:
                    _refuse_stray_spellings(frame, key, seen[key])
            if recipe.columns is None:
                _refuse_stray_words(frame, [n for n in frame.names if n not in unranked])
            dated = LazyFrame(_with_times(frame.data, columns))
            checked.append((name, _without_text(dated, (*columns, *names(recipe.weight)))))
    return checked, columns


def _writer(target: Target) -> Callable[[pl.LazyFrame], None]:
    if callable(target):
        return target
    check_target(place := io.locate(target))
    return lambda rows: write_table(rows, place)


def _stream(batches: Iterator[pl.DataFrame], write: Callable[[pl.LazyFrame], None]) -> None:
    """Give `write` a query that takes the batches as they come."""
    first, faults = next(batches), []

    def source(
        _columns: object, _filter: object, limit: int | None, _size: object
    ) -> Iterator[pl.DataFrame]:
        try:
            for batch in chain([first], batches):  # past a limit too, so that drift counts all
                yield batch if limit is None else batch.head(limit)
                limit = limit and max(limit - len(batch), 0)
        except Exception as error:
            faults.append(error)
            raise

    try:
        write(register_io_source(source, schema=first.schema))
    except pl.exceptions.PolarsError as error:  # polars wraps what its source raises
        raise (faults[0] if faults else error) from None


@contextmanager
def _blaming(file: str) -> Iterator[None]:
    """Name the file in faults of its data."""
    try:
        yield
    except InputError as error:
        raise InputError(error.cause, file, error.place) from None
    except (pl.exceptions.PolarsError, pl.exceptions.PanicException) as error:
        # polars reports a failed write, such as to a full disk, as a fault in the Parquet format.
        if fault := system_error(error):
            raise fault from error
        raise InputError(str(error).partition("\n")[0], file) from error


def _respelled(rows: pl.LazyFrame, wanted: Iterable[str]) -> pl.LazyFrame:
    """A column that is missing takes the one header that differs from it only in case or spaces."""
    present, wanted = rows.collect_schema().names(), dict.fromkeys(wanted)
    missing = {_folded(name): name for name in wanted.keys() - present}
    spare = [name for name in present if name not in wanted and _folded(name) in missing]
    counts = Counter(map(_folded, [*spare, *wanted]))
    changes = {name: missing[_folded(name)] for name in spare if counts[_folded(name)] == 2}
    return rows.rename(changes) if changes else rows


def _folded(name: str) -> str:
    return " ".join(name.casefold().replace("_", " ").split())


def _with_times(rows: pl.LazyFrame, columns: Sequence[str]) -> pl.LazyFrame:
    """Those of the columns that hold ISO 8601 text, as times."""
    for place, (name, dtype) in enumerate(rows.collect_schema().items()):
        if dtype == pl.String and name in columns:
            first = rows.select(pl.nth(place)).drop_nulls().head(1).collect().to_series()
            if (parser := time_parser("".join(first), pl.nth(place))) is not None:
                rows = rows.with_columns(parser)
    return rows


def _without_text(frame: LazyFrame, columns: Iterable[str]) -> LazyFrame:
    """Refuse text in these columns. A blank one must not turn another file's numbers into text."""
    rows: pl.LazyFrame = frame.data
    for name in (name for name in columns if not is_rankable(frame.schema[name])):
        training_numbers(name, frame.collect([name]).column(name))
        rows = rows.with_columns(pl.lit(None).alias(name))
    return LazyFrame(rows)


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


def _refuse_stray_spellings(frame: LazyFrame, name: str, seen: dict[str, str]) -> None:
    """A key that was typed in two ways would else split its group without a word."""
    for key in frame.select([name]).unique().drop_nulls().collect().to_series().sort():
        first = seen.setdefault(normalize("NFKC", key).casefold().rstrip(". "), key)
        if first != key:
            cure = "spell them alike or, if they are two groups, give the data as Parquet"
            raise InputError(f"column {name!r} has both {first!r} and {key!r}; {cure}")
