"""A coverage: a table (topic, expert, item) of what experts could have named.

Experts who are absent from it could name anything. An optional column `is_sector` tells a field
that the expert picks from, and not an assignment or all but a conflict.
"""

import numpy as np
import polars as pl

from rankwalk.chain.arrays import Floats, Mask
from rankwalk.rankings import Rankings

_EXPERT = ["topic", "expert"]


def are_of_sectors(rankings: Rankings, coverage: pl.DataFrame, people: Floats) -> Mask:
    """The topics in which most lists are an expert's own choice from a sector."""
    is_sector = np.zeros(len(people))
    if "is_sector" in coverage:
        sectors = coverage.filter("is_sector").select(_EXPERT).unique()
        is_sector[rankings.headers.with_row_index().join(sectors, _EXPERT)["index"]] = 1
    return rankings.lists.panels.mean(is_sector, people) > 0.5


def chances_to_name(
    rankings: Rankings, coverage: pl.DataFrame, people: Floats
) -> tuple[Floats, Floats]:
    """The people of each list that leaves out some of its coverage; and who could name an item."""
    lists = rankings.lists
    items = rankings.item_table().with_row_index("code")
    headers = rankings.headers.select(_EXPERT).with_row_index("owner").filter(people > 0)
    covered = coverage.select(*_EXPERT, "item").join(headers, _EXPERT)
    is_covered = np.bincount(covered["owner"], minlength=len(people)) > 0
    named = pl.DataFrame({"owner": lists.rows.owner, "code": lists.item}).cast(pl.UInt32)
    could = covered.join(items, ["topic", "item"]).select("owner", "code")
    could = could.vstack(named.filter(lists.rows.spread(is_covered))).unique()
    owner, code = could["owner"].to_numpy(), could["code"].to_numpy()
    people = people * (~is_covered | (np.bincount(owner, minlength=len(people)) > lists.rows.sizes))
    anything = lists.items.spread(lists.panels.sum(people * ~is_covered))
    return people, anything + np.bincount(code, people[owner], lists.n_items)


def with_left_out_rows(table: pl.DataFrame, coverage: pl.DataFrame) -> pl.DataFrame:
    """Give each `last` list of a covered expert a row, tied last, for each item left out."""
    is_covered = pl.col("is_covered") & (pl.col("unlisted") == "last")
    covered = coverage.select(_EXPERT).unique().with_columns(is_covered=True)
    table = table.join(covered, _EXPERT, how="left", maintain_order="left")
    key = [name for name in (*_EXPERT, "list") if name in table]
    named = table.filter(is_covered)
    lists = named.sort("confidence", "rank").unique(key, keep="last").drop("item")
    lists = lists.drop("rank").join(named.group_by(key).agg(pl.max("rank") + 1), key)
    left_out = (
        lists.drop("score", strict=False)
        .join(coverage.select(*_EXPERT, "item").unique(), _EXPERT)
        .join(named, [*key, "item"], how="anti")
        .sort(*key, "item")
    )
    table = pl.concat(
        [table.with_columns(listed=True), left_out.with_columns(listed=False)], how="diagonal"
    )
    unlisted = pl.when(is_covered).then(pl.lit("ignore")).otherwise("unlisted")
    return table.with_columns(unlisted=unlisted).drop("is_covered")
