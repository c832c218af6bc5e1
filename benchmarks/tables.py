"""Rank tables against scikit-learn's QuantileTransformer and NumPy's interp.

`python -m benchmarks.tables [speed] [inputs] [groups] [rows] [error] [memory] [--csv FILE]`
"""

import subprocess
import sys
import time
from argparse import ArgumentParser
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import polars as pl
from scipy.stats import rankdata
from sklearn.preprocessing import QuantileTransformer

from benchmarks.timing import best_time, report
from rankwalk import RankTable

ROWS = 2_000_000
PEER = "QuantileTransformer"


def mixed(rows: int, seed: int) -> pl.DataFrame:
    rng = np.random.default_rng(seed)
    return pl.DataFrame(
        {
            "normal": rng.normal(size=rows),
            "uniform": rng.uniform(-1, 1, rows),
            "lognormal": rng.lognormal(0, 2, rows),
            "cauchy": rng.standard_cauchy(rows),
            "pareto": rng.pareto(0.7, rows),
            "counts": rng.poisson(4, rows).astype(float),
            "mostly zero": rng.exponential(size=rows) * (rng.random(rows) < 0.2),
            "prices": rng.lognormal(3, 1, rows).round(2),
            "narrow band": 1e9 + rng.normal(size=rows),
            "two bands": rng.choice([-40.0, 7000.0], rows) + rng.normal(size=rows),
        }
    )


def peer(knots: int = 1000) -> QuantileTransformer:
    return QuantileTransformer(n_quantiles=knots, subsample=None)


def race(job: str, train: object, new: object) -> None:
    table, theirs = RankTable.fit(train, knots=1000), peer()
    ours = best_time(lambda: RankTable.fit(train, knots=1000))
    report(f"fit, {job}", ours, PEER, best_time(lambda: theirs.fit(train), budget=2))
    ours = best_time(lambda: table.apply(new, "uniform"), repeats=9)
    report(f"apply, {job}", ours, PEER, best_time(lambda: theirs.transform(new), budget=2))


def speed() -> None:
    train, new = mixed(ROWS, 0), mixed(ROWS, 1)
    race("2M x 10, 1,000 knots, polars", train, new)
    race("2M x 10, 1,000 knots, NumPy", train.to_numpy(order="c"), new.to_numpy(order="c"))
    table = RankTable.fit(train)
    curves = [
        (new[name].to_numpy(), *table.knots(name).select("value", "rank")) for name in new.columns
    ]
    theirs = best_time(lambda: [np.interp(*curve) for curve in curves], budget=2)
    report("apply, exact, first call", best_time(lambda: table.apply(new), 1), "np.interp", theirs)
    report("apply, exact", best_time(lambda: table.apply(new)), "np.interp", theirs)


def inputs() -> None:
    holes = pl.Series(np.random.default_rng(2).random(ROWS) < 0.1)
    forms = {
        "pandas": pl.DataFrame.to_pandas,
        "float32": lambda frame: frame.cast(pl.Float32),
        "integers": lambda frame: (frame * 100).cast(pl.Int64),
        "a tenth null": lambda frame: frame.select(pl.when(~holes).then(pl.all()).name.keep()),
    }
    train, new = mixed(ROWS, 0), mixed(ROWS, 1)
    for name, form in forms.items():
        race(f"2M x 10, 1,000 knots, {name}", form(train), form(new))


