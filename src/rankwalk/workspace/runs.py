"""Read a published run, and the runs before it."""

import json
import os
import re
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, datetime
from functools import cached_property
from pathlib import Path
from typing import Any, Literal

import polars as pl
from pydantic import BaseModel

from rankwalk import io
from rankwalk.errors import InputError
from rankwalk.methods import Consensus
from rankwalk.options import Options
from rankwalk.workspace.ledger import original
from rankwalk.workspace.paths import Workspace
from rankwalk.workspace.store import Store
from rankwalk.workspace.versions import FORMAT, NewerFormatError, check_format, digest

RECORD, BACKTEST, REPORT = "run.json", "backtest.parquet", "report.html"
LATEST = "results/latest"
_RUN_ID = re.compile(r"\d{8}T\d{6}\.\d{6}Z")
_DAMAGED = "this is missing or damaged; the next run publishes a new result"


class SetAside(BaseModel, frozen=True):
    """A file that does not count, or not in full."""

    file: str
    status: Literal["rejected", "superseded", "waiting", "late"]
    place: str = ""
    reason: str
    earlier_version_counts: bool = False
    topic: str | None = None  # None if it is unknown, or if there are several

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
    code: str = ""  # tells builds of one version apart
    fingerprint: str
    settings: dict[str, Any]
    added: list[str] = []  # these three are of the files that count, against the previous run
    changed: list[str] = []
    removed: list[str] = []
    notes: list[str] = []
    rejected: list[SetAside] = []
    failed_topics: dict[str, str] = {}
    topics_solved: int = 0
    topics: list[dict[str, Any]] = []
    documents: dict[str, str] = {}  # these three give each file's SHA-256
    checksums: dict[str, str] = {}
    inputs: dict[str, str] = {}

    def set_aside_table(self) -> pl.DataFrame:
        schema = dict.fromkeys(SetAside.model_fields, pl.String)
        rows = [row.model_dump() for row in self.rejected]
        return pl.DataFrame(rows, {**schema, "earlier_version_counts": pl.Boolean})

    def save(self, folder: io.Location) -> None:
        io.write(folder / RECORD, self.model_dump_json(indent=1).encode())


