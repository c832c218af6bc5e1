import numpy as np
import polars as pl
import pytest
from polars.testing import assert_frame_equal
from scipy.stats import ttest_rel

import rankwalk

PANEL = rankwalk.simulate_panel(items=40, experts=12, length=20, topics=10, spoiled=0.3)


def test_a_real_gain_is_called_better_with_the_paired_t_interval():
    found = rankwalk.backtest(PANEL.table, PANEL.truth)
    best = found.summary.row(0, named=True)
    assert (best["method"], best["verdict"], best["cases"]) == ("luce", "better", 10)
    luce, mean = (found.by_topic.filter(method=name)["spearman"] for name in ("luce", "mean"))
    low, high = ttest_rel(luce, mean).confidence_interval()
    assert (best["gain_low"], best["gain_high"]) == pytest.approx((low, high))


def test_its_consensus_is_that_of_combine():
    found = rankwalk.backtest(PANEL.table, PANEL.truth, methods=[])
    expected = rankwalk.combine(PANEL.table, truth=PANEL.truth)
    assert_frame_equal(found.consensus.ranking, expected.ranking)
    assert set(found.summary["method"]) - {"percentile"} == {"luce", "luce, given weights", "mean"}


def test_one_topic_proves_nothing():
    summary = rankwalk.backtest(PANEL.table.filter(topic="topic1"), PANEL.truth).summary
    assert summary["gain_low"].is_null().all()
    assert set(summary["verdict"]) == {"unclear", "baseline"}


def test_without_a_truth_lists_are_held_out():
    table = rankwalk.simulate_panel(coverage="tier", noise=0.3).table
    found = rankwalk.backtest(table, methods=["rrf"])
    verdicts = dict(found.summary["method", "verdict"].rows())
    assert (verdicts["luce"], verdicts["rrf"]) == ("better", "worse")
    assert "did not see" in found.notes[0]


def test_a_held_out_list_never_predicts_itself():
    table = rankwalk.simulate_panel(items=100, experts=10, length=200, noise=1000).table
    assert rankwalk.backtest(table, methods=[]).summary["spearman"].abs().max() < 0.12


def test_topics_that_share_a_truth_are_one_piece_of_evidence():
    topics = PANEL.truth.select("topic").unique()
    same = topics.join(PANEL.truth.filter(topic="topic1").drop("topic"), how="cross")
    found = rankwalk.backtest(PANEL.table, same, methods=[])
    assert "10 topics share their outcome" in found.notes[0]
    assert found.summary["gain_low"].is_null().all()


def test_a_truth_of_other_items_is_refused():
    with pytest.raises(rankwalk.InputError, match="spells topics and items"):
        rankwalk.backtest(PANEL.table, PANEL.truth.with_columns(pl.col("item") + " Inc"))


def test_the_baseline_is_the_better_of_two_plain_averages():
    """`mean` takes a list of one item as a vote for last place."""
    best = PANEL.truth.filter(pl.col("value").rank(descending=True).over("topic") <= 10)
    singles = best.select("topic", "item", expert=pl.format("fan of {}", "item"), rank=1.0)
    table = pl.concat([PANEL.table.select(singles.columns), singles])
    summary = rankwalk.backtest(table, PANEL.truth, methods=[], unlisted="ignore").summary
    assert summary.filter(verdict="baseline")["method"].item() == "percentile"
    assert summary.filter(method="mean")["gain"].item() < 0


def test_the_baseline_of_scores_on_one_scale_is_their_plain_mean():
    rng = np.random.default_rng(0)
    table = PANEL.table.join(PANEL.truth, ["topic", "item"]).select(
        "topic", "expert", "item", "value"
    )
    table = table.with_columns(score=table["value"] + rng.normal(size=table.height)).drop("value")
    found = rankwalk.backtest(table, PANEL.truth, methods=["percentile"]).summary
    plain = (
        table.group_by("topic", "item").agg(pl.mean("score")).join(PANEL.truth, ["topic", "item"])
    )
    rho = plain.group_by("topic").agg(pl.corr("score", "value", method="spearman"))["score"].mean()
    assert found.filter(verdict="baseline")["method", "spearman"].row(0) == (
        "mean",
        pytest.approx(rho),
    )


def test_a_judge_of_pairs_is_held_out_whole_and_is_one_observation():
    rng = np.random.default_rng(0)
    one, other = np.sort([rng.choice(12, 2, replace=False) for _ in range(600)]).T
    pairs = pl.DataFrame({"expert": np.arange(600) % 6, "winner": one, "loser": other})
    row = rankwalk.backtest(pairs, methods=[]).summary.filter(method="luce").row(0, named=True)
    assert (row["cases"], row["spread"]) == (600, None)
    assert row["spearman"] > 0.95


def test_spread_and_turnover_overall_and_by_group():
    orders = {"w1": "ABCDEFGH", "w2": "AEBCDFGH"}
    lists = {topic: {"ada": list(order), "bo": list(order)} for topic, order in orders.items()}
    values = {"w1": [8, 7, 6, 5, 4, 3, 2, 1], "w2": [9, 1, 2, 3, 7, 5, 4, 0]}
    rows = [
        (t, item, v) for t, own in values.items() for item, v in zip("ABCDEFGH", own, strict=True)
    ]
    truth = pl.DataFrame(rows, ["topic", "item", "value"], orient="row")
    groups = dict(zip("ABCDEFGH", "xxxxyyyy", strict=True))
    found = rankwalk.backtest(lists, truth, methods=[], top=2, groups=groups)
    assert found.summary.filter(method="luce")["spread", "turnover"].row(0) == (6, 0.5)
    by_group = found.by_group.filter(method="luce")["group", "spread", "turnover"]
    assert by_group.rows() == [("x", 2.25, 0), ("y", 3, 0)]
