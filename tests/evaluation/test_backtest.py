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
    assert set(found.summary["method"]) == {"luce", "luce, given weights", "mean"}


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
    assert "set `truth_delay` to 9" in found.notes[0]
    assert found.summary["gain_low"].is_null().all()


def test_a_truth_of_other_items_is_refused():
    with pytest.raises(rankwalk.InputError, match="spells topics and items"):
        rankwalk.backtest(PANEL.table, PANEL.truth.with_columns(pl.col("item") + " Inc"))
