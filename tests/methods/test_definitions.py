"""The factored methods against their definitions."""

import naive
import numpy as np
import polars as pl
import pytest
from hypothesis import given
from numpy.testing import assert_allclose
from panels import by_item, panels

import rankwalk
from rankwalk.options import Options


@pytest.mark.parametrize("method", ["walk", "mc1", "mc2", "mc3", "mc4"])
@given(table=panels())
def test_a_chain_equals_its_dense_solve(method, table):
    found = by_item(rankwalk.combine(table, method).ranking, "stationary")
    assert_allclose(found, getattr(naive, method)(table), rtol=1e-7)


@pytest.mark.parametrize("method", ["mean", "borda", "copeland", "rrf"])
@given(table=panels())
def test_a_count_equals_its_definition(method, table):
    found = by_item(rankwalk.combine(table, method).ranking)
    assert_allclose(found, getattr(naive, method)(table), atol=1e-9)


@pytest.mark.parametrize(("method", "column"), [("median", "score"), ("rra", "p_value")])
@given(table=panels())
def test_an_order_statistic_counts_each_person(method, column, table):
    table = table.with_columns(confidence=1.0)
    found = by_item(rankwalk.combine(table, method).ranking, column)
    assert_allclose(found, getattr(naive, method)(table), rtol=1e-8, atol=1e-300)


@pytest.mark.parametrize(("method", "signs"), [("luce", (1, -1)), ("plackett_luce", (1,))])
@given(table=panels())
def test_picks_balance_the_pull(method, signs, table):
    result = rankwalk.combine(table, method, "given")
    strength, lists = by_item(result.ranking), list(naive.lists_of(table))
    length = np.average([np.isfinite(p).sum() for _, p in lists], weights=[w for w, _ in lists])
    support = sum(weight * np.isfinite(place) for weight, place in lists)
    firmness = np.clip(support.mean() / np.maximum(support, 1) / 4, 1, 10)
    pulled = firmness * Options.pull / length * 3 * np.sinh(strength / 3)
    surplus = naive.surplus_of_picks(table, strength, signs)
    slack = min(surplus @ pulled / (pulled @ pulled + 1e-30), 1) if abs(pulled).max() > 1e-6 else 1
    assert slack > 0.99e-3
    assert_allclose(surplus, slack * pulled, atol=1e-6)
    worth = np.exp(strength)
    assert_allclose(by_item(result.ranking, "stationary"), worth / worth.sum(), rtol=1e-7)
    assert result.topics["residual"][0] <= 1e-10


@given(panels(items=6))
def test_exact_kemeny_is_the_best_of_all_orders(table):
    result = rankwalk.combine(table, "kemeny")
    score, margin = by_item(result.ranking), naive.margins(table)
    if (score == score.round()).all() and len(set(score)) == len(score):
        agreement = (margin * (score[:, None] > score)).sum()
        assert agreement == pytest.approx(naive.best_kemeny_agreement(table))
    assert "exact" in result.topics["note"][0]


def test_kemeny_beyond_exact_says_so_and_no_single_move_gains():
    table = rankwalk.simulate_panel(items=40, experts=9, length=30, noise=2).table
    result = rankwalk.combine(table, "kemeny")
    order = np.argsort(-by_item(result.ranking))
    margin = naive.margins(table)[order][:, order]
    assert "local search" in result.notes[0]
    assert np.triu(margin).cumsum(axis=1).min() > -1e-6
    assert np.tril(margin)[:, ::-1].cumsum(axis=1).max() < 1e-6


@given(panels())
def test_the_transition_matrix_holds_the_scaled_wins(table):
    matrix, items = rankwalk.transition_matrix(table)
    wins = naive.wins(table)
    assert items == sorted(set(table["item"]))
    assert_allclose(matrix.toarray(), naive.rows_to_one(wins) * wins.any(axis=1, keepdims=True))


def test_a_sampled_walk_visits_as_often_as_the_solved_one():
    table = rankwalk.simulate_panel(items=12, experts=6, length=7, noise=2).table
    steps = (0.95 * naive.rows_to_one(naive.wins(table)) + 0.05 / 12).cumsum(axis=1)
    rng, walkers = np.random.default_rng(0), np.zeros(20_000, dtype=int)
    for _ in range(150):
        walkers = (steps[walkers] < rng.random((len(walkers), 1))).sum(axis=1)
    solved = by_item(rankwalk.combine(table, "walk", restart=0.05).ranking, "stationary")
    error = np.bincount(walkers, minlength=12) / len(walkers) - solved
    assert (np.abs(error) < 4 * np.sqrt(solved * (1 - solved) / len(walkers))).all()


def test_a_panel_of_many_parts_equals_the_dense_solve():
    table = rankwalk.simulate_panel(items=300, experts=1200, length=250, noise=1.5).table
    table = table.with_columns(pl.col("rank") // 2)
    found = by_item(rankwalk.combine(table, "walk").ranking, "stationary")
    assert_allclose(found, naive.walk(table), rtol=1e-8)


@pytest.mark.parametrize(("coverage", "length"), [("top", 300), ("tier", 100), ("even", 2)])
def test_a_large_mc4_equals_its_dense_solve(coverage, length):
    experts = 600 if length == 2 else 12
    table = rankwalk.simulate_panel(
        items=700, experts=experts, length=length, coverage=coverage
    ).table
    found = rankwalk.combine(table, "mc4").ranking
    assert found.height > 500
    assert_allclose(by_item(found, "stationary"), naive.mc4(table), rtol=1e-7)
