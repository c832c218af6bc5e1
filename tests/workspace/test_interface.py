"""What a program can ask of a workspace, and what a run says of itself."""

import json
import pickle
from datetime import UTC, datetime, timedelta

import pytest
from workspace.desk import BROKEN, assert_same, clean_run, configure, listing, order, send, write

from rankwalk import io
from rankwalk.errors import InputError
from rankwalk.workspace import readings
from rankwalk.workspace.ledger import Ledger
from rankwalk.workspace.listing import unseen_changes
from rankwalk.workspace.paths import Workspace
from rankwalk.workspace.solving import solve_batches
from rankwalk.workspace.updating import Steps, update


def version_of(workspace, file):
    return Ledger.load(workspace.store).current.filter(file=file).row(0, named=True)


def test_submit_update_and_latest_by_path_or_url(workspace):
    again = Workspace(str(workspace))
    assert again.latest() is None and again.id == workspace.id
    file = write(workspace, "elsewhere/picks.csv", listing("BA"))
    assert again.submit(str(file), topic="w1", expert="ada") == workspace.inbox / "w1/ada.csv"
    run = again.update()
    assert run == workspace.latest() == workspace.run(run.id) and order(run, "w1") == "BA"
    version = version_of(workspace, "inbox/w1/ada.csv")
    assert (version["for_expert"], version["for_topic"], version["topics"]) == ("ada", "w1", ["w1"])
    with pytest.raises(InputError, match="there is no run"):
        workspace.run(f"../runs/{run.id}")
    with pytest.raises(InputError, match="this is no workspace"):
        Workspace(workspace.root / "elsewhere").update()


def test_a_run_lists_the_files_that_were_added_changed_and_removed(workspace):
    for name in ("ada", "bo", "cy"):
        send(workspace, f"{name}.csv", "AB")
    update(workspace)
    send(workspace, "ada.csv", "BA")
    send(workspace, "dee.csv", "BA")
    io.remove(workspace.inbox / "bo.csv")
    write(workspace, "items.csv", "item\nA\nB\n")
    added, changed, removed = ["inbox/dee.csv", "items.csv"], ["inbox/ada.csv"], ["inbox/bo.csv"]
    assert set(unseen_changes(workspace)) == {*added, *changed, *removed}
    run = update(workspace)
    assert (run.record.added, run.record.changed, run.record.removed) == (added, changed, removed)
    assert (run.input("items.csv"), run.previous.input("items.csv")) == (b"item\nA\nB\n", None)
    assert not unseen_changes(workspace)


def test_a_version_arrives_when_it_lands_whatever_its_modification_time(workspace):
    start = datetime.now(UTC) - timedelta(seconds=1)  # a bucket tells whole seconds
    send(workspace, "w1/ada.csv", "AB", modified=1000)
    first = update(workspace)
    arrived = version_of(workspace, "inbox/w1/ada.csv")["arrived"]
    assert start <= arrived <= first.record.time
    io.move(workspace.inbox / "w1/ada.csv", workspace.inbox / "w1/bo.csv")
    update(workspace)
    assert version_of(workspace, "inbox/w1/bo.csv")["arrived"] == arrived
    io.move(workspace.inbox / "w1/bo.csv", workspace.inbox / "w2/bo.csv")
    update(workspace)
    assert version_of(workspace, "inbox/w2/bo.csv")["arrived"] > first.record.time


def test_the_past_needs_no_reader_and_lost_rows_are_read_again_by_their_spec(
    workspace, monkeypatch
):
    send(workspace, "ada.csv", "CAB")
    first = update(workspace)
    spec = json.loads(version_of(workspace, "inbox/ada.csv")["spec"])
    send(workspace, "ada.csv", "AB")
    update(workspace)
    asked, read_file = [], readings.read_file
    monkeypatch.setattr(
        readings, "read_file", lambda *a, **k: asked.append(k["spec"]) or read_file(*a, **k)
    )
    assert order(update(workspace, first.id)) == "CAB" and asked == []
    io.remove_folder(workspace.root / "store/readings")
    assert order(update(workspace, first.id)) == "CAB" and asked == [spec]


def test_a_last_good_version_is_read_by_the_present_settings(workspace):
    write(workspace, "inbox/ada.csv", "item,rank,other\nA,1,2\nB,2,1\n")
    configure(workspace, '[reading]\nrank = "rank"\n')
    update(workspace)
    write(workspace, "inbox/ada.csv", BROKEN)
    configure(workspace, '[reading]\nrank = "other"\n')
    assert order(update(workspace)) == "BA"


def test_steps_can_be_called_twice_and_batches_solved_elsewhere(workspace, tmp_path):
    def twice(step):
        return lambda *arguments: [step(*arguments), step(*arguments)][1]

    def elsewhere(tables, options):
        sizes.append(len(tables))
        work = pickle.loads(pickle.dumps((tables, options)))
        return pickle.loads(pickle.dumps(solve_batches(*work)))

    for week in range(6):
        send(workspace, f"w{week}/ada.csv", "ABCDEF"[week:] + "GH")
    sizes, plain = [], Steps()
    run = update(workspace, steps=Steps(twice(plain.ingest), elsewhere, 3, twice(plain.publish)))
    assert sizes == [3] and list(workspace.history()) == [run]
    assert_same(run.consensus, clean_run(workspace, tmp_path / "clean").consensus)
