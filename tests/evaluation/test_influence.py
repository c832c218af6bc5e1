import polars as pl
import pytest
from panels import typed
from scipy.stats import spearmanr

import rankwalk


def top(table, k):
    return set(rankwalk.combine(table).ranking.filter(pl.col("rank") <= k)["item"])


def test_influence_is_what_withdrawing_a_list_would_do():
    table = rankwalk.simulate_panel(items=30, experts=10, length=12).table
    found = rankwalk.influence(table, top=5)
    assert found.height == 10
    assert 0 < found["changes_top"].sum() < 10
    for row in found.rows(named=True):
        without = top(table.filter(pl.col("expert") != row["expert"]), 5)
        assert set(row["enters"]) == without - top(table, 5)
        assert set(row["leaves"]) == top(table, 5) - without


def test_the_expert_who_decides_the_first_place_comes_first():
    found = rankwalk.influence(typed("A>B>C; B>A>C; B>A>C", [0.9, 0.3, 0.3]), top=1)
    assert found.select("expert", "changes_first", "first").row(0) == ("e0", True, ["B"])
    assert found["changes_first"].sum() == 1


def test_similarity_is_spearman_on_full_lists_and_flags_a_near_copy():
    table = rankwalk.simulate_panel(items=20, experts=5, length=30, noise=1.5).table
    copy = table.filter(expert="expert1").with_columns(
        pl.col("rank").replace({1: 2, 2: 1}), expert=pl.lit("parrot")
    )
    table = pl.concat([table, copy]).sort("item")
    found = rankwalk.similarity(table)
    assert found.filter("near_identical")["expert", "other"].rows() == [("expert1", "parrot")]
    for one, other, correlation in found["expert", "other", "correlation"].rows():
        ranks = [table.filter(expert=name)["rank"] for name in (one, other)]
        assert correlation == pytest.approx(spearmanr(*ranks)[0])
