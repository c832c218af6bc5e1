"""What must never change a result."""

import polars as pl
import pytest
from hypothesis import given, settings
from numpy.testing import assert_allclose, assert_array_equal
from panels import by_item, merged, mixed_panels, padded, panels
from polars.testing import assert_frame_equal

import rankwalk
from rankwalk.methods import Consensus
from rankwalk.options import METHOD_NAMES

quick = settings(max_examples=10)


def ranking(table, method):
    return rankwalk.combine(table, method).ranking


@pytest.mark.parametrize("method", METHOD_NAMES)
@quick
@given(table=panels())
def test_row_order_and_names(method, table):
    first = ranking(table, method)
    assert_frame_equal(ranking(table.reverse(), method), first, check_exact=True)
    if "names chose" in "".join(rankwalk.combine(table, method).notes):
        return
    other_order = {f"{kind}{n}": f"{kind}{9 - n}" for kind in "ie" for n in range(10)}
    renamed = ranking(table.with_columns(pl.col("item", "expert").replace(other_order)), method)
    renamed = renamed.with_columns(pl.col("item").replace(other_order))
    assert_array_equal(by_item(renamed, "rank"), by_item(first, "rank"))


@pytest.mark.parametrize("method", METHOD_NAMES)
@quick
@given(one=panels(topic="a"), two=panels(topic="b"))
def test_the_other_topics_of_a_batch(method, one, two):
    apart = pl.concat([ranking(one, method), ranking(two, method)])
    assert_frame_equal(ranking(pl.concat([one, two]), method), apart, check_exact=True)


@pytest.mark.parametrize("method", sorted(set(METHOD_NAMES) - {"rrf", "combsum", "combmnz"}))
@quick
@given(table=panels())
def test_writing_out_what_a_top_k_list_leaves_last(method, table):
    short, full = (rankwalk.combine(t, method, "given").ranking for t in (table, padded(table)))
    assert_allclose(by_item(short), by_item(full), atol=1e-7)


@settings(max_examples=30)
@given(one=mixed_panels(topic="a"), two=mixed_panels(topic="b"))
def test_row_order_and_batch_with_scores_and_several_lists(one, two):
    together = merged(pl.concat([one, two]).reverse(), intervals=True)
    apart = Consensus.concat(merged(table, intervals=True) for table in (one, two))
    assert together.ranking["score"].is_finite().all()
    for name in ("ranking", "experts", "topics"):
        assert_frame_equal(getattr(together, name), getattr(apart, name), check_exact=True)


def test_the_batch_of_panels_of_every_kind():
    kinds = [
        {"coverage": "top"},
        {"coverage": "tier", "length": 5},
        {"evidence": "scores", "harshness": 1},
        {"evidence": "pairs", "items": 5},
        {"items": 6, "experts": 2},
    ]
    tables = [
        rankwalk.simulate_panel(
            **{"items": 40, "experts": 12, "length": 15} | kind
        ).table.with_columns(topic=pl.lit(f"t{number}"))
        for number, kind in enumerate(kinds)
    ]
    table = pl.concat(tables, how="diagonal").with_columns(pl.col("list").fill_null(0))
    apart = Consensus.concat(merged(table, intervals=True) for table in tables)
    assert_frame_equal(merged(table, intervals=True).ranking, apart.ranking, check_exact=True)


@given(table=panels())
def test_the_dense_or_the_sparse_solver(table):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("rankwalk.chain.dense.MOST_CELLS", 0)
        sparse = merged(table).ranking
    assert_allclose(by_item(merged(table).ranking), by_item(sparse), atol=1e-6)


@given(panels())
def test_the_scale_of_confidences_and_of_ranks(table):
    scaled = table.with_columns(pl.col("confidence") / 4, pl.col("rank") ** 2 / 7)
    assert_allclose(by_item(ranking(scaled, "luce")), by_item(ranking(table, "luce")), atol=1e-7)


@quick
@given(panels())
def test_a_count_in_place_of_copies(table):
    copies = table.with_columns(copy=pl.int_ranges("count")).explode("copy")
    copies = copies.with_columns(expert=pl.format("{}-{}", "expert", "copy"), count=1).drop("copy")
    apart, counted = (rankwalk.combine(t, weights="given").ranking for t in (copies, table))
    assert_allclose(by_item(apart), by_item(counted), atol=1e-6)


@pytest.mark.parametrize("method", ["luce", "walk"])
def test_working_on_several_cores(method, monkeypatch):
    table = rankwalk.simulate_panel(coverage="top").table
    monkeypatch.setattr("rankwalk.chain.lists.PART", 100)
    on_one = ranking(table, method)
    monkeypatch.setattr("rankwalk.chain.lists._WAVE", 5)
    assert_frame_equal(ranking(table, method), on_one, check_exact=True)
