"""The store's memory: every accepted file by content hash, and when it counted."""

from collections.abc import Iterable, Mapping
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from pathlib import Path, PurePosixPath
from typing import NamedTuple

import polars as pl

from rankwalk.errors import InputError
from rankwalk.workspace.paths import Workspace
from rankwalk.workspace.versions import FORMAT, check_format, digest
from rankwalk.writers import replacing


class Version(NamedTuple):
    """One content of one file. Of two versions, the higher `arrival` is the newer."""

    file: str
    topic: str
    sha256: str
    modified: int
    arrival: int = 0


_TIME = pl.Datetime("us", "UTC")
_VERSION = pl.Schema(zip(Version._fields, [pl.String] * 3 + [pl.Int64] * 2, strict=True))
_FORMAT_KEY = "rankwalk.format"


@dataclass(frozen=True)
class Ledger:
    """A row for each version, which counted from `since` up to `until`."""

    rows: pl.DataFrame

    @classmethod
    def load(cls, workspace: Workspace) -> "Ledger":
        if not workspace.ledger_file.exists():
            return cls(pl.DataFrame(schema={**_VERSION, "since": _TIME, "until": _TIME}))
        content = workspace.ledger_file.read_bytes()
        try:
            check_format(int(pl.read_parquet_metadata(content)[_FORMAT_KEY]), workspace.ledger_file)
            return cls(pl.read_parquet(content))
        except (pl.exceptions.PolarsError, KeyError):
            cure = "restore it from a backup, or remove it to start the history afresh"
            raise InputError(f"this is damaged; {cure}", str(workspace.ledger_file)) from None

    def save(self, path: Path) -> None:
        with replacing(path) as draft, draft.open("wb") as file:
            self.rows.write_parquet(file, metadata={_FORMAT_KEY: str(FORMAT)})

    def now(self) -> datetime:
        """The time, but after every entry even if the clock was set back."""
        last = self.rows.select(pl.max_horizontal("since", "until").max()).item()
        return (
            max(datetime.now(UTC), last + timedelta(microseconds=1)) if last else datetime.now(UTC)
        )

    def counting(self, time: datetime) -> dict[str, Version]:
        """The version of each file that counted at a time."""
        moment = time.astimezone(UTC)
        begun, ended = pl.col("since") <= moment, (pl.col("until") <= moment).fill_null(False)
        rows = self.rows.filter(begun & ~ended).select(Version._fields)
        return {row[0]: Version._make(row) for row in rows.rows()}

    def moved_on(self, versions: Iterable[Version], time: datetime) -> "Ledger":
        """The ledger in which these versions, and no others, count from `time` on."""
        wanted = pl.DataFrame(
            dict(zip(_VERSION, zip(*versions, strict=True), strict=True)), _VERSION
        )
        current, keys = self.rows.filter(pl.col("until").is_null()), list(_VERSION)
        parts = [
            self.rows.filter(pl.col("until").is_not_null()),
            current.join(wanted, keys, how="anti").with_columns(until=time),
            current.join(wanted, keys, how="semi"),
            wanted.join(current, keys, how="anti").with_columns(since=time),
        ]
        return Ledger(pl.concat(parts, how="diagonal"))


def in_order_of_arrival(found: Iterable[Version], before: Mapping[str, Version]) -> list[Version]:
    """Number the versions that were found, given those that counted until now.

    What a run sees for the first time is newer than all that earlier runs saw, whatever its
    modification time, and within one run that time decides. A renamed file keeps its place.
    Files saved again unchanged move to the end but keep their order, which copying a whole
    workspace must not shuffle.
    """
    found = list(found)
    present = {version.file for version in found}
    moved = {(old.sha256, old.modified): old for old in before.values() if old.file not in present}
    kept, saved_again, new = [], [], []
    for version in found:
        old = before.get(version.file) or moved.get((version.sha256, version.modified))
        if old is None or old.sha256 != version.sha256:
            new.append(version)
        elif old.modified != version.modified:
            saved_again.append(version._replace(arrival=old.arrival))
        else:
            kept.append(old if old.file == version.file else version._replace(arrival=old.arrival))
    saved_again.sort(key=lambda version: version.arrival)
    new.sort(key=lambda version: (version.modified, version.file))
    first = max((old.arrival for old in before.values()), default=0) + 1
    return kept + [v._replace(arrival=number) for number, v in enumerate(saved_again + new, first)]


def keep_originals(workspace: Workspace, contents: Mapping[Version, bytes]) -> None:
    def keep(path: Path, content: bytes) -> None:
        if not path.exists():
            with replacing(path) as draft:
                draft.write_bytes(content)

    workspace.originals.mkdir(exist_ok=True)
    files = {_original_path(workspace, version): content for version, content in contents.items()}
    with ThreadPoolExecutor(8) as pool:  # the disk can then sync many files at once
        list(pool.map(keep, files, files.values()))


def original(workspace: Workspace, version: Version) -> bytes:
    path = _original_path(workspace, version)
    if not path.exists() or digest(content := path.read_bytes()) != version.sha256:
        cause = f"the stored copy of {version.file} is missing or damaged; restore it from a backup"
        raise InputError(cause, str(path))
    return content


def _original_path(workspace: Workspace, version: Version) -> Path:
    return workspace.originals / (version.sha256 + PurePosixPath(version.file).suffix[:10].lower())
