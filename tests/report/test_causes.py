"""What moved in a workspace, why, and on which topic the page opens."""

import pytest
from report.pages import rows, text
from workspace.desk import BROKEN, configure, listing, send, write

import rankwalk
from rankwalk.cli import main
from rankwalk.workspace.updating import update


def test_a_new_leader_and_who_fell_out_are_named_with_each_lists_effect(report, workspace):
    configure(workspace, "[consensus]\ntop = 2\n")
    send(workspace, "w1/ada.csv", "ABCD")
    update(workspace)
    send(workspace, "w1/bo.csv", "DACB")
    send(workspace, "w1/cy.csv", "DCAB")
    update(workspace)
    page = report(workspace.root)
    assert (
        "D took first place from A. Entered the top 2: D. Fell out of the top 2: B. "
        "New lists: bo and cy."
    ) in text(page, ".summary")
    effects = rankwalk.explain(workspace.root, "D").causes.select("expert", "effect").rows()
    told = rows(page, "#movers")[0][0]
    assert len(effects) == 2 and all(f"{name} ▲ {gain}" in told for name, gain in effects)


@pytest.fixture
def season(workspace):
    """Ada is right every week and bo wrong, so the last week follows ada."""
    configure(workspace, "[panel]\nhindsight = true\n")
    for week in ("w1", "w2", "w3"):
        send(workspace, f"{week}/ada.csv", "ABCDEF")
        send(workspace, f"{week}/bo.csv", "FEDCAB")
    write(workspace, "truth/w1.csv", listing("ABCDEF"), modified=1000)
    update(workspace)
    return workspace


def test_a_corrected_outcome_opens_its_week_and_is_the_cause_in_later_ones(report, season):
    write(season, "truth/w1.csv", listing("FEDCBA"))
    update(season)
    page = report(season.root)
    assert text(page, "h1") == "w1"
    told = "The outcome arrived or changed for w1. As a result, ranks moved in w2 and w3."
    assert told in text(page, ".summary")
    page.select_option("#topic", "w3")
    cause = "outcome changed for w1, which changed the experts' track records"
    assert "F took first place from A" in text(page, ".summary") and cause in text(page, "#movers")
    assert any(cause in note for note in rankwalk.explain(season.root, "F", "w3").notes)


def test_a_late_file_opens_its_week_and_is_the_cause_in_later_ones(report, season):
    send(season, "w1/ada.csv", "FEDCBA")
    send(season, "w1/bo.csv", "ABCDEF")
    update(season)
    page = report(season.root)
    assert text(page, "h1") == "w1" and "Changed lists: ada and bo" in text(page, ".summary")
    page.select_option("#topic", "w3")
    assert "Lists changed in w1, which changed the experts' track" in text(page, ".summary")


def test_new_settings_are_quoted_and_the_page_opens_on_the_latest_week(report, season):
    send(season, "w3/bo.csv", "ABCDEF")
    update(season)
    configure(season, '[consensus]\nmethod = "borda"\n')
    update(season)
    page = report(season.root)
    assert text(page, "h1") == "w3"
    page.select_option("#topic", "w2")
    assert "The setting method went from luce to borda" in text(page, "#movers")


def test_a_file_is_shown_with_its_topic_and_under_a_heading_that_is_true(report, season):
    write(season, "inbox/w3/ada.csv", BROKEN)
    write(season, "inbox/w3/cy.csv", BROKEN)
    update(season)
    page = report(season.root)
    files = {
        part.locator("h3").text_content(): part.locator("td.name").all_text_contents()
        for part in page.locator("#files > div").all()
    }
    assert files == {
        "Files that do not count": ["inbox/w3/cy.csv"],
        "Files that count in part, or in an earlier version": ["inbox/w3/ada.csv"],
    }
    page.get_by_role("link", name="2 files are rejected").click()
    page.wait_for_selector("#files:focus")
    page.select_option("#topic", "w2")
    assert "rejected" not in text(page, "main")


def test_new_features_are_a_cause_and_can_place_an_item(report, workspace, capsys):
    def features(items):
        values = "".join(f"{item},{-place}\n" for place, item in enumerate(items))
        write(workspace, "features/incoming/w1.csv", f"item,merit\n{values}")
        update(workspace)

    configure(workspace, "[features]\nuse_in_consensus = true\n[consensus]\nunranked = true\n")
    for expert in ("ada", "bo"):
        send(workspace, f"w1/{expert}.csv", "ABCDEFGH")
    features("ABCDEFGHX")
    features("XABCDEFGH")
    page = report(workspace)
    assert "The feature files changed" in text(page, "#movers")
    assert "merit matters most (higher is better)" in text(page, ".summary")
    assert main(["explain", str(workspace), "X"]) == 0
    told = capsys.readouterr().out
    assert "ranked by its features alone" in told and "it rose from rank 9" in told
    assert main(["explain", str(workspace), "A"]) == 0 and "merit" in capsys.readouterr().out
