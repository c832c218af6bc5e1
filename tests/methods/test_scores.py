import numpy as np
import polars as pl
import pytest
from numpy.testing import assert_allclose
from panels import by_item, merged, scored, spearman, typed, untold, with_ranks

import rankwalk
from rankwalk.methods.calibration import calibrate
from rankwalk.rankings import Rankings


def reviews(**settings):
    usual = {"items": 60, "experts": 20, "length": 9, "skill_range": 1, "topics": 30}
    panel = rankwalk.simulate_panel(evidence="scores", **usual | settings)
    return untold(panel.table).with_columns(confidence=1.0), panel.truth


def gain(table, truth):
    plain = table.group_by("topic", "item").agg(rank=-pl.mean("score"))
    return spearman(merged(table).ranking, truth) - spearman(plain, truth)


def leaders(table):
    return merged(table).ranking["item"].to_list()


def test_levels_count_and_not_only_the_order():
    good, poor = {"P1": 10, "P2": 9}, {"P3": 2, "P4": 1}
    table = scored({"R1": good, "R2": poor, "R3": good, "R4": poor, "R5": {"P1": 9, "P4": 2}})
    assert leaders(table) == ["P1", "P2", "P3", "P4"]


def test_equal_means_of_a_fair_panel_tie():
    table = scored({"R1": {"A": 5, "B": 3, "C": 1}, "R2": {"A": 3, "B": 5, "C": 2}})
    assert merged(table).ranking["rank"].to_list() == [1, 1, 3]


@pytest.mark.parametrize("coverage", ["even", "popularity", "tier"])
@pytest.mark.parametrize("whole_numbers", [False, True])
def test_fair_reviewers_get_no_worse_than_the_plain_mean(coverage, whole_numbers):
    table, truth = reviews(coverage=coverage)
    if whole_numbers:
        table = with_ranks(table.with_columns((2 * pl.col("score")).round()))
    assert gain(table, truth) > -0.005


def test_harshness_is_corrected():
    assert gain(*reviews(harshness=1, length=6, experts=30)) > 0.08


def test_one_shared_item_shows_that_a_sub_panel_is_harsh():
    harsh, kind = {"A": 5, "B": 3, "X": 1}, {"D": 9, "E": 8, "X": 7}
    found = leaders(scored({f"R{n}": harsh if n < 5 else kind for n in range(10)}))
    assert (found[0], found[-1]) == ("A", "X")


@pytest.mark.parametrize(("harshness", "least_gain"), [(0, -0.005), (1, 0.14)])
def test_sub_panels_that_share_two_items(harshness, least_gain):
    rng = np.random.default_rng(0)
    topic, panel, member, seat = np.indices((40, 4, 4, 12)).reshape(4, -1)
    item = np.where(seat < 2, seat, 10 * panel + seat)
    value = rng.normal(size=(40, 42))[topic, item]
    score = value + rng.normal(0, harshness, (40, 4))[topic, panel] + rng.normal(0, 0.6, len(item))
    names = pl.DataFrame({"topic": topic, "expert": 4 * panel + member, "item": item})
    table = names.cast(pl.String).with_columns(score=score)
    truth = table.select("topic", "item", value=value).unique()
    plain = table.group_by("topic", "item").agg(rank=-pl.mean("score"))
    assert spearman(rankwalk.combine(table).ranking, truth) > spearman(plain, truth) + least_gain


def test_careless_reviewers_fade():
    assert gain(*reviews(spoiled=0.3, length=30, topics=5)) > 0.05


def test_a_reviewer_on_another_scale_does_not_take_over():
    table, truth = reviews(length=20, topics=8)
    factor = pl.when(expert="expert1").then(30).otherwise(1)
    wide = table.with_columns(score=(pl.col("score") + 5) * factor)
    assert spearman(merged(wide).ranking, truth) > spearman(merged(table).ranking, truth) - 0.02


def test_unrelated_scales_count_by_their_order():
    table = reviews(length=30, topics=1, experts=5)[0]
    wild = table.with_columns(score=pl.col("score").exp() * 100.0 ** pl.col("expert").rank("dense"))
    assert_allclose(by_item(merged(wild).ranking), by_item(merged(table.drop("score")).ranking))


@pytest.mark.parametrize("factor", [1e-200, 7, 1e200])
def test_the_unit_of_scores_changes_nothing(factor):
    table = reviews(harshness=1, topics=1)[0]
    other = table.with_columns(score=(pl.col("score") + 3) * factor)
    assert_allclose(by_item(merged(other).ranking), by_item(merged(table).ranking), atol=1e-7)


def test_a_surer_review_counts_more():
    table = scored({"R1": {"A": 8, "B": 4, "C": 1}, "R2": {"A": 4, "B": 8, "C": 1}})
    for item in "AB":
        is_unsure = (pl.col("item") == item) & (pl.col("score") == 4)
        sure = table.with_columns(confidence=pl.when(is_unsure).then(0.2).otherwise(1.0))
        assert leaders(sure)[0] == item


def test_the_strengths_are_those_of_a_dense_mixed_model():
    table = reviews(harshness=1, topics=1, items=25, experts=8)[0]
    table = table.with_columns(confidence=1 / pl.col("rank").sqrt())
    result, lists = merged(table), Rankings.from_table(table).lists
    found = calibrate(lists)
    levels = found.levels.weighted(result.experts["weight"].to_numpy())
    strength = by_item(result.ranking)
    holds = np.eye(len(lists.rows))[lists.rows.owner]
    covariance = np.diag(1 / levels.precision) + (holds / levels.anchor) @ holds.T
    force = np.linalg.solve(covariance, levels.level - strength[lists.item])
    assert_allclose(lists.totals(force), found.pull * 3 * np.sinh(strength / 3), atol=1e-7)


def test_ranks_scores_and_pairs_add_up_in_one_topic():
    panels = {
        kind: rankwalk.simulate_panel(items=40, experts=8, length=length, topics=8, evidence=kind)
        for kind, length in {"ranks": 15, "scores": 20, "pairs": 40}.items()
    }
    tables = [p.table.with_columns(expert=kind + pl.col("expert")) for kind, p in panels.items()]
    mixed = pl.concat(tables, how="diagonal").with_columns(pl.col("list").fill_null(0))
    truth = panels["ranks"].truth
    alone = max(spearman(merged(table).ranking, truth) for table in tables)
    assert spearman(merged(mixed).ranking, truth) > alone + 0.01


@pytest.mark.parametrize(
    "scores", [{"R1": {"A": 3}}, {"R1": {"A": 3, "B": 3}, "R2": {"A": 3, "C": 3}, "R3": {"B": 3}}]
)
def test_equal_scores_tie(scores):
    assert set(merged(scored(scores), intervals=True).ranking["rank"]) == {1}


def test_the_classic_model_reads_only_the_order():
    table = scored({"e0": {"A": 9, "B": 8, "C": 0}, "e1": {"C": 5, "A": 4, "B": 3}})
    found, plain = (merged(t, method="plackett_luce") for t in (table, typed("A>B>C; C>A>B")))
    assert_allclose(by_item(found.ranking), by_item(plain.ranking))
