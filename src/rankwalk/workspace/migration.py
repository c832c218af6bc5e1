"""Bring a store of format 1 up to date.

That format kept each file but not what was read from it. Those rows are recovered from its cache
and its runs, so that a file which counted still counts if today's readers refuse it.
"""

import json
from collections.abc import Iterator, Mapping
from contextlib import suppress
from pathlib import PurePosixPath

import polars as pl

from rankwalk.errors import InputError
from rankwalk.readers import SCHEMA
from rankwalk.workspace.ledger import LEDGER, Ledger
from rankwalk.workspace.paths import INBOX, TRUTH, Workspace
from rankwalk.workspace.readings import reading_id, write_pack
from rankwalk.workspace.runs import Run, run_folders
from rankwalk.workspace.versions import seal

_CACHES = {INBOX: "store/cache/inbox.parquet", TRUTH: "store/cache/truth.parquet"}
_Found = tuple[pl.DataFrame, Mapping[str, str]]  # rows with `file`, and each file's content hash


def migrated(workspace: Workspace) -> Ledger:
    """The ledger, migrated first if need be. The caller holds the lease."""
    store, ledger = workspace.store, Ledger.load(workspace.store)
    is_read = pl.col("file").str.starts_with(INBOX) | pl.col("file").str.starts_with(TRUTH)
    if ledger.rows.filter(is_read & pl.col("reading").is_null()).is_empty():
        return ledger
    pairs = ledger.rows["file", "sha256"].iter_rows()
    ids = [reading_id(file, sha256, "format 1") for file, sha256 in pairs]
    versions = ledger.rows.with_columns(reading=pl.when(is_read).then(pl.Series(ids)))
    for folder in (INBOX, TRUTH):
        for rows, hashes in _stored_rows(workspace, folder):
            held = pl.DataFrame({"file": list(hashes), "sha256": list(hashes.values())})
            lacking = versions.filter(pl.col("pack").is_null()).join(held, ["file", "sha256"])
            rows = rows.join(lacking["file", "reading"].unique(), "file", maintain_order="left")
            if not rows.is_empty():
                found = rows.group_by("reading").agg(topics=pl.col("topic").unique().sort())
                found = found.with_columns(pack=pl.lit(write_pack(store, rows)))
                versions = versions.update(found, on="reading")
    store.write(LEDGER, seal(versions))
    for key in (*_CACHES.values(), "store/cache/stamps.json"):
        store.remove(key)
    return Ledger(versions)


def _stored_rows(workspace: Workspace, folder: str) -> Iterator[_Found]:
    """The cache comes first, as a run lacks the lists that were superseded."""
    with suppress(pl.exceptions.PolarsError, pl.exceptions.PanicException, KeyError, ValueError):
        if content := workspace.store.read(_CACHES[folder]):
            hashes = json.loads(pl.read_parquet_metadata(content)["rankwalk.index"])[1]
            rows = pl.read_parquet(content)
            yield _widened(rows) if folder == INBOX else rows, hashes
    for run in (run for run in map(Run, run_folders(workspace.runs)) if run.is_whole):
        with suppress(InputError):
            hashes = run.record.inputs
            if folder == INBOX:
                yield _widened(run.lists), hashes
            elif run.truth is not None:  # its rows name no file, but a file often names its topic
                files = {PurePosixPath(f).stem: f for f in hashes if f.startswith(TRUTH)}
                file = pl.col("topic").replace_strict(files, default=None, return_dtype=pl.String)
                yield run.truth.with_columns(file=file), hashes


def _widened(rows: pl.DataFrame) -> pl.DataFrame:
    rows = rows.with_columns(list=0, score=None)
    return rows.select(*SCHEMA.names(), "file").cast(SCHEMA)
