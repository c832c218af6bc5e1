"""Tell whose lists the files hold. Two names are one expert's only where that is certain."""

import os
from collections import defaultdict
from fnmatch import fnmatchcase

import polars as pl

from rankwalk.readers.messages import quoted, renamings, some
from rankwalk.readers.names import distinct_rows, folded
from rankwalk.readers.settings import NameRules

_LIST = ["file", "topic", "expert"]
_MONTH = "(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]{0,6}"
_COPY = r"(?i)^(?:copy of|kopie von) | ?\(\d{1,3}\)| (?:copy|kopi[ea])(?: \d{1,2})?\b"
VERSION = (
    r"(?i)\(\d{1,3}\)|\b(?:(?:v|ver|version|rev) ?\d{1,2}|copy(?: of| \d)?|kopi[ea]|final|draft"
    r"|updated?|revised|corrected|resent|fixed$|(?:weekly |my )?(?:picks|rankings?))\b"
)
_PERIOD = (
    r"(?i)\b(?:(?:20\d\d )?(?:w|round ?)\d\d?(?: 20\d\d)?|20\d\d ?[01]\d ?[0-3]\d"
    rf"|\d\d? \d\d? (?:20)?\d\d|(?:\d\d? {_MONTH}|{_MONTH} \d\d?) 20\d\d)\b"
)
_YEAR_OF_WEEK = r"\b20\d\d (w\d+)\b"
_HINTS = 10


def spaced(names: pl.Expr) -> pl.Expr:
    """Names with spaces for `_`, `.` and `-`, and `w2` for `Week 02`."""
    names = names.str.replace_all(r"[\s_.,/-]+", " ").str.replace(r"(?i)(\d{4})(w\d)", "$1 $2")
    return names.str.replace_all(r"(?i)\b(?:week|wk|kw|w) ?0*(\d+)\b", "w$1").str.strip_chars()


def identify(
    rows: pl.DataFrame, rules: NameRules, notes: list[str], strict: bool = False
) -> pl.DataFrame:
    """The rows with one name for each topic and each expert, and each expert's confidence.

    `strict` says that two files with one expert's list will be refused.
    """
    has_files = "file" in rows
    rows = rows if has_files else rows.with_columns(file=pl.lit(""))
    lists = distinct_rows(rows, _LIST).with_columns(
        new_topic="topic", new_expert="expert", share=1.0
    )
    if not rules.exact:
        lists = _with_usual_names(lists, rules)
    lists = lists.with_columns(new_expert=_by_rules(lists, rules))
    for role in ("topic", "expert"):
        changed = lists.filter(pl.col(role) != pl.col(f"new_{role}")).select(role, f"new_{role}")
        if pairs := changed.unique().sort(pl.all()).rows():
            notes.append(f"{role}s read under their usual name: {renamings(pairs)}")
    if not rules.exact and lists["file"].n_unique() > 1:
        lists = lists.with_columns(share=_look_alikes(lists, rules, notes, strict))
    stated = _confidences(lists["new_expert"], rules, notes) if rules.confidences else None
    lists = lists.with_columns(stated=stated)
    is_changed = (pl.col("topic") != pl.col("new_topic")) | (
        pl.col("expert") != pl.col("new_expert")
    )
    if lists.select(
        (is_changed | (pl.col("share") < 1) | pl.col("stated").is_not_null()).any()
    ).item():
        confidence = pl.coalesce("stated", "confidence") * pl.col("share")
        joined = rows.join(lists, _LIST, how="left", maintain_order="left")
        rows = joined.with_columns(
            topic="new_topic", expert="new_expert", confidence=confidence
        ).select(rows.columns)
    return rows if has_files else rows.drop("file")


