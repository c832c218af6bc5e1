"""Make one item of the spellings of a name, within each topic, and apply the owner's rules."""

import re
from collections import defaultdict
from collections.abc import Mapping

import numpy as np
import polars as pl

from rankwalk.errors import InputError
from rankwalk.readers.grid import Indices
from rankwalk.readers.messages import quoted, renamings, some
from rankwalk.readers.names import distinct, folded, hashes, matches, tidy
from rankwalk.readers.settings import NameRules
from rankwalk.readers.spec import LIST

_ITEM = ("topic", "item")
_REPORTED = 20
_TYPED_ROWS, _TYPED_NAMES = 2_000_000, 20_000  # far more than people type
_LONE_NAMES = 500  # with more, lone names are the rule, as among search results
_REMARK = r"\s*[(\[].*[)\]]$| [-\u2013\u2014] .*"
_NOT_LETTERS = re.compile(r"\W+|\b(?:jr|sr|ii|iii|iv|inc|ltd|plc|corp|co|ag|the)\b")


def unify_items(
    table: pl.DataFrame, rules: NameRules, notes: list[str], strict: bool, names: pl.Series | None
) -> pl.DataFrame:
    """If aliases put an item twice into a list, `strict` refuses it; else it is left out."""
    merged: list[str] = []  # told last, as it asks for nothing
    if "other_name" in table:
        table = (table if rules.exact else _by_other_names(table, merged)).drop("other_name")
        names = None
    names = distinct(table["item"]) if names is None else names
    if not rules.exact and (keys := folded(names)).n_unique() < len(names):
        table = renamed(table, _spellings(table, names.filter(keys.is_duplicated()), rules, merged))
    if rules.aliases:
        aliases = matching(
            table, {new: new for new in rules.aliases.values()} | dict(rules.aliases), rules.exact
        )
        changed = (
            aliases.filter(pl.col("item") != pl.col("new"))
            .select("item", "new")
            .unique()
            .sort("item")
        )
        merged += [f"read by their aliases: {renamings(changed.rows())}"] * (len(changed) > 0)
        table = _without_repeats(renamed(table, aliases), notes, strict)
    if rules.allowed:
        kept = matching(table, {name: name for name in rules.allowed}, rules.exact)
        if len(others := table.join(kept, _ITEM, how="anti")["item"].unique().sort()):
            notes.append(
                f"not among the allowed items, so left out: {some(others, len(others), _REPORTED)}"
            )
        table = renamed(table.join(kept, _ITEM, how="semi", maintain_order="left"), kept)
        if strict and table.is_empty():
            raise InputError("no list has any of the allowed items")
    if len(names) < len(table) <= _TYPED_ROWS and len(names) <= _TYPED_NAMES:
        notes += _near_matches(table) + _with_remarks(table, names)
    notes += merged
    return table


def matching(table: pl.DataFrame, known: Mapping[str, str], exact: bool) -> pl.DataFrame:
    """Topic, item and `new` for what `known` has, as spelled or in the topic's only spelling."""
    entries = pl.DataFrame({"item": list(known), "new": list(known.values())})
    entries = entries.with_columns(key=folded(entries["item"]))
    names = distinct(table["item"])
    names = names.filter(folded(names).is_in(entries["key"].implode()))
    items = table.select(_ITEM).filter(pl.col("item").is_in(names.implode())).unique()
    found = items.join(entries.drop("key"), "item")
    if exact:
        return found
    loose = items.with_columns(key=folded(items["item"])).unique(["topic", "key"], keep="none")
    loose = loose.join(entries.drop("item").unique().unique("key", keep="none"), "key").drop("key")
    return pl.concat([found, loose]).unique(_ITEM, keep="first")


def renamed(table: pl.DataFrame, changes: pl.DataFrame) -> pl.DataFrame:
    """`changes` has a `new` name for some of each topic's items."""
    joined = table.join(changes.select(*_ITEM, "new"), _ITEM, how="left", maintain_order="left")
    return joined.with_columns(item=pl.coalesce("new", "item")).drop("new")


