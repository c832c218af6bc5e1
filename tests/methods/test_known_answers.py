from pathlib import Path

import polars as pl
import pytest
from panels import merged, order, typed
from scipy.stats import spearmanr

import rankwalk
from rankwalk.options import METHOD_NAMES

CITIES = Path(__file__).parents[2] / "data/example/inbox/warmest-cities"
WARMEST_FIRST = (
    "Kuwait, Cairo, Bucharest, Rome, Singapore, Paris, Hong Kong, Prague, Oslo, Lima, "
    "Mexico City, Vancouver, Buenos Aires, Perth, Canberra"
)
VISITS = {
    "Oslo": 0.01297050, "Mexico City": 0.01389687, "Paris": 0.01628604, "Singapore": 0.01825874,
    "Kuwait": 0.01997943, "Hong Kong": 0.02085692, "Lima": 0.02683988, "Prague": 0.03227453,
    "Rome": 0.04495443, "Vancouver": 0.05272936, "Canberra": 0.09724332, "Bucharest": 0.11529992,
    "Cairo": 0.14518984, "Buenos Aires": 0.18874331, "Perth": 0.19447691,
}  # fmt: skip


def test_the_walk_over_fifteen_cities():
    ranking = rankwalk.combine(CITIES, "walk").ranking
    assert ranking["item"].to_list() == list(VISITS)
    assert ranking["stationary"].to_list() == pytest.approx(list(VISITS.values()), abs=1e-8)


@pytest.mark.parametrize(("method", "spearman"), [("walk", 0.2321), ("mean", 0.3857)])
def test_the_cities_against_their_truth(method, spearman):
    ranking = rankwalk.combine(CITIES, method).ranking
    true = [WARMEST_FIRST.split(", ").index(city) for city in ranking["item"]]
    assert spearmanr(ranking["rank"], true)[0] == pytest.approx(spearman, abs=5e-5)


def test_plackett_luce_without_the_pull_gives_the_nascar_worths(shared):
    reference = pl.read_csv(shared / "data/nascar2002/reference_plackett_luce.csv")
    drivers, worths = reference["item"], reference["worth"]
    races = pl.read_parquet(shared / "data/nascar2002/rankings.parquet")
    kept = races.filter(pl.col("item").is_in(drivers.cast(pl.String).implode()))
    found = dict(
        rankwalk.combine(kept, "plackett_luce", pull=0).ranking["item", "stationary"].rows()
    )
    assert [found[str(name)] for name in drivers] == pytest.approx(worths.to_list(), abs=5e-5)
    with pytest.raises(rankwalk.ConvergenceError, match="no finite answer"):
        rankwalk.combine(races, "plackett_luce", pull=0)


@pytest.mark.parametrize(
    ("table", "expected"),
    [
        (typed("A>B; B>C; C>D"), "A>B>C>D"),
        (typed("A>B>C>D; A>B>C>D; A>B>C>D"), "A>B>C>D"),
        (typed("A>B; B>A", [0.01, 0.99]), "B>A"),
        (typed("A=B>C"), "A=B>C"),
        (typed("B=A>C"), "A=B>C"),
        (typed("A>B; A>B; A>B; C>A>B"), "C>A>B"),
        (typed("A>B; A>B; A>B; C>A>B", last=(0, 1, 2)), "A>B>C"),
        (typed("C>A>B"), "C>A>B"),
        (typed("A"), "A"),
        (typed("A>B; B>A", [1.0, 0.0]), "A>B"),
    ],
)
def test_small_cases(table, expected):
    assert order(table) == expected
    assert rankwalk.combine(table).ranking["score"].is_finite().all()


@pytest.mark.parametrize("method", ["walk", "mc1", "mc2", "mc3", "mc4", "kemeny", "plackett_luce"])
def test_the_chains_follow_a_path(method):
    assert order(typed("A>B; B>C; C>D"), method) == "A>B>C>D"


@pytest.mark.parametrize("method", METHOD_NAMES)
def test_rounding_picks_no_winner(method):
    assert order(typed("A>B; A>B; B>A", [0.1, 0.2, 0.3]), method, "given") == "A=B"


def test_ranks_skip_after_a_tie():
    assert rankwalk.combine(typed("A>B=C>D")).ranking["rank"].to_list() == [1, 2, 2, 4]


def test_groups_that_were_never_compared_are_named():
    result = rankwalk.combine(typed("A>B; C>D"))
    assert "2 groups that were never compared" in result.notes[0]
    assert dict(result.ranking["item", "group"].rows()) == {"A": 1, "B": 1, "C": 2, "D": 2}


def test_an_expert_may_skip_a_topic():
    table = pl.concat([typed("A>B; A>B", topic="week 10"), typed("B>A", topic="week 9")])
    assert rankwalk.combine(table).ranking["topic", "item"].rows() == [
        ("week 9", "B"), ("week 9", "A"), ("week 10", "A"), ("week 10", "B"),
    ]  # fmt: skip


def test_a_list_that_is_switched_off_is_shown_without_weight():
    result = rankwalk.combine(typed("A>B; C>A", [0.5, 0.0]))
    assert result.experts["weight"].to_list() == [1, 0]
    assert result.ranking["item"].to_list() == ["A", "B"]
    with pytest.raises(rankwalk.InputError, match="confidence of 0"):
        rankwalk.combine(typed("A>B", [0.0]))


@pytest.mark.parametrize("text", ["A; B>C; A=B=C", "A; B>C"])
def test_a_list_without_an_order_links_no_groups(text):
    assert merged(typed(text)).topics["groups"][0] == 2


def test_a_list_that_never_contradicts_the_consensus_agrees_in_full():
    table = typed("A>B>C>D>E>F; A>B>C>D>E>F; A>B; A>E>F; A=B>C=D; F>C>A", last=[2])
    assert merged(table, weights="given").experts["agreement"].to_list() == [1, 1, 1, 1, 1, -1]


@pytest.mark.parametrize("items", [3, 40])
def test_the_pull_draws_an_item_toward_its_prior(items):
    names = [f"i{number:02}" for number in range(items)]
    table = typed(">".join(names) + ";" + ">".join(names[::-1]))
    is_liked = pl.col("item") == "i01"
    table = table.with_columns(prior=pl.when(is_liked).then(2.0))

    def score(firmness):
        firm = table.with_columns(prior_weight=pl.when(is_liked).then(firmness))
        return merged(firm).ranking.filter(is_liked)["score"].item()

    assert 0 < score(1.0) < score(10.0) < score(1e6) == pytest.approx(2, abs=1e-2)
