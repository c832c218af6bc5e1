"""Reading and checking against bare parsers: `python -m benchmarks.reading [ROWS]`."""

import sys
import tempfile
from pathlib import Path

import numpy as np
import polars as pl

from benchmarks.timing import best_time, report
from rankwalk.readers import read_rankings


def panel(items: int, experts: int, length: int) -> pl.DataFrame:
    """Each expert ranks `length` random items."""
    random = np.random.default_rng(0)
    chosen = np.concatenate([random.choice(items, length, replace=False) for _ in range(experts)])
    expert, rank = np.divmod(np.arange(experts * length), length)
    return pl.DataFrame({"expert": expert, "item": chosen, "rank": rank + 1}).with_columns(
        pl.format("expert {}", "expert").alias("expert"), pl.format("item {}", "item").alias("item")
    )


def in_memory() -> None:
    lists = dict(panel(10, 5, 10).group_by("expert").agg("item").rows())
    ours = best_time(lambda: read_rankings(lists), 200)
    bare = best_time(lambda: pl.DataFrame(lists), 200)
    report("five plain lists of ten", ours, "polars DataFrame", bare)
    for frame in panel(10, 3, 5), panel(2_000, 200, 250):
        ours = best_time(lambda frame=frame: read_rankings(frame), 50)
        bare = best_time(lambda frame=frame: frame.select("expert", "item").is_duplicated(), 50)
        report(f"a frame of {len(frame):,} rows", ours, "polars is_duplicated", bare)


def one_large_file(folder: Path, rows: int) -> None:
    path = folder / "large.csv"
    for items in (rows // 10, 5_000):
        panel(items, rows // 1_000, 1_000).write_csv(path)
        ours = best_time(lambda: read_rankings(path), 3, 10)
        bare = best_time(lambda: pl.read_csv(path), 3, 10)
        report(f"a CSV of {rows:,} rows, {items:,} items", ours, "polars read_csv", bare)


def many_small_files(folder: Path) -> None:
    folder.mkdir()
    for (expert,), rows in panel(100, 1_000, 30).partition_by("expert", as_dict=True).items():
        rows.select("item", "rank", confidence=0.8).write_csv(folder / f"{expert}.csv")
    ours = best_time(lambda: read_rankings(folder), 3)
    bare = best_time(lambda: [pl.read_csv(path) for path in folder.iterdir()], 3)
    report("1,000 files of 30 rows", ours, "polars read_csv on each", bare)


def main(rows: int = 10_000_000) -> None:
    in_memory()
    with tempfile.TemporaryDirectory() as folder:
        many_small_files(Path(folder, "small"))
        one_large_file(Path(folder), rows)


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
