"""Tables that describe items, such as their features and groups, matched to the lists."""

from collections.abc import Mapping
from os import PathLike
from typing import Any

import polars as pl
import polars.selectors as cs

from rankwalk import io
from rankwalk.errors import InputError
from rankwalk.readers import DEFAULT_TOPIC, NameRules, folded, quoted, scan_features

_LEAST_MATCHED = 0.5  # of the topics or items, for a column without that name to hold them


def read_features(source: Any, lists: pl.DataFrame, rules: NameRules) -> pl.DataFrame:
    """`item`, maybe `topic`, and the numeric columns, with names spelled as in the lists."""
    table, name = _matched(source, lists, rules, "features")
    keys = [key for key in ("topic", "item") if key in table]
    table = table.select(*keys, (cs.numeric() | cs.boolean()).cast(pl.Float64))
    if table.width == len(keys):
        raise InputError("there is no column of numbers to use as a feature", name)
    return table


def read_groups(source: Any, lists: pl.DataFrame, rules: NameRules) -> pl.DataFrame:
    """`item`, maybe `topic`, and `group`: the column of that name, or the only other one."""
    if isinstance(source, Mapping):
        source = pl.DataFrame({"item": map(str, source), "group": map(str, source.values())})
    table, name = _matched(source, lists, rules, "groups")
    keys = [key for key in ("topic", "item") if key in table]
    others = table.drop(keys).columns
    named = [column for column in others if column.strip().lower() == "group"] or others
    if len(named) != 1:
        raise InputError("name the column of groups `group`", name)
    return table.select(*keys, group=pl.col(named[0]).cast(pl.String))


def _matched(
    source: Any, lists: pl.DataFrame, rules: NameRules, role: str
) -> tuple[pl.DataFrame, str]:
    table, name = _frame(source), role if hasattr(source, "shape") else str(source)
    for key in ("item", "topic"):
        names = lists[key].unique().sort()
        column = _key_column(table.drop("item") if key == "topic" else table, key, names)
        if column is None and key == "item":
            cause = f"no column holds the ranked items, such as {quoted(names[0])}"
            raise InputError(f"{cause}; name it `item`", name)
        if key == "topic" and column and table[column].n_unique() == 1 and DEFAULT_TOPIC in names:
            table = table.drop(column)  # lists without a topic go with a table of one
        elif column is not None:
            values = _as_text(table[column]).replace(dict(rules.aliases) if key == "item" else {})
            values = values if rules.exact else _spelled_as(values, names)
            table = table.drop(column).with_columns(values.alias(key)).drop_nulls(key)
            if not values.is_in(names.implode()).any():
                cause = f"none of its {key}s is in the lists, which have {quoted(names[0])}"
                raise InputError(cause, name)
    keys = table.select(cs.by_name("topic", "item", require_all=False))
    if (twice := keys.filter(keys.is_duplicated())).height:
        cure = "keep one row an item, or give the lists and this table the same topics"
        raise InputError(f"{quoted(twice['item'][0])} has several rows; {cure}", name)
    return table, name


def _frame(source: Any) -> pl.DataFrame:
    if isinstance(source, str | PathLike | io.Url):
        with io.local(io.locate(str(source))) as path:
            return scan_features(path).collect()
    if isinstance(source, pl.DataFrame | pl.LazyFrame):
        return source.lazy().collect()
    if hasattr(source, "reset_index") and any(source.index.names):  # pandas, with keys as index
        source = source.reset_index()
    return pl.DataFrame(source)


def _key_column(table: pl.DataFrame, key: str, names: pl.Series) -> str | None:
    """The column of that name, or else the one of text or dates that holds most of the names."""
    if named := [column for column in table.columns if column.strip().lower() == key]:
        return named[0]
    wanted = folded(names)
    matched = {
        column.name: wanted.is_in(folded(_as_text(column).drop_nulls()).implode()).sum()
        for column in table.select(~cs.numeric())
    }
    best = max(matched, key=matched.__getitem__, default=None)
    if best is None:
        return None
    return (
        best if matched[best] >= _LEAST_MATCHED * min(len(names), table[best].n_unique()) else None
    )


def _as_text(column: pl.Series) -> pl.Series:
    return column.cast(pl.String)


def _spelled_as(values: pl.Series, names: pl.Series) -> pl.Series:
    """A name that the lists have stays; another spelling of one becomes that one."""
    spellings = dict(zip(folded(names), names, strict=True))
    respelled = folded(values.fill_null("")).replace_strict(spellings, default=values)
    return values.zip_with(values.is_in(names.implode()).fill_null(True), respelled)
