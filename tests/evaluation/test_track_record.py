import polars as pl
import pytest
from panels import padded
from polars.testing import assert_frame_equal

import rankwalk
from rankwalk.evaluation.preparation import prepare
from rankwalk.evaluation.track_record import expert_records
from rankwalk.options import Options
from rankwalk.request import Request

PANEL = rankwalk.simulate_panel(items=30, experts=6, length=40, topics=12, seed=1)


def of_topic(truth, topic, table=PANEL.table, **settings):
    return rankwalk.combine(table, truth=truth, **settings).of_topics([topic])


def reversed_from(number):
    later = pl.col("topic").str.strip_prefix("topic").cast(int) >= number
    return PANEL.truth.with_columns(value=pl.when(later).then(-pl.col("value")).otherwise("value"))


@pytest.mark.parametrize("delay", [0, 2])
def test_only_outcomes_that_have_arrived_count(delay):
    def ranking(truth):
        return of_topic(truth, "topic10", truth_delay=delay).ranking

    assert_frame_equal(ranking(reversed_from(10 - delay)), ranking(PANEL.truth), check_exact=True)
    assert not ranking(reversed_from(9 - delay)).equals(ranking(PANEL.truth))


def test_the_first_topic_has_no_record():
    assert_frame_equal(of_topic(PANEL.truth, "topic1").ranking, of_topic(None, "topic1").ranking)


def test_given_weights_ignore_the_record():
    assert of_topic(PANEL.truth, "topic12", weights="given").experts["trust"].is_null().all()


def test_a_lone_expert_who_was_right_outweighs_a_wrong_majority():
    seer = PANEL.table.filter(expert="expert1").with_columns(expert=pl.lit("seer"))
    seer = seer.join(reversed_from(0), ["topic", "item"]).with_columns(rank=-pl.col("value"))
    table = pl.concat([PANEL.table, seer.drop("value")])
    experts = of_topic(reversed_from(0), "topic12", table).experts
    assert experts.sort("weight")["expert"][-1] == "seer"


def test_echoes_share_one_weight():
    best = PANEL.experts.sort("noise")["expert"][0]
    own = PANEL.table.filter(expert=best)
    table = pl.concat([PANEL.table, *(own.with_columns(expert=pl.lit(n)) for n in "abc")])

    def share(table, names):
        experts = of_topic(PANEL.truth, "topic12", table).experts
        return experts.filter(pl.col("expert").is_in(names))["trust"].sum() / experts["trust"].sum()

    assert share(table, [best, *"abc"]) < 1.5 * share(PANEL.table, [best])


def test_a_newcomer_starts_at_the_average():
    is_new = (pl.col("topic") == "topic12") & (pl.col("expert") == "expert1")
    table = PANEL.table.with_columns(expert=pl.when(is_new).then(pl.lit("new")).otherwise("expert"))
    experts = of_topic(PANEL.truth, "topic12", table).experts
    assert experts.filter(expert="new")["trust"].item() == 1
    assert experts["trust"].mean() == pytest.approx(1, abs=1e-5)


def test_records_follow_skill():
    records = expert_records(PANEL.table, PANEL.truth).join(PANEL.experts, "expert")
    assert records.select(pl.corr("spearman", "noise")).item() < -0.9


def test_dates_that_read_two_ways_are_refused():
    names = {"topic1": "01-02-2027", "topic2": "02-01-2027"}
    table, truth = (
        part.filter(pl.col("topic").is_in(list(names))).with_columns(pl.col("topic").replace(names))
        for part in (PANEL.table, PANEL.truth)
    )
    with pytest.raises(rankwalk.InputError, match="day first or month first"):
        rankwalk.combine(table, truth=truth)


def season(number):
    return (pl.col("topic").str.strip_prefix("topic").cast(int) - 1) // 4 == number


@pytest.mark.parametrize("restated", [pl.col("value"), pl.col("value").rank().over("topic")])
def test_a_topic_never_learns_from_an_outcome_that_it_shares(restated):
    weeks = PANEL.truth.filter(season(2)).select("topic").unique()
    final = weeks.join(PANEL.truth.filter(topic="topic12").drop("topic"), how="cross")
    final = final.sort("topic", "item").filter(pl.int_range(pl.len()) % 7 > 0)
    earlier = PANEL.truth.filter(~season(2))
    truth = pl.concat([earlier, final.with_columns(value=restated * 1.0)])
    assert_frame_equal(of_topic(truth, "topic12").experts, of_topic(earlier, "topic12").experts)
    assert of_topic(truth, "topic12").experts["trust"].is_not_null().all()


def test_only_the_lists_that_stood_earn_a_record():
    is_cheat = (pl.col("expert") == "expert1") & (pl.col("topic") != "topic12")
    rewritten = PANEL.table.join(PANEL.truth, ["topic", "item"])
    rewritten = rewritten.with_columns(
        rank=pl.when(is_cheat).then(-pl.col("value")).otherwise("rank")
    )

    def trust(table, **more):
        found = prepare(table, PANEL.truth, Options(), **more)
        return found.filter(topic="topic12", expert="expert1")["trust"][0]

    assert trust(rewritten.drop("value"), stood=PANEL.table) == trust(PANEL.table)
    assert trust(rewritten.drop("value")) > 2 * trust(PANEL.table)


def pickers():
    """Two full lists; one expert names the best in a poor order, one the worst in the right one."""
    panel = rankwalk.simulate_panel(items=20, experts=2, length=30, topics=6, noise=1.5, seed=3)
    place = pl.col("value").rank(descending=True).over("topic")
    placed = panel.truth.select("topic", "item", rank=place)
    winners = placed.filter(pl.col("rank") <= 5).with_columns(
        pl.col("rank") * 3 % 5 + 1, expert=pl.lit("winners")
    )
    losers = placed.filter(pl.col("rank") > 15).with_columns(
        pl.col("rank") - 15, expert=pl.lit("losers")
    )
    return pl.concat([winners, losers, panel.table.select(winners.columns)]), panel.truth


def test_a_record_credits_what_an_expert_chose_to_name():
    table, truth = pickers()
    weights = dict(of_topic(truth, "topic6", table).experts["expert", "weight"].rows())
    assert weights["winners"] > 1 > 5 * weights["losers"]
    records = expert_records(Request.of(table, truth).prepared().table, truth)
    records = dict(records["expert", "spearman"].rows())
    assert records["winners"] > 0.5 > -0.5 > records["losers"]


@pytest.mark.parametrize("coverage", ["even", "tier", "popularity"])
def test_those_who_rank_what_they_happen_to_know_are_no_pickers(coverage):
    panel = rankwalk.simulate_panel(items=60, experts=15, length=15, topics=12, coverage=coverage)
    table = Request.of(panel.table.drop("unlisted"), panel.truth).prepared().table
    assert (table["inferred"] & table["open"]).mean() < 0.01


def test_the_record_of_a_top_k_list_is_that_of_the_padded_list():
    panel = rankwalk.simulate_panel(items=30, experts=5, length=8, topics=3, coverage="top")
    found, expected = (expert_records(t, panel.truth) for t in (panel.table, padded(panel.table)))
    assert_frame_equal(found, expected)
