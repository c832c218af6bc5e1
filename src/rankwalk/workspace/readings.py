"""The rows that were read from each version, kept so that no past result needs today's readers.

Each run that reads files adds one pack of their rows to store/readings. The cache holds the rows
in use in one file, which spares opening every pack.
"""

import json
from collections import defaultdict
from collections.abc import Mapping
from typing import Any

import polars as pl

from rankwalk import io
from rankwalk.errors import AmbiguousError, InputError, toml_value
from rankwalk.readers import DEFAULT_TOPIC, Reading, read_file, stack
from rankwalk.workspace.ledger import Version, as_versions, original
from rankwalk.workspace.paths import INBOX, TRUTH
from rankwalk.workspace.settings import Settings
from rankwalk.workspace.store import Store
from rankwalk.workspace.versions import code_digest, digest, seal, unseal

_PACKS = "store/readings"
# Rewriting the cache of 600,000 rows takes about as long as opening so many small packs.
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


class Readings:
    """The stored rows of a workspace's versions, for the span of one run."""

    def __init__(self, store: Store, settings: Settings) -> None:
        self.store, self.settings = store, settings
        self.lost: dict[str, str] = {}  # the files whose rows cannot be had, each with the cause
        self._rows: dict[str, pl.DataFrame] = {}
        self._used: dict[str, list[pl.Series]] = defaultdict(list)
        self._opened = dict.fromkeys([INBOX, TRUTH], 0)

    def add(self, read: list[tuple[Version, Reading]]) -> list[Version]:
        """Store new readings, and give their versions with all that the ledger keeps of them."""
        versions = []
        for folder in (INBOX, TRUTH):
            if not (own := {v.file: (v, each) for v, each in read if v.file.startswith(folder)}):
                continue
            rows = stack({file: reading for file, (_, reading) in own.items()})
            rows = _with_ids(rows, {file: version.reading for file, (version, _) in own.items()})
            pack = write_pack(self.store, rows)
            self._hold(folder, [rows], 1)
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
        versions = versions.filter(pl.col("file").str.starts_with(folder))
        if versions.is_empty():
            return None
        if not (missing := self._missing(folder, versions)).is_empty():
            packs = missing.drop_nulls("pack").partition_by("pack")
            self._hold(folder, io.at_once(self._from_pack, packs), len(packs))
            lost = [self._read_again(v) for v in as_versions(self._missing(folder, missing))]
            self._hold(folder, lost, _PACKS_BEFORE_CACHING * len(lost))
        self._used[folder].append(versions["reading"])
        rows = _of_readings(self._held(folder), versions["reading"])
        return None if rows.is_empty() else rows

    def save_cache(self) -> None:
        for folder, used in self._used.items():
            if self._opened[folder] >= _PACKS_BEFORE_CACHING:
                rows = _of_readings(self._held(folder), pl.concat(used))
                self.store.write(_cache(folder), seal(rows))

    def _held(self, folder: str) -> pl.DataFrame:
        if folder not in self._rows:
            cached = unseal(self.store.read(_cache(folder)))
            self._rows[folder] = _no_rows() if cached is None else cached
        return self._rows[folder]

    def _hold(self, folder: str, tables: list[pl.DataFrame], opened: int) -> None:
        """The new rows take the place of any that are held of the same readings."""
        if tables:
            new, held = pl.concat(tables, how="diagonal_relaxed"), self._held(folder)
            held = held.filter(~pl.col("reading").is_in(new["reading"].unique().implode()))
            self._rows[folder] = pl.concat([new, held], how="diagonal_relaxed")
            self._opened[folder] += opened

    def _missing(self, folder: str, versions: pl.DataFrame) -> pl.DataFrame:
        held = self._held(folder)["reading"].unique().implode()
        return versions.filter(~pl.col("reading").is_in(held)).unique("reading")

    def _from_pack(self, versions: pl.DataFrame) -> pl.DataFrame:
        rows = unseal(self.store.read(f"{_PACKS}/{versions['pack'][0]}"))
        return _no_rows() if rows is None else _of_readings(rows, versions["reading"])

    def _read_again(self, version: Version) -> pl.DataFrame:
        """For rows that are lost or were never stored: from the original, by its spec."""
        try:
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
