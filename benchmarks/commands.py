"""The command line, the writers and the evaluation, each beside a peer or its floor.

The races from CSV use PrefLib's web search set where it is at hand, or `RANKINGS.parquet`.
"""

import sys
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import polars as pl

import rankwalk
from benchmarks import peers
from benchmarks.isolation import WARM_UP_ROWS, cost
from benchmarks.shapes import SHAPES
from benchmarks.timing import best_time, command_time, report
from rankwalk.writers import write_table

RANKWALK = [sys.executable, "-m", "rankwalk"]


def start_up(folder: Path) -> None:
    python = [sys.executable, "-c"]
    report("--help", command_time([*RANKWALK, "--help"]), "python", command_time([*python, "0"]))
    floor = command_time([*python, "import polars, scipy.sparse.linalg"], 9)
    SHAPES["tiny"](1).write_csv(path := folder / "lists.csv")
    seconds = command_time([*RANKWALK, "combine", path], 9)
    report("rankwalk combine, a small file", seconds, "importing polars and SciPy", floor)


def pyflagr(method: str, path: Path, table: pl.DataFrame) -> None:
    if table.height > WARM_UP_ROWS:
        peers.pyflagr_from_csv(method, path)


def ranx(method: str, path: Path, table: pl.DataFrame) -> None:
    peers.ranx_fuse(method, pl.read_csv(path) if table.height > WARM_UP_ROWS else table)


def from_csv(folder: Path, table: pl.DataFrame) -> None:
    table.write_csv(ours := folder / "ours.csv")
    table.write_parquet(lists := folder / "lists.parquet")
    peers.write_for_pyflagr(peers.numbered(table)[0], theirs := folder / "theirs.csv")
    rivals = {
        ("borda", "pyflagr"): partial(pyflagr, "borda", theirs),
        ("rrf", "ranx"): partial(ranx, "rrf", ours),
        ("mc4", "pyflagr"): partial(pyflagr, "mc4", theirs),
    }
    for (method, peer), rival in rivals.items():
        seconds, found = best_time(partial(rankwalk.combine, ours, method)), cost(rival, lists, 30)
        report(f"{method} from CSV", seconds, f"{peer} {found.fault}", found.seconds)


def writers(folder: Path) -> None:
    ranking = rankwalk.combine(SHAPES["one huge topic"](10), "mean").ranking
    for suffix, method in {"csv": "to_csv", "parquet": "to_parquet", "xlsx": "to_excel"}.items():
        path = folder / f"out.{suffix}"
        theirs = best_time(partial(getattr(ranking.to_pandas(), method), path), 3, 2)
        ours = best_time(partial(write_table, ranking, path), 3, 2)
        report(f"write {suffix}, {ranking.height:,} rows", ours, "pandas", theirs)


def evaluation() -> None:
    table = rankwalk.simulate_panel(items=500, experts=50, length=700).table
    once = best_time(partial(rankwalk.combine, table))
    both = best_time(lambda: (rankwalk.combine(table, intervals=True), rankwalk.influence(table)))
    report("intervals and influence, 500 items x 50 experts", both, "combine alone", once)
    panel = rankwalk.simulate_panel(items=60, experts=30, topics=200)
    once = best_time(partial(rankwalk.combine, panel.table))
    for job, work in {
        "combine with a track record": partial(rankwalk.combine, truth=panel.truth),
        "backtest of all methods": partial(rankwalk.backtest, truth=panel.truth),
        "backtest on held-out lists": rankwalk.backtest,
    }.items():
        report(
            f"{job}, 200 topics", best_time(partial(work, panel.table), 3), "combine alone", once
        )


def main(rankings: Path | None = None) -> None:
    with TemporaryDirectory() as name:
        folder = Path(name)
        start_up(folder)
        from_csv(folder, pl.read_parquet(rankings) if rankings else SHAPES["heavy ties"](1))
        writers(folder)
    evaluation()


if __name__ == "__main__":
    found = [*map(Path, sys.argv[1:]), *Path("../shared/data/web_search").glob("rankings.parquet")]
    main(*found[:1])
