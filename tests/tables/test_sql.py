import os
import pwd
import shutil
import subprocess
from contextlib import contextmanager
from datetime import UTC, date, datetime, time, timedelta
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import polars as pl
import pytest
from polars.testing import assert_frame_equal

from rankwalk import InputError, RankTable

TYPES = {
    pl.Float64: "float8",
    pl.Float32: "real",
    pl.Int64: "bigint",
    pl.String: "text",
    pl.Boolean: "boolean",
    pl.Date: "date",
    pl.Time: "time",
    pl.Datetime("us"): "timestamp",
    pl.Datetime("us", "UTC"): "timestamptz",
    pl.Duration("us"): "interval",
}


@contextmanager
def postgres():
    """A server of our own, reached only by a socket in a temporary folder."""
    psycopg = pytest.importorskip("psycopg")
    found = [*Path("/usr/lib/postgresql").glob("*/bin/initdb"), shutil.which("initdb")]
    programs = Path(found[0] or pytest.skip("Postgres is not installed")).resolve().parent
    with TemporaryDirectory() as folder:
        account = {}
        if os.geteuid() == 0:  # Postgres refuses to run as root
            nobody = pwd.getpwnam("nobody")
            account = {"user": nobody.pw_uid, "group": nobody.pw_gid, "extra_groups": []}
            os.chown(folder, nobody.pw_uid, nobody.pw_gid)

        def run(program, *words):
            command = [programs / program, "-D", "data", *words]
            subprocess.run(command, cwd=folder, check=True, stdout=subprocess.DEVNULL, **account)

        run(
            "initdb",
            "--username=test",
            "--auth=trust",
            "--no-sync",
            "--encoding=UTF8",
            "--locale=C",
        )
        run("pg_ctl", "-l", "log", "-o", f"-h '' -k {folder} -p 5432 -F", "start")
        try:
            login = {"host": folder, "port": 5432, "user": "test", "dbname": "postgres"}
            with psycopg.connect(**login, autocommit=True) as connection:
                yield connection
        finally:
            run("pg_ctl", "-m", "immediate", "stop")


class Database:
    def __init__(self, dialect, connection):
        self.dialect, self.connection = dialect, connection

    def load(self, frame, name="t"):
        quoted = ['"' + each.replace('"', '""') + '"' for each in (name, *frame.columns)]
        columns = ", ".join(map("{} {}".format, quoted[1:], map(TYPES.get, frame.dtypes)))
        self.connection.execute(f"DROP TABLE IF EXISTS {quoted[0]}")
        self.connection.execute(f"CREATE TABLE {quoted[0]} ({columns})")
        if self.dialect == "duckdb":
            self.connection.register(
                "arrow_rows", frame.to_arrow().rename_columns(list(map(str, range(frame.width))))
            )
            self.connection.execute(f"INSERT INTO {quoted[0]} SELECT * FROM arrow_rows")
            return
        with self.connection.cursor().copy(f"COPY {quoted[0]} FROM STDIN") as copy:
            for row in frame.iter_rows():
                copy.write_row(row)

    def run(self, query):
        result = self.connection.execute(query)
        names = [column[0] for column in result.description]
        return pl.DataFrame(result.fetchall(), names, orient="row", infer_schema_length=None)

    def check(self, table, frame, output="rank", source="t", **settings):
        self.load(frame := frame.with_columns(id=pl.int_range(pl.len())), source)
        keep = None if self.dialect == "duckdb" or "suffix" in settings else frame.columns
        result = self.run(table.to_sql(self.dialect, source, output, keep=keep, **settings))
        result = result if self.dialect == "duckdb" else result[result["id"].arg_sort()]
        expected = table.apply(frame, output, **settings)
        assert result.columns == expected.columns
        for name in (name for name, dtype in expected.schema.items() if dtype != pl.Datetime):
            pair = (each.get_column(name).alias("x").to_frame() for each in (result, expected))
            assert_frame_equal(*pair, check_dtypes=False, rel_tol=1e-12, abs_tol=1e-12)


@pytest.fixture(scope="module", params=["duckdb", "postgres"])
def database(request):
    offline = {"autoinstall_known_extensions": False}
    is_duckdb = request.param == "duckdb"
    with pytest.importorskip("duckdb").connect(config=offline) if is_duckdb else postgres() as link:
        yield Database(request.param, link)


