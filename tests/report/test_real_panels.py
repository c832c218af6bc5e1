"""What a committee would notice at once on real lists."""

import polars as pl

import rankwalk


def test_a_leader_that_every_list_puts_near_the_top_stays_near_the_top(shared):
    lists = pl.read_parquet(shared / "data/web_search/rankings.parquet")
    lists = lists.filter(topic="websearch_big_Zener")
    leader = rankwalk.combine(lists, intervals=True).ranking.row(0, named=True)
    assert leader["rank_high"] <= 2 * lists.filter(item=leader["item"])["rank"].max()
