import json
import pickle
import tarfile
from datetime import UTC, date, datetime
from io import BytesIO
from pathlib import Path

import numpy as np
import polars as pl
import pyarrow.parquet as pq
import pytest
from polars.testing import assert_frame_equal

from rankwalk import InputError, RankTable
from rankwalk.table_files import apply_file
from rankwalk.tables import frames, out_of_core


def features(seed, rows=300):
    rng = np.random.default_rng(seed)
    start = int(datetime(2026, 1, 1, tzinfo=UTC).timestamp()) * 10**9
    return pl.DataFrame(
        {
            "g": rng.choice(["a", "b", "c"], rows),
            "x": rng.choice([np.nan, np.inf, *rng.normal(size=200)], rows),
            "big": pl.Series(rng.integers(2**63, 2**63 + 99, rows, np.uint64)).scatter(3, None),
            "time": pl.Series(start + rng.integers(0, 90, rows)).cast(pl.Datetime("ns", "UTC")),
            "none": pl.Series([None] * rows, dtype=pl.Float64),
            "w": rng.random(rows),
        }
    )


SETTINGS = [
    {"columns": ["x", "big", "time", "none"]},
    {"by": "g", "unseen": "missing", "weight": "w", "descending": ["x"]},
]


@pytest.mark.parametrize("settings", [*SETTINGS, {"by": "g", "knots": 9, "unseen": "pooled"}])
def test_a_loaded_table_is_the_same_table(tmp_path, settings):
    table, new = RankTable.fit(features(0), **settings), features(1)
    table.save(path := tmp_path / "[table]*.parquet")
    for copy in RankTable.load(path), pickle.loads(pickle.dumps(table)):
        assert (copy, copy.recipe) == (table, table.recipe)
        assert copy.apply(new, "normal").equals(table.apply(new, "normal"))
        assert copy.drift(new).equals(table.drift(new))


def test_any_tool_can_read_it(tmp_path):
    RankTable.fit(pl.DataFrame({"g": "a", "x": [9, 5, 5]}), by="g").save(tmp_path / "t.parquet")
    rows = pq.read_table(tmp_path / "t.parquet", columns=["column", "by_g", "value", "rank"])
    assert pl.DataFrame(rows).rows() == [("x", "a", 5, 1.5), ("x", "a", 9, 3)]


def first_format(path, version=1, **changes):
    """Spelled out, so that a change to the writer cannot hide one to the format."""
    recipe = {"columns": None, "by": [], "knots": None, "descending": False, "max_error": None}
    column = {
        "name": "x",
        "kind": {"name": "number", "unit": "ns", "zone": None},
        "dtype": "float64",
    }
    column |= {
        "descending": False,
        "error": 0.0,
        "knots": [2],
        "totals": [2.0],
        "profile": [0] * 104,
    }
    notes = {"version": version, "recipe": recipe | {"weight": None, "unseen": "error"}}
    notes |= {"columns": [column | changes], "groups": [[]], "inputs": ["x"]}
    rows = pl.DataFrame({"value": [10.0, 20.0], "int_value": [10, 20], "position": [0.5, 1.5]})
    rows.write_parquet(path, metadata={"rankwalk.table": json.dumps(notes)})
    return path


def test_the_first_format_opens_and_a_newer_one_is_refused(tmp_path):
    assert RankTable.load(first_format(tmp_path / "old")).apply([15]).tolist() == [1.5]
    with pytest.raises(InputError, match="newer rankwalk"):
        RankTable.load(first_format(tmp_path / "new", version=2))


def test_a_released_table_gives_its_released_result(tmp_path):
    with tarfile.open(Path(__file__).parents[1] / "workspace/released-1222b12.tar.gz") as archive:
        names = "table.parquet", "applied.parquet", "workspace/features/incoming/2026-W06.csv"
        table, applied, week = (archive.extractfile(name).read() for name in names)
    (tmp_path / "table").write_bytes(table)
    (tmp_path / "week.csv").write_bytes(week)
    apply_file(tmp_path / "week.csv", tmp_path / "table", tmp_path / "out.parquet")
    rows = pl.read_csv(week, schema_overrides={"code": str})
    for result in (
        RankTable.load(tmp_path / "table").apply(rows),
        pl.read_parquet(tmp_path / "out.parquet"),
    ):
        assert_frame_equal(result, pl.read_parquet(BytesIO(applied)), check_exact=True)


def test_a_saved_table_that_ranked_dates_unasked_still_ranks_them(tmp_path):
    kind = {"name": "datetime", "unit": "day", "zone": None}
    table = RankTable.load(first_format(tmp_path / "old", kind=kind, dtype="int64"))
    assert table.apply(pl.DataFrame({"x": [date(1970, 1, 16)]})).item() == 1.5


def test_other_files_are_refused(tmp_path):
    features(0).write_parquet(tmp_path / "data")
    (tmp_path / "cut").write_bytes(first_format(tmp_path / "whole").read_bytes()[:-9])
    for name in "data", "cut":
        with pytest.raises(InputError, match="not a rank table"):
            RankTable.load(tmp_path / name)


@pytest.mark.parametrize("settings", SETTINGS)
@pytest.mark.parametrize("knots", [23, 89, 10**6])
@pytest.mark.parametrize("batch", [1000, 10**6])
def test_files_and_tables_in_parts_give_the_same_bits(
    tmp_path, monkeypatch, settings, knots, batch
):
    monkeypatch.setattr(out_of_core, "KNOTS_IN_MEMORY", knots)
    monkeypatch.setattr(frames, "BATCH_VALUES", batch)
    table, new = RankTable.fit(features(0), **settings), pl.concat(map(features, [0, 1]))
    new = new.with_columns(
        pl.col("g").cast(pl.Categorical),
        tags=pl.concat_list("g"),
        level=pl.col("g").cast(pl.Enum(list("cba"))),
    )
    source, saved, target = (tmp_path / f"{name}.parquet" for name in ("new", "table", "out"))
    table.save(saved)
    new.write_parquet(source, row_group_size=250)
    drift = apply_file(source, saved, target, "uniform")
    assert_frame_equal(pl.read_parquet(target), table.apply(new, "uniform"), check_exact=True)
    assert drift.equals(table.drift(new))
