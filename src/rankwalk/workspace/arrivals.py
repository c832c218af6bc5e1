"""The files that changed: their content once it is whole, and when and in what order they came."""

from collections.abc import Mapping
from dataclasses import dataclass
from datetime import datetime
from itertools import count
from posixpath import dirname

import polars as pl

from rankwalk import io
from rankwalk.errors import InputError
from rankwalk.parallel import at_once
from rankwalk.readers import as_unicode
from rankwalk.workspace.ledger import Ledger, Version
from rankwalk.workspace.listing import landed
from rankwalk.workspace.paths import Workspace
from rankwalk.workspace.receipts import Receipt, find_receipts
from rankwalk.workspace.runs import SetAside
from rankwalk.workspace.settling import UNFINISHED, unfinished
from rankwalk.workspace.versions import digest


@dataclass
class Arrival:
    """A file that is not as the last run found it."""

    name: str
    stamp: io.Stamp
    content: bytes
    sha256: str
    receipt: Receipt | None = None
    fault: InputError | None = None


def fetch_whole(
    workspace: Workspace,
    stamps: Mapping[str, io.Stamp],
    documents: Mapping[str, bytes],
    before: Mapping[str, Version],
    settle_seconds: float | None,
) -> tuple[list[Arrival], list[SetAside]]:
    """The files that are whole, and those that must wait. One that vanished is in neither."""
    held_up = []

    def fetch(key: str) -> bytes | None:
        try:
            return documents[key] if key in documents else workspace.store.read(key)
        except PermissionError:
            reason = "rankwalk has no permission to read it"
            held_up.append(SetAside(file=as_unicode(key), status="rejected", reason=reason))
            return None

    contents = map(fetch, stamps) if workspace.local else at_once(fetch, list(stamps))
    files = {
        key: Arrival(as_unicode(key), stamps[key], content, digest(content))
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


def times_of_arrival(
    workspace: Workspace,
    files: list[Arrival],
    seen: pl.DataFrame,
    last_run: datetime | None,
    now: datetime,
) -> dict[str, datetime]:
    """When each content landed. What an earlier run did not see cannot have landed before it."""
    refused = seen.drop_nulls("fault").select("file", "sha256", "arrived")
    known = {(name, sha256): time for name, sha256, time in refused.iter_rows()}
    times = {}
    for file in files:
        time = file.receipt.time if file.receipt else landed(workspace, file.stamp)
        time = min(max(time, last_run or time), now)
        times[file.name] = known.get((file.name, file.sha256), time)
    return times


def in_order_of_arrival(
    files: list[Arrival],
    before: Mapping[str, Version],
    gone: list[Version],
    arrived: Mapping[str, datetime],
    ledger: Ledger,
) -> dict[str, Version]:
    """Give each file its place in the order of arrival.

    New content, or a new submission, is newer than all that earlier runs saw. Within one run the
    modification time decides. A file that was touched, copied or renamed keeps its place.
    """

    def sent(file: Arrival) -> tuple[float, str]:
        time = file.receipt.time.timestamp() if file.receipt else file.stamp.modified / 1e9
        return time, file.name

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