def _by_other_names(table: pl.DataFrame, notes: list[str]) -> pl.DataFrame:
    """A list with both tickers and companies says what another list's companies are."""
    both = table.select("topic", new="item", key="other_name").drop_nulls().unique()
    both = both.with_columns(key=folded(both["key"])).unique().unique(["topic", "key"], keep="none")
    bare = table.filter(pl.col("other_name").is_null()).select(*LIST, "item")
    found = bare.with_columns(key=folded(bare["item"])).join(both, ["topic", "key"])
    taken = pl.concat(
        [
            found.join(bare, left_on=[*LIST, "new"], right_on=[*LIST, "item"], how="semi").select(
                _ITEM
            ),
            both.select("topic", item="new"),
        ]
    )
    changes = found.join(taken, _ITEM, how="anti").unique(_ITEM).sort(_ITEM)
    for old, new in (
        changes.select("item", "new").unique(maintain_order=True).head(_REPORTED).rows()
    ):
        notes.append(f"merged {quoted(old)} into {quoted(new)}, as another file gives both names")
    return renamed(table, changes)


def _spellings(
    table: pl.DataFrame, names: pl.Series, rules: NameRules, notes: list[str]
) -> pl.DataFrame:
    """The commonest tidy spelling wins, then the first in the alphabet: row order has no say."""
    spellings = pl.DataFrame(
        {"item": names, "key": folded(names), "is_tidy": [tidy(n) == n for n in names]}
    )
    is_apart = pl.col("is_shared").any() | (pl.col("item").is_in(rules.allowed).sum() > 1)
    groups = (
        table.select(*LIST, "item")
        .join(spellings, "item")
        .with_columns(is_shared=pl.len().over(*LIST, "key") > 1)
        .group_by("topic", "key", "item", "is_tidy")
        .agg(pl.len(), pl.col("is_shared").any())
        .sort(
            "key", "topic", "is_tidy", "len", "item", descending=[False, False, True, True, False]
        )
        .group_by("topic", "key", maintain_order=True)
        .agg("item", new=pl.col("item").first(), is_apart=is_apart)
        .filter(pl.col("item").list.len() > 1)
    )
    reports = groups.select("item", "is_apart").unique(maintain_order=True)
    for (usual, *others), apart in reports.head(_REPORTED).rows():
        reason = f"{some([usual, *others])} stay apart, since one list holds more than one of them"
        notes.append(reason if apart else f"merged {some(others)} into {quoted(usual)}")
    if len(reports) > _REPORTED:
        notes.append(f"and so for {len(reports) - _REPORTED:,} more names")
    return groups.filter(~pl.col("is_apart")).explode("item")


def _without_repeats(table: pl.DataFrame, notes: list[str], strict: bool) -> pl.DataFrame:
    table = table.unique([*LIST, "item", "rank"], keep="first", maintain_order=True)
    twice = table.filter(pl.struct(*LIST, "item").is_duplicated()).sort(*LIST, "item")
    twice = twice.unique(LIST, keep="first", maintain_order=True)
    for topic, expert, item in twice.select("topic", "expert", "item").head(_REPORTED).rows():
        whose = f"the list of {quoted(expert)} on {quoted(topic)}"
        cause = f"by an alias, {quoted(item)} is twice in {whose}"
        if strict:
            raise InputError(f"{cause}; correct the list or the alias")
        notes.append(f"{cause}, so that list is left out")
    return table.join(twice, LIST, how="anti", maintain_order="left")


