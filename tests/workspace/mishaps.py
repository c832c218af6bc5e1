"""Runs that meet with an accident, each in a process of its own."""

import os
import resource
import signal
import sys

from workspace.desk import listing

from rankwalk.workspace import store
from rankwalk.workspace.updating import update


def in_child(environment, target, *arguments):
    """The server that forks this process may be older than the bucket's variables."""
    os.environ.update(environment)
    target(*arguments)


def traced_update(workspace, fatal_line=None):
    """Give the lines that a run passes in the code that writes; SIGKILL it at `fatal_line`."""
    lines = {}
    if fatal_line:
        store.LEASE_SECONDS = 0.3  # so that the next run need not wait long

    def trace(frame, event, _):
        file = frame.f_code.co_filename
        if not ("rankwalk/workspace/" in file or file.endswith("rankwalk/io.py")):
            return None
        if (line := (file, frame.f_lineno)) == fatal_line:
            os.kill(os.getpid(), signal.SIGKILL)
        lines[line] = None
        return trace

    before = sys.gettrace()
    sys.settrace(trace)
    try:
        update(workspace)
    finally:
        sys.settrace(before)
    return list(lines)


def update_with_room_for(workspace, size):
    """Writes past `size` fail as on a full disk. Exit with 3 on a fault that has a message."""
    resource.setrlimit(resource.RLIMIT_FSIZE, (size, size))
    try:
        update(workspace)
    except OSError:
        os._exit(3)


def send_and_update(workspace, name, start):
    for week in range(4):
        workspace.store.write(f"inbox/w{week}/{name}.csv", listing("CA").encode())
        start.wait(60)
        update(workspace)


def hold_lease_for_good(workspace, holding):
    store.LEASE_SECONDS = 1.0
    with workspace.store.lease("job"):
        holding.set()
        signal.pause()
