"""What the report makes of each kind of evidence, and of too little."""

import polars as pl
import pytest
from report.pages import lists, rows, text

import rankwalk

FIRM = dict.fromkeys(["ada", "bo", "cy", "di"], "ABCDE")


def test_an_item_on_the_word_of_one_unsure_expert_is_not_safe(report):
    page = report(lists({"t": FIRM | {"ed": "XABCDE"}}), confidences={"ed": 0.05}, top=5)
    assert "All of them are safely in" not in text(page, ".summary")
    assert "rests on at most one expert: X" in text(page, "#cautions")


def test_lists_without_an_order_are_no_evidence(report):
    table = lists({"t": FIRM | {"ed": "AXB", "flo": "X", "gus": "XA", "hal": "XB"}})
    is_level = pl.col("expert").is_in(["gus", "hal"])
    page = report(table.with_columns(rank=pl.when(is_level).then(1).otherwise("rank")))
    assert "1 of 6 items rests on at most two experts: X" in text(page, "#cautions")
    assert "3 lists put no item above another" in text(page, "#cautions")


def test_a_list_in_the_order_of_the_consensus_agrees_fully(report):
    panel = dict.fromkeys(["ada", "bo"], "ABCDEFGH") | {"cy": "ABH", "di": "ABC"}
    for unlisted in ("ignore", "last"):
        page = report(
            lists({"t": panel | {"cy": "ABH" if unlisted == "ignore" else "AB"}}), unlisted=unlisted
        )
        column = page.locator("#experts th").all_text_contents().index("Agreement")
        assert {row[column] for row in rows(page, "#experts")} == {"1.00"}


def test_the_true_top_is_found_whatever_ties_it_has(report):
    topics = ["t1", "t2"]
    truth = pl.DataFrame({"item": list("ABCDE"), "score": [2, 1, 1, 1, 0]})
    truth = truth.join(pl.DataFrame({"topic": topics}), how="cross")
    page = report(lists(dict.fromkeys(topics, FIRM)), truth=truth, top=2)
    column = page.locator("#accuracy th").all_text_contents().index("True top 2 found")
    assert rows(page, "#accuracy")[0][column] == "100%"


@pytest.mark.parametrize(
    ("unlisted", "expected"),
    [
        ("auto", "below all that it names; this was concluded from the lists"),
        ("last", "below all that it names; the files or the settings say so"),
        ("ignore", "is taken as not judged"),
    ],
)
def test_what_was_made_of_unlisted_items_is_said(report, tmp_path, unlisted, expected):
    table = rankwalk.simulate_panel(items=30, experts=20, length=30).table
    table = table.filter(pl.col("rank") <= 8).select("expert", "item", "rank")
    assert expected in text(report(table, unlisted=unlisted), "#cautions")
    rankwalk.write_report(table, tmp_path / "out.xlsx", unlisted=unlisted)
    assert (
        expected in pl.read_excel(tmp_path / "out.xlsx", sheet_name="topics")["items_left_out"][0]
    )
