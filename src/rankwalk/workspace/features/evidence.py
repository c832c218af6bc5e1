"""The workspace's own features as evidence for the consensus, each for its own topic alone."""

from functools import lru_cache
from pathlib import Path, PurePosixPath
from tempfile import TemporaryDirectory

import polars as pl

from rankwalk.errors import InputError
from rankwalk.item_tables import read_features
from rankwalk.readers import DEFAULT_TOPIC, NameRules, by_note, folded, scan_features
from rankwalk.tables.recipe import names
from rankwalk.workspace.features.settings import FeatureSettings
from rankwalk.workspace.ledger import original
from rankwalk.workspace.paths import INCOMING, TRAIN
from rankwalk.workspace.store import Store

EVERY_TOPIC = "all"
_KEYS = ["topic", "item"]


def consensus_features(
    store: Store,
    versions: pl.DataFrame,
    lists: pl.DataFrame,
    settings: FeatureSettings,
    rules: NameRules,
) -> tuple[pl.DataFrame | None, list[str]]:
    """`topic`, `item` and the features of the ledger's feature files, and notes on unused files."""
    if not settings.use_in_consensus:
        return None, []
    is_feature = pl.col("file").str.starts_with(TRAIN) | pl.col("file").str.starts_with(INCOMING)
    known, parts, notes = lists.select(_KEYS).unique(), [], {}
    for file, sha256 in versions.filter(is_feature).sort("arrival")["file", "sha256"].iter_rows():
        try:
            table = read_features(_table(store, file, sha256), known, rules)
            parts.append(table if "topic" in table else _with_topic(table, file, known["topic"]))
        except InputError as error:
            notes[file] = [f"the consensus does not use it: {error.cause}"]
    if not parts:
        return None, by_note(notes) or ["the consensus has no feature files to use"]
    table = pl.concat(parts, how="diagonal")
    columns = [
        name
        for name in sorted(table.drop(_KEYS).columns)
        if name not in (*settings.unranked, settings.time)
        and (settings.columns is None or name in names(settings.columns))
    ]
    # Where two files give one value, the newer counts.
    newest = table[[*_KEYS, *columns]].group_by(_KEYS).agg(pl.all().drop_nulls().last())
    return newest.sort(_KEYS), by_note(notes)


def _with_topic(table: pl.DataFrame, file: str, topics: pl.Series) -> pl.DataFrame:
    """A file without topics is about the one that it is named after, and never an earlier one."""
    within, topics = PurePosixPath(file.split("/", 2)[2]), topics.unique()
    name = str(within.parent) if within.parent.name else within.stem
    if name.lower() != EVERY_TOPIC and topics.to_list() != [DEFAULT_TOPIC]:
        topics = topics.filter(folded(topics) == folded(pl.Series([name]))[0])
    if topics.is_empty():
        cure = f"name it as its topic is, or {EVERY_TOPIC}{within.suffix} if it holds for every one"
        raise InputError(f"it is about no topic that has lists; {cure}")
    return topics.to_frame().join(table, how="cross")


@lru_cache(maxsize=64)  # about a year of weekly files, for a watcher that runs again and again
def _table(store: Store, file: str, sha256: str) -> pl.DataFrame:
    with TemporaryDirectory() as folder:
        path = Path(folder, PurePosixPath(file).name)
        path.write_bytes(original(store, file, sha256))
        try:
            return scan_features(path).collect()
        except pl.exceptions.PolarsError as error:
            raise InputError(str(error).partition("\n")[0]) from None
