"""Every method on every shape, at one size and at ten times that, beside its fastest peer.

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
from rankwalk.options import METHOD_NAMES


def ours(method: str, table: pl.DataFrame) -> None:
    rankwalk.combine(table, method)


def theirs(name: str, table: pl.DataFrame) -> None:
    peers.BY_NAME[name](table)


def race(method: str, small: Path, large: Path) -> str:
    one, ten = (cost(partial(ours, method), path) for path in (small, large))
    line = f"{one.seconds:8.4f} s {one.megabytes:4.0f} MB   "
    if ten.fault:
        line += f"{'too large for the pair matrix':<44}"
    else:
        line += (
            f"{ten.seconds:8.4f} s {ten.megabytes:5.0f} MB  {ten.seconds / one.seconds:5.1f}x time"
        )
        line += f" {ten.megabytes / max(one.megabytes, 10):4.1f}x MB"
    patience = min(max(2, 4 * one.seconds), 60)  # a ratio with > is as far as the peer got
    rivals = {name: cost(partial(theirs, name), small, patience) for name in peers.OF[method]}
    name = min(rivals, key=lambda name: rivals[name].seconds)
    if rivals[name].fault == "failed":
        return f"{line}   every peer fails"
    bound = ">" if rivals[name].fault else " "
    return f"{line}   {bound}{rivals[name].seconds / one.seconds:8.1f}x {name}"


def main(methods: list[str] | None = None) -> None:
    with TemporaryDirectory() as folder:
        small, large = Path(folder, "small.parquet"), Path(folder, "large.parquet")
        for name, shape in SHAPES.items():
            (table := shape(1)).write_parquet(small)
            shape(10).write_parquet(large)
            print(f"\n{name}: {table.height:,} rows, then ten times that")
            for method in methods or METHOD_NAMES:
                print(f"{method:<14} {race(method, small, large)}", flush=True)


if __name__ == "__main__":
    main(sys.argv[1:])
