"""When the watcher acts."""

import queue
import shutil
import threading
from contextlib import contextmanager

import pytest
from workspace.desk import send

from rankwalk import io
from rankwalk.deployments import watching
from rankwalk.deployments.home import Home
from rankwalk.workspace.listing import input_stamps


@contextmanager
def acts(workspace, outcomes=(), poll_seconds=0.1):
    """Gives a function that waits until the watcher acts with a file in the inbox."""
    seen, stop, outcomes = queue.Queue(), threading.Event(), iter(outcomes)

    def act():
        seen.put({key.rpartition("/")[2] for key in input_stamps(workspace)})
        return next(outcomes, True)

    def wait_for(name):
        while name not in seen.get(timeout=60):
            pass

    thread = threading.Thread(target=watching.watch, args=(workspace, act, poll_seconds, 0, stop))
    thread.start()
    try:
        wait_for("ada.csv")
        yield wait_for
    finally:
        stop.set()
        thread.join()


def test_an_inbox_that_was_replaced_is_still_watched(workspace, monkeypatch):
    monkeypatch.setattr(watching, "RESCAN_SECONDS", 3600)
    with acts(workspace) as wait_for:
        shutil.rmtree(workspace.inbox)
        for name in ("first.csv", "second.csv"):
            send(workspace, f"w1/{name}", "AB")
            wait_for(name)


def test_a_change_without_an_event_is_found_by_the_rescan(workspace, monkeypatch):
    monkeypatch.setattr(watching, "RESCAN_SECONDS", 0.2)
    monkeypatch.setattr(watching.FolderWatcher, "_came_to_rest", lambda *_: False)
    with acts(workspace) as wait_for:
        send(workspace, "w1/unannounced.csv", "AB")
        wait_for("unannounced.csv")


def test_what_failed_is_tried_again(workspace):
    with acts(workspace, outcomes=[False]) as wait_for:
        wait_for("ada.csv")


def test_a_file_that_was_open_from_the_start_is_taken_once_closed(workspace):
    with (workspace.inbox / "w1/ada.csv").open("a") as held, acts(workspace) as wait_for:
        held.close()
        wait_for("ada.csv")


@pytest.mark.parametrize("kind", ["workspace", "in_bucket"])
def test_lists_truths_and_the_panels_tables_all_count_as_changes(kind, request, monkeypatch):
    monkeypatch.setattr(watching, "RESCAN_SECONDS", 3600)
    workspace = request.getfixturevalue(kind)
    with acts(workspace) as wait_for:
        for file in ("inbox/w2/eve.csv", "truth/w1.csv", "experts.csv", "items.csv", "rounds.csv"):
            workspace.store.write(file, b"name")
            wait_for(file.rpartition("/")[2])


def test_the_site_wakes_the_poll_of_a_bucket(in_bucket):
    with acts(in_bucket, poll_seconds=3600) as wait_for:
        in_bucket.store.write("inbox/w1/eve.csv", b"A")
        io.write(Home.of(in_bucket).wake_file, b"")
        wait_for("eve.csv")
