"""Whose view decides the top of a ranking."""

import polars as pl

from rankwalk.evaluation.what_if import MAX_ROWS, affordable, ranks_without
from rankwalk.methods import Consensus
from rankwalk.options import Options


def influence(
    table: pl.DataFrame, consensus: Consensus, options: Options, max_rows: int = MAX_ROWS
) -> pl.DataFrame:
    """For each topic and expert, how the top would change without that expert.

    Each case is solved in full, with the weights learned anew. In a topic too large for that, only
    the experts with the most weight on the top are tried.
    """
    rankings = consensus.ranking.partition_by("topic", as_dict=True)
    panels = consensus.experts.partition_by("topic", as_dict=True)
    lists = table.filter(pl.col("confidence") > 0).partition_by("topic", as_dict=True)
    return pl.concat(
        _of_topic(lists[topic], ranking, panels[topic], options, max_rows).insert_column(
            0, pl.lit(topic[0]).alias("topic")
        )
        for topic, ranking in rankings.items()
    )


def _of_topic(
    rows: pl.DataFrame, ranking: pl.DataFrame, panel: pl.DataFrame, options: Options, max_rows: int
) -> pl.DataFrame:
    top, item, rank, now = options.top, pl.col("item"), pl.col("rank"), pl.col("now")
    ranking = ranking.join(rows, "item", how="semi")  # without those that features alone place
    ranking = ranking.select("item", now=rank.rank("min").cast(int))
    near_top = rows.join(ranking, "item").group_by("expert").agg(near=(now <= 2 * top).sum())
    tried = panel.join(near_top, "expert").filter(pl.len() > 1)
    tried = tried.sort(pl.col("weight") * pl.col("near"), "expert", descending=[True, False])
    tried = tried.head(affordable(rows, max_rows)).select("expert", "weight")
    without = ranks_without(rows, tried["expert"].to_list(), options)
    leading = tried.select("expert").join(ranking.filter(now <= top), how="cross")
    was_in, is_in = (now <= top).fill_null(False), (rank <= top).fill_null(False)
    changes = (
        leading.join(without, ["expert", "item"], how="left")
        .vstack(
            without.filter(rank <= top)
            .join(ranking.filter(now > top), "item")
            .select("expert", "item", "now", "rank")
        )
        .sort("now", "item")
        .group_by("expert")
        .agg(
            changes_top=(was_in != is_in).any(),
            enters=item.filter(is_in & ~was_in),
            leaves=item.filter(was_in & ~is_in),
            changes_first=((now == 1) != (rank == 1).fill_null(False)).any(),
            first=item.filter(rank == 1),
            moved=rank.ne_missing(now).sum().cast(pl.Int64),
            largest_move=(rank - now).abs().max(),
        )
    )
    by_effect = ["changes_first", pl.col("leaves").list.len(), "largest_move", "moved", "expert"]
    return tried.join(changes, "expert").sort(by_effect, descending=[True] * 4 + [False])
