"""Point out a bare list's first line, such as `Fruit`, that other lists suggest is a heading.

It stays an item, as it may be one expert's own find.
"""

from collections.abc import Collection

import polars as pl

from rankwalk.readers.findings import quoted, some
from rankwalk.readers.settings import NameRules
from rankwalk.readers.spelling import folded

_COMMON = 0.9  # the share of the items below it that are each in a third of the other lists


def likely_headings(rows: pl.DataFrame, bare: Collection[str], rules: NameRules) -> list[str]:
    """`bare` are the files whose first line was read as an item for want of a sign against it."""
    if not bare or rules.exact:
        return []
    is_first = pl.col("file").is_in(list(bare)) & (pl.col("rank") == 1)
    if rows.filter(is_first)["item"].is_in(rows.filter(~is_first)["item"].implode()).all():
        return []
    keyed = rows.with_columns(is_first=is_first, key=folded(rows["item"]))
    declared = pl.Series([*rules.allowed, *rules.aliases, *rules.aliases.values()], dtype=pl.String)
    items = pl.concat([keyed.filter(~pl.col("is_first"))["key"], folded(declared)])
    suspects = keyed.filter("is_first", ~pl.col("key").is_in(items.implode()))
    return [
        f"{quoted(item)} is only ever the first line, as in {some(each['file'], shown=2)}, "
        "and was taken for an item; if it is a heading, end it with ':'"
        for (item,), each in _strangers(keyed, suspects).group_by("item", maintain_order=True)
    ]


def _strangers(keyed: pl.DataFrame, suspects: pl.DataFrame) -> pl.DataFrame:
    """The suspects that are the one stranger in a list of items which the others rank too."""
    others = keyed.join(suspects, "file", how="anti")
    witnesses = others.group_by("topic").agg(witnesses=pl.col("expert").n_unique())
    below = (
        keyed.filter(~pl.col("is_first"))
        .join(suspects, "file", how="semi")
        .join(witnesses, "topic")
        .join(others.group_by("topic", "key").len("uses"), ["topic", "key"], how="left")
        .group_by("file")
        .agg(common=(3 * pl.col("uses").fill_null(0) >= pl.col("witnesses")).mean())
    )
    return suspects.join(below.filter(pl.col("common") >= _COMMON), "file").sort("item", "file")