def groups() -> None:
    for count, knots in (10, 1000), (2000, 100):
        keys = pl.Series("key", np.random.default_rng(3).integers(0, count, ROWS))
        train, new = (mixed(ROWS, seed).with_columns(keys) for seed in (0, 1))
        fit = partial(RankTable.fit, train, by="key", knots=knots)
        fitted: dict[object, QuantileTransformer] = {}

        def each_group(frame: pl.DataFrame, knots: int = knots, fitted: dict = fitted) -> None:
            for key, part in frame.partition_by("key", as_dict=True, include_key=False).items():
                if key in fitted:
                    fitted[key].transform(part.to_numpy())
                else:
                    fitted[key] = peer(knots).fit(part.to_numpy())

        job, name = f"2M x 10, {count:,} groups, {knots:,} knots", f"a {PEER} each"
        report(f"fit, {job}", best_time(fit, 2), name, best_time(partial(each_group, train), 1))
        ours = best_time(partial(fit().apply, new, "uniform"))
        report(f"apply, {job}", ours, name, best_time(partial(each_group, new), 1))


def rows() -> None:
    forms = {
        "NumPy": pl.DataFrame.to_numpy,
        "polars": pl.DataFrame,
        "pandas": pl.DataFrame.to_pandas,
    }
    train = mixed(100_000, 0)
    for name, form in forms.items():
        table, theirs = RankTable.fit(form(train), knots=1000), peer().fit(form(train))
        for count in 1, 1000:
            new = form(mixed(count, 1))
            ours = best_time(partial(table.apply, new, "uniform"), 300)
            seconds = best_time(partial(theirs.transform, new), 300)
            report(f"apply, {count:,} x 10, {name}", ours, PEER, seconds)


def error(csv: Path | None = None) -> None:
    rng = np.random.default_rng(0)
    columns = {"normal": rng.normal(size=10**6), "lognormal": rng.lognormal(size=10**6)}
    if csv:
        numeric = pl.read_csv(csv).select(pl.selectors.numeric()).cast(pl.Float64)
        columns |= {column.name: column.to_numpy() for column in numeric}
    for name, values in columns.items():
        exact = (rankdata(values) - 0.5) / len(values)
        ours = np.abs(RankTable.fit(values, knots=100).apply(values, "uniform") - exact).max()
        theirs = np.abs(peer(100).fit_transform(values[:, None])[:, 0] - exact).max()
        print(
            f"error, 100 knots, {name:<12} {ours:.6f}   {PEER} {theirs:.6f} {theirs / ours:6.1f}x"
        )


def memory() -> None:
    with TemporaryDirectory() as folder:
        data, table, out = (Path(folder, f"{name}.parquet") for name in ("data", "table", "out"))
        for shape, parts in {
            "10M x 10": (mixed(10**6, seed) for seed in range(10)),
            "100M x 1": (mixed(10**6, seed).select("normal") for seed in range(100)),
        }.items():
            pl.concat(parts).write_parquet(data)
            for kind, flags in {"1,000 knots": ["--knots", "1000"], "exact": []}.items():
                _command(f"fit, {shape}, {kind}", "fit", data, "-o", table, *flags)
                _command(f"apply, {shape}, {kind}", "apply", data, "--table", table, "-o", out)


def _command(job: str, *words: object) -> None:
    # A small parent in between, as a child's peak starts from that of the process that forks it.
    peak = "import resource as r, subprocess as s, sys; s.run(sys.argv[1:], check=True)"
    peak += "; print(r.getrusage(r.RUSAGE_CHILDREN).ru_maxrss)"
    command = [sys.executable, "-c", peak, sys.executable, "-m", "rankwalk", *map(str, words)]
    start = time.perf_counter()
    kilobytes = int(subprocess.run(command, check=True, capture_output=True).stdout)
    print(
        f"rankwalk {job:<36} {time.perf_counter() - start:6.1f} s {kilobytes / 1000:6.0f} MB",
        flush=True,
    )


def main() -> None:
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*")
    parser.add_argument("--csv", type=Path, help="a file whose columns `error` also measures")
    arguments = parser.parse_args()
    parts = {"speed": speed, "inputs": inputs, "groups": groups, "rows": rows}
    parts |= {"error": partial(error, arguments.csv), "memory": memory}
    for name in arguments.parts or parts:
        parts[name]()


if __name__ == "__main__":
    main()
