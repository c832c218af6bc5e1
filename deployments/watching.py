"""Call back when a workspace's files have changed and come to rest."""

import threading
import time
from collections.abc import Callable, Iterator
from contextlib import suppress
from pathlib import Path

from watchfiles import watch

from rankwalk.workspace.listing import Stamp, unseen_changes
from rankwalk.workspace.paths import Workspace
from rankwalk.workspace.settling import open_for_writing

TICK_MS = 25
QUIET_PER_FILE, LONGEST_QUIET, LONGEST_WAIT = 0.1, 1.0, 10.0
RESCAN_SECONDS, FIRST_RETRY, LONGEST_RETRY = 30.0, 1.0, 60.0


class Watcher:
    """File events only say when to look. A rescan finds what they miss, as on network shares."""

    def __init__(self, workspace: Workspace, least_quiet: float = 0) -> None:
        self.workspace, self.least_quiet = workspace, least_quiet
        self._changed: set[str] = set()
        self._held: set[str] = set()
        self._unseen: dict[str, Stamp | None] = {}
        self._first = self._last = self._checked = self._rescan_due = 0.0

    def run(self, act: Callable[[], bool], stop: threading.Event | None = None) -> None:
        """Act at the start and after each change; again later if `act` gives False."""
        due: float | None = 0
        pause = FIRST_RETRY
        self._was_missed(time.monotonic())
        for paths in self._events(stop):
            now = time.monotonic()
            if self._came_to_rest(paths, now) or self._was_missed(now):
                due = now
            if due is None or now < due:
                continue
            if act():
                due, pause = None, FIRST_RETRY
            else:
                due, pause = time.monotonic() + pause, min(2 * pause, LONGEST_RETRY)

    def _events(self, stop: threading.Event | None) -> Iterator[set[str]]:
        """Each tick's changed inputs. The root is watched, as the inbox may itself be replaced."""
        workspace = self.workspace
        inputs = tuple(
            f"{path}/" for path in (workspace.inbox, workspace.truth, workspace.settings_file)
        )
        ticks = watch(
            workspace.root,
            watch_filter=None,
            debounce=2 * TICK_MS,
            step=TICK_MS,
            rust_timeout=TICK_MS,
            yield_on_timeout=True,
            stop_event=stop,
            ignore_permission_denied=True,
        )
        for changes in ticks:
            yield {
                path
                for _, path in changes
                if f"{path}/".startswith(inputs) and not Path(path).name.startswith((".", "~$"))
            }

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
        self._held |= open_for_writing([str(self.workspace.root / file) for file in self._unseen])
        return bool(self._unseen) and self._unseen != before
