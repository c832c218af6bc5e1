"""Locks that the operating system holds, so that a killed process never leaves one behind."""

from filelock import FileLock

from rankwalk.workspace.paths import Workspace


def lock(workspace: Workspace, job: str) -> FileLock:
    """Admits one process to a job. Jobs write different files, so none waits for another."""
    return FileLock(workspace.store / "locks" / job)
