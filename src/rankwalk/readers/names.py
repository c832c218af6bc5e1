"""Make one item of the spellings of a name, across all lists, and apply the owner's rules."""

from collections.abc import Iterable
from dataclasses import replace

import polars as pl

from rankwalk.errors import InputError
from rankwalk.readers.findings import Reading, counted, quoted, some
from rankwalk.readers.settings import NameRules
from rankwalk.readers.spelling import distinct, folded, garbled, tidy
from rankwalk.readers.typos import likely_typos

_LIST = ("topic", "expert", "list")
_REPORTED = 200


def unify_names(
    table: pl.DataFrame, rules: NameRules, notes: Iterable[str] = ()
) -> tuple[pl.DataFrame, list[str]]:
    """The table under the rules, and notes. A list that aliases give an item twice is left out."""
    reading = unify(Reading(table, list(notes)), rules, strict=False)
    return reading.table, reading.notes


def unify(reading: Reading, rules: NameRules, strict: bool = True) -> Reading:
    table, notes = reading.table, list(reading.notes)
    names = distinct(table["item"]) if reading.names is None else reading.names
    routine: list[str] = []  # told last, as it asks for nothing
    if not rules.exact and (merges := _repairs(table, names, routine)):
        table, names = _renamed(table, names, merges)
    if not rules.exact and (merges := _merges(table, names, rules, routine)):
        table, names = _renamed(table, names, merges)
    if aliases := matching(names, dict(rules.aliases), rules.exact):
        notes += [
            f"{quoted(old)} was read as {quoted(new)}, its alias" for old, new in aliases.items()
        ]
        targets = {new: new for new in aliases.values()}
        table, names = _renamed(table, names, matching(names, targets, rules.exact) | aliases)
        table = _without_repeats(table, notes, strict)
    if rules.allowed:
        table, names = _only_allowed(table, names, rules, notes)
        if strict and table.is_empty():
            raise InputError("no list has any of the allowed items")
    if rules.confidences:
        table = _with_confidences(table, rules, notes)
    notes = likely_typos(table, names) + notes + routine
    return replace(reading, table=table, notes=notes, names=names)


def matching(names: pl.Series, known: dict[str, str], exact: bool) -> dict[str, str]:
    """For each name that `known` has, in that spelling or else in another, its entry there."""
    if not known:
        return {}
    spellings = pl.Series(list(known), dtype=pl.String)
    found = names.replace_strict(known, default=None, return_dtype=pl.String)
    if not exact:
        keys = folded(spellings)
        is_sure = keys.is_unique() & ~spellings.is_in(names.implode())
        entries = pl.Series(list(known.values())).filter(is_sure)
        own = folded(names)
        loose = own.replace_strict(
            keys.filter(is_sure), entries, default=None, return_dtype=pl.String
        )
        found = found.zip_with(found.is_not_null() | own.is_duplicated(), loose)
    return dict(sorted(pl.DataFrame({"old": names, "new": found}).drop_nulls().rows()))


def _renamed(
    table: pl.DataFrame, names: pl.Series, changes: dict[str, str]
) -> tuple[pl.DataFrame, pl.Series]:
    return table.with_columns(pl.col("item").replace(changes)), names.replace(changes).unique()


def _repairs(table: pl.DataFrame, names: pl.Series, notes: list[str]) -> dict[str, str]:
    """Garbled names whose right spelling other lists have."""
    if not (repairs := garbled(names, names)):
        return {}
    rows = table.filter(pl.col("item").is_in([*repairs, *repairs.values()]))
    rows = rows.select(*_LIST, pl.col("item").replace(repairs))
    apart = set(rows.filter(rows.is_duplicated())["item"])
    repairs = {old: new for old, new in repairs.items() if new not in apart}
    for old in sorted(repairs)[:_REPORTED]:
        notes.append(f"merged {quoted(old)} into {quoted(repairs[old])}")
    return repairs


def _merges(
    table: pl.DataFrame, names: pl.Series, rules: NameRules, notes: list[str]
) -> dict[str, str]:
    """The commonest spelling wins, then the first in the alphabet, so no order of rows matters."""
    keys = folded(names)
    if keys.hash().n_unique() == len(names):
        return {}
    spellings = pl.DataFrame({"item": names, "key": keys}).filter(pl.col("key").is_duplicated())
    uses = (
        table.select(*_LIST, "item")
        .join(spellings, "item")
        .with_columns(is_shared=pl.len().over(*_LIST, "key") > 1)
        .group_by("key", "item")
        .agg(pl.len(), pl.col("is_shared").any())
        .sort("key", "len", "item", descending=[False, True, False])
        .group_by("key", maintain_order=True)
        .agg("item", pl.col("is_shared").any())
    )
    merges: dict[str, str] = {}
    reports, allowed = [], set(rules.allowed)
    for _, items, is_shared in uses.rows():
        if is_shared:
            reports.append(f"{some(items)} stay apart, since one list holds more than one of them")
        elif len(allowed.intersection(items)) < 2:
            usual, *others = sorted(items, key=lambda item: tidy(item) != item)
            merges |= dict.fromkeys(others, usual)
            reports.append(f"merged {some(others)} into {quoted(usual)}")
    notes += reports[:_REPORTED]
    if len(reports) > _REPORTED:
        notes.append(f"and so for {counted(len(reports) - _REPORTED, 'more name')}")
    return merges


def _without_repeats(table: pl.DataFrame, notes: list[str], strict: bool) -> pl.DataFrame:
    table = table.unique([*_LIST, "item", "rank"], keep="first", maintain_order=True)
    twice = table.filter(pl.struct(*_LIST, "item").is_duplicated()).sort(*_LIST, "item")
    for topic, expert, _, item in (
        twice.unique(_LIST, keep="first", maintain_order=True).select(*_LIST, "item").rows()
    ):
        whose = f"the list of {quoted(expert)} on {quoted(topic)}"
        cause = f"by an alias, {quoted(item)} is twice in {whose}"
        if strict:
            raise InputError(f"{cause}; correct the list or the alias")
        notes.append(f"{cause}, so that list is left out")
    return table.join(twice, _LIST, how="anti", maintain_order="left")


def _only_allowed(
    table: pl.DataFrame, names: pl.Series, rules: NameRules, notes: list[str]
) -> tuple[pl.DataFrame, pl.Series]:
    kept = matching(names, {name: name for name in rules.allowed}, rules.exact)
    if others := sorted(set(names) - kept.keys()):
        notes.append(f"not among the allowed items, so left out: {some(others, shown=20)}")
    table = table.filter(pl.col("item").is_in(list(kept)))
    return _renamed(table, pl.Series(list(kept), dtype=pl.String), kept)


def _with_confidences(table: pl.DataFrame, rules: NameRules, notes: list[str]) -> pl.DataFrame:
    known = matching(distinct(table["expert"]), {name: name for name in rules.confidences}, False)
    if absent := sorted(rules.confidences.keys() - known.values()):
        notes.append(f"a confidence is set for {some(absent)}, but no list is by that expert")
    stated = {expert: float(rules.confidences[name]) for expert, name in known.items()}
    if not stated:
        return table
    confidence = pl.col("expert").replace_strict(stated, default=pl.col("confidence"))
    return table.with_columns(confidence=confidence.cast(pl.Float64))
