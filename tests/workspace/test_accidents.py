"""After a kill, a full disk or two runs at once, results are whole and nothing needs repair."""

import multiprocessing
import random
import shutil
import signal

import polars as pl
import pytest
from workspace import mishaps
from workspace.desk import BROKEN, assert_same, clean_run, configure, send, write

from rankwalk.workspace.paths import Workspace
from rankwalk.workspace.runs import LATEST, latest_run
from rankwalk.workspace.updating import update

PROCESSES = multiprocessing.get_context("forkserver")
PROCESSES.set_forkserver_preload(["pytest", "rankwalk.workspace.updating"])


def started(target, *arguments):
    process = PROCESSES.Process(target=target, args=arguments)
    process.start()
    return process


def exit_code(process):
    process.join(120)
    process.kill()
    return process.exitcode


@pytest.fixture
def changed(workspace):
    """A workspace with a past, and with files added, edited, broken and removed since."""
    configure(workspace, "keep_runs = 2\n")
    for week in range(4):
        send(workspace, f"w{week}/ada.csv", "ABCD")
        send(workspace, f"w{week}/bo.csv", "BADC")
        update(workspace)
    send(workspace, "w0/cy.csv", "DCA")
    send(workspace, "w1/ada.csv", "DCBA")
    write(workspace, "inbox/w2/dee.csv", BROKEN)
    write(workspace, "truth/w0.csv", "topic,item,value\nw0,A,3\nw0,B,2\nw0,C,1\n")
    (workspace.inbox / "w3/bo.csv").unlink()
    return workspace


def copy_of(workspace, folder):
    return Workspace(shutil.copytree(workspace.root, folder, symlinks=True))


def assert_whole_and_mends_itself(workspace, old, new):
    run = latest_run(workspace)
    assert_same(run.consensus, (old if run.record.id == old.record.id else new).consensus)
    as_text = pl.read_csv(((workspace.root / LATEST) / "consensus.csv").read_bytes())
    assert as_text["item"].equals(run.consensus.ranking["item"])
    mended = update(workspace)
    assert_same(mended.consensus, new.consensus)
    assert mended.record.rejected == new.record.rejected
    assert not list(workspace.runs.glob(".*")) + list((workspace.root / "store").rglob(".*"))
    return run.record.id == old.record.id


def test_sigkill_at_fifty_points(changed, tmp_path):
    old, new = latest_run(changed), clean_run(changed, tmp_path / "clean")
    lines = mishaps.traced_update(copy_of(changed, tmp_path / "traced"))
    lines = [line for line in lines if not line[0].endswith("versions.py")]
    chance = random.Random(0)
    still_old = set()
    for number, line in enumerate(chance.sample(lines[:-70], 25) + chance.sample(lines[-70:], 25)):
        victim = copy_of(changed, tmp_path / f"victim{number}")
        assert exit_code(started(mishaps.traced_update, victim, line)) == -signal.SIGKILL, line
        still_old.add(assert_whole_and_mends_itself(victim, old, new))
    assert still_old == {True, False}


def test_a_full_disk(changed, tmp_path):
    old, new = latest_run(changed), clean_run(changed, tmp_path / "clean")
    for size in (0, 100, 1000, 2000, 3000):
        victim = copy_of(changed, tmp_path / f"victim{size}")
        assert exit_code(started(mishaps.update_with_room_for, victim, size)) == 3
        assert assert_whole_and_mends_itself(victim, old, new)


def test_runs_at_once(changed, tmp_path):
    start = PROCESSES.Barrier(2)
    rivals = [started(mishaps.send_and_update, changed, name, start) for name in ("eve", "fay")]
    assert [exit_code(rival) for rival in rivals] == [0, 0]
    assert_same(latest_run(changed).consensus, clean_run(changed, tmp_path / "clean").consensus)
