"""Call back when a workspace's files have changed and come to rest."""

import os
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import suppress
from pathlib import Path

import watchfiles

from rankwalk import io
from rankwalk.deployments.console import say
from rankwalk.deployments.home import Home
from rankwalk.workspace.listing import input_stamps, is_input, unseen_changes
from rankwalk.workspace.paths import Workspace
from rankwalk.workspace.settling import open_for_writing

TICK_MS = 25
QUIET_PER_FILE, LONGEST_QUIET, LONGEST_WAIT = 0.1, 1.0, 10.0
RESCAN_SECONDS, FIRST_RETRY, LONGEST_RETRY = 30.0, 1.0, 60.0


def watch(
    workspace: Workspace,
    act: Callable[[], bool],
    poll_seconds: float,
    least_quiet: float = 0,
    stop: threading.Event | None = None,
) -> None:
    """Act at the start and after each change; again later if `act` gives False."""
    stop = stop or threading.Event()
    if workspace.local:
        ticks = FolderWatcher(workspace, workspace.local, least_quiet).ticks(stop)
    else:
        ticks = _poll_bucket(workspace, poll_seconds, stop)
    due: float | None = 0
    pause = FIRST_RETRY
    for has_changed in ticks:
        if not has_changed and (due is None or time.monotonic() < due):
            continue
        if act():
            due, pause = None, FIRST_RETRY
        else:
            due, pause = time.monotonic() + pause, min(2 * pause, LONGEST_RETRY)


def _poll_bucket(workspace: Workspace, seconds: float, stop: threading.Event) -> Iterator[bool]:
    """Whether the inputs changed, at each tick. An object is whole once listed: none must rest."""
    wake_file = Home.of(workspace).wake_file
    stamps, woken, next_poll, is_failing = None, None, 0.0, False
    while not stop.wait(TICK_MS / 1000):
        before, woken_before, woken = stamps, woken, io.stamp(wake_file)
        if woken != woken_before or time.monotonic() >= next_poll:
            next_poll = time.monotonic() + seconds
            try:
                stamps, is_failing = input_stamps(workspace), False
            except OSError as error:
                if not is_failing:
                    say(f"rankwalk: {error}; will try again")
                is_failing = True
        yield stamps is not before and stamps != before


class FolderWatcher:
    """File events only say when to look. A rescan finds what they miss, as on network shares."""

    def __init__(self, workspace: Workspace, root: Path, least_quiet: float) -> None:
        self.workspace, self.root, self.least_quiet = workspace, root, least_quiet
        self._changed: set[str] = set()
        self._held: set[str] = set()
        self._unseen: dict[str, io.Stamp | None] = {}
        self._first = self._last = self._checked = self._rescan_due = 0.0

    def ticks(self, stop: threading.Event) -> Iterator[bool]:
        """Whether to act, at each tick. The root is watched, as the inbox may be replaced."""
        for events in watchfiles.watch(
            self.root,
            watch_filter=None,
            debounce=2 * TICK_MS,
            step=TICK_MS,
            rust_timeout=TICK_MS,
            yield_on_timeout=True,
            stop_event=stop,
            ignore_permission_denied=True,
        ):
            keys = {path: os.path.relpath(path, self.root) for _, path in events}
            paths = {path for path, key in keys.items() if is_input(self.workspace, key)}
            now = time.monotonic()
            yield self._came_to_rest(paths, now) or self._was_missed(now)

    def _came_to_rest(self, paths: set[str], now: float) -> bool:
        if paths:
            self._first = self._first if self._changed else now
            self._changed |= paths
            self._last = now
        if self._changed:
            # The more files have come, the likelier that more will: a burst makes few runs.
            quiet = max(self.least_quiet, min(QUIET_PER_FILE * len(self._changed), LONGEST_QUIET))
            if now < min(self._last + quiet, self._first + LONGEST_WAIT):
                return False
        elif not self._held or now < self._checked + LONGEST_QUIET:
            return False
        # Closing a file makes no event, so those still open are looked at again.
        candidates, self._changed = self._changed | self._held, set()
        self._held, self._checked = open_for_writing(candidates), now
        return candidates != self._held

    def _was_missed(self, now: float) -> bool:
        if self._changed or now < self._rescan_due:
            return False
        self._rescan_due, before = now + RESCAN_SECONDS, self._unseen
        with suppress(OSError):  # the next run will say what is wrong
            self._unseen = unseen_changes(self.workspace)
        self._held |= open_for_writing([str(self.root / file) for file in self._unseen])
        return bool(self._unseen) and self._unseen != before
