import numpy as np
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import rankdata
from sklearn.preprocessing import QuantileTransformer

from rankwalk import InputError, RankTable

numbers = st.floats(allow_nan=False) | st.integers(-20, 20).map(float)
sizes = st.fixed_dictionaries({"knots": st.integers(4, 20)}) | st.fixed_dictionaries(
    {"max_error": st.floats(0, 0.3)}
)


def worst_error(table, exact, values):
    return np.abs(np.subtract(table.apply(values, "uniform"), exact.apply(values, "uniform"))).max()


@given(st.lists(numbers, min_size=1, max_size=80), st.lists(numbers, min_size=1), sizes)
def test_the_stated_error_is_reached_and_holds_for_any_value(train, new, size):
    table, exact = RankTable.fit(train, **size), RankTable.fit(train)
    assert worst_error(table, exact, train) == pytest.approx(table.error, abs=1e-14)
    assert worst_error(table, exact, new) <= table.error + 1e-14
    assert table.error <= size.get("max_error", 1)
    assert len(table.knots(0)) <= size.get("knots", 80)


@pytest.mark.parametrize("size", [{"knots": 30}, {"knots": 500}, {"max_error": 0.002}])
def test_large_weighted_groups_keep_to_their_size_and_error(size):
    rng, rows = np.random.default_rng(0), 200_000
    values = rng.lognormal(size=rows) * (rng.random(rows) < 0.7)
    groups = rng.geometric(0.6, rows)
    frame = pl.DataFrame(
        {"g": groups, "x": np.where(groups == 3, np.nan, values), "w": rng.random(rows)}
    )
    table, exact = (RankTable.fit(frame, by="g", weight="w", **s) for s in (size, {}))
    misses = (table.apply(frame, "uniform")["x"] - exact.apply(frame, "uniform")["x"]).abs()
    assert misses.max() == pytest.approx(table.error)
    assert table.error <= size.get("max_error", 0.02)
    assert table.knots("x")["group"].unique_counts().max() <= size.get("knots", 400)


def advantage(values):
    exact = (rankdata(values) - 0.5) / len(values)
    peer = QuantileTransformer(n_quantiles=100, subsample=None).fit_transform(values[:, None])
    return np.abs(peer[:, 0] - exact).max() / RankTable.fit(values, knots=100).error


@pytest.mark.parametrize("shape", ["normal", "lognormal"])
def test_a_tenth_of_the_error_of_quantiles(shape):
    assert advantage(getattr(np.random.default_rng(1), shape)(size=1_000_000)) >= 10


def test_half_the_error_of_quantiles_on_diamonds(shared):
    diamonds = pl.read_csv(shared / "files" / "diamonds.csv").select(pl.selectors.numeric())
    assert min(advantage(column.cast(float).to_numpy()) for column in diamonds) >= 2


@pytest.mark.parametrize(
    "size", [{"knots": 1}, {"knots": 2.5}, {"max_error": 5}, {"knots": 9, "max_error": 0.1}]
)
def test_a_senseless_size_is_refused(size):
    with pytest.raises(InputError, match=next(iter(size))):
        RankTable.fit([1, 2, 3], **size)
