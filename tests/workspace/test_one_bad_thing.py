"""One bad thing neither blocks nor falsifies the rest."""

import random
from collections import namedtuple
from datetime import UTC, date, datetime, timedelta

import psutil
import pytest
from workspace.desk import BROKEN, assert_same, clean_run, configure, order, send, set_aside, write

import rankwalk
from rankwalk import io
from rankwalk.errors import InputError, RankwalkError
from rankwalk.workspace import drafts, readings, settling
from rankwalk.workspace.ledger import LEDGER
from rankwalk.workspace.updating import update

MANY = [f"item{number}" for number in range(60_000)]


def flip_a_bit(place, chance):
    content = bytearray(place.read_bytes())
    content[chance.randrange(len(content))] ^= 1 << chance.randrange(8)
    io.write(place, bytes(content))


def test_dates_that_can_be_read_two_ways(workspace):
    send(workspace, "w1/ada.csv", "ABC")
    write(workspace, "truth/w1.csv", "item,value\nA,3\nB,2\nC,1\n")
    rows = "".join(f"{day},A,1\n{day},B,2\n" for day in ("01/02/2027", "02/01/2027"))
    write(workspace, "inbox/bo.csv", f"topic,item,rank\n{rows}")
    run = update(workspace)
    assert [order(run, topic) for topic in ("w1", "01/02/2027")] == ["ABC", "AB"]
    assert "'01/02/2027', '02/01/2027' in 'inbox/bo.csv'" in run.notes[0]


def test_a_topic_that_is_too_large_is_named_and_the_rest_are_published(folder):
    configure(folder, '[consensus]\nmethod = "mc4"\n')
    send(folder, "huge/ada.csv", MANY)
    with pytest.raises(RankwalkError, match="huge has no consensus"):
        update(folder)
    for topic in ("early", "late"):
        send(folder, f"{topic}/ada.csv", "CAB")
    run = update(folder)
    assert [order(run, topic) for topic in ("early", "huge", "late")] == ["CAB", "", "CAB"]
    assert list(run.record.failed_topics) == ["huge"] and run.notes[0].startswith("huge has no")
    send(folder, "huge/ada.csv", "AB")
    assert order(run := update(folder), "huge") == "AB" and not run.record.failed_topics


@pytest.mark.parametrize("trials", [10, pytest.param(120, marks=pytest.mark.slow)])
def test_a_flipped_bit_never_reaches_the_result(folder, tmp_path, monkeypatch, trials):
    monkeypatch.setattr(readings, "_PACKS_BEFORE_CACHING", 1)
    for name, items in {"w1/ada": "ABCD", "w1/bo": "BADC", "w2/ada": "DCAB"}.items():
        send(folder, f"{name}.csv", items)
    expected = {}
    for items in ("AB", "BA"):
        send(folder, "w3/cy.csv", items)
        expected[items] = clean_run(folder, tmp_path / items).consensus
    chance, run = random.Random(0), update(folder)
    for trial in range(trials):
        for place in (folder.root / "store/cache", folder.root / "store/readings", run.folder):
            if chance.random() < 0.7:
                flip_a_bit(place / chance.choice(sorted(io.list_files(place))), chance)
        send(folder, "w3/cy.csv", items := ("AB", "BA")[trial % 2])
        assert_same((run := update(folder)).consensus, expected[items])


def test_a_damaged_ledger_is_named(workspace):
    send(workspace, "ada.csv", "AB")
    update(workspace)
    flip_a_bit(workspace.root / LEDGER, random.Random(0))
    with pytest.raises(InputError, match=r"ledger\.parquet: this is damaged"):
        update(workspace)
    workspace.store.remove(LEDGER)
    assert order(update(workspace)) == "AB"


@pytest.mark.parametrize("harm", [io.remove, lambda file: io.write(file, file.read_bytes()[:9])])
def test_a_cut_or_missing_result_is_published_again(workspace, harm):
    send(workspace, "ada.csv", "AB")
    run = update(workspace)
    for name in io.list_files(run.folder):
        harm(run.folder / name)
        run = update(workspace)
        assert run.is_intact and run == workspace.latest() and order(run) == "AB", name


def test_a_file_whose_stored_rows_and_copy_are_lost_counts_if_it_is_still_there(workspace):
    for file in ("w1/ada.csv", "w2/ada.csv"):
        send(workspace, file, "AB")
    update(workspace)
    for place in ("store/readings", "store/files"):
        io.remove_folder(workspace.root / place)
    write(workspace, "inbox/w1/ada.csv", BROKEN)
    run = update(workspace)
    assert (order(run, "w1"), order(run, "w2")) == ("", "AB")
    assert set_aside(run) == {"inbox/w1/ada.csv": "rejected"}
    assert not run.record.rejected[0].earlier_version_counts


def test_a_clock_that_steps_back_overwrites_no_run(workspace, monkeypatch):
    class Stopped(datetime):
        @classmethod
        def now(cls, zone):
            return datetime(2020, 1, 1, tzinfo=zone)

    runs = []
    for items in ("ABC", "BAC", "CAB"):
        send(workspace, "ada.csv", items)
        runs.insert(0, update(workspace))
        monkeypatch.setattr(drafts, "datetime", Stopped)
        if items == "BAC":  # runs are in order even without the ledger's times
            workspace.store.remove(LEDGER)
    assert list(workspace.history()) == runs and list(map(order, runs)) == ["CAB", "BAC", "ABC"]
    assert order(update(workspace, runs[0].id)) == "CAB"


def test_a_run_that_names_itself_as_the_one_before_ends_the_history(workspace):
    send(workspace, "ada.csv", "AB")
    run = update(workspace)
    run.record.model_copy(update={"previous": run.id}).save(run.folder)
    assert list(workspace.history()) == [run]
    assert rankwalk.explain(str(workspace), "B").standing["rank"] == 2


def test_a_time_in_the_future_is_refused_but_today_is_not(workspace):
    send(workspace, "ada.csv", "AB")
    update(workspace)
    for time in (datetime.now(UTC) + timedelta(hours=1), str(date.today() + timedelta(days=2))):
        with pytest.raises(InputError, match="is in the future"):
            workspace.update(time)
    assert order(workspace.update(str(date.today()))) == "AB"


def test_where_no_mode_is_told_a_reader_holds_up_no_file(folder, monkeypatch):
    path = send(folder, "ada.csv", "AB")
    on_macos = namedtuple("OpenFile", "path fd")(str(path), 3)
    monkeypatch.setattr(psutil.Process, "open_files", lambda _: [on_macos])
    assert settling.open_for_writing([str(path)]) == {str(path)}  # it has only just changed
    monkeypatch.setattr(settling, "PATIENT_SECONDS", 0)
    assert order(update(folder)) == "AB"
