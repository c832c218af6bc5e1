"""Features inform the consensus."""

import numpy as np
import polars as pl
import pytest
from polars.testing import assert_frame_equal

import rankwalk
from rankwalk.evaluation.features import importance
from rankwalk.evaluation.metrics import measure
from rankwalk.request import Request

PANEL = rankwalk.simulate_panel(items=200, experts=40, length=12, topics=8, skill_range=1, seed=5)


def features(explained, shape=lambda values: values, panel=PANEL):
    """Two features that together explain a share of the truth's variance, and three of noise."""
    rng, value = np.random.default_rng(0), panel.truth["value"].to_numpy()
    signal = np.sqrt(explained) * value + np.sqrt(1 - explained) * rng.normal(size=len(value))
    other = rng.normal(size=len(value))
    columns = {"good": signal + other, "bad": other - signal}
    columns |= {f"noise{n}": rng.normal(size=len(value)) for n in range(3)}
    return panel.truth.drop("value").with_columns(**{k: shape(v) for k, v in columns.items()})


def accuracy(**settings):
    return measure(rankwalk.combine(PANEL.table, **settings).ranking, PANEL.truth)[
        "spearman"
    ].mean()


def test_features_that_explain_half_the_variance_help_whatever_their_shape():
    assert accuracy(features=features(0.5)) > accuracy() + 0.04
    assert accuracy(features=features(0.5, lambda v: np.exp(3 * v))) == accuracy(
        features=features(0.5)
    )


def test_features_of_noise_cost_next_to_nothing():
    assert accuracy(features=features(0)) > accuracy() - 0.005


def test_importance_finds_the_features_that_matter_and_their_direction():
    found = importance(Request.of(PANEL.table, features=features(0.5)).prepared().table)
    found = found.group_by("feature").agg(pl.mean("share", "direction")).sort("share").tail(2)
    assert dict(found["feature", "direction"].rows()) == {"good": 1, "bad": -1}
    assert found["share"].sum() > 0.9


def with_true_ranks(ranking):
    true = pl.col("value").rank(descending=True).over("topic")
    both = ranking.join(PANEL.truth, ["topic", "item"]).with_columns(true=true)
    return both.with_columns(holds=pl.col("true").is_between("rank_low", "rank_high"))


def test_intervals_still_hold():
    found = rankwalk.combine(PANEL.table, features=features(0.5), intervals=True).ranking
    assert 0.85 < with_true_ranks(found)["holds"].mean() < 0.96


def test_unranked_items_are_placed_on_request_with_wide_intervals():
    assert rankwalk.combine(PANEL.table, features=features(0.5)).ranking["experts"].min() == 1
    found = with_true_ranks(
        rankwalk.combine(PANEL.table, features=features(0.5), unranked=True).ranking
    )
    new, ranked = found.filter(experts=0), found.filter(pl.col("experts") > 0)
    assert found.height == PANEL.truth.height
    assert new.select(pl.corr("rank", "true")).item() > 0.5
    assert (new["rank_high"] - new["rank_low"]).mean() > (
        ranked["rank_high"] - ranked["rank_low"]
    ).mean()
    assert min(new["holds"].mean(), ranked["holds"].mean()) > 0.83


def test_nothing_from_a_later_topic_is_used():
    def changed(table, column):
        is_later = pl.col("topic") > "topic4" if column == "good" else pl.col("topic") >= "topic4"
        return table.with_columns(pl.when(is_later).then(-pl.col(column)).otherwise(column))

    def fourth(truth, known):
        return rankwalk.combine(PANEL.table, truth=truth, features=known).ranking.filter(
            topic="topic4"
        )

    known = features(0.5)
    expected = fourth(PANEL.truth, known)
    assert_frame_equal(fourth(changed(PANEL.truth, "value"), changed(known, "good")), expected)


def test_earlier_outcomes_teach_what_a_few_lists_cannot():
    panel = rankwalk.simulate_panel(items=30, experts=3, length=8, topics=30, noise=2)
    found = [
        measure(
            rankwalk.combine(panel.table, truth=truth, features=features(0.5, panel=panel)).ranking,
            panel.truth,
        )
        for truth in (None, panel.truth)
    ]
    assert found[1]["spearman"].mean() > found[0]["spearman"].mean() + 0.05


@pytest.mark.parametrize("truth", [PANEL.truth, None], ids=["truth", "held out"])
def test_the_backtest_says_whether_they_helped(truth):
    summary = rankwalk.backtest(PANEL.table, truth, features=features(0.5), methods=[]).summary
    scores = dict(summary["method", "spearman"].rows())
    assert scores["luce"] > scores["luce, no features"] + 0.02


def test_a_file_is_matched_by_its_values_and_in_any_case(tmp_path):
    known, lists = features(0.5).filter(topic="topic1"), PANEL.table.filter(topic="topic1")
    saved = known.select(
        pl.col("item").str.to_uppercase().alias("Ticker"),
        pl.lit("x").alias("Sector"),
        "good",
        "bad",
    )
    saved.write_csv(tmp_path / "features.csv", separator=";")
    expected = rankwalk.combine(lists, features=known["item", "good", "bad"]).ranking
    assert_frame_equal(
        rankwalk.combine(lists, features=tmp_path / "features.csv").ranking, expected
    )


@pytest.mark.parametrize(
    ("table", "settings", "cause"),
    [
        ({"name": ["X"], "size": [1]}, {}, "no column holds the ranked items"),
        ({"item": ["A", "A"], "size": [1, 2]}, {}, "'A' has several rows"),
        ({"item": ["A"], "colour": ["red"]}, {}, "no column of numbers"),
        ({"item": ["A"], "size": [1]}, {"method": "borda"}, "need `luce`"),
    ],
)
def test_features_that_cannot_be_used_are_refused(table, settings, cause):
    with pytest.raises(rankwalk.InputError, match=cause):
        rankwalk.combine({"ada": ["A", "B"]}, features=pl.DataFrame(table), **settings)


@pytest.mark.parametrize(
    "size", [[1.0, 1.0, 1.0], [None, None, None], [np.inf, 0.0, np.nan], [3.0, 2.0, 1.0]]
)
@pytest.mark.parametrize("lists", [{"ada": list("AB")}, {"ada": list("AB"), "bo": list("AB")}])
def test_a_tiny_topic_takes_any_feature(lists, size):
    known = pl.DataFrame({"topic": "w1", "item": list("ABC"), "size": pl.Series(size, dtype=float)})
    ranking = rankwalk.combine(lists, features=known, unranked=True).ranking
    assert ranking["score"].is_finite().all()
    assert ranking.filter(pl.col("experts") > 0)["item"].to_list() == ["A", "B"]
    assert ranking.height == 3