def features(seed, groups, rows=400):
    rng = np.random.default_rng(seed)
    specials = [np.inf, -np.inf, np.nan, None, 0.0, -0.0, 1e-310, *rng.normal(size=20)]
    return pl.DataFrame(
        {
            "g": pl.Series(groups).sample(rows, with_replacement=True, seed=seed),
            "tails": rng.standard_cauchy(rows) ** 3,
            "counts": rng.poisson(3 + seed, rows),
            "specials": pl.Series(specials).sample(rows, with_replacement=True, seed=seed),
            "single": (1e6 + rng.normal(size=rows)).astype(np.float32),
            "large": 2**62 + rng.integers(0, 500, rows),
            "constant": 1.0 + seed,
            "none": pl.Series([2.0 if seed else None] * rows, dtype=pl.Float64),
        }
    )


@pytest.mark.parametrize("output", ["rank", "uniform", "normal"])
@pytest.mark.parametrize(
    "settings",
    [
        {"descending": ["tails", "specials"]},
        {"by": "g", "knots": 9, "unseen": "pooled", "weight": "counts"},
        {"by": "g", "unseen": "missing"},
    ],
)
def test_the_query_gives_what_apply_gives(database, settings, output):
    train, new = features(0, ["a", None, ""]), features(1, ["a", None, "", "new"])
    database.check(RankTable.fit(train, **settings), pl.concat([train, new]), output)


def test_normal_scores_far_in_the_tails(database):
    frame = pl.DataFrame({"x": np.arange(40.0), "w": 10.0 ** (6 * np.arange(40))})
    database.check(RankTable.fit(frame, weight="w"), frame, "normal")


@pytest.mark.parametrize(
    "make",
    [
        lambda n: date(1969, 12, 25) + timedelta(n),
        lambda n: datetime(2027, 1, 1, microsecond=n),
        lambda n: datetime(2027, 1, 1, n, tzinfo=UTC),
        lambda n: timedelta(hours=7 * n),
        lambda n: time(n, 30),
    ],
)
def test_times_as_values_and_as_keys(database, make):
    train = pl.DataFrame({"when": [make(2), make(5), make(12)], "x": [1, 2, 3]})
    new = pl.DataFrame({"when": [*map(make, range(15)), None]})
    database.check(RankTable.fit(train, "when"), new, suffix="_rank")
    if train["when"].dtype != pl.Duration:
        database.check(RankTable.fit(train, by="when"), train)


def test_keys_of_several_types(database):
    train = pl.DataFrame({"a": [7, 7, 8, 8], "b": [True, True, None, None], "x": [1, 2, 5, 9]})
    database.check(RankTable.fit(train, by=["a", "b"]), train.cast({"a": pl.Float64}))


def test_names_and_keys_stay_text(database):
    name, key = 'x"; DROP TABLE t; --', "\\'); DROP TABLE t; -- %s {0} $1"
    frame = pl.DataFrame({name: [1, 2, 3], "Order By": [key, key, "é\n"], "start": [3, 2, 1]})
    table = RankTable.fit(frame, by="Order By")
    database.check(table, frame, "normal", source='my "table".t')
    database.check(table, frame, columns=name, suffix='"')
    with pytest.raises(InputError, match="NUL"):
        table.to_sql(database.dialect, "t\0")


def test_by_default_the_training_columns_come_back(database):
    database.load(frame := pl.DataFrame({"x": [1, 2], "code": ["a", "b"]}))
    schema = "main" if database.dialect == "duckdb" else "public"
    result = database.run(RankTable.fit(frame).to_sql(database.dialect, (schema, "t")))
    assert sorted(result.rows()) == [(1.0, "a"), (2.0, "b")]


def test_an_unseen_group_stops_the_query(database):
    table = RankTable.fit(pl.DataFrame({"g": ["oil"], "x": [1]}), by="g")
    database.load(pl.DataFrame({"g": ["toys"], "x": [1]}))
    with pytest.raises(Exception, match="not in the training data: toys"):
        database.run(table.to_sql(database.dialect))
