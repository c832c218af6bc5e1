"""Nobody can speak for others, or louder than they."""

import polars as pl
import pytest
from panel.chair import table, views
from workspace.desk import configure, order, send, set_aside, write

from rankwalk import InputError
from rankwalk.workspace import panel
from rankwalk.workspace.updating import update

HONEST = {"ada": "ABCD", "bo": "ABDC", "cy": "BACD"}
COUNTED = "item,rank,count\nD,1,50\nC,2,50\nB,3,50\nA,4,50\n"


@pytest.fixture
def workspace(workspace):
    for topic in ("W01", "W02"):
        for expert, items in HONEST.items():
            send(workspace, f"{topic}/{expert}.csv", items)
    update(workspace)
    return workspace


def test_what_is_submitted_holds_only_for_that_expert_and_topic(workspace):
    everybody = table(*((t, e, "DCBA") for t in ("W01", "W02") for e in (*HONEST, "eve")))
    receipt = panel.submit(workspace, everybody.encode(), "x.csv", "W02", "eve")
    assert "holds only for 'eve'" in receipt.notes[0]
    run = update(workspace)
    assert (views(run, "W01"), views(run, "W02")) == (HONEST, HONEST | {"eve": "DCBA"})


def test_a_single_list_is_the_senders_whatever_it_says(workspace):
    panel.submit(workspace, table(("W01", "ada", "DCBA")).encode(), "ada.csv", "W02", "eve")
    run = update(workspace)
    assert (views(run, "W01"), views(run, "W02")) == (HONEST, HONEST | {"eve": "DCBA"})


def test_invented_names_do_not_count(workspace):
    invented = [("W02", f"friend {number}", "DCBA") for number in range(35)]
    with pytest.raises(InputError, match=r"none of it would count.*only for 'eve'"):
        panel.submit(workspace, table(*invented).encode(), "x.csv", "W02", "eve")
    write(workspace, "inbox/W02/eve.csv", table(("W02", "eve", "DCBA"), *invented))
    run = update(workspace)
    assert views(run, "W02").keys() == {*HONEST, "eve"}
    assert set_aside(run) == {"inbox/W02/eve.csv": "waiting"}


def test_a_dropped_file_supersedes_no_list_under_another_name(workspace):
    write(workspace, "inbox/survey.csv", table(("W02", "dee", "ABCD"), ("W02", "fay", "ACBD")))
    send(workspace, "W01/eve.csv", "ABCD")
    update(workspace)
    write(workspace, "inbox/W02/eve.csv", table(*(("W02", e, "DCBA") for e in ("ada", "dee"))))
    write(workspace, "inbox/W02/nobody.csv", table(("W02", "bo", "DCBA")))
    assert views(update(workspace), "W02") == HONEST | {"dee": "ABCD", "fay": "ACBD"}


def test_the_owners_newer_export_replaces_the_older(workspace):
    write(workspace, "inbox/monday.csv", table(("W03", "ada", "ABC"), ("W03", "bo", "ABC")))
    update(workspace)
    write(workspace, "inbox/friday.csv", table(("W03", "ada", "CBA"), ("W03", "cy", "BCA")))
    assert views(update(workspace), "W03") == {"ada": "CBA", "bo": "ABC", "cy": "BCA"}


def test_one_experts_count_holds_only_where_the_owner_allows_it(workspace):
    panel.submit(workspace, COUNTED.encode(), "x.csv", "W02", "eve")
    run = update(workspace)
    assert order(run, "W02")[0] == "A"
    assert any("count of 'eve'" in note for note in run.notes)
    configure(workspace, '[panel]\ncounts = ["Eve"]')
    assert order(update(workspace), "W02") == "DCBA"


def test_counted_ballots_that_the_owner_drops_in_keep_their_counts(workspace):
    ballots = "expert,item,rank,count\nx,A,1,9\nx,B,2,9\ny,B,1,2\ny,A,2,2\n"
    write(workspace, "inbox/vote/ballots.csv", ballots)
    assert dict(update(workspace).lists.filter(topic="vote")["expert", "count"].rows()) == {
        "x": 9,
        "y": 2,
    }


def test_repeating_a_pair_does_not_win_the_round(workspace):
    panel.submit_list(workspace, pl.DataFrame({"winner": ["D"] * 50, "loser": "A"}), "W02", "eve")
    assert order(update(workspace), "W02")[0] != "D"
