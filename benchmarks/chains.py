"""The chains against their peers, and their growth to ten million rows."""

from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import polars as pl

from benchmarks.isolation import cost
from benchmarks.methods import ours, theirs
from benchmarks.shapes import panel
from benchmarks.timing import report

RACES = {"walk": "evalica PageRank", "luce": "choix I-LSR", "mc4": "pyflagr mc4"}


def given_weights(table: pl.DataFrame) -> None:
    import rankwalk

    rankwalk.combine(table, weights="given")


def sort(table: pl.DataFrame) -> None:
    table.sort("expert", "rank")


def main() -> None:
    with TemporaryDirectory() as folder:
        path, tenth = Path(folder, "lists.parquet"), Path(folder, "tenth.parquet")
        panel(2000, 200, 250).write_parquet(path)
        for method, peer in RACES.items():
            seconds = [
                cost(job, path).seconds for job in (partial(ours, method), partial(theirs, peer))
            ]
            report(f"{method}, 2,000 items x 200 experts x 250", seconds[0], peer, seconds[1])
        learned, given = (cost(job, path).seconds for job in (partial(ours, "luce"), given_weights))
        report("luce, learned weights", learned, "luce, given weights", given)

        panel(10**6, 10**4, 1000).select("expert", "item", "rank").write_parquet(path)
        panel(10**5, 10**3, 1000).select("expert", "item", "rank").write_parquet(tenth)
        sorting = cost(sort, path).seconds
        for method in ("luce", "walk", "mean"):
            whole, part = (cost(partial(ours, method), each, 200) for each in (path, tenth))
            report(
                f"{method}, 10M rows, 1M items", whole.seconds, "sorting them in polars", sorting
            )
            growth = whole.seconds / part.seconds
            print(f"  {growth:.1f}x the time of a tenth; {whole.total_megabytes:,.0f} MB in all")


if __name__ == "__main__":
    main()
