"""Files as they are named and misplaced week after week."""

import pytest
from workspace.desk import assert_same, configure, listing, order, send, set_aside, write

import rankwalk
from rankwalk.errors import InputError
from rankwalk.report.analysis import Analysis
from rankwalk.report.published import from_run
from rankwalk.workspace.overview import overview
from rankwalk.workspace.submitting import submit
from rankwalk.workspace.updating import update


def test_a_list_sent_again_under_another_name_counts_once(workspace):
    send(workspace, "w1/Ada week 1.csv", "ABC")
    send(workspace, "w1/bo.csv", "AB")
    update(workspace)
    send(workspace, "w1/Ada week 1 (2).csv", "CAB")
    run = update(workspace)
    assert set_aside(run) == {"inbox/w1/Ada week 1.csv": "superseded"}
    assert set(run.lists["expert"]) == {"Ada", "bo"} and order(run, "w1") == "CAB"


def test_exact_names_keep_experts_and_items_apart(workspace):
    configure(workspace, "[names]\nexact = true\n")
    for file, items in {"ada.csv": "AB", "Ada.txt": "aB", "ada (2).csv": "BA"}.items():
        send(workspace, file, items)
    run = update(workspace)
    assert not set_aside(run) and run.lists["expert"].n_unique() == 3
    assert set(order(run)) == set("AaB")


def test_a_heading_is_pointed_out_as_by_combine_also_from_the_cache(workspace):
    write(workspace, "inbox/ada.txt", "Fruit\nA\nB\nC\nD\nE\n")
    update(workspace)
    for name in ("bo", "cy", "di"):
        send(workspace, f"{name}.csv", "ABCDE")
    run = update(workspace)
    assert "if it is a heading" in " ".join(run.notes)
    assert_same(run.consensus, rankwalk.combine(str(workspace.inbox)))


def test_truths_find_their_week_or_say_that_they_do_not(workspace):
    send(workspace, "W01/ada.csv", "ABC")
    send(workspace, "W02/ada.csv", "ABC")
    write(workspace, "truth/Week 1 returns.csv", listing("ABC"), modified=1000)
    write(workspace, "truth/w01 corrected.csv", listing("CBA"), modified=2000)
    write(workspace, "truth/W02.csv", listing("XYZ"))
    write(workspace, "truth/january.csv", listing("ABC"))
    run = update(workspace)
    assert "".join(run.truth.filter(topic="W01").sort("value")["item"]) == "ABC"
    assert "no list is on 'january'" in run.notes[0] and "'W02' has few or none" in run.notes[1]


def test_a_stray_file_is_pointed_out_and_does_not_lead(workspace):
    for file in ("2027-W01/ada.csv", "2027-W02/ada.csv", "bo.csv"):
        send(workspace, file, "ABC")
    run = update(workspace)
    assert "inbox/bo.csv" in run.notes[0]
    assert Analysis(from_run(workspace, run)).leading_topic == "2027-W02"
    assert overview(run, 1, 1, 1).ranking["topic"][0] == "2027-W02"
    assert rankwalk.explain(str(workspace), "A").topic == "2027-W02"


def test_submit_asks_for_the_topic(workspace):
    send(workspace, "w1/ada.csv", "AB")
    with pytest.raises(InputError, match="--topic 'w1'"):
        submit(workspace, write(workspace, "bo.csv", listing("AB")))
