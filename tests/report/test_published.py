"""What a workspace's report takes from its run."""

from functools import partial

import polars as pl
import pytest
from report.pages import data_of, rows, text
from workspace.desk import configure, listing, send, write

import rankwalk
from rankwalk.report.published import topic_report
from rankwalk.workspace import panel
from rankwalk.workspace.backtesting import add_backtest
from rankwalk.workspace.updating import update


@pytest.fixture(autouse=True)
def three_lists(workspace):
    for expert, items in {"ada": "ABCD", "bo": "ABDC", "cy": "ABCD"}.items():
        send(workspace, f"{expert}.csv", items)


def test_the_last_backtest_is_shown_until_the_settings_change(workspace, tmp_path):
    def backtest():
        update(workspace)
        rankwalk.write_report(workspace.root, tmp_path / "report.html")
        data = data_of(tmp_path / "report.html")
        return {row["method"]: row["chosen"] for row in data["backtest"]}, data["backtest_notes"]

    add_backtest(update(workspace))
    send(workspace, "di.csv", "BACD")
    methods, notes = backtest()
    assert methods["luce"] and "rrf" in methods
    assert "of the consensus of" in notes[0] and "without a truth" in notes[1]
    configure(workspace, '[consensus]\nmethod = "borda"\n')
    assert backtest()[0] == {"borda": True, "mean": False}


def test_a_workspace_takes_no_other_settings(workspace, tmp_path):
    with pytest.raises(rankwalk.InputError, match=r"rankwalk\.toml"):
        rankwalk.write_report(workspace.root, tmp_path / "report.html", method="borda")


def test_items_show_their_group_and_columns_but_no_reviewer_when_anonymous(report, workspace):
    items = "A,bio,Cell atlas,Ada\nB,bio,Gene drive,Bo\nC,math,Knots,Cy\nD,math,Primes,Cy\n"
    write(workspace, "items.csv", f"item,group,title,lead\n{items}")
    update(workspace)
    page = report(workspace, "#item=A")
    assert rows(page, "#ranking")[0][1] == "Abio · Cell atlas" and "lead: Ada" in text(page, ".why")
    page.fill("#search", "math knot")
    assert [row[1][0] for row in rows(page, "#ranking")] == ["C"]
    page = report(workspace, anonymous=True)
    assert "Cell atlas" in text(page, "#ranking") and "Ada" not in page.content()
    assert "1 column of items.csv" in text(page, "#notes")


def test_late_and_waiting_files_are_shown(report, workspace):
    write(workspace, "experts.csv", "expert\nada\nbo\ncy\n")
    send(workspace, "w1/ada.csv", "ABC")
    send(workspace, "w1/stranger.csv", "CBA")
    update(workspace)
    panel.open_round(workspace, "w1", deadline="2999-01-01")
    panel.open_round(workspace, "w2", deadline="2001-01-01")
    send(workspace, "w2/bo.csv", "BAC")
    update(workspace)
    page = report(workspace, "#topic=w1")
    assert "Deadline 1 January 2999" in text(page, "header")
    assert "1 file is late. 1 file is waiting." in text(page, ".summary")
    files = {row[0]: row[1] for row in rows(page, "#files")}
    assert files == {"inbox/w2/bo.csv": "late", "inbox/w1/stranger.csv": "waiting"}


def test_a_closed_round_shows_its_checksum_then_and_later(report, workspace, tmp_path):
    closing = panel.close(workspace, "default", partial(topic_report, workspace))
    configure(workspace, '[consensus]\nmethod = "borda"\n')
    update(workspace)
    page = report(workspace)
    assert closing.checksum in text(page, "header") and "frozen" in text(page, "#influence")
    (tmp_path / "report.html").write_bytes(panel.closed_file(workspace, closing, "report.html"))
    page.reload()
    assert closing.checksum in text(page, "header") and "Who decides" in text(page, ".summary")


@pytest.mark.slow
def test_a_list_replaced_after_the_outcome_is_scored_as_it_stood(report, workspace):
    write(workspace, "items.csv", "item,group\n" + "".join(f"{item},all\n" for item in "ABCD"))
    send(workspace, "w1/ada.csv", "DCBA")
    update(workspace)
    write(workspace, "truth/w1.csv", listing("ABCD"))
    update(workspace)
    send(workspace, "w1/ada.csv", "ABCD")
    for step in (lambda run: None, add_backtest):
        step(update(workspace))
        page = report(workspace, "#topic=w1")
        assert "\N{MINUS SIGN}1.00 in 1 topic" in rows(page, "#experts")[0]
        assert (
            rows(page, "#accuracy")[0][1] == rows(page, "#by-group")[0][1] == "\N{MINUS SIGN}1.00"
        )


@pytest.mark.parametrize("anonymous", [False, True])
def test_a_run_without_a_list_that_counts_shows_what_was_left_out(
    report, workspace, tmp_path, anonymous
):
    write(workspace, "experts.csv", "expert\nzed\n")
    add_backtest(update(workspace))
    for suffix in (".xlsx", ".svg"):
        rankwalk.write_report(workspace, tmp_path / f"out{suffix}", anonymous=anonymous)
    page = report(workspace, anonymous=anonymous)
    assert "No list counts yet" in text(page, "main")
    assert [row[1] for row in rows(page, "#files")] == ["waiting"] * 3
    assert pl.read_excel(tmp_path / "out.xlsx", sheet_name="rejected").height == 3


def test_a_list_leaves_out_only_what_its_expert_covers_and_can_be_carried_over(report, workspace):
    configure(workspace, '[reading]\nunlisted = "last"\n[panel]\ncarry_over = 0.5\n')
    write(workspace, "items.csv", "item,group\nA,x\nB,x\nC,y\nD,y\n")
    write(workspace, "experts.csv", "expert,covers\nada,\nbo,\ncy,\ndi,x\n")
    send(workspace, "w1/di.csv", "A")
    send(workspace, "w2/ada.csv", "ABCD")
    update(workspace)
    page = report(workspace, "#topic=w2&item=B")
    assert [row[2] for row in rows(page, "#heatmap")] == ["1", "·", "", ""]
    assert rows(page, ".why")[1][:2] == ["di", "not in their top 1"]
    assert "if its expert covers it" in text(page, "#cautions")
    assert "w1" in rows(page, "#experts")[1]