@dataclass(frozen=True)
class Run:
    """The folder of one run, which never changes under a reader as `results/latest` may."""

    folder: io.Location

    @property
    def id(self) -> str:
        return self.record.id

    @cached_property
    def record(self) -> Record:
        try:
            values = json.loads((self.folder / RECORD).read_bytes())
            check_format(values["format"], self.folder / RECORD)
            return Record.model_validate(values)
        except NewerFormatError:
            raise
        except (FileNotFoundError, ValueError, KeyError, TypeError):
            raise InputError(_DAMAGED, str(self.folder / RECORD)) from None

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
    def stood(self) -> pl.DataFrame | None:
        """The lists that stood when each outcome arrived, as read; None if they are `lists`."""
        return self.table("stood") if "stood.parquet" in self.record.checksums else None

    @cached_property
    def truth(self) -> pl.DataFrame | None:
        """Topic, item and value, with names spelled as in the lists."""
        return self.table("truth") if (self.folder / "truth.parquet").is_file() else None

    @cached_property
    def changes(self) -> pl.DataFrame:
        """The ranking of each topic that this run changed, with `previous_rank` and `move`."""
        return self.table("changes")

    @property
    def options(self) -> Options:
        return Options(**self.record.settings["consensus"])

    @property
    def notes(self) -> list[str]:
        """The topics that could not be solved, remarks on the files, then on the consensus."""
        failed = self.record.failed_topics.items()
        failures = [f"{topic} has no consensus: {cause}" for topic, cause in failed]
        return failures + self.record.notes + self.consensus.notes

    @property
    def rejected(self) -> pl.DataFrame:
        return self.record.set_aside_table()

    @property
    def is_replay(self) -> bool:
        return self.folder.parent.name == "as-of"

    @property
    def is_whole(self) -> bool:
        """False once a run is old and only its record, changes and backtest are left."""
        return (self.folder / "lists.parquet").is_file()

    @cached_property
    def is_intact(self) -> bool:
        """Whether the run is whole, and every file is as it was written."""
        try:
            for name in self.record.checksums:
                self._read(name)
            # Format 1 has no checksums, so its tables are tried instead.
            for name in (
                () if self.record.checksums else ("lists", "consensus", "experts", "topics")
            ):
                self.table(name)
        except NewerFormatError:
            raise
        except InputError:
            return False
        return True

    @cached_property
    def before(self) -> "Run | None":
        """The run that was the latest before this one, whole or not, while it can be read."""
        previous = self.record.previous
        # After a clock stepped back, format 1 could name a later run, or the run itself.
        if previous is not None and previous < self.id:
            with suppress(InputError):
                run = Run(self.folder.with_name(previous))
                return run if run.id == previous else None
        return None

    @cached_property
    def previous(self) -> "Run | None":
        """The run that was the latest before this one, while it is whole."""
        return self.before if self.before and self.before.is_intact else None

    @cached_property
    def last_backtested(self) -> "Run | None":
        """This run or the last before it that has a backtest: `run.table("backtest")`."""
        files = (file.partition("/") for file in io.list_files(self.folder.parent))
        tested = [run for run, _, name in files if name == BACKTEST and run <= self.folder.name]
        return Run(self.folder.with_name(max(tested))) if tested else None

    def table(self, name: str) -> pl.DataFrame:
        try:
            return pl.read_parquet(self._read(file := f"{name}.parquet"))
        except (pl.exceptions.PolarsError, pl.exceptions.PanicException):
            raise InputError(_DAMAGED, str(self.folder / file)) from None

    def input(self, file: str) -> bytes | None:
        """The content that a file, such as `items.csv`, had in this run."""
        sha256 = self.record.documents.get(file) or self.record.inputs.get(file)
        return original(Store(self.folder.parent.parent.parent), file, sha256) if sha256 else None

    def _read(self, name: str) -> bytes:
        with suppress(FileNotFoundError):
            content = (self.folder / name).read_bytes()
            if name not in self.record.checksums or digest(content) == self.record.checksums[name]:
                return content
        raise InputError(_DAMAGED, str(self.folder / name))


def latest_run(workspace: Workspace) -> Run | None:
    """The run that `results/latest` names. A copy may have lost that; then it is the newest."""
    latest = workspace.root / LATEST
    with suppress(FileNotFoundError, IsADirectoryError):
        is_link = isinstance(latest, Path) and latest.is_symlink()
        target = os.readlink(str(latest)) if is_link else os.fsdecode(latest.read_bytes())  # noqa: PTH115
        name = target.strip().rpartition("/")[2]
        if _RUN_ID.fullmatch(name) and (workspace.runs / name).is_dir():
            return Run(workspace.runs / name)
    return next(
        (Run(each) for each in run_folders(workspace.runs) if (each / RECORD).is_file()), None
    )


def published_run(workspace: Workspace) -> Run:
    """The published run, for callers that cannot do without."""
    if run := latest_run(workspace):
        return run
    raise InputError(f"nothing is published yet; run `rankwalk run {workspace}`")


def named_run(workspace: Workspace, name: str) -> Run:
    if not (_RUN_ID.fullmatch(name) and (workspace.runs / name / RECORD).is_file()):
        raise InputError(f"there is no run {name!r}", str(workspace.runs))
    return Run(workspace.runs / name)


def run_folders(parent: io.Location) -> list[io.Location]:
    """Newest first."""
    return [parent / name for name in io.list_folders(parent)[::-1] if _RUN_ID.fullmatch(name)]


def run_id(time: datetime) -> str:
    """Sorts by time, and is itself a time that `--as-of` takes."""
    return time.astimezone(UTC).strftime("%Y%m%dT%H%M%S.%fZ")
