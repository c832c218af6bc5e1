"""Tell whose lists several files hold: `Ada week 2.xlsx` and `ada (2).csv` are both Ada's."""

import re
from collections import defaultdict

import polars as pl

from rankwalk.readers.findings import quoted, some
from rankwalk.readers.spelling import folded

_MONTH = "(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]{0,6}"
_PERIOD = re.compile(
    r"(?i)\b(?:(?:20\d\d ?)?(?:week|wk|w|kw|round) ?\d\d?(?: 20\d\d)?|20\d\d ?[01]\d ?[0-3]\d"
    rf"|\d\d? \d\d? (?:20)?\d\d|(?:\d\d? {_MONTH}|{_MONTH} \d\d?) 20\d\d)\b"
)
_VERSION = re.compile(
    r"(?i)\(\d{1,2}\)|\b(?:(?:v|ver|version|rev) ?\d{1,2}|copy(?: of| \d)?|kopi[ea]|final|draft"
    r"|updated?|revised|corrected|fixed|resent|(?:weekly |my )?(?:picks|rankings?))\b"
)
_MOST_VERSIONS = 5  # more files of one name are a form that everybody filled in
_HINTS = 10
_LIST = ["file", "topic", "expert"]


def without_version(name: str) -> str:
    """The words of a file's name, but for those that only tell its versions apart."""
    return " ".join(_VERSION.sub(" ", _spaced(name)).replace("( )", " ").split())


def distinct_rows(rows: pl.DataFrame, keys: list[str]) -> pl.DataFrame:
    """The rows of a list mostly lie together, so most repeat the one above."""
    is_new = pl.any_horizontal(pl.col(keys).ne_missing(pl.col(keys).shift()))
    return rows.select(keys).filter(is_new).unique(maintain_order=True)


def one_name_each(rows: pl.DataFrame, notes: list[str]) -> pl.DataFrame:
    """`rows`, which have a `file`, with one name for each topic and each expert in all files."""
    lists = distinct_rows(rows, _LIST)
    lists = lists.with_columns(name="topic", key=folded(lists["topic"]))
    lists = lists.with_columns(uses=pl.len().over("topic"))
    lists = lists.with_columns(new_topic=_usual("topic", ["file"], pl.col("uses").cast(int).neg()))
    lists = lists.with_columns(new_expert=_experts(lists, notes))
    if lists["topic"].equals(lists["new_topic"]) and lists["expert"].equals(lists["new_expert"]):
        return rows
    for role in ("topic", "expert"):
        changed = lists.filter(pl.col(role) != pl.col(f"new_{role}")).select(role, f"new_{role}")
        if pairs := changed.unique().sort(pl.all()).rows():
            some_pairs = ", ".join(f"{quoted(old)} as {quoted(new)}" for old, new in pairs[:3])
            more = f" and {len(pairs) - 3:,} more" if len(pairs) > 3 else ""
            notes.append(f"{role}s read under their usual name: {some_pairs}{more}")
    renamed = rows.join(lists, _LIST, how="left", maintain_order="left")
    return renamed.with_columns(topic="new_topic", expert="new_expert").select(rows.columns)


def _experts(lists: pl.DataFrame, notes: list[str]) -> pl.Series:
    """A file's name stays whole unless it holds a date, or its expert has another spelling."""
    file_names = lists["file"].cast(pl.String).str.replace(r"(?s).*[/\\]", "")
    is_stem = lists["expert"] == file_names.str.replace(r"(.)\.[^.]+$", "$1")
    people = {stem: _person(stem) for stem in lists["expert"].filter(is_stem).unique()}
    names = lists["expert"].replace(people).zip_with(is_stem, lists["expert"])
    lists = lists.with_columns(name=names, key=folded(names))
    _note_short_names(lists.filter(is_stem), notes)
    is_dated = pl.col("expert").is_in([stem for stem in people if _PERIOD.search(_spaced(stem))])
    varies = pl.col("expert").n_unique().over("key") > 1
    is_renamed = lists.select(is_dated | varies).to_series()
    if not is_renamed.any():
        return lists["expert"]
    is_renamed &= ~_are_forms(lists, is_stem, notes)
    # The neatest spelling, not the commonest, so that it stays the same from week to week.
    name = pl.col("name")
    untidy = 2 * (name == name.str.to_uppercase()) + name.str.contains(r"\b\p{Ll}")
    usual = _usual("expert", ["file", "topic"], untidy)
    return lists.select(pl.when(is_renamed).then(usual).otherwise("expert")).to_series()


def _are_forms(lists: pl.DataFrame, is_stem: pl.Series, notes: list[str]) -> pl.Series:
    """A name that many files of a topic share, or all there are, is no person's: `survey (7)`."""
    alike = lists.with_columns(alike=pl.col("file").n_unique().over("new_topic", "key"))
    most = 1 if lists["key"].n_unique() == 1 else _MOST_VERSIONS
    are_forms = alike.select(pl.col("alike").max().over("key") > most).to_series() & is_stem
    forms = lists.filter(are_forms).group_by("key").agg(pl.col("expert").unique().sort())
    for experts in sorted(forms["expert"].to_list())[:_HINTS]:
        cure = "if they are one expert's, keep only the last"
        notes.append(f"{some(experts, shown=3)} count as different experts; {cure}")
    return are_forms


def _spaced(stem: str) -> str:
    return re.sub(r"[_.,-]", " ", stem)


def _person(stem: str) -> str:
    """Nothing is left of `ranking (2)`, so all of that is its expert's name."""
    name = without_version(_PERIOD.sub(" ", _spaced(stem)))
    return name if re.search(r"\w", name) else stem


def _usual(role: str, place: list[str], order: pl.Expr) -> pl.Expr:
    """The first `name` of each `key`, unless two spellings in one `place` tell them apart."""
    first = pl.col("name").sort_by(order, "name").first().over("key")
    is_apart = (pl.col(role).n_unique().over(*place, "key") > 1).any().over("key")
    return pl.when(is_apart).then(role).otherwise(first)


def _note_short_names(lists: pl.DataFrame, notes: list[str]) -> None:
    """Only the owner knows whether `ada` is `Ada Lovelace` or another Ada."""
    names: dict[str, str] = dict(lists.select("key", "name").unique().sort("name").rows())
    longer = defaultdict(list)
    for key, name in names.items():
        for word in {key.partition(" ")[0], key.rpartition(" ")[2]} - {key}:
            longer[word].append(name)
    pairs = [(names[word], each[0]) for word, each in longer.items() if word in names]
    cure = "if they are one, give their files the same name"
    for short, long in sorted(pairs)[:_HINTS]:
        notes.append(f"{quoted(short)} and {quoted(long)} count as two experts; {cure}")
