"""Outcomes: topic, item and value, where higher is better."""

import os
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

import polars as pl

from rankwalk.errors import InputError
from rankwalk.readers.findings import quoted, some
from rankwalk.readers.folders import as_paths, expand
from rankwalk.readers.formats.files import SUFFIXES
from rankwalk.readers.names import matching
from rankwalk.readers.owners import without_version
from rankwalk.readers.settings import AUTOMATIC, DEFAULT_TOPIC, NameRules, ReadOptions
from rankwalk.readers.sources import UNNAMED_EXPERT, read_file, read_object
from rankwalk.readers.spelling import distinct, folded, garbled
from rankwalk.readers.words import words

_KEY = ["topic", "item"]
_NO_TOPIC = ("truth", "truths", "outcome", "outcomes", "result", "results", "actual", "actuals")
_ABOUT_TRUTH = (*_NO_TOPIC, "return", "returns", "realised", "realized", "for", "of")


def read_truth(source: Any, options: ReadOptions = AUTOMATIC) -> pl.DataFrame:
    """Read files, a table, `{item: value}` or `[items, best first]`.

    A file without a topic column is about the topic that its subfolder, or else its stem, names.
    """
    paths = as_paths(source)
    if paths is None or _are_names(source, paths):
        return _of_object(source, options)
    truths = {str(path): _of_file(path, folder, options) for path, folder in expand(paths)}
    truth = pl.concat(each.with_columns(file=n) for n, each in enumerate(truths.values()))
    if len(truths) > 1 and len(twice := truth.filter(pl.struct(_KEY).is_duplicated())):
        (topic, item, _, first), (*_, second) = twice.sort(*_KEY, "file").head(2).rows()
        files = " and ".join(list(truths)[each] for each in (first, second))
        raise InputError(
            f"both give the truth of {quoted(item)} on {quoted(topic)}; keep one", files
        )
    return truth.drop("file")


def _are_names(source: Any, paths: list[Path]) -> bool:
    """Whether a list of text is the truth itself, and not its files."""
    if not isinstance(source, list | tuple) or not all(isinstance(each, str) for each in source):
        return False
    return not all(path.suffix.lower() in SUFFIXES or os.path.lexists(path) for path in paths)


def _of_object(source: Any, options: ReadOptions) -> pl.DataFrame:
    table = read_object(source, options, is_truth=True).table
    is_keyed = isinstance(source, Mapping) and (table["expert"] != UNNAMED_EXPERT).all()
    if is_keyed and (table["topic"] == DEFAULT_TOPIC).all():  # {topic: [items]}
        table = table.with_columns(topic="expert")
    return _outcomes(table, None)


def _of_file(path: Path, folder: str, options: ReadOptions) -> pl.DataFrame:
    is_named = folder == DEFAULT_TOPIC and path.stem.lower() not in _NO_TOPIC
    topic = path.stem if is_named else folder
    table = read_file(path, options, topic=topic, expert=UNNAMED_EXPERT, is_truth=True).table
    return _outcomes(table, str(path))


def _outcomes(table: pl.DataFrame, file: str | None) -> pl.DataFrame:
    if table.select("topic", "expert").n_unique() > table["topic"].n_unique():
        experts = some(table["expert"].unique().sort().head(3))
        cause = f"this holds the lists of several experts, such as {experts}, and so is no truth"
        raise InputError(f"{cause}; name the truth's own file, or add --topic", file)
    return table.select(*_KEY, value=0.0 - pl.col("rank"))


def align_truth(truth: pl.DataFrame, table: pl.DataFrame, rules: NameRules) -> pl.DataFrame:
    """Spell a truth's topics and items as the long `table` does."""
    written, truth = truth["topic"], align_topics(truth, table, rules)
    if not written.equals(truth["topic"]):
        _refuse_two_versions(truth.with_columns(written=written))
    aliases = matching(distinct(truth["item"]), dict(rules.aliases), rules.exact)
    truth = truth.with_columns(pl.col("item").replace(aliases)) if aliases else truth
    if not rules.exact:
        truth = truth.with_columns(_respelled(truth["item"], distinct(table["item"]), folded))
    # Two spellings with different values leave the item without a truth.
    truth = truth.unique(["topic", "item", "value"], keep="first", maintain_order=True)
    return truth.filter(~pl.struct("topic", "item").is_duplicated())


def _refuse_two_versions(truth: pl.DataFrame) -> None:
    twice = truth.filter(pl.col("value").n_unique().over(_KEY) > 1).sort(*_KEY, "written")
    if len(twice):
        both, topic = some(twice["written"].head(2)), quoted(twice["topic"][0])
        raise InputError(f"the truths {both} are both about {topic}, and differ; keep one")


def align_topics(truth: pl.DataFrame, table: pl.DataFrame, rules: NameRules) -> pl.DataFrame:
    """`returns week 1 (2).csv` is about the topic `W01`."""
    topics, own = distinct(table["topic"]), distinct(truth["topic"])
    if len(topics) == len(own) == 1 and DEFAULT_TOPIC in (topics[0], own[0]):
        return truth.with_columns(topic=pl.lit(topics[0]))
    for keys in () if rules.exact else (folded, _topic_keys):
        truth = truth.with_columns(_respelled(truth["topic"], topics, keys))
    return truth


def truth_notes(truth: pl.DataFrame, table: pl.DataFrame) -> list[str]:
    """Say where an aligned truth is of no use, since it does not meet the lists."""
    topics, notes = distinct(table["topic"]), []
    if strange := sorted(set(distinct(truth["topic"])) - set(topics)):
        cure = f"name its file or subfolder as the topic is, such as {quoted(topics[-1])}"
        notes.append(f"no list is on {some(strange)}, so that truth is not used; {cure}")
    if strange_items := _strange_topics(truth, table):
        cause = f"the truth of {some(strange_items)} has few or none of the lists' items"
        notes.append(f"{cause}; use the same names, or join them by aliases")
    return notes


def _strange_topics(truth: pl.DataFrame, table: pl.DataFrame) -> list[str]:
    """The topics whose truth has too few items of the lists to tell anything."""
    is_known = pl.col("item").is_in(distinct(table["item"]).implode())
    counts = truth.group_by("topic").agg(known=is_known.sum(), items=pl.len())
    few = counts.filter(pl.col("known") < 3, 2 * pl.col("known") < pl.col("items"))
    return sorted(set(few["topic"]).intersection(distinct(table["topic"])))


def _topic_keys(topics: pl.Series) -> pl.Series:
    def key(topic: str) -> str:
        parts = (word for word in words(without_version(topic)) if word not in _ABOUT_TRUTH)
        return " ".join("w" if word in ("week", "wk") else word.lstrip("0") for word in parts)

    return pl.Series([key(topic) or topic for topic in topics], dtype=pl.String)


def _respelled(
    names: pl.Series, known: pl.Series, keys: Callable[[pl.Series], pl.Series]
) -> pl.Series:
    strange = distinct(names)
    strange = strange.filter(~strange.is_in(known.implode()))
    if strange.is_empty():
        return names
    spellings = pl.DataFrame({"new": known, "key": keys(known)}).unique("key", keep="none")
    changes = pl.DataFrame({"old": strange, "key": keys(strange)}).join(spellings, "key")
    repairs = garbled(strange, known) | {new: old for old, new in garbled(known, strange).items()}
    return names.replace(repairs | dict(changes.select("old", "new").rows()))
