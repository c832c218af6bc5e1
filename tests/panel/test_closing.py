import hashlib
import shutil
import subprocess

import pytest
from panel.chair import hand_in, no_report, views
from workspace.desk import configure, order, send, set_aside, write

from rankwalk import InputError
from rankwalk.workspace import panel
from rankwalk.workspace.creating import create
from rankwalk.workspace.updating import update


@pytest.fixture
def workspace(workspace):
    for topic in ("W1", "W2", "W3"):
        for expert, items in {"ada": "ABCD", "bo": "BACD", "cy": "ACDB"}.items():
            send(workspace, f"{topic}/{expert}.csv", items)
    return workspace


def contents(folder):
    return {str(p.relative_to(folder)): p.read_bytes() for p in folder.rglob("*") if p.is_file()}


def published(workspace, topic):
    lines = (workspace.root / "results/latest/consensus.csv").read_bytes().splitlines()
    return [line for line in lines if line.startswith(topic.encode())]


def test_a_closed_round_is_the_same_after_later_files_settings_and_truths(workspace):
    closing = panel.close(workspace, "w2", no_report)
    before, lines = contents(workspace.root / closing.folder), published(workspace, "W2")
    experts = workspace.latest().consensus.experts.filter(topic="W2")
    assert before["inputs/inbox/W2/bo.csv"] == (workspace.inbox / "W2/bo.csv").read_bytes()
    assert before["report.html"] == no_report(None, "W2", closing.checksum)
    assert hashlib.sha256(before["SHA256SUMS"]).hexdigest() == closing.checksum

    send(workspace, "W2/ada.csv", "DCBA")
    send(workspace, "W2/eve.csv", "DCBA")
    (workspace.inbox / "W2/bo.csv").unlink()
    write(workspace, "truth/W1.csv", "item,value\nD,4\nC,3\nA,2\nB,1\n")
    write(workspace, "truth/W2.csv", "item,value\nD,4\nC,3\nA,2\nB,1\n")
    run = update(workspace)
    assert set(set_aside(run).values()) == {"late"}
    configure(workspace, '[consensus]\nmethod = "borda"\n[names]\naliases = { A = "Z" }')
    write(workspace, "experts.csv", "expert,conflicts\nada,C\n")
    run = update(workspace)
    assert order(run, "W3") == "ZBD"
    assert contents(workspace.root / closing.folder) == before
    assert published(workspace, "W2") == lines
    assert run.consensus.experts.filter(topic="W2").equals(experts)
    assert views(run, "W2") == {"ada": "ABCD", "bo": "BACD", "cy": "ACDB"}
    assert update(workspace, as_of=run.record.time).consensus.ranking.equals(run.consensus.ranking)


@pytest.mark.skipif(not shutil.which("sha256sum"), reason="needs coreutils")
def test_the_checksums_can_be_checked_without_rankwalk(workspace):
    folder = workspace.root / panel.close(workspace, "W1", no_report).folder
    subprocess.run(["sha256sum", "--quiet", "-c", "SHA256SUMS"], cwd=folder, check=True)


def test_only_reopening_on_the_record_lets_it_change(workspace):
    first = panel.close(workspace, "W1", no_report)
    for change in (
        lambda: hand_in(workspace, "eve", "W1", "DCBA"),
        lambda: panel.withdraw(workspace, "ada", "W1"),
        lambda: panel.open_round(workspace, "W1", "2999-01-01"),
        lambda: panel.close(workspace, "W1", no_report),
    ):
        with pytest.raises(InputError, match="must be reopened"):
            change()
    with pytest.raises(InputError, match="needs a reason"):
        panel.reopen(workspace, "W1", " ")
    panel.reopen(workspace, "W1", "=a review was lost")
    hand_in(workspace, "eve", "W1", "DCBA")
    second = panel.close(workspace, "W1", no_report)
    record = panel.load_panel(workspace).closings
    assert (record[0], record[1].reason, record[2]) == (first, "=a review was lost", second)
    assert first.checksum != second.checksum
    assert panel.closed_file(workspace, first, "inputs/inbox/W1/ada.csv")
    assert "eve" in views(update(workspace), "W1")


def test_a_round_takes_no_list_while_it_closes_and_stays_open_if_that_fails(workspace):
    def failing_report(*_):
        with pytest.raises(InputError, match="has been closing"):
            hand_in(workspace, "eve", "W1", "DCBA")
        raise OSError("the disk is full")

    with pytest.raises(OSError, match="disk is full"):
        panel.close(workspace, "W1", failing_report)
    with pytest.raises(InputError, match="'W9' has no consensus"):
        panel.close(workspace, "W9", no_report)
    assert panel.load_panel(workspace).closings == []


def test_closing_again_finishes_what_a_killed_process_began(workspace):
    write(workspace, "closings.csv", "topic,action,time\nW1,closed,2020-01-01T00:00Z\n")
    assert views(update(workspace), "W1")
    closing = panel.close(workspace, "W1", no_report)
    assert panel.load_panel(workspace).closings == [closing]


def test_a_changed_file_is_found_out_and_stops_no_other_round(workspace):
    closing = panel.close(workspace, "W1", no_report)
    frozen = workspace.root / closing.folder
    (frozen / "consensus.parquet").write_bytes((frozen / "experts.parquet").read_bytes())
    run = update(workspace)
    assert "has been changed" in run.record.failed_topics["W1"]
    assert set(run.consensus.ranking["topic"]) == {"W2", "W3"}


def test_a_round_in_a_bucket(bucket):
    workspace = create(bucket)
    panel.add_experts(workspace, map(panel.Expert, ["ada", "bo"]))
    panel.open_round(workspace, "W1", "2999-01-01", items=list("ABC"))
    panel.assign_round(workspace, "W1", file_format="xlsx")
    assert set(workspace.store.list("sheets")) == {"sheets/W1/ada.xlsx", "sheets/W1/bo.xlsx"}
    hand_in(workspace, "ada", "W1", "BAC")
    assert panel.attendance(workspace, "W1")["status"].to_list() == ["submitted", "missing"]
    closing = panel.close(workspace, "W1", no_report)
    workspace.store.write("inbox/W1/bo.csv", b"item,rank\nC,1\nA,2\nB,3\n")
    assert order(update(workspace), "W1") == "BAC"
    assert b"W1,B,1" in panel.closed_file(workspace, closing, "consensus.csv")
