"""Apply a saved table to a file, in memory that grows with neither of them."""

from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from tempfile import TemporaryFile

import polars as pl

from rankwalk.errors import InputError
from rankwalk.tables import pieces
from rankwalk.tables.conforming import respelled, with_dates
from rankwalk.tables.drift import Drift
from rankwalk.tables.frames import Frame, LazyFrame
from rankwalk.tables.numbers import training_numbers
from rankwalk.tables.recipe import Output
from rankwalk.tables.storage import TableFile, parquet_writer
from rankwalk.tables.table import RankTable

BATCH_VALUES = 1_000_000

Ranker = Callable[[Frame, int], pl.DataFrame]  # of a batch and the number of its first row


def rank_file(
    source: Path,
    rows: pl.LazyFrame,
    table: TableFile,
    output: Output,
    target: Path | None,
    write: Callable[[pl.LazyFrame], None],
) -> Drift:
    """Rank `rows`, the scan of `source`. `write` puts a query's rows in `target`."""
    needed = [*table.knots, *table.header.recipe.keys]
    frame, drift = _open(source, with_dates(respelled(rows, needed), table.knots)), Drift()
    frame.require(needed)
    for name in (name for name in table.knots if frame.schema[name] == pl.String):
        # On the whole column, as a batch that holds only its numbers would be blamed for them.
        training_numbers(name, frame.collect([name]).column(name))

    def finish(rank: Ranker) -> Drift:
        if isinstance(frame, _LargeParquet) and target and target.suffix.lower() == ".parquet":
            frame.write(rank, target)
        else:
            write(_ranked_query(frame, rank))
        return drift

    if sum(table.knots.values()) <= pieces.KNOTS_IN_MEMORY:
        whole = RankTable(table.header, table.curves)
        return finish(lambda batch, _: whole.apply(batch.data, output, drift=drift))
    # Beside the target, as the system's folder for temporary files may itself be memory.
    with TemporaryFile(dir=target.parent if target else None) as scratch:
        results = pieces.Results(scratch, list(table.knots), len(frame))
        pieces.rank_in_pieces(frame, table, output, drift, results)
        return finish(results.put_into)


def _ranked_query(frame: LazyFrame, rank: Ranker) -> pl.LazyFrame:
    row = max(frame.names, key=len) + " row"  # longer than any name in use

    def change(batch: Frame) -> pl.DataFrame:
        numbers, *columns = batch.data.get_columns()
        return rank(Frame(pl.DataFrame(columns), frame.names), numbers[0] if len(batch) else 0)

    return LazyFrame(frame.data.with_row_index(row)).map(change)


class _LargeParquet(LazyFrame):
    """Read and written one batch at a time. polars would hold whole row groups for every core."""

    def __init__(self, rows: pl.LazyFrame, path: Path) -> None:
        super().__init__(rows)
        self._path = path

    def batches(self, names: Sequence[str]) -> Iterator[Frame]:
        from pyarrow.parquet import ParquetFile

        names = list(dict.fromkeys(names))
        rows = max(BATCH_VALUES // max(len(names), 2), 1)
        try:
            with ParquetFile(self._path, pre_buffer=False, buffer_size=1 << 16) as file:
                for batch in file.iter_batches(rows, columns=names):
                    yield Frame(pl.DataFrame(batch), batch.schema.names)
        except (OSError, ValueError) as error:
            if getattr(error, "errno", None):  # the system's fault, not the file's
                raise
            raise InputError(f"the file is damaged: {str(error).splitlines()[0]}") from None

    def write(self, rank: Ranker, target: Path) -> None:
        blank = rank(Frame(pl.DataFrame(schema=self.schema), self.names), 0)
        repeating = [name for name, dtype in blank.schema.items() if not dtype.is_float()]
        with parquet_writer(target, blank, use_dictionary=repeating) as writer:
            start = 0
            for batch in self.batches(self.names):
                writer.write_table(rank(batch, start).to_arrow())
                start += len(batch)


def _open(source: Path, rows: pl.LazyFrame) -> LazyFrame:
    frame = LazyFrame(rows)
    if source.suffix.lower() != ".parquet" or len(frame) * len(frame.names) <= BATCH_VALUES:
        return frame
    from pyarrow.parquet import read_schema

    # Arrow lacks some of polars' types, such as Int128.
    reads_alike = pl.DataFrame(read_schema(source).empty_table()).schema == frame.schema
    return _LargeParquet(rows, source) if reads_alike else frame
