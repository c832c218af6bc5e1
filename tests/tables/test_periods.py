from datetime import date

import numpy as np
import pandas as pd
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st
from polars.testing import assert_frame_equal

from rankwalk import InputError, RankTable
from rankwalk.tables import walk_forward

values = st.none() | st.floats() | st.integers(-2, 2).map(float)
rows = st.lists(st.tuples(st.integers(0, 6), st.sampled_from(["a", "b", None]), values), min_size=1)
SCHEMA = {"date": pl.Int64, "g": pl.String, "x": pl.Float64}


def loop(frame, window, by, output, **settings):
    """A fit and an apply for each period."""
    dates, parts = frame["date"].unique().sort(), []
    frame = frame.with_row_index()
    for place, day in enumerate(dates):
        past = frame.filter(pl.col("date").is_in(dates[:place].tail(window or place).implode()))
        today = frame.filter(date=day)
        past = past if len(past) else today.with_columns(x=None)
        table = RankTable.fit(past, "x", by, unseen="missing", **settings)
        parts.append(table.apply(today, output))
    return pl.concat(parts).sort("index").drop("index")


@given(rows, st.none() | st.integers(1, 3), st.sampled_from([None, "g"]), st.booleans())
def test_it_is_a_loop_of_fit_and_apply(rows, window, by, descending):
    frame = pl.DataFrame(rows, SCHEMA, orient="row")
    result = RankTable.walk_forward(frame, "date", window, by, "normal", descending=descending)
    expected = loop(frame, window, by, "normal", descending=descending)
    assert_frame_equal(result, expected, check_exact=True)


SHAPES = {
    "a trend": lambda rng, day: rng.standard_cauchy(len(day)) + 30 * day,
    "ties and gaps": lambda rng, day: np.where(day % 7 < 3, np.nan, rng.poisson(2, len(day))),
    "large integers": lambda rng, day: 2**62 + rng.integers(0, 9000, len(day)),
}


@pytest.mark.parametrize("shape", SHAPES)
@pytest.mark.parametrize(("window", "by"), [(None, None), (1, None), (17, "g")])
def test_long_panels_too_and_later_rows_change_nothing(monkeypatch, shape, window, by):
    monkeypatch.setattr(walk_forward, "_WORDS_AT_ONCE", 500)
    rng = np.random.default_rng(0)
    day = rng.integers(0, 75, 4000)
    frame = pl.DataFrame(
        {"date": day, "g": rng.choice(list("abc"), 4000), "x": SHAPES[shape](rng, day)}
    )
    result = RankTable.walk_forward(frame, window=window, by=by)
    assert_frame_equal(result, loop(frame, window, by, "rank"), check_exact=True)
    changed = frame.with_columns(x=pl.when(pl.col("date") > 40).then(-pl.col("x")).otherwise("x"))
    other = RankTable.walk_forward(changed, window=window, by=by)
    assert other.filter(day <= 40).equals(result.filter(day <= 40)) and not other.equals(result)


@given(rows, st.sampled_from([[], ["g"]]))
def test_ranks_within_each_period(rows, by):
    frame = pl.DataFrame(rows, SCHEMA, orient="row")
    expected = RankTable.fit(frame, by=["date", *by]).apply(frame, "uniform")
    assert RankTable.within(frame, by=by, output="uniform").equals(expected)


@pytest.mark.parametrize(
    "times",
    [
        [date(2027, 2, 1), date(2027, 1, 31)],
        ["2027-W10", "2027-W9"],
        ["2027Q1", "2026Q4"],
        ["2/1/2027", "1/31/2027"],
        ["01.01.2027 08:00", "31.12.2026 09:00"],
        ["1 February 2027", "31-Jan-2027"],
        ["2027/10/1", "2027/9/30"],
        ["2027-01-01T09:30+00:00", "2027-01-01T10:00+01:00"],
        pd.PeriodIndex(["2027-10", "2027-09"], freq="M"),
    ],
)
def test_periods_go_in_the_order_of_time(times):
    frame = pd.DataFrame({"date": times, "x": [5, 5]})
    result = RankTable.walk_forward(frame)
    np.testing.assert_array_equal(result["x"], [1, np.nan])
    assert result["date"].equals(frame["date"])


@pytest.mark.parametrize(
    ("times", "settings", "message"),
    [
        (["01/02/2027", "02/01/2027"], {}, "'01/02/2027', whose order is unclear"),
        (["2027-W05", "2027-03"], {}, "'2027-03', whose order is unclear"),
        (["2027-01-31", "soon"], {}, "'soon', whose order is unclear"),
        ([1, 2], {"columns": "date"}, "cannot be ranked and also name the periods"),
        ([2026, None], {}, "row 2: column 'date' is empty"),
        ([1, 2], {"window": 0}, "window must be"),
        ([1, 2], {"time": "day"}, "no column 'day'"),
    ],
)
def test_unclear_periods_are_refused(times, settings, message):
    with pytest.raises(InputError, match=message):
        RankTable.walk_forward(pl.DataFrame({"date": times, "x": [1, 2]}), **settings)


def test_the_keys_may_be_a_pandas_index():
    index = pd.MultiIndex.from_product([[1, 2, 3], ["a", "b"]], names=["date", "asset"])
    frame = pd.DataFrame({"x": [1, 10, 3, 30, 2, 40]}, index)
    result = RankTable.walk_forward(frame, by="asset", suffix="_rank")
    pd.testing.assert_frame_equal(result, frame.assign(x_rank=[np.nan, np.nan, 1, 1, 1.5, 2]))


def test_a_filter_on_a_lazy_result_does_not_shorten_the_past():
    frame = pl.LazyFrame({"date": [1, 1, 2], "x": [10, 20, 15]})
    assert RankTable.walk_forward(frame).filter(date=2).collect().rows() == [(2, 1.5)]
