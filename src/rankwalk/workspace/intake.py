"""Decide which version of each file counts now."""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, datetime
from itertools import count
from posixpath import dirname

import polars as pl

from rankwalk import io
from rankwalk.errors import InputError
from rankwalk.progress import counting
from rankwalk.readers import Reading, as_unicode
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
from rankwalk.workspace.receipts import Receipt, Spec, find_receipts
from rankwalk.workspace.runs import SetAside
from rankwalk.workspace.settling import UNFINISHED, is_cut_short, unfinished
from rankwalk.workspace.versions import digest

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


@dataclass
class _File:
    """A file that is not as the last run found it."""

    name: str
    stamp: io.Stamp
    content: bytes
    sha256: str
    receipt: Receipt | None = None
    fault: InputError | None = None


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
    files, held_up = _fetch(
        workspace, wanted, documents, before, readings.settings.run.settle_seconds
    )
    gone = before.keys() - {file.name for file in files} - {each.file for each in held_up}

    arrived = _times_of_arrival(workspace, files, last_seen, ledger.last_change, time)
    offered = _versions(files, before, [before[name] for name in sorted(gone)], arrived, ledger)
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


def _fetch(
    workspace: Workspace,
    stamps: Mapping[str, io.Stamp],
    documents: Mapping[str, bytes],
    before: Mapping[str, Version],
    settle_seconds: float | None,
) -> tuple[list[_File], list[SetAside]]:
    """The files that are whole, and those that must wait. One that vanished is in neither."""
    held_up = []

    def fetch(key: str) -> bytes | None:
        try:
            return documents[key] if key in documents else workspace.store.read(key)
        except PermissionError:
            reason = "rankwalk has no permission to read it"
            held_up.append(SetAside(file=as_unicode(key), status="rejected", reason=reason))
            return None

    contents = map(fetch, stamps) if workspace.local else io.at_once(fetch, list(stamps))
    files = {
        key: _File(as_unicode(key), stamps[key], content, digest(content))
        for key, content in zip(stamps, contents, strict=True)
        if content is not None
    }
    receipts = find_receipts(workspace.store, {each.name: each.sha256 for each in files.values()})
    unproven = {}
    for key, file in files.items():
        file.receipt, old = receipts.get(file.name), before.get(file.name)
        if not (file.receipt or key in documents or (old and old.sha256 == file.sha256)):
            unproven[key] = file.stamp
    for key in unfinished(workspace.root, unproven, settle_seconds):
        name = files.pop(key).name
        if (workspace.root / key).exists():
            held_up.append(SetAside(file=name, status="waiting", reason=UNFINISHED))
    return list(files.values()), held_up


def _times_of_arrival(
    workspace: Workspace,
    files: list[_File],
    seen: pl.DataFrame,
    last_run: datetime | None,
    now: datetime,
) -> dict[str, datetime]:
    """When each content landed, by a time that a sender cannot set, unlike the modification time.

    What an earlier run did not see cannot have landed before it.
    """
    refused = seen.drop_nulls("fault").select("file", "sha256", "arrived")
    known = {(name, sha256): time for name, sha256, time in refused.iter_rows()}
    times = {}
    for file in files:
        nanoseconds = file.stamp.changed if workspace.local else file.stamp.modified
        time = file.receipt.time if file.receipt else datetime.fromtimestamp(nanoseconds / 1e9, UTC)
        time = min(max(time, last_run or time), now)
        times[file.name] = known.get((file.name, file.sha256), time)
    return times


def _versions(
    files: list[_File],
    before: Mapping[str, Version],
    gone: list[Version],
    arrived: Mapping[str, datetime],
    ledger: Ledger,
) -> dict[str, Version]:
    """Give each file its place in the order of arrival.

    New content, or a new submission, is newer than all that earlier runs saw. Within one run the
    modification time decides. A file that was touched, copied or renamed keeps its place.
    """

    def sent(file: _File) -> tuple[float, str]:
        return (
            file.receipt.time.timestamp() if file.receipt else file.stamp.modified / 1e9,
            file.name,
        )

    renamed = {version.sha256: version for version in gone}
    numbers = count(ledger.rows.select(pl.col("arrival").max().fill_null(0)).item() + 1)
    versions = {}
    for file in sorted(files, key=sent):
        name, receipt, old = file.name, file.receipt, before.get(file.name)
        if old and old.sha256 == file.sha256 and (not receipt or receipt.time == old.submitted):
            versions[name] = old
        elif not (old or receipt) and (old := renamed.pop(file.sha256, None)):
            in_same_topic = dirname(old.file) == dirname(name)
            time = old.arrived if in_same_topic else arrived[name]
            versions[name] = Version(name, file.sha256, old.arrival, time)
        else:
            given = (receipt.time, receipt.expert, receipt.topic) if receipt else ()
            versions[name] = Version(name, file.sha256, next(numbers), arrived[name], *given)
    return versions


def _read_new(
    files: list[_File],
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
        elif isinstance(
            reading := read(version.file, content, readings.settings, spec), InputError
        ):
            return reading
        else:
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


def _keep_originals(workspace: Workspace, files: list[_File], ledger: Ledger) -> None:
    known = ledger.rows.filter(pl.col("sha256").is_in([file.sha256 for file in files]))
    stored = {original_name(*row) for row in known.select("file", "sha256").iter_rows()}
    contents = {original_name(file.name, file.sha256): file.content for file in files}
    io.write_new(workspace.root / ORIGINALS, {n: contents[n] for n in contents.keys() - stored})


def _seen(files: list[_File], reader: str, arrived: Mapping[str, datetime]) -> pl.DataFrame:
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
