"""A round's consensus, as far as a page shows it."""

import polars as pl

from rankwalk.workspace import panel
from rankwalk.workspace.paths import Workspace


def ranking_of(workspace: Workspace, round_: panel.Round) -> pl.DataFrame | None:
    """`rank` and `item`, as frozen or else as in the latest run. None if there are no rows."""
    if round_.closed and round_.closed.checksum:
        ranking = pl.read_parquet(panel.closed_file(workspace, round_.closed, "consensus.parquet"))
    elif run := workspace.latest():
        ranking = run.table("consensus")
    else:
        return None
    ranking = ranking.filter(pl.col("topic") == round_.topic).select("rank", "item")
    return None if ranking.is_empty() else ranking
