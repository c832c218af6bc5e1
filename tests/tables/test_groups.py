from datetime import date, datetime

import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from rankwalk import InputError, RankTable

TRAIN = pl.DataFrame({"sector": ["oil", "oil", "art", "art"], "x": [1, 2, 10, 20]})
NEW = pl.DataFrame({"sector": ["art", "toys"], "x": [10, 10]})
keys = st.sampled_from(["a", "b", "", None])


@given(st.lists(st.tuples(keys, st.integers(0, 2), st.none() | st.integers(0, 9)), min_size=1))
def test_each_group_is_ranked_alone(rows):
    frame = pl.DataFrame(rows, {"g": pl.String, "h": pl.Int8, "x": pl.Int64}, orient="row")
    expected = frame.with_columns(pl.col("x").rank().over("g", "h"))
    assert RankTable.fit(frame, by=["g", "h"]).apply(frame).equals(expected)
    assert RankTable.fit(frame.lazy(), by=["g", "h"]).apply(frame.lazy()).collect().equals(expected)


def test_an_unseen_group_is_named():
    for new in NEW, NEW[1]:
        with pytest.raises(InputError, match="sector = 'toys' was not in the training data"):
            RankTable.fit(TRAIN, by="sector").apply(new)


@pytest.mark.parametrize(("unseen", "rank"), [("pooled", 3), ("missing", None)])
def test_a_fallback_for_unseen_groups(unseen, rank):
    result = RankTable.fit(TRAIN, by="sector", unseen=unseen).apply(NEW)
    assert result["x"].fill_nan(None).to_list() == [1, rank]


@pytest.mark.parametrize(
    ("fitted", "given"),
    [
        (pl.Series([7, None]), pl.Series([7.0, float("nan")])),
        (pl.Series([7, 8]), pl.Series(["7", "8"], dtype=pl.Categorical)),
        (pl.Series([date(2026, 1, 1), None]), pl.Series([datetime(2026, 1, 1), None])),
    ],
)
def test_keys_match_whatever_their_type(fitted, given):
    table = RankTable.fit(pl.DataFrame({"g": fitted.gather([0, 0, 1]), "x": [1, 2, 3]}), by="g")
    assert table.apply(pl.DataFrame({"g": given, "x": [2, 3]}))["x"].to_list() == [2, 1]
