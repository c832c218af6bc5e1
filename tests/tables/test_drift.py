import numpy as np
import polars as pl
import pytest
from scipy.stats import ks_2samp

from rankwalk import RankTable


def test_values_out_of_range_are_counted():
    table = RankTable.fit(pl.DataFrame({"x": [1.0, 5], "none": [np.nan, np.nan]}))
    new = pl.DataFrame({"x": [0, 1, 5, 6, np.inf, None, np.nan], "none": 1}, strict=False)
    for frame in new, new.lazy():
        rows = table.drift(frame).drop("distance").rows()
        assert rows == [("x", 5, 2, 1, 2, 0, 0.6), ("none", 7, 0, 0, 0, 7, 1)]


@pytest.mark.parametrize("shift", [0, 0.5, 20])
@pytest.mark.parametrize("knots", [None, 20])
@pytest.mark.parametrize("digits", [0, 9])
def test_the_distance_is_kolmogorov_smirnov_whatever_the_ties(shift, knots, digits):
    train, new = np.random.default_rng(0).normal([[0], [shift]], size=(2, 30_000)).round(digits)
    distance = RankTable.fit(train, knots=knots).drift(new)["distance"].item()
    assert distance == pytest.approx(ks_2samp(train, new).statistic, abs=0.01)


def test_groups_are_compared_with_their_own_training():
    groups = np.arange(40_000) % 2
    frame = pl.DataFrame({"g": groups, "x": np.random.default_rng(0).normal(groups * 9)})
    table = RankTable.fit(frame, by="g")
    assert table.drift(frame.filter(g=1))["distance"].item() < 0.01
    assert table.drift(frame.with_columns(g=1 - groups))["outside"].item() > 0.99
