import os
import subprocess
import sys

import polars as pl
import pytest

from rankwalk import InputError, RankTable
from rankwalk.tables import Drift

FRAME = pl.DataFrame({"g": ["a", "b", "a", "b"], "x": [1, 10, 2, None], "y": [4.0, 3, 2, 1]})
TABLE = RankTable.fit(FRAME, by="g")


@pytest.mark.parametrize("engine", ["in-memory", "streaming"])
def test_expressions_give_what_apply_gives(engine):
    query = FRAME.lazy().with_columns(TABLE.expressions("normal", suffix="_z"))
    assert query.collect(engine=engine).equals(TABLE.apply(FRAME, "normal", suffix="_z"))


def test_filters_and_the_choice_of_columns_reach_the_scan(tmp_path):
    FRAME.with_columns(g=pl.Series(["a", "new", "a", "new"])).write_parquet(tmp_path / "f.parquet")
    drift = Drift()
    ranked = TABLE.apply(pl.scan_parquet(tmp_path / "f.parquet"), drift=drift)
    query = ranked.filter(g="a").select("y")
    scan = query.explain().partition("Parquet SCAN")[2]
    assert "PROJECT 2/3 COLUMNS" in scan and "SELECTION" in scan
    assert query.collect().rows() == [(2,), (1,)]
    assert drift.table["column", "values"].rows() == [("x", 0), ("y", 2)]


def test_a_filter_on_ranks_is_not_pushed_past_them():
    assert TABLE.apply(FRAME.lazy()).filter(y=2).collect()["x"].to_list() == [1, 1]


def test_a_lazy_frame_is_checked_at_once():
    with pytest.raises(InputError, match="no column 'y'"):
        TABLE.apply(FRAME.lazy().drop("y"))


def test_large_groups_do_not_deadlock_the_threads_of_polars():
    program = """
import numpy as np, polars as pl
from rankwalk import RankTable
frame = pl.DataFrame({"g": np.arange(300_000) % 2 / 2, **dict.fromkeys("abc", np.arange(300_000))})
table = RankTable.fit(frame, by="g")
assert table.apply(frame.lazy()).collect(engine="in-memory").equals(table.apply(frame))
"""
    one_thread = os.environ | {"POLARS_MAX_THREADS": "1"}
    subprocess.run([sys.executable, "-c", program], env=one_thread, check=True, timeout=120)
