"""List the files that a consensus is made of, and tell which changed, without reading them."""

from contextlib import suppress
from datetime import UTC, datetime

import polars as pl

from rankwalk import io
from rankwalk.errors import InputError
from rankwalk.readers import as_unicode, is_skipped
from rankwalk.workspace.paths import INBOX, INCOMING, SETTINGS, TRAIN, TRUTH, Workspace
from rankwalk.workspace.settings import load_settings
from rankwalk.workspace.versions import unseal

# Kept in the ledger like the experts' files, but handed to a run as bytes.
DOCUMENTS = (SETTINGS, "experts.csv", "items.csv", "rounds.csv", "assignments.csv", "closings.csv")
SEEN = "store/cache/seen.parquet"
STAMP = pl.Schema({"file": pl.String, **dict.fromkeys(io.Stamp._fields, pl.Int64)})
# Each file as the last run found it, how it was read, and its fault if it had one.
SEEN_SCHEMA = pl.Schema(
    {
        **STAMP,
        **dict.fromkeys(["sha256", "reader", "place", "fault"], pl.String()),
        "arrived": pl.Datetime("us", "UTC"),
    }
)


def is_input(workspace: Workspace, key: str) -> bool:
    """Whether a path within the workspace, a file's or a folder's, can change the consensus."""
    folders = _input_folders(workspace) if key.startswith("features/") else (INBOX, TRUTH)
    is_within = f"{key}/".startswith(folders) and not any(map(is_skipped, key.split("/")))
    return is_within or key in DOCUMENTS


def input_stamps(workspace: Workspace) -> dict[str, io.Stamp]:
    """The files of inbox/ and truth/, the documents, and features if the consensus uses them."""
    stamps = {name: stamp for name in DOCUMENTS if (stamp := io.stamp(workspace.root / name))}
    for folder in _input_folders(workspace):
        stamps |= workspace.store.list(folder, is_skipped)
    return stamps


def _input_folders(workspace: Workspace) -> tuple[str, ...]:
    with suppress(InputError):  # a run names the faulty setting
        if load_settings(workspace).features.use_in_consensus:
            return INBOX, TRUTH, TRAIN, INCOMING
    return INBOX, TRUTH


def landed(workspace: Workspace, stamp: io.Stamp) -> datetime:
    """When a file was last written, by a time that its sender cannot set."""
    return datetime.fromtimestamp((stamp.changed if workspace.local else stamp.modified) / 1e9, UTC)


def stamp_table(stamps: dict[str, io.Stamp]) -> pl.DataFrame:
    columns = [list(map(as_unicode, stamps)), *zip(*stamps.values(), strict=True)]
    return pl.DataFrame(dict(zip(STAMP, columns, strict=True)) if stamps else None, STAMP)


def load_seen(workspace: Workspace) -> pl.DataFrame:
    seen = unseal(workspace.store.read(SEEN))
    return seen if seen is not None and seen.schema == SEEN_SCHEMA else SEEN_SCHEMA.to_frame()


def unseen_changes(workspace: Workspace, folder: str = "") -> dict[str, io.Stamp | None]:
    """The files, of one folder or of all, added, changed or removed (None) since the last run."""
    prefix = folder and folder.rstrip("/") + "/"
    now = stamp_table(
        workspace.store.list(prefix, is_skipped) if prefix else input_stamps(workspace)
    )
    seen = load_seen(workspace).filter(pl.col("file").str.starts_with(prefix))
    removed = dict.fromkeys(seen.join(now, "file", how="anti")["file"])
    changed = now.join(seen, STAMP.names(), how="anti").iter_rows()
    return removed | {file: io.Stamp(*stamp) for file, *stamp in changed}


def require_inbox(workspace: Workspace) -> None:
    """A missing folder is more likely a share that is not mounted than a withdrawal of all."""
    if workspace.local and not workspace.inbox.is_dir():
        cure = "restore or create it; no list was withdrawn"
        raise InputError(f"this folder is missing; {cure}", str(workspace.inbox))
