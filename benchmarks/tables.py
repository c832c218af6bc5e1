"""Rank tables against scikit-learn's QuantileTransformer, which is given all the rows.

`python -m benchmarks.tables [speed] [groups] [rows] [walk] [error] [memory] [commands]`
"""

import subprocess
import sys
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import polars as pl
from pyarrow.parquet import ParquetWriter
from scipy.stats import rankdata
from sklearn.preprocessing import QuantileTransformer

from benchmarks.timing import best_time, command_time, report
from rankwalk import RankTable

ROWS = 1_500_000
PEER = "QuantileTransformer"
DIAMONDS = Path(__file__).parents[2] / "shared" / "files" / "diamonds.csv"
FORMS: dict[str, Callable[[pl.DataFrame], object]] = {
    "polars": pl.DataFrame,
    "NumPy": partial(pl.DataFrame.to_numpy, order="c"),
    "pandas": pl.DataFrame.to_pandas,
}


def mixed(rows: int, seed: int) -> pl.DataFrame:
    """Heavy tails, rounded values, ties, narrow bands far from zero, and gaps."""
    rng = np.random.default_rng(seed)
    signs = rng.choice([-1, 1], rows)
    return pl.DataFrame(
        {
            "returns": rng.standard_t(1.5, rows) / 100,
            "sizes": rng.weibull(0.3, rows) * 1e6,
            "prices": rng.gamma(2, 40, rows).round(1),
            "latitudes": 51.5 + rng.laplace(size=rows) / 1e4,
            "clipped": rng.logistic(size=rows).clip(-2, 3),
            "gappy": np.where(rng.random(rows) < 0.1, np.nan, signs * rng.beta(5, 0.7, rows)),
        }
    )


def peer(knots: int = 1000) -> QuantileTransformer:
    return QuantileTransformer(n_quantiles=knots, subsample=None)


def speed() -> None:
    """Every `apply` is a table's first, and so includes building its index."""
    frames = mixed(ROWS, 0), mixed(ROWS, 1)
    cases = [(form, 1000, "uniform") for form in FORMS]
    for form, knots, output in [*cases, ("polars", 100, "uniform"), ("polars", 1000, "normal")]:
        (train, new), job = map(FORMS[form], frames), f"1.5M x 6, {knots:,} knots, {form}, {output}"
        theirs, tables = peer(knots).set_params(output_distribution=output), []
        ours = best_time(partial(_fit_into, tables, train, knots=knots))
        report(f"fit, {job}", ours, PEER, best_time(partial(theirs.fit, train), 2))
        ours = best_time(partial(_apply_next, tables, new, output), len(tables))
        report(f"apply, {job}", ours, PEER, best_time(partial(theirs.transform, new), 1))
    table, new = RankTable.fit(frames[0]), frames[1]
    curves = [(new[name], *table.knots(name)["value", "rank"]) for name in new.columns]
    theirs = best_time(lambda: [np.interp(*curve) for curve in curves], 1)
    for job in "apply, exact, first call", "apply, exact":
        report(job, best_time(lambda: table.apply(new), 1), "np.interp", theirs)


def _fit_into(tables: list[RankTable], train: object, **settings: object) -> None:
    tables.append(RankTable.fit(train, **settings))


def _apply_next(tables: list[RankTable], new: object, output: str) -> None:
    tables.pop().apply(new, output)


def groups() -> None:
    """Each group has a scale of its own. The smaller sets of keys are text."""
    rng = np.random.default_rng(3)
    for count, knots in (10, 1000), (100, 1000), (2000, 100):
        numbers = rng.integers(0, count, ROWS)
        key = pl.Series("key", numbers, pl.String if count < 1000 else None, strict=False)
        scale = pl.Series(rng.lognormal(size=count)[numbers])
        train, new = ((mixed(ROWS, seed) * scale).with_columns(key) for seed in (0, 1))
        fitted, tables = {}, []

        def each_group(frame: pl.DataFrame, knots: int = knots, fitted: dict = fitted) -> None:
            for key, part in frame.partition_by("key", as_dict=True, include_key=False).items():
                if key in fitted:
                    fitted[key].transform(part.to_numpy())
                else:
                    fitted[key] = peer(knots).fit(part.to_numpy())

        job, name = f"1.5M x 6, {count:,} groups, {knots:,} knots", f"a {PEER} each"
        ours = best_time(partial(_fit_into, tables, train, by="key", knots=knots), 3)
        report(f"fit, {job}", ours, name, best_time(partial(each_group, train), 1))
        ours = best_time(partial(_apply_next, tables, new, "uniform"), len(tables))
        report(f"apply, {job}", ours, name, best_time(partial(each_group, new), 1))


