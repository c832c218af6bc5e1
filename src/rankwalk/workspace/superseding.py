"""Where two files hold a list by one expert on one topic, the newer counts."""

import polars as pl

from rankwalk.readers.owners import distinct_rows
from rankwalk.readers.spelling import folded
from rankwalk.workspace.runs import SetAside

_LISTS_NAMED = 3


def newest_only(
    rows: pl.DataFrame, keys: list[str], newest_last: list[str], exact: bool
) -> tuple[pl.DataFrame, list[SetAside]]:
    """The rows that come from the newest file with their `keys`, and the files that lost some."""
    if rows.is_empty():
        return rows, []
    lists = distinct_rows(rows, ["file", *keys])
    lists = lists.with_columns(key=lists[keys[-1]] if exact else folded(lists[keys[-1]]))
    same = [*keys[:-1], "key"]
    contested = lists.filter(lists.select(same).is_duplicated())
    if contested.is_empty():
        return rows, []
    arrivals = pl.DataFrame({"file": newest_last}).with_row_index("arrival")
    losers = (
        contested.join(arrivals, "file")
        .with_columns(winner=pl.col("file").sort_by("arrival").last().over(same))
        .filter(pl.col("file") != pl.col("winner"))
    )
    reports = (
        losers.group_by("file", "winner")
        .agg(names=pl.concat_str(keys[::-1], separator=" on ").sort())
        .sort("file", "winner")
    )
    set_aside = [
        SetAside(file=file, status="superseded", reason=f"{winner} is newer for {_some(names)}")
        for file, winner, names in reports.rows()
    ]
    return rows.join(losers, ["file", *keys], how="anti", maintain_order="left"), set_aside


def _some(names: list[str]) -> str:
    rest = len(names) - _LISTS_NAMED
    return ", ".join(names[:_LISTS_NAMED]) + (f" and {rest:,} more" if rest > 0 else "")
