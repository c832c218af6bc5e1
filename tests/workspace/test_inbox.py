"""The consensus is of the files now in the inbox."""

import os
import shutil
from pathlib import Path

import polars as pl
import pytest
from workspace.desk import BROKEN, assert_same, order, send, set_aside, write

import rankwalk
from rankwalk import io
from rankwalk.errors import InputError
from rankwalk.workspace import settling
from rankwalk.workspace.ledger import LEDGER
from rankwalk.workspace.paths import FAILURE
from rankwalk.workspace.runs import latest_run
from rankwalk.workspace.updating import update

EXAMPLE = Path(__file__).parents[2] / "data" / "example"


def test_the_example_gives_the_numbers_of_combine(workspace):
    for file in io.list_files(EXAMPLE, ("store", "results", "rankwalk.toml").__contains__):
        workspace.store.write(file, (EXAMPLE / file).read_bytes())
    run = update(workspace)
    assert set_aside(run) == {}
    assert run.lists["trust"].is_not_null().any()
    assert_same(run.consensus, rankwalk.combine(str(workspace.inbox), truth=str(workspace.truth)))


def test_real_inputs_give_the_numbers_of_combine(folder, shared):
    files = [*(shared / "files" / "preflib").iterdir(), shared / "data/skating/rankings.parquet"]
    for file in files:
        (folder.inbox / file.name).mkdir()
        shutil.copy(file, folder.inbox / file.name)
    run = update(folder)
    assert set_aside(run) == {}
    assert_same(run.consensus, rankwalk.combine(folder.inbox))


def test_removing_a_file_withdraws_it(workspace):
    send(workspace, "ada.csv", "AB")
    files = [send(workspace, f"{name}.csv", "BA") for name in ("bo", "cy")]
    assert order(update(workspace)) == "BA"
    for file in files:
        io.remove(file)
    assert order(update(workspace)) == "AB"


def test_a_broken_first_version_is_set_aside_with_row_and_cause(workspace):
    send(workspace, "ada.csv", "AB")
    write(workspace, "inbox/bo.csv", BROKEN)
    run = update(workspace)
    [row] = pl.read_csv((run.folder / "rejected.csv").read_bytes()).to_dicts()
    assert (row["file"], row["status"]) == ("inbox/bo.csv", "rejected")
    assert "4" in row["place"] and "twice" in row["reason"]
    assert not row["earlier_version_counts"]
    assert run.consensus.experts["expert"].to_list() == ["ada"]


def test_a_file_edited_into_a_broken_state_keeps_its_last_good_version(workspace):
    path = send(workspace, "ada.csv", "CAB")
    send(workspace, "other/bo.csv", "AB")
    update(workspace)
    for forget in (False, False, True):
        write(workspace, "inbox/ada.csv", BROKEN)
        if forget:
            io.remove_folder(workspace.root / "store/cache")
        run = update(workspace)
        assert order(run) == "CAB"
        assert [file.earlier_version_counts for file in run.record.rejected] == [True]
    io.remove(path)
    assert order(update(workspace)) == ""
    write(workspace, "inbox/ada.csv", BROKEN)
    assert order(update(workspace)) == ""


@pytest.mark.parametrize(
    ("mishap", "words"),
    [
        (lambda inbox: shutil.rmtree(inbox), "missing"),
        (lambda inbox: (inbox / "ada.csv").unlink(), "is empty"),
        (lambda inbox: (inbox / "ada.csv").replace(inbox / "ada.pdf"), "ada.pdf"),
    ],
)
def test_with_nothing_usable_the_results_stay(folder, mishap, words):
    send(folder, "ada.csv", "AB")
    before = update(folder)
    ledger = (folder.root / LEDGER).read_bytes()
    mishap(folder.inbox)
    with pytest.raises(InputError, match=words):
        update(folder)
    assert latest_run(folder) == before
    assert (folder.root / LEDGER).read_bytes() == ledger
    assert words in (folder.root / FAILURE).read_text()
    shutil.rmtree(folder.inbox, ignore_errors=True)
    send(folder, "ada.csv", "BA")
    assert order(update(folder)) == "BA"
    assert not (folder.root / FAILURE).exists()


def test_a_renamed_file_is_its_new_expert(workspace):
    path = send(workspace, "ada.csv", "AB")
    update(workspace)
    io.move(path, path.with_name("bo.csv"))
    assert update(workspace).consensus.experts["expert"].to_list() == ["bo"]


def test_a_file_that_vanishes_after_the_listing_is_withdrawn(folder, monkeypatch):
    send(folder, "ada.csv", "AB")
    fleeting = send(folder, "bo.csv", "BA")
    monkeypatch.setattr(settling.time, "sleep", lambda _: fleeting.unlink(missing_ok=True))
    run = update(folder)
    assert (list(run.record.inputs), set_aside(run)) == (["inbox/ada.csv"], {})


def test_an_edit_that_keeps_size_and_modification_time_is_seen(workspace):
    send(workspace, "ada.csv", "AB", modified=1000)
    update(workspace)
    send(workspace, "ada.csv", "BA", modified=1000)
    assert order(update(workspace)) == "BA"


def test_names_of_files_stay_text(workspace):
    experts = ["[ab]*?", "<img src=x>", "=1+1", "a'b\"c", "{x}%s"]
    for expert in experts:
        send(workspace, f"w[1]/{expert}.csv", "AB")
    if workspace.local:  # where a name may hold bytes that are not text
        send(workspace, "w[1]/" + os.fsdecode(b"caf\xe9.csv"), "AB")
        experts.append("caf\\xe9")
    run = update(workspace)
    assert set(run.consensus.experts.filter(topic="w[1]")["expert"]) == set(experts)


def test_a_folder_that_cannot_be_listed_withdraws_nothing(folder, monkeypatch):
    send(folder, "w1/ada.csv", "AB")
    send(folder, "w2/ada.csv", "AB")
    before, scandir = update(folder), os.scandir

    def refusing(folder):
        if str(folder).endswith("w2"):
            raise PermissionError(13, "Permission denied", str(folder))
        return scandir(folder)

    monkeypatch.setattr(os, "scandir", refusing)
    with pytest.raises(PermissionError):
        update(folder)
    assert latest_run(folder) == before


def test_a_broken_truth_is_rejected_and_a_missing_folder_is_no_withdrawal(folder):
    send(folder, "w1/ada.csv", "AB")
    write(folder, "truth/good.csv", "topic,item,value\nw1,a,1\nw1,B,2\n")
    write(folder, "truth/bad.csv", "topic,item,value\nw2,A,1\nw2,A,2\n")
    run = update(folder)
    assert set_aside(run) == {"truth/bad.csv": "rejected"}
    assert run.truth.sort("item").rows() == [("w1", "A", 1), ("w1", "B", 2)]
    shutil.rmtree(folder.truth)
    with pytest.raises(InputError, match="withdraw every truth"):
        update(folder)
    folder.truth.mkdir()
    assert update(folder).truth is None
