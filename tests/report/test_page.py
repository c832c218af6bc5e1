"""The page, in a real browser."""

import shutil
from pathlib import Path

import polars as pl
import pytest
from report.pages import MARKUP, lists, rows
from workspace.desk import BROKEN, send, write

import rankwalk
from rankwalk.workspace.updating import update

EXAMPLE = Path(__file__).parents[2] / "data" / "example"
WEEKS = lists(
    {
        "week 9": dict.fromkeys(["ada", "bo"], ("Zürich", "Oslo", "Rome", "Lima")),
        "week 10": dict.fromkeys(["ada", "cy"], ("Rome", "Zürich", "Oslo", "Bern")),
        "zoo": dict.fromkeys(["di", "ed"], ("Owl", "Elk", "Yak")),
    }
)


def test_names_with_markup_stay_text(report):
    panel = dict.fromkeys(MARKUP, MARKUP)
    page = report(lists(dict.fromkeys(MARKUP[:2], panel)), title=MARKUP[2], top=3)
    assert [row[1] for row in rows(page, "#ranking")] == MARKUP
    assert sorted(row[0] for row in rows(page, "#experts")) == sorted(MARKUP)
    assert sorted(page.locator("option").all_text_contents()) == sorted(MARKUP[:2])
    assert page.text_content("h1") in MARKUP[:2] and MARKUP[2] in page.title()
    page.click("tr.item")
    assert all(name in page.text_content(".why") for name in MARKUP)
    page.fill("#search", MARKUP[1])
    assert [row[1] for row in rows(page, "#ranking")] == [MARKUP[1]]
    assert page.locator("img").count() == 0 and page.locator("script").count() == 2


def test_the_page_shows_the_numbers_of_the_library(report):
    panel = rankwalk.simulate_panel(items=20, experts=8, length=12, noise=1.5)
    page = report(panel.table, top=5)
    found = rankwalk.combine(panel.table, intervals=True, top=5)
    for shown, row in zip(rows(page, "#ranking"), found.ranking.to_dicts(), strict=True):
        rank, item, _, span, chance, by = shown
        ends = [int(end) for end in span.split("\N{EN DASH}")]
        assert (int(rank), item.split()[0]) == (row["rank"], row["item"])
        assert (ends[0], ends[-1], by) == (
            row["rank_low"],
            row["rank_high"],
            f"{row['experts']} of 8",
        )
        assert int(chance.strip("<>%")) == pytest.approx(100 * row["top_chance"], abs=1)

    experts = page.locator("#heatmap thead th").all_text_contents()
    assert experts == found.experts.sort("weight", descending=True)["expert"].to_list()
    said = {(e, i): f"{r:.0f}" for e, i, r in panel.table.select("expert", "item", "rank").rows()}
    expected = [[said.get((e, item), "") for e in experts] for item in found.ranking["item"]]
    assert [row[1:] for row in rows(page, "#heatmap")] == expected

    influence = rankwalk.influence(panel.table, top=5)
    decisive = influence.filter(pl.col("changes_top") | pl.col("changes_first"))["expert"]
    assert [row[0] for row in rows(page, "#influence > div:not(#twins)")] == list(decisive) != []
    tested = rankwalk.backtest(panel.table, methods=[]).summary.filter(method="mean")
    assert ["Plain average", f"{tested['spearman'][0]:.2f}"] == rows(page, "#accuracy")[1][:2]


def test_topics_are_switched_and_searched(report):
    page = report(WEEKS, top=2)
    assert page.text_content("h1") == "week 10"  # the last of a series, though `zoo` sorts later
    moves = {row[0]: row[2] for row in rows(page, "#movers")}
    assert moves["Rome into top 2"] == "▲ 2" and moves["Oslo out of top 2"] == "▼ 1"
    assert (moves["Bern"], moves["Lima"]) == ("new", "gone")
    page.click("#later")
    assert page.text_content("h1") == "zoo" and not page.locator("#movers").count()
    page.select_option("#topic", "week 9")
    page.reload()
    assert rows(page, "#ranking")[0][1] == "Zürich" and page.is_disabled("#earlier")
    page.go_back()
    page.get_by_role("heading", name="zoo").wait_for()

    page.fill("#search", "ZURI")
    assert rows(page, "#elsewhere") == [
        ["week 10", "Zürich", "rank 2"],
        ["week 9", "Zürich", "rank 1"],
    ]
    page.click("#elsewhere a")
    page.get_by_role("heading", name="week 10").wait_for()
    assert [row[1] for row in rows(page, "#ranking")] == ["Zürich"]
    page.fill("#search", "cy")
    assert [row[0] for row in rows(page, "#experts")] == ["cy"]
    page.get_by_text("Clear the search").click()
    page.wait_for_selector(".summary")
    assert len(rows(page, "#ranking")) == 4


