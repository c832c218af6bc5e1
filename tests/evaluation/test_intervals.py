import polars as pl
import pytest
from panels import judged, merged, typed

import rankwalk

width = pl.col("rank_high") - pl.col("rank_low")


def ranking(table, **settings):
    return rankwalk.combine(table, intervals=True, **settings).ranking


@pytest.mark.parametrize("coverage", ["even", "popularity", "tier", "top"])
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


def test_any_method_gets_intervals_that_hold_its_rank():
    found = ranking(rankwalk.simulate_panel(coverage="tier").table, method="walk")
    assert found.select(pl.col("rank").is_between("rank_low", "rank_high").all()).item()


@pytest.mark.parametrize(
    "kind",
    [
        {"evidence": "scores", "length": 9},
        {"evidence": "scores", "length": 9, "harshness": 1},
        {"evidence": "pairs", "length": 40},
        {"evidence": "pairs", "length": 40, "spoiled": 0.3},
    ],
)
def test_nine_in_ten_hold_for_scores_and_pairs(kind):
    panel = rankwalk.simulate_panel(items=60, experts=24, topics=12, **kind)
    known = merged(panel.table, intervals=True).ranking.join(panel.truth, ["topic", "item"])
    true = pl.col("value").rank(descending=True).over("topic")
    assert 0.85 <= known.select(true.is_between("rank_low", "rank_high").mean()).item() <= 0.96


def test_a_judge_who_repeats_their_pairs_is_still_one_observation():
    table = rankwalk.simulate_panel(items=30, experts=12, length=40, evidence="pairs").table
    repeated = pl.concat(table.with_columns(pl.col("list") + 100 * n) for n in range(10))
    once, often = (
        merged(t, intervals=True, weights="given").ranking.select(width.mean()).item()
        for t in (table, repeated)
    )
    assert often > 0.85 * once


def test_the_pairs_of_a_sole_expert_are_an_observation_each():
    few, many = (
        merged(judged(";".join(["x: A>B; x: B>A; x: A>B"] * n)), intervals=True) for n in (1, 50)
    )
    assert (few.ranking["rank_high"][0], many.ranking["rank_high"][0]) == (2, 1)


def test_the_find_of_an_unsure_expert_is_unsure():
    table = rankwalk.simulate_panel(items=40, experts=12, length=60).table
    is_unsure = pl.col("expert") == "expert1"
    table = table.with_columns(confidence=pl.when(is_unsure).then(0.05).otherwise(1.0))
    find = table.filter(is_unsure).head(1).with_columns(item=pl.lit("find"), rank=0.0)
    found = merged(pl.concat([table, find]), intervals=True, weights="given").ranking
    assert found.filter(item="find")["top_chance"].item() < 0.6
