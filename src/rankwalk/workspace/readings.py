"""The rows that were read from each version, kept so that no past result needs today's readers.

Each run that reads files adds one pack of their rows to store/readings. The cache holds the rows
in use in one file, which spares opening every pack.
"""

import json
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

import polars as pl

from rankwalk.errors import AmbiguousError, InputError, toml_value
from rankwalk.parallel import at_once
from rankwalk.readers import DEFAULT_TOPIC, Reading, read_file, stack
from rankwalk.workspace.ledger import Version, as_versions, original
from rankwalk.workspace.paths import INBOX, TRUTH
from rankwalk.workspace.settings import Settings
from rankwalk.workspace.store import Store
from rankwalk.workspace.versions import code_digest, digest, seal, unseal

_PACKS = "store/readings"
# Rewriting a large cache costs a tenth of a second, so it waits until so many packs lie beside it.
_PACKS_BEFORE_CACHING = 16


def read(
    file: str, content: bytes, settings: Settings, spec: dict[str, Any] | None = None
) -> Reading | InputError:
    """Read a file of inbox/ or truth/. Its subfolder there is its topic."""
    is_truth, within = file.startswith(TRUTH), file.partition("/")[2]
    options = settings.truth if is_truth else settings.reading_for(within)
    topic = within.rpartition("/")[0] or DEFAULT_TOPIC
    try:
        return read_file(file, content, options, topic=topic, as_truth=is_truth, spec=spec)
    except AmbiguousError as error:
        section = "[truth]" if is_truth else f"[files.{toml_value(within)}]"
        error.cause = error.for_settings(section)
        return error
    except InputError as error:
        return error


def reader_digest(settings: Settings) -> str:
    """Differs whenever a file could be read differently."""
    sections = {"reading": True, "files": True, "truth": True, "names": {"exact"}}
    return digest(code_digest("readers"), settings.model_dump_json(include=sections))  # type: ignore[arg-type]


def reading_id(file: str, sha256: str, reader: str) -> int:
    return int(digest(file, sha256, reader)[:15], 16)


@dataclass
class _Held:
    """One folder's rows that are in memory."""

    rows: pl.DataFrame
    ids: pl.Series
    packs_opened: int = 0
    used: list[pl.Series] = field(default_factory=list)

    def lacks(self, table: pl.DataFrame) -> pl.DataFrame:
        return table.filter(~pl.col("reading").is_in(self.ids.implode()))

    def add(self, tables: list[pl.DataFrame], packs_opened: int) -> None:
        if tables:
            new = self.lacks(pl.concat(tables, how="diagonal_relaxed"))
            self.rows = pl.concat([new, self.rows], how="diagonal_relaxed")
            self.ids = pl.concat([self.ids, new["reading"].unique()])
            self.packs_opened += packs_opened


class Readings:
    """The stored rows of a workspace's versions, for the span of one run."""

    def __init__(self, store: Store, settings: Settings) -> None:
        self.store, self.settings = store, settings
        self.lost: dict[str, str] = {}  # the files whose rows cannot be had, each with the cause
        self._folders: dict[str, _Held] = {}

    def add(self, read: list[tuple[Version, Reading]]) -> list[Version]:
        """Store new readings, and give their versions with all that the ledger keeps of them."""
        versions = []
        for folder in (INBOX, TRUTH):
            if not (own := {v.file: (v, each) for v, each in read if v.file.startswith(folder)}):
                continue
            rows = stack({file: reading for file, (_, reading) in own.items()})
            rows = _with_ids(rows, {file: version.reading for file, (version, _) in own.items()})
            pack = write_pack(self.store, rows)
            self._held(folder).add([rows], 1)
            topics = dict(rows.group_by("file").agg(pl.col("topic").unique().sort()).iter_rows())
            versions += [
                version._replace(
                    pack=pack, spec=json.dumps(each.spec), notes=each.notes, topics=topics.get(file)
                )
                for file, (version, each) in own.items()
            ]
        return versions

    def rows(self, versions: pl.DataFrame, folder: str) -> pl.DataFrame | None:
        """The rows, with `file` and `reading`, of those of the ledger's rows that lie in a folder.

        Any version will do, also one that counts no longer. None if there are no rows.
        """
        versions, held = versions.filter(pl.col("file").str.starts_with(folder)), self._held(folder)
        missing = held.lacks(versions).unique("reading")
        packs = missing.drop_nulls("pack").partition_by("pack")
        held.add(at_once(self._from_pack, packs), len(packs))
        read_again = [self._read_again(version) for version in as_versions(held.lacks(missing))]
        held.add(read_again, _PACKS_BEFORE_CACHING)
        held.used.append(versions["reading"])
        rows = _of_readings(held.rows, versions["reading"])
        return None if rows.is_empty() else rows

    def save_cache(self) -> None:
        for folder, held in self._folders.items():
            if held.used and held.packs_opened >= _PACKS_BEFORE_CACHING:
                self.store.write(
                    _cache(folder), seal(_of_readings(held.rows, pl.concat(held.used)))
                )

    def _held(self, folder: str) -> _Held:
        if folder not in self._folders:
            cached = unseal(self.store.read(_cache(folder)))
            rows = _no_rows() if cached is None else cached
            self._folders[folder] = _Held(rows, rows["reading"].unique())
        return self._folders[folder]

    def _from_pack(self, versions: pl.DataFrame) -> pl.DataFrame:
        rows = unseal(self.store.read(f"{_PACKS}/{versions['pack'][0]}"))
        return _no_rows() if rows is None else _of_readings(rows, versions["reading"])

    def _read_again(self, version: Version) -> pl.DataFrame:
        """For rows that are lost or were never stored: from the file or its copy, by its spec."""
        try:
            content = self.store.read(version.file) or b""
            if digest(content) != version.sha256:
                content = original(self.store, version.file, version.sha256)
            reading = read(version.file, content, self.settings, json.loads(version.spec or "null"))
        except InputError as error:
            reading = error
        if isinstance(reading, InputError):
            self.lost[version.file] = f"its stored rows are lost, and {reading.cause}"
            return _no_rows()
        return _with_ids(stack({version.file: reading}), {version.file: version.reading})


def write_pack(store: Store, rows: pl.DataFrame) -> str:
    name = f"{digest(content := seal(rows))[:32]}.parquet"
    store.write(f"{_PACKS}/{name}", content)
    return name


def _with_ids(rows: pl.DataFrame, ids: Mapping[str, int | None]) -> pl.DataFrame:
    return rows.with_columns(reading=pl.col("file").replace_strict(ids, return_dtype=pl.Int64))


def _of_readings(rows: pl.DataFrame, readings: pl.Series) -> pl.DataFrame:
    return rows.filter(pl.col("reading").is_in(readings.implode()))


def _no_rows() -> pl.DataFrame:
    return pl.DataFrame(schema={"reading": pl.Int64})


def _cache(folder: str) -> str:
    return f"store/cache/{folder.rstrip('/')}-rows.parquet"
