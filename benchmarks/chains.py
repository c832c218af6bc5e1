"""The chains against their peers, from tiny calls to ten million rows."""

from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import polars as pl

import rankwalk
from benchmarks import peers
from benchmarks.isolation import cost
from benchmarks.methods import ours
from benchmarks.shapes import panel
from benchmarks.timing import best_time, report


def small_calls() -> None:
    """From plain Python lists to the ranking."""
    import choix
    import ranx

    rng = np.random.default_rng(0)
    coded = np.argsort(np.arange(10) + 3 * rng.normal(size=(5, 10))).tolist()
    named = {f"e{n}": [f"item {i}" for i in ranked] for n, ranked in enumerate(coded)}
    seconds = best_time(lambda: rankwalk.combine(named).ranking, 200)
    peer = best_time(lambda: np.argsort(choix.ilsr_rankings(10, coded, alpha=0.01)), 200)
    report("luce, five lists of ten", seconds, "choix I-LSR", peer)

    runs = {f"run{n}": [f"doc {i}" for i in rng.permutation(200)[:100]] for n in range(3)}

    def fused() -> object:
        scores = ({"q": {d: -float(n) for n, d in enumerate(run)}} for run in runs.values())
        return ranx.fuse([ranx.Run(each) for each in scores], norm=None, method="rrf").to_dict()

    fused()  # compiles
    seconds = best_time(lambda: rankwalk.combine(runs, "rrf").ranking, 200)
    report("rrf, three lists of 100", seconds, "ranx", best_time(fused, 200))


def panels() -> None:
    for items, lists, length in ((2000, 200, 250), (1500, 160, 220)):
        table = panel(items, lists, length).drop("unlisted")
        for method, peer in {"walk": "evalica PageRank", "luce": "choix I-LSR"}.items():
            seconds = best_time(partial(ours, method, table), 10)
            theirs = best_time(partial(peers.BY_NAME[peer], table), 1)
            report(f"{method}, {items:,} items x {lists} lists x {length}", seconds, peer, theirs)


def sort(table: pl.DataFrame) -> None:
    table.sort("expert", "rank")


def ten_million_rows() -> None:
    with TemporaryDirectory() as folder:
        path, tenth = Path(folder, "lists.parquet"), Path(folder, "tenth.parquet")
        panel(10**6, 10**4, 1000).select("expert", "item", "rank").write_parquet(path)
        panel(10**5, 10**3, 1000).select("expert", "item", "rank").write_parquet(tenth)
        sorting = cost(sort, path).seconds
        for method in ("luce", "walk"):
            whole, part = (cost(partial(ours, method), each, 200) for each in (path, tenth))
            report(
                f"{method}, 10M rows, 1M items", whole.seconds, "sorting them in polars", sorting
            )
            growth = whole.seconds / part.seconds
            print(f"  {growth:.1f}x the time of a tenth; {whole.total_megabytes:,.0f} MB in all")


if __name__ == "__main__":
    small_calls()
    panels()
    ten_million_rows()
