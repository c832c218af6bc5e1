"""Means of scores, the methods from search, and the hard cases of Kemeny's rule and the walks."""

from itertools import combinations

import numpy as np
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from panels import by_item, order, typed
from scipy.stats import beta, rankdata

import rankwalk

runs = st.lists(
    st.dictionaries(st.sampled_from("ABCDEFG"), st.integers(-9, 30), min_size=1),
    min_size=1,
    max_size=5,
)


def scored(runs):
    rows = [
        (f"e{n}", item, score * 1.0) for n, run in enumerate(runs) for item, score in run.items()
    ]
    return pl.DataFrame(rows, ["expert", "item", "score"], orient="row")


def share(top, bottom):
    return top / bottom if bottom else 0 * top


NORMS = {
    "min-max": lambda s: share(s - s.min(), np.ptp(s)),
    "max": lambda s: share(s, np.abs(s).max()),
    "sum": lambda s: share(s - s.min(), (s - s.min()).sum()),
    "z-score": lambda s: share(s - s.mean(), s.std()),
    "rank": lambda s: 1 - (rankdata(-s) - 1) / len(s),
    "none": lambda s: s,
}


@given(runs, st.sampled_from(sorted(NORMS)))
def test_combsum_and_combmnz_equal_their_definitions(runs, norm):
    points = [
        dict(zip(run, NORMS[norm](np.array([*run.values()], float)), strict=True)) for run in runs
    ]
    items = sorted(set().union(*runs))
    sums = np.array([sum(run.get(item, 0) for run in points) for item in items])
    named = [sum(item in run for run in runs) for item in items]
    for method, expected in {"combsum": sums, "combmnz": sums * named}.items():
        found = rankwalk.combine(scored(runs), method, norm=norm).ranking
        assert_allclose(by_item(found), expected, atol=1e-9)


@given(runs)
def test_the_mean_of_scores_on_one_scale_is_their_plain_mean(runs):
    table = scored(runs)
    found = rankwalk.combine(table, "mean", unlisted="ignore").ranking
    assert_allclose(
        by_item(found),
        table.group_by("item").agg(pl.mean("score")).sort("item")["score"],
        atol=1e-9,
    )


def test_the_mean_of_scores_on_unrelated_scales_goes_by_their_order():
    rng = np.random.default_rng(0)
    table = scored([{f"i{n}": scale * rng.random() for n in range(20)} for scale in (1, 5, 100)])
    ranks = table.select(
        "expert", "item", rank=pl.col("score").rank(descending=True).over("expert")
    )
    assert order(table, "mean") == order(ranks, "mean")


def test_a_list_of_one_item_says_nothing_of_its_percentile():
    assert order(typed("A>B>C; A; A; A"), "percentile") == "A>B>C"


def test_the_k_of_rrf():
    found = rankwalk.combine(typed("A>B; B>C"), "rrf", rrf_k=1).ranking
    assert_allclose(by_item(found), [1 / 2, 1 / 3 + 1 / 2, 1 / 3])


def test_rra_in_a_universe():
    found = rankwalk.combine(typed("A>B; B>A; A>C"), "rra", universe=100).ranking
    places = np.array([[1, 1, 2], [1, 2, 100], [2, 100, 100]]) / 100
    expected = 3 * beta.cdf(places, [1, 2, 3], [3, 2, 1]).min(axis=1)
    assert_allclose(by_item(found, "p_value"), expected)
    with pytest.raises(rankwalk.InputError, match="a topic has 3 items"):
        rankwalk.combine(typed("A>B>C"), "rra", universe=2)


def test_kemeny_gives_one_of_several_optima_and_not_their_mean():
    lists = ["ABDEC", "CBADE", "EDCAB"]
    result = rankwalk.combine(typed(";".join(map(">".join, lists))), "kemeny")
    pairs = list(combinations(result.ranking["item"], 2))
    assert result.ranking["rank"].to_list() == [1, 2, 3, 4, 5]
    assert sum(each.index(a) > each.index(b) for each in lists for a, b in pairs) == 12
    assert "other orders are as good" in result.notes[0]


def test_kemeny_ties_items_whose_order_is_free():
    assert order(typed("A>B>C>D; A>C>B>D"), "kemeny") == "A>B=C>D"


@pytest.mark.parametrize("method", ["mc1", "mc2"])
@pytest.mark.parametrize("pairs", [3_000, 100_000])
def test_the_chains_settle_on_consistent_pairs(method, pairs):
    rng = np.random.default_rng(0)
    one = rng.integers(500, size=pairs)
    winner, loser = np.sort([one, (one + rng.integers(1, 500, size=pairs)) % 500], axis=0)
    result = rankwalk.combine(pl.DataFrame({"winner": winner, "loser": loser}), method)
    assert result.topics["residual"].item() < 1e-10
    assert result.ranking.select(pl.corr("rank", pl.col("item").cast(int))).item() > 0.8


def test_walk_says_when_it_overrules_a_majority():
    table = typed("Ash>Birch>Cedar; Birch>Cedar>Ash")
    table = table.with_columns(count=pl.when(expert="e0").then(99).otherwise(1))
    assert order(table, "walk").endswith("Ash")
    assert "most lists put one item first" in rankwalk.combine(table, "walk").notes[0]
    assert not rankwalk.combine(typed("A>B>C; A>C>B"), "walk").notes