def _near_matches(table: pl.DataFrame) -> list[str]:
    """Point out a name that one list alone has, and that may be a slip."""
    keys = hashes(table["topic"], table["item"])
    ordered = np.sort(keys)
    differs = np.concatenate([[True], ordered[1:] != ordered[:-1], [True]])
    if not 0 < len(once := ordered[differs[:-1] & differs[1:]]) <= _LONE_NAMES:
        return []
    lone, topics = np.flatnonzero(np.isin(keys, once)), hashes(table["topic"])
    rows = np.flatnonzero(np.isin(topics, topics[lone]))
    rows = rows[np.unique(keys[rows], return_index=True)[1]]
    return _likely_headings(table, lone) + _likely_typos(table, lone, rows)


def _with_remarks(table: pl.DataFrame, names: pl.Series) -> list[str]:
    """Point out `NVDA (strong buy)` beside `NVDA`, unless one list holds both."""
    if not (remarked := matches(names, _REMARK)):
        return []
    bare = folded(table["item"].str.replace(_REMARK, ""))
    rows = table.select(*LIST, "item", key=bare, has_remark=pl.col("item").is_in(remarked))
    rows = rows.filter(~pl.struct(*LIST, "key").is_duplicated().any().over("topic", "key"))
    rows = rows.unique(_ITEM)
    pairs = rows.filter("has_remark").join(rows.filter(~pl.col("has_remark")), ["topic", "key"])
    pairs = pairs.select("item", "item_right").unique().sort(pl.all())
    return [
        f"{quoted(item)} may be {quoted(usual)} with a remark; an alias would join them"
        for item, usual in pairs.head(_REPORTED).rows()
    ]


def _likely_headings(table: pl.DataFrame, lone: Indices) -> list[str]:
    """A text file's first line, if it is the one stranger there. It may be a real find."""
    if "file" not in table:
        return []
    rows = table[lone].filter(
        pl.col("file").str.ends_with(".txt") & pl.col("file").is_unique(), rank=1
    )
    return [
        f"only {file} has {quoted(item)}, in its first line; if it is a heading, end it with ':'"
        for file, item in rows.select("file", "item").sort("file").head(_REPORTED).rows()
    ]


def _likely_typos(table: pl.DataFrame, lone: Indices, rows: Indices) -> list[str]:
    """`rows` has one row for each item of the topics that have `lone` items."""
    from rapidfuzz.distance import OSA
    from rapidfuzz.process import extract

    if len(rows) > _TYPED_NAMES:
        return []
    # Names with other digits are other things: `Fund 10` is no typo for `Fund 11`.
    kinds = table.select(_ITEM)[rows].with_columns(
        row=rows, digits=pl.col("item").str.replace_all(r"\D+", "")
    )
    kinds = kinds.filter(pl.struct("topic", "digits").is_duplicated())
    groups: dict[tuple[str, str], dict[int, str]] = defaultdict(dict)
    for topic, item, row, digits in kinds.rows():
        groups[topic, digits][row] = item
    notes: list[str] = []
    are_lone = set(lone.tolist())
    for group in groups.values():
        bare = {row: _NOT_LETTERS.sub("", name.casefold()) for row, name in group.items()}
        for row in are_lone.intersection(group):
            # Very short names that differ by a letter are mostly different things.
            edits = (len(bare[row]) > 3) + (len(bare[row]) > 8)
            for *_, other in extract(
                bare[row], bare, scorer=OSA.distance, score_cutoff=edits, limit=3
            ):
                is_usual = other not in are_lone or (bare[other] == bare[row] and other < row)
                if (
                    is_usual
                    and len(notes) < _REPORTED
                    and _only_others_list(table, row, group[other])
                ):
                    notes.append(
                        f"only {quoted(table['expert'][row])} lists {quoted(group[row])}, which "
                        f"may be {quoted(group[other])}; an alias would join them"
                    )
    return sorted(set(notes))


def _only_others_list(table: pl.DataFrame, row: int, item: str) -> bool:
    return table.filter(
        item=item, topic=table["topic"][row], expert=table["expert"][row]
    ).is_empty()
