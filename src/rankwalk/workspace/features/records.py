"""What the store knows of rank tables and of the files that they made."""

import hashlib
from contextlib import suppress
from datetime import datetime
from pathlib import Path
from typing import Literal, Self

from pydantic import BaseModel, ValidationError

from rankwalk.workspace.paths import Workspace
from rankwalk.workspace.versions import FORMAT, check_format
from rankwalk.writers import replacing


class _Record(BaseModel):
    format: int = FORMAT

    @classmethod
    def read(cls, path: Path) -> Self | None:
        """None if it is absent or damaged, so that its work is done again."""
        with suppress(FileNotFoundError, ValidationError):
            content = path.read_bytes()
            check_format(_Record.model_validate_json(content).format, path)
            return cls.model_validate_json(content)
        return None

    def write(self, path: Path) -> None:
        path.parent.mkdir(parents=True, exist_ok=True)
        with replacing(path) as draft:
            draft.write_text(self.model_dump_json(indent=1), encoding="utf-8")


class Source(BaseModel):
    """An input file as it was read. While its stamp stays, it need not be hashed again."""

    stamp: tuple[int, int, int]
    sha256: str


class TableVersion(_Record):
    """A table in the store, with the content hash of each file that it was fitted on."""

    id: str
    time: datetime
    files: dict[str, str]


class Training(_Record):
    """The table in use; and, if features/train as it is now gives no table, why."""

    table: str | None = None
    sources: dict[str, Source] = {}
    fault: str | None = None


class ColumnDrift(BaseModel):
    column: str
    values: int
    missing: int
    below: int
    above: int
    unranked: int
    outside: float | None
    distance: float | None


class FeatureFile(_Record):
    """A file of features/incoming. `result` is its path within results/features."""

    file: str
    result: str
    status: Literal["ranked", "failed", "waiting"] = "waiting"
    reason: str | None = None
    table: str | None = None
    output: str | None = None
    time: datetime | None = None
    rows: int | None = None
    drift: list[ColumnDrift] = []
    source: Source | None = None
    result_stamp: tuple[int, int] | None = None
    release: str | None = None  # unset where the same input may fare better next time


class Store:
    """Where the records lie."""

    def __init__(self, workspace: Workspace) -> None:
        self.folder = workspace.rank_tables
        self.training_file = self.folder / "current.json"
        self.files_folder = self.folder / "files"
        self.index_file = workspace.ranked_features.with_suffix(".csv")
        self.withdrawn = workspace.ranked_features.with_name("features-withdrawn")
        # Beside the results, so that a finished draft moves into place in one step.
        self.drafts = workspace.ranked_features.with_name(".features-drafts")

    def table_file(self, table: str) -> Path:
        return self.folder / f"{table}.parquet"

    def version_file(self, table: str) -> Path:
        return self.folder / f"{table}.version.json"

    def record_file(self, file: str) -> Path:
        return self.files_folder / f"{hashlib.sha256(file.encode()).hexdigest()[:32]}.json"

    def training(self) -> Training:
        return Training.read(self.training_file) or Training()

    def versions(self) -> list[TableVersion]:
        found = filter(None, map(TableVersion.read, self.folder.glob("*.version.json")))
        return sorted(found, key=lambda version: version.time)

    def files(self) -> dict[str, FeatureFile]:
        found = filter(None, map(FeatureFile.read, self.files_folder.glob("[!.]*.json")))
        return {record.file: record for record in found}
