"""Decide which version of each file counts now."""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime

import polars as pl

from rankwalk import io
from rankwalk.errors import InputError
from rankwalk.progress import counting
from rankwalk.readers import Reading, as_unicode
from rankwalk.workspace.arrivals import Arrival, fetch_whole, in_order_of_arrival, times_of_arrival
from rankwalk.workspace.ledger import (
    ORIGINALS,
    Ledger,
    Version,
    as_versions,
    original,
    original_name,
)
from rankwalk.workspace.listing import SEEN_SCHEMA, STAMP, load_seen, stamp_table
from rankwalk.workspace.paths import INBOX, TRUTH, Workspace
from rankwalk.workspace.readings import Readings, read, reader_digest, reading_id
from rankwalk.workspace.receipts import Spec, find_receipts
from rankwalk.workspace.runs import SetAside
from rankwalk.workspace.settling import is_cut_short

_CUT_SHORT = (
    "it breaks off inside a line of its earlier version, as a failed copy does; "
    "copy it again, or end its last line if that is all of it"
)


@dataclass(frozen=True)
class Intake:
    """The ledger and the files seen as they stand after this run, and what does not count."""

    ledger: Ledger
    seen: pl.DataFrame
    set_aside: list[SetAside]
    files_read: int


def take_in(
    workspace: Workspace,
    stamps: dict[str, io.Stamp],
    documents: Mapping[str, bytes],
    ledger: Ledger,
    readings: Readings,
    time: datetime,
) -> Intake:
    """Read and store the files that changed. The ledger is not saved yet."""
    reader, last_seen = reader_digest(readings.settings), load_seen(workspace)
    listed, current = stamp_table(stamps), ledger.current
    same = _unchanged(last_seen.filter(reader=reader), listed, current, list(documents))
    before = {v.file: v for v in as_versions(current.join(same, "file", how="anti"))}
    changed = set(listed.join(same, "file", how="anti")["file"])
    wanted = {key: stamp for key, stamp in stamps.items() if as_unicode(key) in changed}
    files, held_up = fetch_whole(
        workspace, wanted, documents, before, readings.settings.run.settle_seconds
    )
    gone = before.keys() - {file.name for file in files} - {each.file for each in held_up}

    arrived = times_of_arrival(workspace, files, last_seen, ledger.last_change, time)
    offered = in_order_of_arrival(
        files, before, [before[name] for name in sorted(gone)], arrived, ledger
    )
    versions, parsed = _read_new(files, offered, before, readings, reader)
    _keep_originals(workspace, [file for file in files if not file.fault], ledger)
    begun = [v for v in versions + readings.add(parsed) if v != before.get(v.file)]
    ledger = ledger.moved_on(gone, begun, time) if gone or begun else ledger

    seen = pl.concat([same, _seen(files, reader, arrived)])
    files_read = len(parsed) + sum(file.fault is not None for file in files)
    return Intake(ledger, seen, _set_aside(seen, held_up, ledger), files_read)


def _unchanged(
    seen: pl.DataFrame, listed: pl.DataFrame, current: pl.DataFrame, documents: list[str]
) -> pl.DataFrame:
    """The files whose stamp is as it was, and that were refused then or are in the ledger."""
    same = seen.join(listed, STAMP.names(), how="semi").filter(~pl.col("file").is_in(documents))
    refused = pl.col("fault").is_not_null()
    accepted = same.filter(~refused).join(current, ["file", "sha256"], how="semi")
    return pl.concat([accepted, same.filter(refused)])


def _read_new(
    files: list[Arrival],
    offered: Mapping[str, Version],
    before: Mapping[str, Version],
    readings: Readings,
    reader: str,
) -> tuple[list[Version], list[tuple[Version, Reading]]]:
    """The versions that need no reading, and those just read. A refused file gets its `fault`.

    A refused file's last good version stays in the ledger. It is read by the present settings if
    it can be, and otherwise counts as it was read before.
    """
    ready, parsed = [], []

    def accept(version: Version, content: bytes, spec: Spec | None) -> InputError | None:
        wanted = reading_id(version.file, version.sha256, reader + repr(spec))
        if version.reading == wanted or not version.file.startswith((INBOX, TRUTH)):
            ready.append(version)
            return None
        reading = read(version.file, content, readings.settings, spec)
        if isinstance(reading, InputError):
            return reading
        parsed.append((version._replace(reading=wanted), reading))
        return None

    for file in counting(files, "files"):
        old, earlier = before.get(file.name), None
        if old and old.sha256 != file.sha256 and file.name.startswith((INBOX, TRUTH)):
            with suppress(InputError):  # a lost stored copy must not keep its successor out
                earlier = original(readings.store, old.file, old.sha256)
        spec = file.receipt.spec if file.receipt else None
        is_cut = earlier and not file.receipt and is_cut_short(file.content, earlier)
        file.fault = (
            InputError(_CUT_SHORT) if is_cut else accept(offered[file.name], file.content, spec)
        )
        if file.fault and old and earlier:
            receipt = find_receipts(readings.store, {old.file: old.sha256}).get(old.file)
            accept(old, earlier, receipt.spec if receipt else None)
    return ready, parsed


def _keep_originals(workspace: Workspace, files: list[Arrival], ledger: Ledger) -> None:
    known = ledger.rows.filter(pl.col("sha256").is_in([file.sha256 for file in files]))
    stored = {original_name(*row) for row in known.select("file", "sha256").iter_rows()}
    contents = {original_name(file.name, file.sha256): file.content for file in files}
    io.write_new(workspace.root / ORIGINALS, {n: contents[n] for n in contents.keys() - stored})


def _seen(files: list[Arrival], reader: str, arrived: Mapping[str, datetime]) -> pl.DataFrame:
    rows = [
        (
            *(file.name, *file.stamp, file.sha256, reader),
            *((file.fault.place or "", file.fault.cause) if file.fault else (None, None)),
            arrived[file.name],
        )
        for file in files
    ]
    return pl.DataFrame(rows, SEEN_SCHEMA, orient="row")


def _set_aside(seen: pl.DataFrame, held_up: list[SetAside], ledger: Ledger) -> list[SetAside]:
    faults = seen.drop_nulls("fault").select("file", "place", reason="fault")
    files = held_up + [SetAside(status="rejected", **row) for row in faults.iter_rows(named=True)]
    counted = ledger.current.filter(pl.col("file").is_in([each.file for each in files]))
    names = set(counted["file"])
    return [
        each.model_copy(update={"earlier_version_counts": each.file in names})
        for each in sorted(files, key=lambda each: each.file)
    ]
