"""After a kill, a full disk or two runs at once, results are whole and nothing needs repair."""

import multiprocessing
import os
import shutil
import signal

import pytest
from workspace import mishaps
from workspace.desk import BROKEN, HINDSIGHT, assert_same, clean_run, configure, send, write

from rankwalk import io
from rankwalk.parallel import at_once
from rankwalk.workspace.ledger import LEDGER
from rankwalk.workspace.paths import Workspace
from rankwalk.workspace.runs import run_folders
from rankwalk.workspace.solving import solve_batches
from rankwalk.workspace.store import BusyError
from rankwalk.workspace.updating import Steps, update

PROCESSES = multiprocessing.get_context("forkserver")
PROCESSES.set_forkserver_preload(["pytest", "rankwalk.workspace.updating"])


def started(target, *arguments):
    process = PROCESSES.Process(
        target=mishaps.in_child, args=(dict(os.environ), target, *arguments)
    )
    process.start()
    return process


def exit_code(process):
    process.join(120)
    process.kill()
    return process.exitcode


@pytest.fixture
def changed(workspace):
    """A workspace with a past, and with files added, edited, broken and removed since."""
    configure(workspace, f"keep_runs = 2\n{HINDSIGHT}")
    for week in range(4):
        send(workspace, f"w{week}/ada.csv", "ABCD")
        send(workspace, f"w{week}/bo.csv", "BADC")
        update(workspace)
    send(workspace, "w0/cy.csv", "DCA")
    send(workspace, "w1/ada.csv", "DCBA")
    write(workspace, "inbox/w2/dee.csv", BROKEN)
    write(workspace, "truth/w0.csv", "topic,item,value\nw0,A,3\nw0,B,2\nw0,C,1\n")
    io.remove(workspace.inbox / "w3/bo.csv")
    return workspace


def copied(workspace, name):
    place = workspace.root.with_name(name)
    if workspace.local:
        return Workspace(shutil.copytree(workspace.root, place, symlinks=True))
    files = io.list_files(workspace.root)
    io.write_new(place, {file: workspace.store.read(file) for file in files})
    return Workspace(place)


def assert_whole_and_mends_itself(workspace, old, new):
    run = workspace.latest()
    assert run.is_intact
    assert_same(run.consensus, (old if run.id == old.id else new).consensus)
    mended = update(workspace)
    assert_same(mended.consensus, new.consensus)
    assert mended.record.rejected == new.record.rejected
    assert all((folder / "run.json").exists() for folder in run_folders(workspace.runs))
    assert io.list_files(workspace.root) == io.list_files(workspace.root, lambda _: False)
    return run.id == old.id


@pytest.mark.parametrize("points", [4, pytest.param(32, marks=pytest.mark.slow)])
def test_sigkill_at_any_point(changed, tmp_path, points):
    old, new = changed.latest(), clean_run(changed, tmp_path / "clean")
    update(copied(changed, "warm"))  # what is worked out once for a process is then not traced
    lines = mishaps.traced_update(copied(changed, "traced"))
    start = next(place for place, line in enumerate(lines) if line[0].endswith("publishing.py"))
    # The lines of waiting depend on the clock, so a child may not pass them.
    early, late = (
        [ln for ln in part if "settling" not in ln[0]] for part in (lines[:start], lines[start:])
    )
    fatal = early[:: 4 * len(early) // points] + late[:: -(4 * len(late) // (3 * points))]
    still_old = set()
    for number, line in enumerate(fatal):
        victim = copied(changed, f"victim{number}")
        assert exit_code(started(mishaps.traced_update, victim, line)) == -signal.SIGKILL, line
        still_old.add(assert_whole_and_mends_itself(victim, old, new))
    assert still_old == {True, False}


@pytest.mark.parametrize("workspace", ["folder"], indirect=True)
def test_a_full_disk(changed, tmp_path):
    old, new = changed.latest(), clean_run(changed, tmp_path / "clean")
    for size in (0, 100, 1000, 3000):
        victim = copied(changed, f"victim{size}")
        assert exit_code(started(mishaps.update_with_room_for, victim, size)) == 3
        assert assert_whole_and_mends_itself(victim, old, new)


def test_runs_at_once(changed, tmp_path):
    start = PROCESSES.Barrier(2)
    rivals = [started(mishaps.send_and_update, changed, name, start) for name in ("eve", "fay")]
    assert [exit_code(rival) for rival in rivals] == [0, 0]
    assert_same(changed.latest().consensus, clean_run(changed, tmp_path / "clean").consensus)
    assert [run.folder for run in changed.history()] == run_folders(changed.runs)


def test_a_lease_is_kept_while_its_holder_lives_and_freed_when_it_is_killed(workspace):
    holder = started(mishaps.hold_lease_for_good, workspace, holding := PROCESSES.Event())
    try:
        assert holding.wait(60)
        with pytest.raises(BusyError), workspace.store.lease("job", wait=False):
            pass
    finally:
        holder.kill()
        holder.join()
    with workspace.store.lease("job", wait=False) as confirm:
        confirm()


def test_a_lease_admits_one_thread_at_a_time(workspace):
    def add_one(_):
        with workspace.store.lease("job"):
            workspace.store.write("count", (workspace.store.read("count") or b"") + b"1")

    at_once(add_one, list(range(6)))
    assert workspace.store.read("count") == b"111111"


@pytest.mark.parametrize("workspace", ["bucket"], indirect=True)
def test_a_run_that_lost_its_lease_publishes_nothing(changed):
    def taken_over(tables, options):
        changed.store.write("store/locks/consensus", b"0 a rival came and went")
        return solve_batches(tables, options)

    before, ledger = changed.latest(), changed.store.read(LEDGER)
    with pytest.raises(BusyError, match="took over"):
        update(changed, steps=Steps(solve=taken_over))
    assert (changed.latest(), changed.store.read(LEDGER)) == (before, ledger)
