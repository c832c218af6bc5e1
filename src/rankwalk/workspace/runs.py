"""Read a published run, and the runs before it."""

import json
from dataclasses import dataclass
from datetime import datetime
from functools import cached_property
from pathlib import Path
from typing import Any, Literal

import polars as pl
from pydantic import BaseModel

from rankwalk.errors import InputError
from rankwalk.methods import Consensus
from rankwalk.options import Options
from rankwalk.workspace.paths import Workspace
from rankwalk.workspace.versions import FORMAT, check_format
from rankwalk.writers import replacing

RECORD, BACKTEST, REPORT = "run.json", "backtest.parquet", "report.html"


class SetAside(BaseModel, frozen=True):
    """A file that does not count, or not in full."""

    file: str
    status: Literal["rejected", "superseded", "waiting"]
    place: str = ""
    reason: str
    earlier_version_counts: bool = False

    def __str__(self) -> str:
        sequel = "; its last good version still counts" if self.earlier_version_counts else ""
        error = InputError(self.reason + sequel, self.file, self.place)
        return f"{self.status}: {error}"


class Record(BaseModel):
    """The content of run.json."""

    format: int = FORMAT
    id: str
    time: datetime
    previous: str | None
    version: str
    fingerprint: str
    settings: dict[str, Any]
    notes: list[str] = []
    rejected: list[SetAside] = []
    topics_solved: int = 0
    topics: list[dict[str, Any]] = []
    inputs: dict[str, str] = {}

    def set_aside_table(self) -> pl.DataFrame:
        schema = dict.fromkeys(SetAside.model_fields, pl.String)
        rows = [row.model_dump() for row in self.rejected]
        return pl.DataFrame(rows, {**schema, "earlier_version_counts": pl.Boolean})

    def save(self, folder: Path) -> None:
        with replacing(folder / RECORD) as draft:
            draft.write_text(self.model_dump_json(indent=1), "utf-8")


@dataclass(frozen=True)
class Run:
    """The folder of one run, which never changes under a reader as `results/latest` may."""

    folder: Path

    @cached_property
    def record(self) -> Record:
        path = self.folder / RECORD
        try:
            values = json.loads(path.read_bytes())
            check_format(values["format"], path)
            return Record.model_validate(values)
        except InputError:
            raise
        except (ValueError, KeyError):
            raise InputError("this is damaged; remove results/latest", str(path)) from None

    @cached_property
    def consensus(self) -> Consensus:
        """The ranking, the experts and the topics, as `rankwalk.combine` returns them."""
        topics = self.table("topics").drop("fingerprint")
        return Consensus(self.table("consensus"), self.table("experts"), topics)

    @cached_property
    def lists(self) -> pl.DataFrame:
        """The long table that was solved, with each list's `file`, and `trust` if learned."""
        return self.table("lists")

    @cached_property
    def truth(self) -> pl.DataFrame | None:
        """Topic, item and value, with names spelled as in the lists."""
        return self.table("truth") if (self.folder / "truth.parquet").exists() else None

    @cached_property
    def changes(self) -> pl.DataFrame:
        """The ranking of each topic that this run changed, with `previous_rank` and `move`."""
        return self.table("changes")

    @property
    def options(self) -> Options:
        return Options(**self.record.settings["consensus"])

    @property
    def notes(self) -> list[str]:
        """Remarks on the files, then on the consensus."""
        return self.record.notes + self.consensus.notes

    @property
    def rejected(self) -> pl.DataFrame:
        return self.record.set_aside_table()

    @property
    def is_whole(self) -> bool:
        """False once a run is old and only its record, changes and backtest are left."""
        return (self.folder / "lists.parquet").exists()

    @cached_property
    def previous(self) -> "Run | None":
        """The run that was the latest before this one, while it is whole."""
        before = self.record.previous and Run(self.folder.with_name(self.record.previous))
        return before if before and before.is_whole else None

    @cached_property
    def last_backtested(self) -> "Run | None":
        """This run or the last before it that has a backtest: `run.table("backtest")`."""
        earlier = (f for f in run_folders(self.folder.parent) if f.name <= self.folder.name)
        return next((Run(folder) for folder in earlier if (folder / BACKTEST).exists()), None)

    def table(self, name: str) -> pl.DataFrame:
        return pl.read_parquet(self.folder / f"{name}.parquet", glob=False)


def latest_run(workspace: Workspace) -> Run | None:
    """The published run, if there is one."""
    run = Run(workspace.latest.resolve())
    if not (run.folder / RECORD).exists():
        return None
    if run.folder == workspace.latest:  # a copy of the workspace turned the link into a folder
        named = Run(workspace.runs / run.record.id)
        return named if named.is_whole else run
    return run


def published_run(workspace: Workspace) -> Run:
    """The published run, for callers that cannot do without."""
    if run := latest_run(workspace):
        return run
    raise InputError(f"nothing is published yet; run `rankwalk run {workspace.root}`")


def run_folders(parent: Path) -> list[Path]:
    """Newest first."""
    return sorted(parent.glob("[0-9]*Z"), reverse=True)