def test_an_item_tells_why_it_is_there(report):
    page = report(
        lists({"t": {"ada": "ABC", "bo": "ABC", "cy": "BA"}}), unlisted="last", weights="given"
    )
    page.get_by_role("button", name="B", exact=True).press("Enter")
    why = page.text_content(".why")
    assert "Against A (rank 1): 1 expert puts it higher and 2 lower." in why
    assert "By weight A wins, with 67% to 33%" in why
    assert "Against C (rank 3): 3 experts put it higher and 0 lower" in why
    page.get_by_role("button", name="C", exact=True).click()
    assert [row[1] for row in rows(page, ".why")] == ["3 of 3", "3 of 3", "not in their top 2"]


def test_a_workspace_report_tells_of_changes_and_weak_spots(report, workspace):
    for expert, items in {"ada": "ABCDEFG", "bo": "CADBGEF", "cy": "BAGFCED"}.items():
        send(workspace, f"w1/{expert}.csv", items)
    update(workspace)
    send(workspace, "w1/copy.csv", "CADBGEF")
    send(workspace, "w1/hermit.csv", "XY")
    write(workspace, "inbox/w1/<b>.csv", BROKEN)
    update(workspace)
    send(workspace, "x/ada.csv", "PQR")
    update(workspace)
    shutil.copytree(EXAMPLE / "features", workspace.features, dirs_exist_ok=True)
    workspace.update()

    page = report(workspace.root)
    assert "drift" not in page.text_content(".summary")
    assert "one list" in page.text_content(".summary")
    page.select_option("#topic", "w1")
    assert "New lists: copy and hermit" in page.text_content("#movers")
    assert ["bo and copy", "7", "1.00"] in rows(page, "#influence")
    assert "2 of 9 items rest on at most one expert: X" in page.text_content("#cautions")
    assert ["2", "X", "2"] in rows(page, "#cautions")
    assert rows(page, "#cautions")[-1][:2] == ["inbox/w1/<b>.csv", "rejected"]
    assert page.locator("#rank-tables polyline").count() == 3
    assert rows(page, "#rank-tables")[0][:2] == ["2026-W06.csv", "volume drifted"]


def test_a_long_ranking_unfolds_and_fits_a_phone_and_paper(report):
    table = rankwalk.simulate_panel(items=300, experts=65, length=40).table
    page = report(table.with_columns(item="https://example.org/a/long/path/" + pl.col("item")))
    assert len(rows(page, "#ranking")) == 25
    overflow = "document.documentElement.scrollWidth - innerWidth"
    page.set_viewport_size({"width": 360, "height": 700})
    assert page.evaluate(overflow) <= 0
    page.click("#ranking .more")
    assert len(rows(page, "#ranking")) == 100
    page.emulate_media(media="print")
    page.set_viewport_size({"width": 688, "height": 1000})  # A4 within the margins
    assert page.evaluate(overflow) <= 0 and page.is_hidden("nav")


@pytest.mark.parametrize(
    ("source", "settings", "expected"),
    [
        ({"ada": ["A"]}, {}, "rests on one expert"),
        ({"ada": ["A", "B"], "bo": ["B", "A"]}, {}, "A and B share first place"),
        (WEEKS, {"method": "mean"}, "is the plain average"),
        (WEEKS, {"confidences": {"ada": 0}, "method": "kemeny"}, "switched off"),
    ],
)
def test_scant_input_still_gets_a_page(report, source, settings, expected):
    page = report(source, **settings)
    page.click("tr.item")
    text = page.text_content("main")
    assert expected in text
    assert not any(slip in text for slip in ("undefined", "NaN", "null", "[object"))
