import polars as pl
import pytest
from polars.testing import assert_frame_equal

import rankwalk
from rankwalk.evaluation.track_record import expert_records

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
