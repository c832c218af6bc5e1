import polars as pl
import pytest
from numpy.testing import assert_allclose
from panels import by_item, judged, merged, spearman

import rankwalk


def ranks(text):
    return dict(merged(judged(text)).ranking["item", "rank"].rows())


def test_a_judge_is_one_expert():
    result = merged(judged("ann: A>B; ann: A>C; ann: B>C; bob: B>C; bob: C>D; bob: A>D"))
    assert result.ranking["item", "experts"].rows() == [("A", 2), ("B", 2), ("C", 2), ("D", 1)]
    assert result.experts["expert", "items", "lists", "agreement"].rows() == [
        ("ann", 3, 3, 1), ("bob", 4, 3, 1),
    ]  # fmt: skip


def test_a_draw_is_half_a_win_each():
    drawn, split = (
        judged(text) for text in ("A>B; A>C; B=C; B=C; A=B; A=B", "A>B; A>C; B>C; C>B; A>B; B>A")
    )
    assert_allclose(by_item(merged(drawn).ranking), by_item(merged(split).ranking), atol=1e-8)
    assert ranks("Alpha>Beta; Beta=Gamma; Alpha>Gamma") == {"Alpha": 1, "Beta": 2, "Gamma": 2}


def test_many_draws_outweigh_a_few_wins():
    games = {"X>O": 70, "O>X": 30, "Y>O": 4, "O>Y": 1, "Y=O": 95}
    found = ranks(";".join(f"arena: {game}" for game, times in games.items() for _ in range(times)))
    assert found == {"X": 1, "Y": 2, "O": 3}


def test_spoiled_judges_cost_half_as_much_as_in_plain_bradley_terry():
    panel = rankwalk.simulate_panel(
        evidence="pairs", items=60, experts=30, length=60, spoiled=0.3, skill_range=1, topics=6
    )
    table = panel.table.with_columns(confidence=1.0)
    learned, plain = merged(table), merged(table, weights="given", pull=0.1)
    errors = [1 - spearman(result.ranking, panel.truth) for result in (learned, plain)]
    assert errors[0] < errors[1] / 2


def test_a_judge_who_sends_most_of_the_pairs_does_not_take_over():
    honest = [f"judge{n}: {pair}" for n in range(6) for pair in ("A>B", "B>C", "C>D", "A>C", "B>D")]
    busy = [f"busy: {pair}" for pair in ("D>A", "D>B", "D>C", "C>A")] * 100
    assert ranks(";".join(honest + busy))["A"] < ranks(";".join(honest + busy))["D"]
    assert merged(judged(";".join(honest + busy)), weights="given").ranking["item"][0] == "D"


@pytest.mark.parametrize("method", ["luce", "plackett_luce"])
def test_merging_equal_pairs_changes_nothing(method, monkeypatch):
    table = rankwalk.simulate_panel(evidence="pairs", items=8, experts=9, length=60, topics=2).table
    table = table.with_columns(rank=pl.when(pl.col("list") % 5 == 0).then(1.0).otherwise("rank"))
    found = by_item(merged(table, method=method).ranking)
    monkeypatch.setattr("rankwalk.methods.luce.merge_equal_pairs", lambda *given: given)
    assert_allclose(found, by_item(merged(table, method=method).ranking), atol=1e-8)


def test_pairs_of_neighbours_are_not_folded_together():
    panel = rankwalk.simulate_panel(
        evidence="pairs", coverage="tier", items=100, experts=20, length=40, noise=0.1, topics=3
    )
    assert spearman(merged(panel.table).ranking, panel.truth) > 0.97
