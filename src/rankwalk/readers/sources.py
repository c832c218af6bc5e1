"""Read clean long tables from files, frames and mappings."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import polars as pl

from rankwalk.errors import InputError
from rankwalk.readers.settings import AUTOMATIC, USUAL_RULES, NameRules, ReadOptions


@dataclass(frozen=True)
class Reading:
    """A long table, what the user should know of it, and how the source was understood."""

    table: pl.DataFrame
    notes: list[str] = field(default_factory=list)
    understood: list[str] = field(default_factory=list)


@dataclass(frozen=True)
class Source:
    """The arguments of one `read_file`."""

    path: Path
    options: ReadOptions = AUTOMATIC
    topic: str = "default"
    expert: str | None = None
    name: str | None = None
    content: bytes | None = None


def list_files(folder: Path) -> list[tuple[Path, str]]:
    """The files under a folder, each with its topic."""
    inner = [path.relative_to(folder) for path in sorted(folder.rglob("*")) if path.is_file()]
    shown = [p for p in inner if not any(part.startswith((".", "~$")) for part in p.parts)]
    return [(folder / p, p.parent.as_posix() if p.parent.parts else "default") for p in shown]


def read_file(
    path: Path,
    options: ReadOptions = AUTOMATIC,
    *,
    topic: str = "default",
    expert: str | None = None,
    name: str | None = None,
    content: bytes | None = None,
) -> Reading:
    """Read one file."""
    content = path.read_bytes() if content is None else content
    try:
        if path.suffix == ".parquet":
            frame = pl.read_parquet(content)
        elif path.suffix in (".soc", ".soi", ".toc", ".toi"):
            frame = _preflib(content.decode())
        else:
            separator = "\t" if path.suffix == ".tsv" else ","
            frame = pl.read_csv(content, separator=separator, infer_schema=False)
        return Reading(_long(frame, options, topic, expert or path.stem))
    except (pl.exceptions.PolarsError, InputError) as error:
        raise InputError(str(error).splitlines()[0], name or str(path)) from None


def read_files(sources: Iterable[Source]) -> list[Reading | InputError]:
    """Read many files, giving the reading or the fault of each."""
    results: list[Reading | InputError] = []
    for source in sources:
        try:
            results.append(read_file(**vars(source)))
        except InputError as error:
            results.append(error)
    return results


def read_rankings(
    source: Any, options: ReadOptions = AUTOMATIC, rules: NameRules = USUAL_RULES
) -> Reading:
    """Read any source of `combine`."""
    if isinstance(source, Mapping):
        rows = [(str(who), str(item)) for who, items in source.items() for item in items]
        source = pl.DataFrame(rows, ["expert", "item"], orient="row")
    if isinstance(source, str | Path | list | tuple):
        paths = map(Path, [source] if isinstance(source, str | Path) else source)
        files = [f for p in paths for f in (list_files(p) if p.is_dir() else [(p, "default")])]
        table = pl.concat(read_file(path, options, topic=topic).table for path, topic in files)
    else:
        table = _long(pl.DataFrame(source), options, "default", "expert")
    return Reading(*unify_names(table, rules))


def unify_names(table: pl.DataFrame, rules: NameRules) -> tuple[pl.DataFrame, list[str]]:
    """Apply the aliases."""
    return table.with_columns(pl.col("item").replace(dict(rules.aliases))), []


def read_truth(source: Any, options: ReadOptions = AUTOMATIC) -> pl.DataFrame:
    """Read outcomes as topic, item and value."""
    return read_rankings(source, options).table.select("topic", "item", value=-pl.col("rank"))


def align_truth(truth: pl.DataFrame, table: pl.DataFrame, rules: NameRules) -> pl.DataFrame:
    """Apply the aliases to a truth."""
    return unify_names(truth, rules)[0]


def scan_features(path: Path) -> pl.LazyFrame:
    """Scan a feature file."""
    if path.suffix == ".parquet":
        return pl.scan_parquet(path, glob=False)
    return pl.scan_csv(path, separator="\t" if path.suffix == ".tsv" else ",", glob=False)


def _long(frame: pl.DataFrame, options: ReadOptions, topic: str, expert: str) -> pl.DataFrame:
    def column(role: str, absent: pl.Expr) -> pl.Expr:
        name = (*options.columns(role), role)[0]
        return pl.col(name) if name in frame else absent

    if (*options.columns("item"), "item")[0] not in frame:
        raise InputError("there is no item column")
    score = column("score", column("value", -pl.int_range(1, pl.len() + 1)))
    table = frame.select(
        topic=column("topic", pl.lit(topic)).cast(pl.String),
        expert=column("expert", pl.lit(expert)).cast(pl.String),
        item=column("item", pl.lit(None)).cast(pl.String),
        rank=column("rank", -score.cast(pl.Float64)).cast(pl.Float64),
        confidence=column("confidence", pl.lit(1)).cast(pl.Float64),
        count=column("count", pl.lit(1)).cast(pl.Int64),
        unlisted=(
            pl.col if "unlisted" in frame else lambda _: pl.lit(options.unlisted or "ignore")
        )("unlisted").cast(pl.String),
    ).drop_nulls()
    if table.select("topic", "expert", "item").is_duplicated().any():
        raise InputError("an item is twice in a list")
    return table


def _preflib(text: str) -> pl.DataFrame:
    names = dict(re.findall(r"(?m)^# ALTERNATIVE NAME (\d+): (.*)", text))
    rows = [
        (f"order {number}", names[item], rank, int(count))
        for number, (count, order) in enumerate(re.findall(r"(?m)^(\d+):(.*)", text), 1)
        for rank, tied in enumerate(re.findall(r"\{.*?\}|\d+", order), 1)
        for item in re.findall(r"\d+", tied)
    ]
    return pl.DataFrame(rows, ["expert", "item", "rank", "count"], orient="row")
