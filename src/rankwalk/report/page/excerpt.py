"""The part of each topic that fits on a page: its top items and its weightiest lists."""

from dataclasses import dataclass
from functools import cached_property

import polars as pl

from rankwalk.evaluation.explanation import duels, with_places
from rankwalk.report.analysis import Analysis
from rankwalk.report.limits import of_topics
from rankwalk.report.series import ranks_in_previous

_KEY, _LIST = ["topic", "item"], ["topic", "expert"]
_ROW = pl.int_range(pl.len()).over("topic")
_GROUPS = 10


def _room(least: int, leading: int, in_all: int) -> pl.Expr:
    """Topics share what there is in all, and the three leading ones get more."""
    assured = pl.when(pl.int_range(pl.len()) < 3).then(leading).otherwise(least)
    return pl.max_horizontal(assured, in_all // pl.len())


@dataclass(frozen=True)
class Excerpt:
    analysis: Analysis

    @cached_property
    def _room(self) -> pl.DataFrame:
        return self.analysis.topics.select(
            "topic",
            most_items=_room(15, 2_000, 20_000),
            most_lists=_room(8, 500, 10_000).clip(upper_bound=500),
            most_places=_room(120, 50_000, 150_000),
        )

    @cached_property
    def topics(self) -> pl.DataFrame:
        thin = self._marked.group_by("topic").agg(pl.sum("thin"), pl.first("people"))
        off = self.analysis.consensus.experts.group_by("topic").agg(
            off=(pl.col("weight") == 0).sum()
        )
        compared = pl.col("topic").is_in(self.analysis.compared_topics.implode())
        topics = self.analysis.topics.drop("iterations", "residual", "rows")
        return topics.join(thin, "topic").join(off, "topic").with_columns(compared=compared)

    @cached_property
    def previous_ranks(self) -> pl.DataFrame:
        return ranks_in_previous(self.analysis.report.consensus.ranking, self.analysis.topics)

    @cached_property
    def ranking(self) -> pl.DataFrame:
        """With earlier and actual ranks, the duel with the next item, and each expert's place."""
        analysis, rank = self.analysis, pl.col("rank")
        ranking = (
            self._marked.with_columns(other=pl.col("item").shift(-1).over("topic"))
            .join(self._room, "topic", maintain_order="left")
            .filter(pl.col("most_items") > _ROW)
        )
        pairs = ranking.select(*_KEY, "other").drop_nulls()
        columns = [
            analysis.report.history.ranks.rename({"before": "run_rank"}),
            self.previous_ranks.rename({"before": "topic_rank"}),
            self._outcomes(),
            duels(analysis.lists, analysis.consensus.experts, pairs).drop("other"),
            self._places(ranking),
        ]
        ranking = ranking.select(
            *_KEY, rank, "rank_low", "rank_high", "top_chance", "experts", "group", "thin"
        )
        for column in columns:
            ranking = ranking.join(column, _KEY, how="left", maintain_order="left")
        return ranking.with_columns(pl.col("thin").cast(pl.Int8))

    @cached_property
    def experts(self) -> pl.DataFrame:
        analysis, weight = self.analysis, pl.col("weight")
        kinds = analysis.lists.group_by(_LIST).agg(top_k=pl.col("unlisted").first() == "last")
        records = analysis.records.select("expert", record="spearman", outcomes="topics")
        return (
            analysis.consensus.experts.with_columns(share=weight / weight.sum().over("topic"))
            .join(kinds, _LIST, how="left")
            .join(records, "expert", how="left")
            .join(self._closest(), _LIST, how="left")
            .join(self._room, "topic")
            .sort(-weight, "expert")
            .filter(pl.col("most_lists") > _ROW)
            .drop("weight", "trust", "^most_.*$")
        )

    @property
    def groups(self) -> pl.DataFrame:
        """The groups of items that were never compared, each with its best item."""
        split = self.analysis.topics.filter(pl.col("groups") > 1)["topic"]
        groups = of_topics(self._marked, split).group_by("topic", "group", maintain_order=True)
        return groups.agg(items=pl.len(), best=pl.first("item")).filter(_ROW < _GROUPS)

    @cached_property
    def _marked(self) -> pl.DataFrame:
        """An item is `thin` with one view of it, or two among six or more. Top-k lists view all."""
        count, people = pl.col("count"), pl.col("people")
        lists = self.analysis.lists.group_by(_LIST).agg(pl.first("count", "unlisted"))
        panels = lists.group_by("topic").agg(
            people=count.sum(), view_all=count.filter(pl.col("unlisted") == "last").sum()
        )
        few = pl.when(people >= 6).then(2).when(people > 1).then(1).otherwise(0)
        ranking = self.analysis.consensus.ranking.join(panels, "topic", maintain_order="left")
        return ranking.with_columns(thin=pl.max_horizontal("experts", "view_all") <= few)

    def _places(self, ranking: pl.DataFrame) -> pl.DataFrame:
        """For the best items, as far as there is room: expert's number, place, number, place..."""
        experts = self.experts.select(*_LIST, number=_ROW)
        places = (
            with_places(self.analysis.lists.join(experts, _LIST))
            .join(ranking, _KEY, how="semi")
            .sort("number")
            .group_by(_KEY)
            .agg(places=pl.concat_list("number", "place").list.explode())
        )
        used = pl.col("places").list.len().cum_sum().over("topic") // 2
        return (
            ranking.join(places, _KEY, how="left", maintain_order="left")
            .with_columns(pl.col("places").fill_null([]))
            .filter(used <= pl.col("most_places"))
            .select(*_KEY, "places")
        )

    def _outcomes(self) -> pl.DataFrame:
        if (truth := self.analysis.report.truth) is None:
            return pl.DataFrame(schema=dict.fromkeys(_KEY, pl.String))
        actual = pl.col("value").rank("min", descending=True).over("topic")
        return truth.join(self._marked, _KEY, how="semi").select(*_KEY, actual=actual)

    def _closest(self) -> pl.DataFrame:
        """The list that each list is most like, allowing for chance on few common items."""
        pairs = self.analysis.similarity
        both = pl.concat([pairs, pairs.with_columns(expert="other", other="expert")])
        likeness = pl.col("correlation") - 1 / (pl.col("shared") - 1).sqrt()
        closest = both.filter(likeness > 0).sort(-likeness, "other").unique(_LIST, keep="first")
        return closest.select(*_LIST, closest="other")