def rows() -> None:
    train = mixed(20_000, 0)
    for name, form in FORMS.items():
        table, theirs = RankTable.fit(form(train), knots=1000), peer().fit(form(train))
        for count in 1, 1000:
            new = form(mixed(count, 1))
            ours = best_time(partial(table.apply, new, "uniform"), 300)
            seconds = best_time(partial(theirs.transform, new), 300)
            report(f"apply, {count:,} x 6, {name}", ours, PEER, seconds)


def walk() -> None:
    """The peer's loop is timed on every 25th date of six columns, and scaled up."""
    dates, items, width = 250, 3000, 50
    some = mixed(dates * items, 0).to_numpy()
    columns = {f"f{n}": np.roll(some[:, n % 6], n) for n in range(width)}
    panel = pl.DataFrame({"date": np.arange(dates).repeat(items), **columns})
    for window in None, 60, 20:
        start = time.perf_counter()
        for day in range(12, dates, 25):
            past = some[max(day - (window or day), 0) * items : day * items]
            peer().fit(past).transform(some[day * items : (day + 1) * items])
        theirs = (time.perf_counter() - start) * 25 * width / 6
        ours = best_time(partial(RankTable.walk_forward, panel, window=window), 1)
        report(f"walk_forward, 250 x 3,000 x 50, window {window}", ours, "a loop", theirs)


def error() -> None:
    rng = np.random.default_rng(0)
    columns = {"normal": rng.normal(size=10**6), "lognormal": rng.lognormal(size=10**6)}
    if DIAMONDS.exists():
        numeric = pl.read_csv(DIAMONDS).select(pl.selectors.numeric()).cast(pl.Float64)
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
        rng = np.random.default_rng(0)
        parts = (pl.DataFrame({"x": rng.standard_t(2, 10**6)}).to_arrow() for _ in range(100))
        with ParquetWriter(data, (first := next(parts)).schema, use_dictionary=False) as writer:
            writer.write_table(first)
            for part in parts:
                writer.write_table(part)
        _peak("fit, 100M rows, 1,000 knots", "fit", data, "-o", table, "--knots", 1000)
        _peak("apply, 100M rows", "apply", data, "--table", table, "-o", out)
        print(f"its stated error: {RankTable.load(table).error:.2g}")


def _peak(job: str, *words: object) -> None:
    # A small parent in between, as a child's peak starts from that of the process that forks it.
    peak = "import resource as r, subprocess as s, sys; s.run(sys.argv[1:], check=True)"
    peak += "; print(r.getrusage(r.RUSAGE_CHILDREN).ru_maxrss)"
    command = [sys.executable, "-c", peak, sys.executable, "-m", "rankwalk", *map(str, words)]
    start = time.perf_counter()
    megabytes = int(subprocess.run(command, check=True, capture_output=True).stdout) / 1000
    print(
        f"rankwalk {job:<36} {time.perf_counter() - start:6.1f} s {megabytes:6.0f} MB", flush=True
    )


def commands() -> None:
    """Whole processes, against scripts that read and write the same files with polars."""
    start = "import pickle, sys, polars as pl; data = pl.read_parquet(sys.argv[1]); "
    fit = "from sklearn.preprocessing import QuantileTransformer as Q; "
    fit += "pickle.dump(Q(subsample=None).fit(data), open(sys.argv[2], 'wb'))"
    apply = "ranks = pickle.load(open(sys.argv[2], 'rb')).transform(data); "
    apply += "pl.DataFrame(ranks, data.columns).write_parquet(sys.argv[3])"
    with TemporaryDirectory() as folder:
        data, table, model, out = (Path(folder, f"{name}.parquet") for name in "dtmo")
        mixed(ROWS, 0).write_parquet(data)
        for words, script in (
            (["fit", data, "-o", table, "--knots", 1000], fit),
            (["apply", data, "--table", table, "-o", out, "--output", "uniform"], apply),
        ):
            ours = command_time([sys.executable, "-m", "rankwalk", *words], 2)
            theirs = command_time([sys.executable, "-c", start + script, data, model, out], 2)
            report(f"rankwalk {words[0]}, 1.5M x 6, Parquet", ours, "a script", theirs)


def main() -> None:
    parts = {part.__name__: part for part in (speed, groups, rows, walk, error, memory, commands)}
    for name in sys.argv[1:] or parts:
        parts[name]()


if __name__ == "__main__":
    main()
