from datetime import date

import numpy as np
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from rankwalk import RankTable

outputs = st.sampled_from(["rank", "uniform", "normal"])
columns = st.lists(st.floats(), min_size=1) | st.lists(st.integers(-(2**63), 2**63 - 1), min_size=1)


@given(columns, outputs, st.booleans())
def test_training_values_come_back_exactly(values, output, descending):
    table = RankTable.fit(values, descending=descending)
    np.testing.assert_array_equal(table.inverse(table.apply(values, output), output), values)


@given(st.lists(st.floats(allow_nan=False), min_size=1), st.lists(st.floats(-1, 2), min_size=1))
def test_the_inverse_never_falls_nor_leaves_the_range(values, shares):
    restored = RankTable.fit(values).inverse(sorted(shares), "uniform")
    assert (restored[:-1] <= restored[1:]).all()
    assert min(values) <= restored[0] and restored[-1] <= max(values)


@pytest.mark.parametrize(
    ("train", "expected"),
    [
        ([110, 112], 111),
        ([-1.6e308, 1.6e308], 0),
        ([5, np.inf], 5),
        ([2**60, 2**60 + 2], 2**60 + 1),
        ([date(2026, 1, 1), date(2026, 1, 3)], date(2026, 1, 2)),
    ],
)
def test_a_rank_between_two_gives_the_value_between(train, expected):
    table = RankTable.fit(pl.Series(train, strict=False))
    assert table.inverse(pl.Series([1.5, None])).to_list() == [expected, None]


def test_each_group_has_its_own_inverse():
    frame = pl.DataFrame({"g": list("aabbc"), "x": [1.0, 2, 30, 40, None]})
    table = RankTable.fit(frame, by="g")
    assert table.inverse(table.apply(frame)).equals(frame)
    assert table.inverse(table.apply(frame.lazy())).collect().equals(frame)
