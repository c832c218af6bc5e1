import numpy as np
import polars as pl
import pytest
from panels import merged, typed

import rankwalk
from rankwalk.evaluation.metrics import measure


def weights(table, **settings):
    return dict(rankwalk.combine(table, **settings).experts["expert", "weight"].rows())


def error(panel, **settings):
    ranking = rankwalk.combine(panel.table, **settings).ranking
    return 1 - measure(ranking, panel.truth)["spearman"].mean()


def with_copies(table, of, copies):
    own = table.filter(expert=of)
    return pl.concat([table, *(own.with_columns(expert=pl.lit(f"copy{n}")) for n in range(copies))])


def test_careless_and_contrary_experts_fade():
    panel = rankwalk.simulate_panel(spoiled=0.3, noise=0.5)
    experts = rankwalk.combine(panel.table).experts.join(panel.experts, "expert")
    weight = dict(experts.group_by("kind").agg(pl.mean("weight")).rows())
    assert weight["contrary"] < 0.05
    assert weight["random"] < 0.1 * weight["honest"]


@pytest.mark.parametrize("method", ["luce", "mean", "walk"])
def test_learning_beats_the_given_weights_on_a_spoiled_panel(method):
    panel = rankwalk.simulate_panel(spoiled=0.3, topics=3)
    learned, given = (error(panel, method=method, weights=how) for how in ("learned", "given"))
    assert learned < 0.6 * given


@pytest.mark.parametrize("coverage", ["even", "tier", "popularity"])
def test_the_default_beats_the_plain_average(coverage):
    panel = rankwalk.simulate_panel(coverage=coverage, topics=4)
    assert error(panel) < 0.9 * error(panel, method="mean")


@pytest.mark.parametrize(
    "text",
    ["A>B>C>D>E>F; F>A>E>B>D>C", "A>B>C; C>B>A; A>C>B; A>B; B>C", "A>B>C>D; E>F>G>H; I>J>K>L"],
)
def test_with_few_short_or_unrelated_lists_the_confidence_stands(text):
    table = typed(text, [0.9, 0.3, 0.1, 0.5, 0.2])
    assert weights(table) == pytest.approx(weights(table, weights="given"))


def test_the_classic_methods_keep_the_given_weights():
    table = rankwalk.simulate_panel(spoiled=0.3).table
    assert weights(table, method="mean") == weights(table, weights="given")


@pytest.mark.parametrize("original", ["expert1", "expert2"])
def test_ten_copies_gain_no_more_than_their_number(original):
    table = rankwalk.simulate_panel(items=40, experts=8, length=60).table.drop("confidence")
    alone, copied = weights(table), weights(with_copies(table, original, 9))
    assert 10 * copied[original] / sum(copied.values()) <= 10 / 17 + 1e-9
    others = [expert for expert in alone if expert != original]
    assert all(copied[expert] > 0.25 * alone[expert] for expert in others)


def test_a_large_majority_is_not_outvoted_by_a_few_who_differ():
    table = typed("A>B>C>D>E; E>D>C>B>A; E>D>C>A>B; D>E>C>B>A")
    ranking = rankwalk.combine(with_copies(table, "e0", 99)).ranking
    assert ranking["item"].to_list() == list("ABCDE")


def test_the_weights_shown_give_the_ranking_shown():
    table = rankwalk.simulate_panel(spoiled=0.3).table
    learned = rankwalk.combine(table)
    stated = learned.experts.select("expert", confidence=pl.col("weight") / pl.max("weight"))
    again = rankwalk.combine(table.drop("confidence").join(stated, "expert"), weights="given")
    assert again.ranking["item"].to_list() == learned.ranking["item"].to_list()


@pytest.mark.parametrize("original", ["expert1", "expert2"])
def test_copies_with_a_swap_each_do_not_take_over(original):
    table = rankwalk.simulate_panel(items=40, experts=8, length=60).table.drop("confidence")
    own = table.filter(expert=original)
    swapped = (
        own.with_columns(pl.col("rank").replace({n: n + 1, n + 1: n}), expert=pl.lit(f"copy{n}"))
        for n in range(1, 36, 4)
    )
    found = weights(pl.concat([table, *swapped]))
    copies = sum(w for expert, w in found.items() if expert == original or "copy" in expert)
    assert copies / sum(found.values()) <= 10 / 17 + 0.02


def planted(seed, items, honest, copies):
    """Honest lists, and jittered copies of one more that puts the middle item first."""
    rng = np.random.default_rng(seed)
    quality = -np.sort(rng.normal(size=items))
    *lists, model = np.argsort(rng.normal(size=(honest + 1, items)) - quality)
    model = model[model != items // 2]
    for jitter in rng.normal(size=(copies, items - 1)):
        lists.append([items // 2, *model[np.argsort(np.arange(items - 1) + jitter)]])
    return typed(";".join(">".join(map(str, ranked)) for ranked in lists), topic=str(seed))


@pytest.mark.parametrize(("items", "honest", "copies"), [(15, 10, 3), (20, 12, 4), (40, 30, 10)])
def test_a_quarter_of_the_panel_seldom_plants_a_winner(items, honest, copies):
    result = merged(pl.concat(planted(seed, items, honest, copies) for seed in range(40)))
    assert result.ranking.filter(rank=1, item=str(items // 2)).height <= 4
    assert result.experts["weight"].max() <= 2 + 1e-9


def test_counted_ballots_are_votes():
    table = typed("A>B>C>D>E>F; A>B>C>D>F>E; B>A>C>D>E>F; A>C>B>D>E>F; F>E>D>C>B>A")
    table = table.with_columns(count=pl.when(expert="e4").then(7).otherwise(3))
    assert list(weights(table).values()) == [3, 3, 3, 3, 7]
    assert weights(table, weights="learned")["e4"] < 3


def test_unrelated_top_k_lists_do_not_look_contrary():
    """Each names what the others leave last, which is no disagreement: nobody named the rest."""
    table = rankwalk.simulate_panel(items=3000, experts=4, length=300, coverage="top", noise=2.5)
    found = weights(table.table.drop("confidence"))
    assert min(found.values()) > 0.1


def test_one_experts_find_does_not_beat_a_panels_favourite():
    table = rankwalk.simulate_panel(items=20, experts=30, length=20, noise=0.7).table
    find = table.head(1).with_columns(item=pl.lit("find"), rank=0.0)
    ranking = rankwalk.combine(pl.concat([table, find])).ranking
    assert 1 < ranking.filter(item="find")["rank"].item() < 10
