import polars as pl
import pytest
from hypothesis import given
from panels import panels, typed
from polars.testing import assert_frame_equal

import rankwalk

width = pl.col("rank_high") - pl.col("rank_low")


def ranking(table, **settings):
    return rankwalk.combine(table, intervals=True, **settings).ranking


@pytest.mark.parametrize("coverage", ["even", "popularity", "tier"])
@pytest.mark.parametrize("noise", [0.4, 0.8])
def test_nine_in_ten_intervals_hold_the_true_rank(coverage, noise):
    held = []
    for seed in range(100, 108):
        panel = rankwalk.simulate_panel(coverage=coverage, noise=noise, seed=seed)
        true = pl.col("value").rank(descending=True)
        known = ranking(panel.table).join(panel.truth, ["topic", "item"])
        held += known.select(true.is_between("rank_low", "rank_high")).to_series().to_list()
    assert 0.87 <= sum(held) / len(held) <= 0.95


def test_an_item_that_one_expert_ranked_is_unsure():
    table = rankwalk.simulate_panel(items=50, experts=20, length=70).table
    lone = table.head(1).with_columns(item=pl.lit("lone"), rank=20.5)
    widths = ranking(pl.concat([table, lone])).select("item", width=width)
    assert widths.filter(item="lone")["width"].item() > 2.5 * widths["width"].median()


def test_a_single_list_gives_no_interval():
    found = ranking(typed("A>B>C"))
    assert found.select("rank_low", "rank_high", "top_chance").null_count().row(0) == (3, 3, 3)


def test_groups_that_were_never_compared_may_lie_either_way():
    found = ranking(typed("; ".join(["A>B>C>D"] * 9 + ["W>X>Y>Z"] * 9)))
    assert found.filter(item="A").select("rank_low", "rank_high").row(0) == (1, 5)


def test_the_chances_add_up_to_the_size_of_the_top():
    found = ranking(rankwalk.simulate_panel().table, top=7)
    assert found["top_chance"].sum() == pytest.approx(7, abs=0.05)


@given(panels(topic="a"), panels(topic="b"))
def test_intervals_hold_the_rank_whatever_the_row_order_and_the_batch(one, two):
    together = ranking(pl.concat([one, two]).reverse(), method="walk")
    assert_frame_equal(together, pl.concat(ranking(t, method="walk") for t in (one, two)))
    assert together.select(pl.col("rank").is_between("rank_low", "rank_high").all()).item()
