"""Runs that meet with an accident, each in a process of its own."""

import os
import resource
import signal
import sys

from rankwalk.workspace.updating import update


def traced_update(workspace, fatal_line=None):
    """Give the lines that a run passes in the code that writes; SIGKILL it at `fatal_line`."""
    lines = {}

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
        path = workspace.inbox / f"w{week}" / f"{name}.csv"
        path.with_name(f".{name}").write_text("item,rank\nC,1\nA,2\n")
        path.with_name(f".{name}").replace(path)
        start.wait(60)
        update(workspace)
