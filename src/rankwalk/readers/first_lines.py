"""Tell the heading of a bare list, such as `Fruit`, from its best item by what other lists hold."""

from collections.abc import Collection

import polars as pl

from rankwalk.readers.findings import quoted, some
from rankwalk.readers.settings import NameRules
from rankwalk.readers.spelling import folded

_WITNESSES = 3  # other lists that must lack the first line,
_ITEMS = 5  # and items below it, of which
_COMMON = 0.9  # this share is each in a third of those lists


def without_headings(
    rows: pl.DataFrame, bare: Collection[str], rules: NameRules, notes: list[str]
) -> pl.DataFrame:
    """`bare` are the files whose first line was read as an item for want of a sign against it."""
    if not bare or rules.exact:
        return rows
    is_first = pl.col("file").is_in(list(bare)) & (pl.col("rank") == 1)
    firsts = rows.filter(is_first)["item"]
    is_listed = firsts.is_in(rows.filter(~is_first)["item"].implode())
    if is_listed.all():
        return rows
    keyed = rows.select("file", "topic", "item", is_first=is_first, key=folded(rows["item"]))
    declared = pl.Series([*rules.allowed, *rules.aliases, *rules.aliases.values()], dtype=pl.String)
    items = pl.concat([keyed.filter(~pl.col("is_first"))["key"], folded(declared)])
    suspects = keyed.filter("is_first", ~pl.col("key").is_in(items.implode()))
    doubts = _weighed(keyed, suspects, rows["expert"])
    for (item, is_heading), each in doubts.group_by("item", "is_heading", maintain_order=True):
        what = f"{quoted(item)} is only ever the first line, as in {some(each['file'], shown=2)}"
        if is_heading:
            notes.append(f"{what}, and was taken for a heading; if it is an item, number the lines")
        else:
            notes.append(f"{what}, and was taken for an item; if it is a heading, end it with ':'")
    is_headed = pl.col("file").is_in(doubts.filter("is_heading")["file"].implode())
    rows = rows.filter(~(is_headed & is_first))
    return rows.with_columns(pl.col("rank") - is_headed.cast(pl.Float64))


def _weighed(keyed: pl.DataFrame, suspects: pl.DataFrame, experts: pl.Series) -> pl.DataFrame:
    """The suspects that are the one stranger in a list of items which the others rank too."""
    others = keyed.with_columns(experts).join(suspects, "file", how="anti")
    witnesses = others.group_by("topic").agg(witnesses=pl.col("expert").n_unique())
    below = (
        keyed.filter(~pl.col("is_first"))
        .join(suspects, "file", how="semi")
        .join(witnesses, "topic")
        .join(others.group_by("topic", "key").len("uses"), ["topic", "key"], how="left")
        .group_by("file")
        .agg(
            common=(3 * pl.col("uses").fill_null(0) >= pl.col("witnesses")).mean(),
            is_heading=(pl.len() >= _ITEMS) & (pl.col("witnesses").min() >= _WITNESSES),
        )
    )
    return suspects.join(below.filter(pl.col("common") >= _COMMON), "file").sort("item", "file")
