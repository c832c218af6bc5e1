"""A run in the making: a hidden folder through which the steps pass their work."""

import shutil
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path
from uuid import uuid4

from rankwalk.workspace.paths import Workspace
from rankwalk.workspace.runs import RECORD, Run, latest_run
from rankwalk.workspace.settings import Running, load_settings


@dataclass(frozen=True)
class Draft:
    """`as_of` makes it a replay of the past, which changes neither the store nor the latest."""

    workspace: Workspace
    folder: Path
    running: Running
    base: Run | None  # the run whose unchanged topics this one takes over
    as_of: datetime | None

    @classmethod
    def start(cls, workspace: Workspace, as_of: datetime | None = None) -> "Draft":
        """Clear away what killed runs left, and begin. The caller holds the consensus lock."""
        for leftover in workspace.runs.glob(".draft-*"):
            for folder in (workspace.store, workspace.cache, workspace.originals):
                for half_written in folder.glob(".[0-9]*.*"):
                    half_written.unlink()
            shutil.rmtree(leftover, ignore_errors=True)
        latest = None if as_of else latest_run(workspace)
        base = latest if latest and latest.is_whole else None
        folder = workspace.runs / f".draft-{uuid4().hex}"
        draft = cls(workspace, folder, load_settings(workspace).run, base, as_of)
        draft.output.mkdir(parents=True)
        workspace.cache.mkdir(exist_ok=True)
        return draft

    def discard(self) -> None:
        shutil.rmtree(self.folder, ignore_errors=True)

    @property
    def output(self) -> Path:
        """What will be the run's folder."""
        return self.folder / "run"

    @property
    def record_file(self) -> Path:
        return self.folder / RECORD

    @property
    def has_news(self) -> bool:
        return self.record_file.exists()

    @property
    def lists_file(self) -> Path:
        return self.folder / "lists.arrow"

    @property
    def fingerprints_file(self) -> Path:
        return self.folder / "fingerprints.parquet"

    @property
    def ledger_file(self) -> Path:
        return self.folder / "ledger.parquet"

    @property
    def stamps_file(self) -> Path:
        return self.folder / "stamps.json"


def run_id(time: datetime) -> str:
    """Sorts by time, and is itself a time that `--as-of` takes."""
    return time.astimezone(UTC).strftime("%Y%m%dT%H%M%S.%fZ")
