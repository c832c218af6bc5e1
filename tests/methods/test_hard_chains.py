import numpy as np
import polars as pl
import pytest
from panels import order, typed

import rankwalk
from rankwalk.chain import balance, stationary


def path(length):
    link = np.arange(length).repeat(2)
    return pl.DataFrame({"expert": link, "item": link + np.tile([0, 1], length)})


@pytest.mark.parametrize("method", ["walk", "mc1", "mc2", "mc3"])
def test_a_path_of_ten_thousand_lists(method):
    result = rankwalk.combine(path(10_000), method)
    assert result.topics["residual"][0] < 1e-10
    assert result.ranking["item"].cast(int).to_list() == list(range(10_001))


def test_luce_orders_a_path_of_a_hundred_links_in_full():
    assert order(path(100)) == ">".join(map(str, range(101)))


def test_luce_never_turns_a_link_of_a_long_path_around():
    result = rankwalk.combine(path(10_000))
    ranks = result.ranking.sort(pl.col("item").cast(int))["rank"]
    assert ranks.is_sorted()
    assert (ranks[0], ranks[-1]) == (1, 10_001)


@pytest.mark.parametrize("method", ["walk", "luce", "mc1", "mc4"])
def test_a_cycle_is_a_tie(method):
    assert order(typed("A>B; B>C; C>A"), method) == "A=B=C"


def test_a_periodic_chain_with_an_entrance():
    assert order(typed("S>A; A>B; B>A"), "walk").startswith("S>")


def test_a_million_unanimous_voters_give_finite_scores():
    names = [f"{number:03}" for number in range(200)]
    table = typed(">".join(names)).with_columns(count=1_000_000)
    assert order(table) == ">".join(names)


def test_a_heavy_list_does_not_drown_a_light_one():
    table = typed("A>B>C; X>Y>Z", [1.0, 1e-12])
    ranks = dict(rankwalk.combine(table, "walk").ranking["item", "rank"].rows())
    assert [ranks[item] for item in "XYZ"] == [ranks[item] for item in "ABC"]


@pytest.mark.parametrize(
    ("method", "module", "limit"), [("luce", balance, "MAX_STEPS"), ("walk", stationary, "ROUNDS")]
)
def test_a_solver_that_stops_short_raises(monkeypatch, method, module, limit):
    monkeypatch.setattr(module, limit, 0)
    monkeypatch.setattr(stationary, "TOLERANCE", -1)
    with pytest.raises(rankwalk.ConvergenceError, match="did not settle"):
        rankwalk.combine(rankwalk.simulate_panel().table, method)


@pytest.mark.parametrize("method", ["mc4", "copeland", "kemeny"])
def test_a_pair_method_refuses_what_would_not_fit(method):
    with pytest.raises(rankwalk.TooLargeError, match="20,000 items"):
        rankwalk.combine({"ada": range(20_000)}, method)


def test_the_matrix_is_refused_where_it_would_not_fit():
    with pytest.raises(rankwalk.TooLargeError, match="without forming it"):
        rankwalk.transition_matrix({"ada": range(20_000)})


def test_ten_million_equal_top_k_lists_settle():
    names = [f"{number:02}" for number in range(60)]
    table = typed(">".join(names[:50]) + "; " + ">".join(names[::-1]), last=[0])
    table = table.with_columns(count=pl.when(expert="e0").then(10**7).otherwise(1))
    assert order(table).startswith(">".join(names[:50]))