def _with_usual_names(lists: pl.DataFrame, rules: NameRules) -> pl.DataFrame:
    """A file's name loses its topic's own name, and a copy mark if the original is known."""
    name, expert, whole = pl.col("name"), pl.col("expert"), pl.col("whole")
    lists = lists.with_columns(name="topic", key=folded(lists["topic"]))
    lists = lists.with_columns(uses=pl.len().over("topic").cast(int))
    lists = lists.with_columns(new_topic=_usual("topic", ["file"], -pl.col("uses")))
    words = spaced(name).str.replace(_YEAR_OF_WEEK, "$1")
    file = pl.col("file").str.split(os.sep).list.last().str.strip_suffix(".gz")  # noqa: PTH206
    lists = lists.with_columns(
        whole=_mapped(lists["expert"], words),
        own=_mapped(lists["new_topic"], words),
        is_stem=expert.str.replace(r" #\d+$", "") == file.str.replace(r"\.[^.]+$", ""),
    )
    lists = lists.with_columns(
        name=pl.when("is_stem").then(_without(whole, pl.col("own"))).otherwise(whole)
    )
    original = _mapped(lists["name"], name.str.replace_all(_COPY, "").str.strip_chars())
    known = pl.concat([lists["name"].unique(), _spaced([*rules.experts, *rules.experts.values()])])
    names = original.zip_with(
        lists["is_stem"] & folded(original).is_in(folded(known).implode()), lists["name"]
    )
    # A name that lost nothing keeps its underscores. The neatest spelling wins, not the commonest,
    # so that it stays the same from week to week.
    is_cut = names != lists["whole"]
    lists = lists.with_columns(key=folded(names), name=names.zip_with(is_cut, lists["expert"]))
    flaws = (
        4 * name.str.contains("_")
        + 2 * (name == name.str.to_uppercase())
        + name.str.contains(r"\b\p{Ll}")
    )
    lists = lists.with_columns(flaws=8 * is_cut.cast(int) + _mapped(lists["name"], flaws))
    return lists.with_columns(new_expert=_usual("expert", ["file", "topic"], pl.col("flaws")))


def _mapped(names: pl.Series, expression: pl.Expr) -> pl.Series:
    """An expression of `name`, worked out once for each of the few distinct names."""
    known = names.unique().to_frame("name").with_columns(value=expression)
    return names.replace_strict(known["name"], known["value"])


def _without(name: pl.Expr, words: pl.Expr) -> pl.Expr:
    """A name without some whole words in it, unless nothing but a number would be left."""
    around = (" " + name.str.to_lowercase() + " ").str.split(" " + words.str.to_lowercase() + " ")
    before = around.list.first().str.len_chars()
    rest = (
        name.str.head(before) + name.str.slice(before + words.str.len_chars() + 1)
    ).str.strip_chars()
    return pl.when(around.list.len() > 1, rest.str.contains(r"\p{L}")).then(rest).otherwise(name)


def _usual(role: str, place: list[str], order: pl.Expr) -> pl.Expr:
    """The first `name` of each `key`, unless two spellings in one `place` tell them apart."""
    first = pl.col("name").sort_by(order, "name").first().over("key")
    is_apart = (pl.len().over(*place, "key") > pl.len().over(*place, role)).any().over("key")
    return pl.when(is_apart).then(role).otherwise(first)


def _spaced(names: list[str]) -> pl.Series:
    return _mapped(pl.Series(names, dtype=pl.String), spaced(pl.col("name"))).cast(pl.String)


def _by_rules(lists: pl.DataFrame, rules: NameRules) -> pl.Series:
    """The owner's other names for experts, which may be patterns such as `ada*`."""
    names = lists["new_expert"]
    if not rules.experts:
        return names
    given = {name: name for name in rules.experts.values()} | dict(rules.experts)
    known = dict(zip(folded(_spaced(list(given))), given.values(), strict=True))
    patterns = [
        (pattern.replace("[", "[[]"), known[pattern]) for pattern in known if "*" in pattern
    ]
    own = names.unique().to_list()
    found = {
        name: given.get(name)
        or known.get(key)
        or next((to for each, to in patterns if fnmatchcase(key, each)), name)
        for name, key in zip(own, folded(_spaced(own)), strict=True)
    }
    return lists["expert"].replace_strict(
        given, default=names.replace(found), return_dtype=pl.String
    )


