from datetime import UTC, date, datetime, timedelta

import numpy as np
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import norm, rankdata

from rankwalk import InputError, RankTable

INF, NAN = np.inf, np.nan
samples = st.lists(st.floats(allow_nan=False) | st.integers(-3, 3).map(float), min_size=1)


def ranks(train, new=None, output="rank", **settings):
    return RankTable.fit(train, **settings).apply(train if new is None else new, output)


@given(samples, st.booleans())
def test_training_values_get_scipys_ranks(values, descending):
    expected = rankdata(np.negative(values) if descending else values)
    assert ranks(values, descending=descending).tolist() == expected.tolist()


def test_a_new_value_lies_on_the_line_between_its_neighbours():
    assert ranks([110, 112, *range(113, 119)], [110, 111, 112], descending=True).tolist() == [
        8,
        7.5,
        7,
    ]


def test_missing_values_take_no_rank():
    np.testing.assert_array_equal(ranks([3, NAN, 1], descending=True), [1, NAN, 2])
    result = ranks(pl.Series([3.0, None, NAN, 1]))
    assert result.equals(pl.Series([2.0, None, NAN, 1]))


def test_ranks_rise_gently_from_a_tie():
    at, above = ranks([0] * 8 + [1, 2], [0, 1e-9])
    assert at == 4.5 < above < 4.500001


def test_two_fits_give_the_same_table_in_any_row_order():
    values = np.random.default_rng(0).lognormal(size=30_000)
    for knots in None, 50:
        assert RankTable.fit(values, knots=knots) == RankTable.fit(values[::-1], knots=knots)
    assert RankTable.fit(values) != RankTable.fit(values + 1)


def test_outputs():
    uniform = (np.array([1, 2, 3, 4]) - 0.5) / 4
    assert ranks([1, 2, 3, 4], [-INF, 2, 3, INF], "uniform").tolist() == uniform.tolist()
    np.testing.assert_allclose(ranks([1, 2, 3, 4], [-INF, 2, 3, INF], "normal"), norm.ppf(uniform))
    with pytest.raises(InputError, match="rank, uniform, normal"):
        ranks([1], output="percent")


@pytest.mark.parametrize(
    ("train", "new", "expected"),
    [
        ([1, 2], [-INF, 0, 9, INF], [1, 1, 2, 2]),
        ([-INF, 1, 2, INF], [-INF, -5, 1.5, 1e308, INF, NAN], [1, 2, 2.5, 3, 4, NAN]),
        ([-INF, INF], [0], [1.5]),
        ([7, 7, 7], [6, 7, 8], [2, 2, 2]),
        ([NAN, NAN], [1, NAN], [NAN, NAN]),
        ([-0.0, 0.0, 1], [0.0, -0.0], [1.5, 1.5]),
        ([0, 1e-300], [5e-301], [1.5]),
        ([0, 2e-323], [1e-323], [1.5]),
        ([-1e300, 1e300], [0], [1.5]),
        ([-1.6e308, 1.6e308], [0, 8e307], [1.5, 1.75]),
    ],
)
@pytest.mark.parametrize("copies", [1, 20_000])
def test_awkward_floats(train, new, expected, copies):
    np.testing.assert_array_equal(ranks(train, np.tile(new, copies)), np.tile(expected, copies))


@pytest.mark.parametrize("dtype", [pl.Int64, pl.UInt64, pl.Int128])
def test_integers_beyond_floats_stay_distinct(dtype):
    big = 2**63 + 5 if dtype == pl.UInt64 else 2**60
    table = RankTable.fit(pl.Series([big + 3, big, None, big + 1], dtype=dtype))
    new = pl.Series([big + 1, big + 2, None, 0], dtype=dtype)
    assert table.apply(new).to_list() == [2, 2.5, None, 1]
    np.testing.assert_array_equal(table.apply([-INF, -1.5, NAN, 1e30]), [1, 1, NAN, 3])
    assert table.apply(np.array([-1], np.int8)).tolist() == [1]


def test_the_whole_range_of_integers():
    assert ranks(np.array([-(2**63), 2**63 - 1]), [0]).tolist() == [1.5]
    assert ranks(np.array([0, 1, 2**60]), [0.25]).tolist() == [1.25]


def test_times_match_across_units():
    table = RankTable.fit(pl.Series([date(2026, 1, 1), date(2026, 1, 2), None]))
    for unit in "ms", "us", "ns":
        noon = pl.Series([datetime(2026, 1, 1, 12), None], dtype=pl.Datetime(unit))
        assert table.apply(noon).to_list() == [1.5, None]
    ticks = pl.Series([1_767_225_600 * 10**9 + n for n in (0, 1, 2)]).cast(pl.Datetime("ns"))
    assert ranks(ticks).to_list() == [1, 2, 3]
    assert ranks(ticks, pl.Series([date(2026, 1, 1), date(9999, 1, 1)])).to_list() == [1, 3]
    assert ranks(pl.Series([timedelta(2), timedelta(0)])).to_list() == [2, 1]


@pytest.mark.parametrize("new", [[20_000], [datetime(2026, 1, 1, tzinfo=UTC)], ["soon"]])
def test_another_kind_of_value_is_refused(new):
    with pytest.raises(InputError, match="column 'when' holds"):
        ranks(
            pl.DataFrame({"when": [datetime(2026, 1, 1)]}),
            pl.DataFrame({"when": new}),
            columns="when",
        )


def test_only_the_named_columns_descend():
    result = ranks(pl.DataFrame({"a": [1, 2], "b": [1, 2]}), descending="b")
    assert result.rows() == [(1, 2), (2, 1)]


@given(st.lists(st.tuples(st.integers(-5, 5), st.integers(0, 4)), min_size=1))
def test_a_weight_counts_as_so_many_rows(rows):
    frame = pl.DataFrame([*rows, (0, 1)], ["x", "w"], orient="row")
    new = pl.DataFrame({"x": np.arange(-6, 6, 0.25)})
    repeated = pl.DataFrame({"x": np.repeat(frame["x"], frame["w"])})
    assert ranks(frame, new, "uniform", weight="w").equals(ranks(repeated, new, "uniform"))


def test_the_scale_of_weights_does_not_matter():
    frame = pl.DataFrame({"x": [1, 2], "w": [1e-30, 3e-30]})
    assert ranks(frame, None, "uniform", weight="w")["x"].to_list() == pytest.approx([0.125, 0.625])


@pytest.mark.parametrize("weight", [-1, None, INF])
def test_a_bad_weight_names_its_row(weight):
    with pytest.raises(InputError, match="row 2: the weight in column 'w'"):
        RankTable.fit(pl.DataFrame({"x": [1, 2], "w": [1.0, weight]}), weight="w")
