"""What the store knows of rank tables and of the files that they made."""

from contextlib import suppress
from datetime import datetime
from typing import Literal, Self

from pydantic import BaseModel, ValidationError

from rankwalk import io
from rankwalk.parallel import at_once
from rankwalk.workspace.paths import Workspace
from rankwalk.workspace.versions import FORMAT, check_format, digest

TABLES, INDEX = "store/tables", "results/features.csv"
_TRAINING, _FILES, _VERSION = f"{TABLES}/current.json", f"{TABLES}/files", ".version.json"


class _Record(BaseModel):
    format: int = FORMAT

    @property
    def key(self) -> str:
        raise NotImplementedError

    def save(self, workspace: Workspace) -> None:
        record = self.model_copy(update={"format": FORMAT})
        workspace.store.write(self.key, record.model_dump_json(indent=1).encode())

    @classmethod
    def _read(cls, workspace: Workspace, key: str) -> Self | None:
        """None if it is absent or damaged, so that its work is done again."""
        with suppress(ValidationError):
            content = workspace.store.read(key) or b""
            check_format(_Record.model_validate_json(content).format, workspace.root / key)
            return cls.model_validate_json(content)
        return None

    @classmethod
    def _read_all(cls, workspace: Workspace, folder: str, ending: str) -> list[Self]:
        keys = [key for key in workspace.store.list(folder) if key.endswith(ending)]
        return list(filter(None, at_once(lambda key: cls._read(workspace, key), keys)))


class Source(BaseModel):
    """An input file as it was read. While its stamp stays, it need not be hashed again."""

    stamp: tuple[int, int, int]
    sha256: str


class TableVersion(_Record):
    """A table in the store, with the content hash of each file that it was fitted on."""

    id: str
    time: datetime
    files: dict[str, str]

    @property
    def key(self) -> str:
        return f"{TABLES}/{self.id}{_VERSION}"

    @classmethod
    def load(cls, workspace: Workspace, table: str) -> Self | None:
        return cls._read(workspace, f"{TABLES}/{table}{_VERSION}")

    @classmethod
    def load_all(cls, workspace: Workspace) -> list[Self]:
        return sorted(cls._read_all(workspace, TABLES, _VERSION), key=lambda each: each.time)


class Training(_Record):
    """The table in use; and, if features/train as it is now gives no table, why."""

    table: str | None = None
    sources: dict[str, Source] = {}
    fault: str | None = None

    @property
    def key(self) -> str:
        return _TRAINING

    @classmethod
    def load(cls, workspace: Workspace) -> Self:
        return cls._read(workspace, _TRAINING) or cls()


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

    @property
    def key(self) -> str:
        return f"{_FILES}/{digest(self.file)[:32]}.json"

    @classmethod
    def load_all(cls, workspace: Workspace) -> dict[str, Self]:
        return {record.file: record for record in cls._read_all(workspace, _FILES, ".json")}


def table_file(workspace: Workspace, table: str) -> io.Location:
    return workspace.root / TABLES / f"{table}.parquet"


def last_change(workspace: Workspace) -> int:
    """When the tables or their results last changed, in nanoseconds; 0 if there are none."""
    stamps = filter(None, (io.stamp(workspace.root / key) for key in (INDEX, _TRAINING)))
    return max((stamp.modified for stamp in stamps), default=0)
