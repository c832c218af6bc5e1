from datetime import date, datetime, timedelta
from decimal import Decimal

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest

from rankwalk import InputError, RankTable

FRAME = pl.DataFrame(
    {
        "code": ["0700", "NA", None],
        "^x.*$": [5, None, 1],
        "flag": [True, False, True],
        "*": [0.1, 0.3, 0.2],
    }
)
RANKED = pl.DataFrame(FRAME.to_dict() | {"^x.*$": [2.0, None, 1.0], "*": [1.0, 3.0, 2.0]})
FORMS = {
    "polars": (pl.DataFrame, lambda result: result),
    "lazy": (pl.DataFrame.lazy, pl.LazyFrame.collect),
    "arrow": (pl.DataFrame.to_arrow, pl.DataFrame),
    "batch": (lambda frame: frame.to_arrow().to_batches()[0], pl.DataFrame),
    "pandas": (pl.DataFrame.to_pandas, pl.from_pandas),
}


@pytest.mark.parametrize("fitted_on", FORMS)
@pytest.mark.parametrize("applied_to", FORMS)
def test_the_kind_that_was_given_comes_back(fitted_on, applied_to):
    table, (make, to_polars) = RankTable.fit(FORMS[fitted_on][0](FRAME)), FORMS[applied_to]
    result = table.apply(make(FRAME))
    assert type(result) is type(make(FRAME))
    assert to_polars(result).equals(RANKED)


@pytest.mark.parametrize(
    "make", [np.array, pl.Series, pd.Series, pa.array, lambda v: pa.chunked_array([v])]
)
def test_a_single_column(make):
    column = make([30.0, 10.0, 20.0])
    for table in RankTable.fit(column), RankTable.fit(pl.DataFrame({"x": [10, 20, 30], "t": "a"})):
        assert type(table.apply(column)) is type(column)
        assert np.asarray(table.apply(column)).tolist() == [3, 1, 2]


def test_pandas_keeps_its_index_labels_and_other_types():
    columns = {
        0: pd.array([2, None, 1], "Int64"),
        "day": [date(2026, 1, 2), date(2026, 1, 1), None],
        "price": [Decimal("1.5"), Decimal("2.5"), Decimal("0.5")],
        "group": pd.Categorical(["a", "a", "a"]),
        "weight": np.ones(3, np.int8),
        "any": [1, "b", None],
        "words": np.array(["a", "b", "c"], object),
    }
    frame = pd.DataFrame(columns, pd.Index([9, 9, 4], name="id")).astype({"words": object})
    before = frame.copy()
    result = RankTable.fit(frame, by="group", weight="weight").apply(frame)
    expected = frame.assign(price=[2.0, 3, 1])
    expected[0] = [2, np.nan, 1]
    pd.testing.assert_frame_equal(result, expected)
    result.iloc[0, 4] = 7
    pd.testing.assert_frame_equal(frame, before)


def test_arrow_from_pandas_goes_back_with_its_index():
    frame = pd.DataFrame({"x": pd.array([1, 1], "Int64")}, pd.Index([5, 6], name="id"))
    table = pa.Table.from_pandas(frame)
    assert RankTable.fit(table).apply(table).to_pandas()["x"].to_dict() == {5: 1.5, 6: 1.5}


def test_arrays_go_by_position():
    array = np.array([[7, 1, 9], [7, 2, 3], [8, 5, 4]])
    assert RankTable.fit(array, columns=[1], by=0).apply(array).tolist() == [
        [7, 1, 9],
        [7, 2, 3],
        [8, 1, 4],
    ]
    assert RankTable.fit(FRAME).apply(np.array([[5, 0.3]])).tolist() == [[2, 3]]
    masked = np.ma.masked_equal([3, -999, 1], -999)
    np.testing.assert_array_equal(RankTable.fit(masked).apply(masked), [2, np.nan, 1])
    with pytest.raises(InputError, match="3 columns, not 2"):
        RankTable.fit(array).apply(array[:, :2])


def test_no_rows_give_no_rows():
    assert RankTable.fit(FRAME, by="flag").apply(FRAME.clear()).schema == RANKED.schema


@pytest.mark.parametrize(
    ("frame", "settings", "message"),
    [
        (FRAME, {"columns": "size"}, "no column 'size'"),
        (FRAME, {"columns": "code"}, "'code' holds text such as 'NA'"),
        (FRAME[:, :1], {}, "no column of numbers"),
        (FRAME.clear(), {}, "no rows"),
        (pd.DataFrame([[1, 2]], columns=["a", "a"]), {}, "two columns called 'a'"),
        ("file.csv", {}, "not str"),
    ],
)
def test_bad_input_is_named(frame, settings, message):
    with pytest.raises(InputError, match=message):
        RankTable.fit(frame, **settings)


@pytest.mark.parametrize("form", FORMS)
def test_a_suffix_keeps_the_features_and_a_subset_needs_no_others(form):
    table, (make, to_polars) = RankTable.fit(FRAME), FORMS[form]
    some = FRAME[:, :3]
    result = to_polars(table.apply(make(some), columns="^x.*$", suffix="_rank"))
    assert result.equals(some.hstack([RANKED["^x.*$"].alias("^x.*$_rank")]))
    with pytest.raises(InputError, match="_rank' already"):
        table.apply(make(result), columns="^x.*$", suffix="_rank")
    with pytest.raises(InputError, match="not 'code'"):
        table.apply(make(FRAME), columns="code")


@pytest.mark.parametrize("form", FORMS)
def test_dates_and_times_are_keys_unless_named(form):
    make, to_polars = FORMS[form]
    days = [datetime(2026, 1, 2), datetime(2026, 1, 1)]
    panel = pl.DataFrame({"date": days, "asset": "a", "x": [5, 6], "wait": [timedelta(1)] * 2})
    result = to_polars(RankTable.fit(make(panel), by="asset").apply(make(panel)))
    assert result.rows() == [(days[0], "a", 1, 1.5), (days[1], "a", 2, 1.5)]
    assert to_polars(RankTable.fit(make(panel), "date").apply(make(panel)))["date"].to_list() == [
        2,
        1,
    ]


def test_the_levels_of_a_pandas_index_are_keys():
    index = pd.MultiIndex.from_product([[2026, 2027], ["a", "b"]], names=["year", "asset"])
    frame = pd.DataFrame({"x": [1, 20, 2, 10]}, index)
    table, expected = RankTable.fit(frame, by="asset"), frame.assign(x=[1.0, 2, 2, 1])
    pd.testing.assert_frame_equal(table.apply(frame), expected)
    pd.testing.assert_series_equal(table.apply(frame["x"]), expected["x"])
    assert table.apply(frame.reset_index())["year"].tolist() == [2026, 2026, 2027, 2027]
