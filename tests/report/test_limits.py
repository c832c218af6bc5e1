"""Large input gets a report of its top, which says what it left out."""

import polars as pl
import pytest
from polars.testing import assert_frame_equal
from report.pages import data_of

import rankwalk
from rankwalk.report import limits
from rankwalk.report.limits import Limit


@pytest.fixture
def made(tmp_path):
    def data(source, **settings):
        rankwalk.write_report(source, tmp_path / "report.html", **settings)
        return data_of(tmp_path / "report.html")

    return data


def test_costly_parts_cover_the_latest_topics(made, monkeypatch):
    panel = rankwalk.simulate_panel(items=8, experts=4, length=8, topics=9)
    for name, topics in {"SHOWN": 6, "SIMILARITY": 3, "WHAT_IF": 2, "BACKTEST": 4}.items():
        monkeypatch.setattr(limits, name, Limit(topics, 10**6))
    data = made(panel.table, truth=panel.truth)
    assert [topic["topic"] for topic in data["topics"]] == [f"topic{n}" for n in range(4, 10)]
    assert data["all_topics"] == 9
    assert [topic["compared"] for topic in data["topics"]] == [False] * 3 + [True] * 3
    assert list(map(len, data["tables"]["influence"]["rows"])) == [0, 0, 0, 0, 4, 4]
    assert data["backtest"][0]["cases"] == 4 and "last 4 of 9" in data["backtest_notes"][0]
    chosen = made(panel.table, only=["topic1"])
    assert list(map(len, chosen["tables"]["influence"]["rows"])) == [4]


@pytest.mark.slow
@pytest.mark.parametrize("shape", [(600, 6, 400), (8, 400, 6)])
def test_one_large_topic_is_tested_on_a_sample_and_without_influence(made, monkeypatch, shape):
    monkeypatch.setattr(limits, "BACKTEST_WITHOUT_TRUTH", Limit(10, 600))
    monkeypatch.setattr(limits, "WHAT_IF_OF_ONE", 1000)
    items, experts, length = shape
    data = made(rankwalk.simulate_panel(items=items, experts=experts, length=length).table)
    assert "sample" in data["backtest_notes"][0] and data["backtest"][0]["spearman"] > 0.3
    assert data["backtest"][0]["cases"] < 200 and data["tables"]["influence"]["rows"] == [[]]


@pytest.mark.slow
def test_many_topics_share_the_room(made):
    data = made(rankwalk.simulate_panel(items=90, experts=2, length=120, topics=400).table)
    shown = list(map(len, data["tables"]["ranking"]["rows"]))
    assert shown == [50] * 397 + [90] * 3


def test_an_unknown_topic_is_named(made):
    with pytest.raises(rankwalk.InputError, match="week 99"):
        made({"ada": ["A", "B"]}, only=["week 99"])


@pytest.mark.parametrize("length", [20, 150])
def test_similarity_is_the_same_for_sparse_and_dense_panels(length):
    table = rankwalk.simulate_panel(items=400, experts=40, length=length).table
    both = table.join(table, "item").filter(pl.col("expert") < pl.col("expert_right"))
    pairs = both.group_by("expert", other="expert_right")
    expected = pairs.agg(shared=pl.len(), correlation=pl.corr("rank", "rank_right"))
    found = rankwalk.similarity(table).select(expected.columns)
    expected = expected.filter(pl.col("shared") >= 3)
    assert found.height > 10
    assert_frame_equal(found, expected, check_row_order=False, check_dtypes=False)
