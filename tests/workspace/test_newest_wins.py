"""For one expert and topic, the newest file counts."""

import os
import shutil
import time

from workspace.desk import BROKEN, order, send, send_as, set_aside, write

from rankwalk import io
from rankwalk.workspace.paths import Workspace
from rankwalk.workspace.runs import LATEST
from rankwalk.workspace.updating import update


def test_within_one_run_the_modification_time_decides(folder):
    send_as(folder, "a.csv", "ada", "AB", modified=2000)
    send_as(folder, "b.csv", "ada", "BA", modified=1000)
    run = update(folder)
    assert (order(run), set_aside(run)) == ("AB", {"inbox/b.csv": "superseded"})
    assert "inbox/a.csv" in run.record.rejected[0].reason


def test_a_later_copy_wins_even_with_an_old_modification_time(workspace):
    send_as(workspace, "b.csv", "ada", "AB", modified=2000)
    update(workspace)
    later = send_as(workspace, "a.csv", "ada", "BA", modified=1000)
    assert order(update(workspace)) == "BA"
    io.remove(later)
    assert order(update(workspace)) == "AB"


def test_a_file_that_is_renamed_or_touched_keeps_its_place(workspace):
    old = send_as(workspace, "a.csv", "ada", "AB", modified=1000)
    send_as(workspace, "b.csv", "ada", "BA", modified=2000)
    update(workspace)
    io.move(old, old.with_name("z.csv"))
    assert order(update(workspace)) == "BA"
    old = send_as(workspace, "z.csv", "ada", "AB")
    assert order(update(workspace)) == "BA"
    time.sleep(0 if workspace.local else 1)  # a bucket tells whole seconds
    workspace.submit(old)
    assert order(update(workspace)) == "AB"


def test_copying_the_workspace_keeps_the_order_and_its_results_usable(folder, tmp_path):
    send_as(folder, "a.csv", "ada", "AB", modified=2000)
    send_as(folder, "b.csv", "ada", "BA", modified=1000)
    update(folder)
    copy = Workspace(shutil.copytree(folder.root, tmp_path / "copy", copy_function=shutil.copy))
    os.utime(copy.inbox / "b.csv")
    send(copy, "other/bo.csv", "XY")
    run = update(copy)
    assert (order(run), order(run, "other"), order(run.previous)) == ("AB", "XY", "AB")
    assert (copy.root / LATEST).is_symlink()


def test_only_the_contested_lists_of_a_file_are_superseded(workspace):
    write(workspace, "inbox/all.csv", "expert,item,rank\nada,A,1\nada,B,2\nbo,A,1\nbo,B,2\n")
    update(workspace)
    send(workspace, "ada.csv", "BA")
    files = update(workspace).lists.select("expert", "file").unique().sort("expert")
    assert files.rows() == [("ada", "inbox/ada.csv"), ("bo", "inbox/all.csv")]


def test_a_broken_newer_file_supersedes_nothing(workspace):
    send(workspace, "ada.csv", "BA", modified=1000)
    write(workspace, "inbox/ada.tsv", BROKEN.replace(",", "\t"))
    run = update(workspace)
    assert (order(run), set_aside(run)) == ("BA", {"inbox/ada.tsv": "rejected"})


def test_an_expert_who_respells_her_name_counts_once(workspace):
    send_as(workspace, "a.csv", "Ada", "AB", modified=1000)
    send_as(workspace, "b.csv", "ada", "BA", modified=2000)
    run = update(workspace)
    assert (order(run), run.consensus.experts.height) == ("BA", 1)
