import polars as pl
import pytest
from panels import merged, typed, untold
from polars.testing import assert_frame_equal

import rankwalk
from rankwalk.methods.absence import settle_unlisted

TOP_THREES = "Halo>Ink>Jade; Kite>Halo>Loom; Moss>Halo>Nook; Opal>Pike>Halo; Halo>Quay>Reed; \
Sage>Tarn>Halo"
UNEQUAL_TOPS = "n1>n2>n3>n4>n5>n6>G1>n7>n8>n9>n10>n11>n12>G2>n13>n14; G1>G2>m1; G1>G2>m2>m3; \
G2>G1; G1>G2>m4>m5>m6>m7>m8"


def readings(table, coverage=None):
    return merged(untold(table), coverage).topics["unlisted"].to_list()


@pytest.mark.parametrize("evidence", ["ranks", "scores"])
@pytest.mark.parametrize("coverage", ["even", "tier", "popularity"])
def test_what_experts_happen_to_know_is_no_opinion(coverage, evidence):
    table = rankwalk.simulate_panel(coverage=coverage, evidence=evidence, topics=5).table
    assert readings(table) == ["ignore"] * 5
    assert not merged(untold(table)).notes


def test_top_k_lists_are_read_as_if_told_and_the_result_says_so():
    table = rankwalk.simulate_panel(coverage="top", spoiled=0.2).table
    found, told = rankwalk.combine(table.drop("unlisted")), rankwalk.combine(table)
    assert_frame_equal(found.ranking, told.ranking)
    assert "top-k" in found.notes[0]
    assert not told.notes


def test_ignore_overrides():
    table = rankwalk.simulate_panel(coverage="top").table.with_columns(unlisted=pl.lit("ignore"))
    assert merged(table).topics["unlisted"][0] == "ignore"


@pytest.mark.parametrize(
    ("text", "leaders"),
    [
        (TOP_THREES, ["Halo"]),
        (UNEQUAL_TOPS, ["G1", "G2"]),
        ("A; B; B; C; B; C", ["B", "C", "A"]),
        ("A>B; A>B; A>B; C>A>B", ["C"]),
        ("A>B; B>C; C>D", ["A", "B", "C", "D"]),
    ],
)
def test_small_cases(text, leaders):
    assert merged(untold(typed(text))).ranking["item"].to_list()[: len(leaders)] == leaders


def test_sectors_with_more_analysts_are_not_better():
    assert readings(typed(";".join(["A>B>C>D"] * 12 + ["W>X>Y>Z"] * 2))) == ["ignore"]


def test_a_floor_of_lists_for_each_item_means_that_they_were_handed_out():
    later_waves = rankwalk.simulate_panel(coverage="top").table
    first_wave = rankwalk.simulate_panel(length=200, experts=2).table
    halves = pl.format("{} {}", "expert", pl.col("rank") % 2)
    assert readings(later_waves) == ["last"]
    assert readings(pl.concat([later_waves, first_wave.with_columns(expert=halves)])) == ["ignore"]


def test_small_topics_draw_on_earlier_ones_only():
    small = typed("A>B>C; B>D; A>C>E; A>B", topic="week 9")
    large = rankwalk.simulate_panel(coverage="top", topics=2).table
    before, after = (large.with_columns(topic=name + pl.col("topic")) for name in "az")
    assert readings(pl.concat([before, small]))[-1] == "last"
    assert readings(pl.concat([small, after]))[0] == "ignore"


def test_a_clear_topic_overrules_the_earlier_ones():
    tops = rankwalk.simulate_panel(coverage="top", topics=3).table
    even = rankwalk.simulate_panel().table.with_columns(topic=pl.lit("z"))
    assert readings(pl.concat([tops, even])) == ["last"] * 3 + ["ignore"]


def test_the_top_of_a_sector_counts_against_that_sector_only():
    table = typed("A>B; A>C; X>Y; X>Z", last=range(4))
    sectors = {"e0": "ABC", "e1": "ABC", "e2": "XYZ", "e3": "XYZ"}
    rows = [("default", expert, item) for expert, items in sectors.items() for item in items]
    result = merged(table, pl.DataFrame(rows, ["topic", "expert", "item"], orient="row"))
    written_out = merged(typed("A>B>C; A>C>B; X>Y>Z; X>Z>Y")).ranking
    assert_frame_equal(result.ranking.drop("experts"), written_out.drop("experts"))
    assert result.ranking["experts"].to_list() == [2, 2, 1, 1, 1, 1]
    assert result.experts["items"].to_list() == [2] * 4


def test_a_conflicted_item_is_no_opinion():
    table = typed(TOP_THREES + "; Ink>Kite>Moss")
    coverage = table.select("topic", "item", expert=pl.lit("e6")).filter(pl.col("item") != "Halo")
    rows = settle_unlisted(untold(table), coverage).filter(expert="e6")
    assert set(rows["item"]) == set(coverage["item"])
    assert set(rows.filter("listed")["item"]) == {"Ink", "Kite", "Moss"}
    assert set(rows["unlisted"]) == {"ignore"}


def test_lists_of_all_that_was_assigned_leave_nothing_out():
    table = rankwalk.simulate_panel(coverage="top").table
    assert readings(table, table.select("topic", "expert", "item")) == ["ignore"]
