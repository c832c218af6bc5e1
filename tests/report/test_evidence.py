"""What the report makes of each kind of evidence, and of too little."""

import polars as pl
import pytest
from report.pages import lists, rows, text

import rankwalk
from rankwalk.cli import main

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


def test_a_draw_is_evidence(report):
    pairs = {"expert": list("abcd"), "left": list("AABB"), "right": list("BCCC")}
    page = report(pl.DataFrame(pairs | {"winner": ["A", "A", "draw", "draw"]}))
    assert "No item rests on very few experts. All items are linked" in text(page, "#cautions")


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


def mixed_panel():
    """Ada ranks, bo scores, and cy judges four pairs, one of them a draw."""
    said = [
        *(("ada", 0, item, rank, None) for rank, item in enumerate("ABC", 1)),
        *(("bo", 0, *row) for row in [("A", 1, 9.5), ("B", 2, 4.0), ("C", 3, 1.5)]),
        *(
            ("cy", number, item, rank, None)
            for number, pair in enumerate(["A1 B2", "A1 B2", "B1 A2", "B1 C1"])
            for item, rank in ((side[0], int(side[1])) for side in pair.split())
        ),
    ]
    return pl.DataFrame(said, ["expert", "list", "item", "rank", "score"], orient="row")


def test_ranks_scores_and_pairs_are_shown_as_given_and_an_expert_counts_once(report, tmp_path):
    page = report(mixed_panel(), "#item=B")
    assert "3 items, ranked by 3 experts ·" in text(page, "header")
    assert {row[0].split()[0]: row[1] for row in rows(page, ".why")} == {
        "ada": "2 of 3",
        "bo": "scored 4 (2 of 3)",
        "cy": "won 1, lost 2, drew 1",
    }
    assert "Against A (rank 1): 0 experts put it higher and 3 lower" in text(page, ".why")
    assert sorted(rows(page, "#heatmap")[0][1:]) == ["1", "67%", "9.5"]
    rankwalk.write_report(mixed_panel(), tmp_path / "out.xlsx")
    experts = pl.read_excel(tmp_path / "out.xlsx", sheet_name="experts")
    assert experts.select("gives", "mean_score").rows() == [
        ("ranks", None),
        ("scores", 5),
        ("pairs", None),
    ]


def test_explain_tells_ranks_scores_and_pairs_apart(workspace, capsys):
    for (expert,), said in mixed_panel().group_by("expert"):
        said.write_parquet(workspace.inbox / f"{expert}.parquet")
    workspace.update()
    assert main(["explain", str(workspace), "B"]) == 0
    told = capsys.readouterr().out
    assert "ranked by 3 experts" in told and "taken as not judged" in told
    assert all(part in told for part in ("2 of 3", "scored 4 (2 of 3)", "won 1, lost 2, drew 1"))


@pytest.mark.slow
def test_features_and_groups_have_their_say(report, tmp_path):
    panel = rankwalk.simulate_panel(items=40, experts=6, length=10, topics=4)
    features = panel.truth.select(
        "topic", "item", signal="value", noise=pl.col("item").hash() % 1000
    )
    groups = panel.truth.select("item", group=pl.format("g{}", pl.col("item").hash() % 2)).unique()
    inputs = {"truth": panel.truth, "features": features, "groups": groups}
    page = report(panel.table, unranked=True, top=3, **inputs)
    assert "signal matters most" in text(page, ".summary")
    assert "the features raised the accuracy" in text(page, ".summary")

    ranking = rankwalk.combine(panel.table, truth=panel.truth, features=features, unranked=True)
    unranked = ranking.ranking.filter(topic="topic4", experts=0)["item"]
    page.click("#ranking .more")
    marked = page.locator("tr.item", has_text="features only").locator("button")
    assert marked.all_text_contents() == unranked.to_list() != []
    marked.first.click()
    assert "placed by its features alone" in text(page, ".why")
    page.locator("tr.item").filter(has_not_text="features only").first.click()
    assert "signal (+" in text(page, ".why")

    tested = rankwalk.backtest(panel.table, methods=[], top=3, **inputs)
    for part, expected in {
        "#accuracy > div:first-of-type": tested.summary.filter("chosen"),
        "#by-group": tested.by_group.filter(method="luce"),
    }.items():
        headings = page.locator(f"{part} th").all_text_contents()
        shown = dict(zip(headings, rows(page, part)[0], strict=True))
        assert float(shown["Top less bottom"]) == pytest.approx(expected["spread"][0], rel=0.01)
        assert shown["Turnover"] == f"{expected['turnover'][0]:.0%}"
    rankwalk.write_report(panel.table, tmp_path / "out.xlsx", **inputs)
    sheets = pl.read_excel(tmp_path / "out.xlsx", sheet_id=0, raise_if_empty=False)
    assert {"features", "backtest by group", "items"} < sheets.keys()