def _look_alikes(
    lists: pl.DataFrame, rules: NameRules, notes: list[str], strict: bool
) -> pl.Series:
    """Ask about names that differ only as versions do. Gives each list its share of one vote.

    `ada` and `ada final` share a vote meanwhile. `gpt-v3` and `gpt-v4`, a series, have one each.
    """
    known, expert = list(rules.experts.values()), pl.col("new_expert")
    names = (
        lists.filter("is_stem")
        .select(expert.unique())
        .with_columns(name=spaced(expert).str.to_lowercase())
    )
    base = pl.col("name").str.replace_all(_PERIOD, "").str.replace_all(VERSION, "")
    names = names.with_columns(
        base=base.str.replace_all(r"[\s()]+", " ").str.strip_chars(),
        form=pl.col("name").str.replace_all(r"\d+", "0"),
    )
    _note_short_names(names, known, notes)
    alike = names.filter(
        pl.col("base") != "", pl.len().over("base") > 1, ~expert.is_in(known).all().over("base")
    )
    for experts in (
        alike.group_by("base").agg(expert.sort()).sort("base")["new_expert"].head(_HINTS)
    ):
        same = f"give {quoted(f'{experts[1]}={experts[0]}')}"
        if (
            strict
            and lists.filter(expert.is_in(experts.implode()))["new_topic"].is_duplicated().any()
        ):
            same = "remove the older file where two are on one topic"
        apart = ", ".join(quoted(f"{name}={name}") for name in experts[:3])
        notes.append(
            f"are {some(experts, len(experts), 3)} one expert? If so, {same}. If not, give each as "
            f"itself: {apart}. The setting is --same-expert, or `experts` under [names]"
        )
    joined = lists.join(alike, "new_expert", how="left", maintain_order="left")
    group = ("new_topic", "base")
    shares = pl.col("base").is_not_null() & (pl.col("form").n_unique().over(group) > 1)
    share = joined.select(
        pl.when(shares).then(1 / expert.n_unique().over(group)).otherwise(1.0)
    ).to_series()
    if len(sharing := lists["new_expert"].filter(share < 1).unique().sort()):
        notes.append(
            f"until then, look-alikes on one topic share one vote: {some(sharing, len(sharing))}"
        )
    return share


def _note_short_names(names: pl.DataFrame, known: list[str], notes: list[str]) -> None:
    """Only the owner knows whether `ada` is `Ada Lovelace` or another Ada."""
    by_base: dict[str, str] = dict(names.sort("new_expert").select("base", "new_expert").rows())
    longer = defaultdict(list)
    for base, name in by_base.items():
        for word in {base.partition(" ")[0], base.rpartition(" ")[2]} - {base}:
            longer[word].append(name)
    pairs = [(by_base[word], each[0]) for word, each in longer.items() if word in by_base]
    for short, long in sorted(pair for pair in pairs if not set(pair) <= set(known))[:_HINTS]:
        cure = "if they are one, give their files the same name"
        notes.append(f"{quoted(short)} and {quoted(long)} count as two experts; {cure}")


def _confidences(experts: pl.Series, rules: NameRules, notes: list[str]) -> pl.Series:
    """The confidence that the owner has set for each expert, or null."""
    given, keys = pl.Series(list(rules.confidences), dtype=pl.String), folded(experts)
    if len(absent := given.filter(~folded(given).is_in(keys.implode()))):
        notes.append(f"a confidence is set for {some(absent)}, but no list is by that expert")
    stated = dict(zip(folded(given), map(float, rules.confidences.values()), strict=True))
    return keys.replace_strict(stated, default=None, return_dtype=pl.Float64)
