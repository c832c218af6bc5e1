"""The files of a closed round."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import lru_cache

import polars as pl

from rankwalk.errors import InputError
from rankwalk.methods import Consensus
from rankwalk.parallel import at_once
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
        closed = [*self.damaged, *(each["topic"][0] for each in self.lists)]
        others = lists.filter(~keys(lists["topic"]).is_in(list(map(key, closed))))
        lists = pl.concat([others, *self.lists], how="diagonal_relaxed")
        return lists.with_columns(pl.col("^listed$").fill_null(True))  # only coverage adds it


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
    lists = tables["lists"]
    sources = lists.select(pl.coalesce("^carried_from$", "topic")).to_series()
    used = pl.DataFrame({"file": lists["file"], "topic_key": keys(sources)})
    hashes = dict(counting.join(used, used.columns, how="semi")["file", "sha256"].rows())
    hashes |= run.record.documents
    contents = at_once(lambda file: original(workspace.store, file, hashes[file]), list(hashes))
    return files | {f"inputs/{file}": each for file, each in zip(hashes, contents, strict=True)}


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
        expected = next((line[:64] for line in lines if line[66:] == name), None)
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
    found = dict(zip(closings, at_once(load, closings), strict=True))
    whole = [tables for tables in found.values() if isinstance(tables, tuple)]
    results = [Consensus(ranking, experts, topics) for ranking, experts, topics, _ in whole]
    return Frozen(
        Consensus.concat(results) if results else None,
        [lists for *_, lists in whole],
        {each.topic: str(error) for each, error in found.items() if isinstance(error, InputError)},
    )


@lru_cache(maxsize=2000)
def _tables(workspace: Workspace, closing: Closing) -> tuple[pl.DataFrame, ...]:
    """Kept in memory, since they never change and every run publishes them."""
    return tuple(pl.read_parquet(closed_file(workspace, closing, f"{n}.parquet")) for n in _TABLES)
