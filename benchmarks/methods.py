"""Methods on every shape, at one size and at ten times that, beside its fastest peer.

`python -m benchmarks.methods [METHOD]...`
"""

import sys
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import polars as pl

import rankwalk
from benchmarks import peers
from benchmarks.isolation import cost
from benchmarks.shapes import SHAPES
from benchmarks.timing import best_time

USUAL = ("luce", "walk", "borda", "copeland", "mc4")


def ours(method: str, table: pl.DataFrame) -> None:
    rankwalk.combine(table, method)


def theirs(name: str, table: pl.DataFrame) -> None:
    peers.BY_NAME[name](table)


def race(method: str, small: Path, large: pl.DataFrame) -> str:
    one = best_time(partial(ours, method, pl.read_parquet(small)), 9, 0.3)
    try:
        growth = (
            f"{best_time(partial(ours, method, large), 3, 0.5) / one:5.1f}x for ten times the rows"
        )
    except rankwalk.TooLargeError:
        growth = "ten times that is too large"
    line = f"{one:8.4f} s {growth:>31}"
    patience = min(max(2, 4 * one), 60)  # a ratio with > is as far as the peer got
    rivals = {name: cost(partial(theirs, name), small, patience) for name in peers.OF[method]}
    name = min(rivals, key=lambda name: rivals[name].seconds)
    if rivals[name].fault == "failed":
        return f"{line}   every peer fails"
    bound = ">" if rivals[name].fault else " "
    return f"{line}   {bound}{rivals[name].seconds / one:8.1f}x {name}"


def main(methods: list[str] | None = None) -> None:
    ours("luce", SHAPES["tiny"](1))  # imports the libraries
    with TemporaryDirectory() as folder:
        small = Path(folder, "small.parquet")
        for name, shape in SHAPES.items():
            (table := shape(1)).write_parquet(small)
            large = shape(10)
            print(f"\n{name}: {table.height:,} rows")
            for method in methods or USUAL:
                print(f"{method:<14} {race(method, small, large)}", flush=True)


if __name__ == "__main__":
    main(sys.argv[1:])
