"""The files of a closed round."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import lru_cache

import polars as pl

from rankwalk import io
from rankwalk.errors import InputError
from rankwalk.methods import Consensus
from rankwalk.readers import quoted
from rankwalk.workspace.ledger import Ledger, original
from rankwalk.workspace.panel.documents import as_csv, key, keys
from rankwalk.workspace.panel.rounds import Closing
from rankwalk.workspace.panel.state import Panel, panel_of
from rankwalk.workspace.panel.timeline import by_topic, in_time
from rankwalk.workspace.paths import INBOX, Workspace
from rankwalk.workspace.runs import RECORD, REPORT, Run
from rankwalk.workspace.versions import as_parquet, digest

CLOSED, CHECKSUMS = "results/closed", "SHA256SUMS"
_TABLES = ("consensus", "experts", "topics", "lists")


@dataclass(frozen=True)
class Frozen:
    """The closed rounds' results and lists, and the cause for each whose files are damaged."""

    consensus: Consensus | None
    lists: list[pl.DataFrame]
    damaged: dict[str, str]

    def in_place_of(self, lists: pl.DataFrame) -> pl.DataFrame:
        """A prepared long table, with the closed rounds' rows as they were."""
        if not self.lists and not self.damaged:
            return lists
        closed = {
            key(topic) for topic in (*self.damaged, *(each["topic"][0] for each in self.lists))
        }
        tables = [lists.filter(~keys(lists["topic"]).is_in(closed)), *self.lists]
        # Columns that only some rounds have are given the value that their absence stands for.
        return pl.concat(tables, how="diagonal_relaxed").with_columns(
            pl.col("^listed$").fill_null(True)
        )


def snapshot(workspace: Workspace, run: Run, topic: str) -> dict[str, bytes]:
    """A run's files for one topic, and the originals that it was made of."""
    tables = {name: run.table(name).filter(topic=topic) for name in _TABLES}
    tables["topics"] = tables["topics"].drop("fingerprint")
    files = {f"{name}.parquet": as_parquet(table) for name, table in tables.items()}
    files["consensus.csv"] = as_csv(tables["consensus"])
    files["rejected.csv"] = as_csv(run.rejected.filter(topic=topic))
    files[RECORD] = run.record.model_dump_json(
        indent=1, include={"format", "id", "time", "version", "code", "settings"}
    ).encode()
    ledger = Ledger.load(workspace.store).as_of(run.record.time)
    counting = in_time(by_topic(ledger.rows, INBOX), panel_of(run))[0]
    sources = (
        [topic, *tables["lists"].select(pl.col("^carried_from$")).to_series().drop_nulls().unique()]
        if "carried_from" in tables["lists"]
        else [topic]
    )
    counting = counting.filter(
        pl.col("file").is_in(tables["lists"]["file"].implode()),
        pl.col("topic_key").is_in(list(map(key, sources))),
    )
    inputs = dict(counting.select("file", "sha256").rows()) | run.record.documents
    contents = io.at_once(lambda file: original(workspace.store, file, inputs[file]), list(inputs))
    return files | {
        f"inputs/{file}": content for file, content in zip(inputs, contents, strict=True)
    }


def checksums(files: Mapping[str, bytes]) -> bytes:
    """In the format of `sha256sum`."""
    return "".join(f"{digest(files[name])}  {name}\n" for name in sorted(files)).encode()


def closed_file(workspace: Workspace, closing: Closing, name: str) -> bytes:
    """A file of a closed round, such as `report.html`, checked against the record."""
    if not closing.checksum:
        raise InputError(f"{quoted(closing.topic)} has no frozen result yet")
    expected = {CHECKSUMS: closing.checksum, REPORT: closing.report}.get(name)
    if expected is None:
        lines = closed_file(workspace, closing, CHECKSUMS).decode().split("\n")
        expected = {
            file: sha256 for sha256, _, file in (line.partition("  ") for line in lines)
        }.get(name)
    content = expected and workspace.store.read(f"{closing.folder}/{name}")
    if not isinstance(content, bytes) or digest(content) != expected:
        cure = "restore it from a backup, or reopen the round"
        raise InputError(f"this is missing or has been changed; {cure}", f"{closing.folder}/{name}")
    return content


def load_frozen(workspace: Workspace, panel: Panel) -> Frozen:
    def load(closing: Closing) -> tuple[pl.DataFrame, ...] | InputError:
        try:
            return _tables(workspace, closing)
        except InputError as error:
            return error

    closings = [each.closed for each in panel.rounds.values() if each.closed and each.is_frozen]
    found = dict(zip(closings, io.at_once(load, closings), strict=True))
    whole = [tables for tables in found.values() if isinstance(tables, tuple)]
    return Frozen(
        Consensus.concat(Consensus(tables[0], tables[1], tables[2]) for tables in whole)
        if whole
        else None,
        [tables[3] for tables in whole],
        {each.topic: str(error) for each, error in found.items() if isinstance(error, InputError)},
    )


@lru_cache(maxsize=2000)
def _tables(workspace: Workspace, closing: Closing) -> tuple[pl.DataFrame, ...]:
    """Kept in memory, since they never change and every run publishes them."""
    return tuple(pl.read_parquet(closed_file(workspace, closing, f"{n}.parquet")) for n in _TABLES)
