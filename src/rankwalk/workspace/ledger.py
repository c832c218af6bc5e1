"""The store's memory: every accepted file by content hash, how it was read, and when it counted."""

import json
from collections.abc import Collection, Iterable
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime
from os.path import splitext
from typing import NamedTuple

import polars as pl

from rankwalk.errors import InputError
from rankwalk.workspace.store import Store
from rankwalk.workspace.versions import FORMAT_KEY, check_format, digest, unseal

LEDGER, ORIGINALS = "store/ledger.parquet", "store/files"


class Version(NamedTuple):
    """One content of one file, read in one way."""

    file: str
    sha256: str
    arrival: int  # of two versions, the higher is the newer
    arrived: datetime  # when the content landed; touching or renaming the file does not move it
    submitted: datetime | None = None  # these three are set for what came through `submit`
    for_expert: str | None = None
    for_topic: str | None = None
    reading: int | None = None  # names the rows that were read from it
    pack: str | None = None  # the file in store/readings that holds those rows
    spec: str | None = None  # how it was read, as JSON
    notes: list[str] | None = None
    topics: list[str] | None = None


TIME = pl.Datetime("us", "UTC")
_TYPES = {"arrival": pl.Int64(), "reading": pl.Int64(), "arrived": TIME, "submitted": TIME}
_LISTS = ["notes", "topics"]
_TYPES |= dict.fromkeys(_LISTS, pl.List(pl.String))
VERSION = pl.Schema({name: _TYPES.get(name, pl.String()) for name in Version._fields})
SCHEMA = pl.Schema({**VERSION, "since": TIME, "until": TIME})


@dataclass(frozen=True)
class Ledger:
    """A row for each version, which counted from `since` up to `until`."""

    rows: pl.DataFrame

    @classmethod
    def load(cls, store: Store) -> "Ledger":
        """A ledger of format 1 is given the present columns; `migration` fills in its readings."""
        if (content := store.read(LEDGER)) is None:
            return cls(SCHEMA.to_frame())
        with suppress(pl.exceptions.PolarsError, pl.exceptions.PanicException, KeyError):
            found = pl.read_parquet_metadata(content)[FORMAT_KEY]
            if found == "1":
                first_seen = pl.col("since").min().over("arrival", "sha256")
                rows = pl.read_parquet(content).with_columns(arrived=first_seen)
                return cls(pl.concat([SCHEMA.to_frame(), rows], how="diagonal")[SCHEMA.names()])
            check_format(int(found) if found.isdecimal() else 0, store.root / LEDGER)
            if (sealed := unseal(content)) is not None:
                return cls(sealed)
        cure = "restore it from a backup, or remove it to start the history afresh"
        raise InputError(f"this is damaged; {cure}", str(store.root / LEDGER))

    @property
    def last_change(self) -> datetime | None:
        last: datetime | None = self.rows.select(pl.max_horizontal("since", "until").max()).item()
        return last

    @property
    def current(self) -> pl.DataFrame:
        """The versions that count now."""
        return self.rows.filter(pl.col("until").is_null())

    def as_of(self, time: datetime) -> "Ledger":
        """The ledger as it stood at a time in UTC."""
        until = pl.when(pl.col("until") <= time).then("until")
        return Ledger(self.rows.filter(pl.col("since") <= time).with_columns(until=until))

    def moved_on(self, ended: Collection[str], begun: list[Version], time: datetime) -> "Ledger":
        """The ledger in which some files' versions count no longer, and others do, from `time`."""
        ends = pl.col("until").is_null() & pl.col("file").is_in([*ended, *(v.file for v in begun)])
        old = self.rows.with_columns(until=pl.when(ends).then(time).otherwise("until"))
        new = version_table(begun).with_columns(since=time)
        return Ledger(pl.concat([old, new], how="diagonal", rechunk=True))


def version_table(versions: list[Version]) -> pl.DataFrame:
    columns = {name: [version[place] for version in versions] for place, name in enumerate(VERSION)}
    # By way of JSON, as polars takes 10 microseconds to make a list from Python's.
    columns |= {name: list(map(json.dumps, columns[name])) for name in _LISTS}
    table = pl.DataFrame(columns, {**VERSION, **dict.fromkeys(_LISTS, pl.String)})
    return table.with_columns(pl.col(_LISTS).str.json_decode(pl.List(pl.String)))


def as_versions(rows: pl.DataFrame) -> Iterable[Version]:
    return map(Version._make, rows.select(VERSION.names()).iter_rows())


def original_name(file: str, sha256: str) -> str:
    return sha256 + splitext(file)[1][:10].lower()  # noqa: PTH122


def original(store: Store, file: str, sha256: str) -> bytes:
    """The stored content of a version."""
    key = f"{ORIGINALS}/{original_name(file, sha256)}"
    if (content := store.read(key)) is None or digest(content) != sha256:
        cause = f"the stored copy of {file} is missing or damaged; restore it from a backup"
        raise InputError(cause, str(store.root / key))
    return content
