"""The part of each topic that fits on a page: its top items and its weightiest experts."""

from dataclasses import dataclass
from functools import cached_property

import polars as pl

from rankwalk.evaluation.explanation import duels, opinions
from rankwalk.evaluation.features import parts
from rankwalk.evaluation.support import item_voices
from rankwalk.report.analysis import Analysis
from rankwalk.report.limits import of_topics
from rankwalk.report.series import ranks_in_previous

NEAR_TOP = 5  # times the top's size; far down a long ranking, large moves are noise
# The room for any topic, for each of the three leading ones, and for all together.
ITEMS, EXPERTS, OPINIONS = (15, 2_000, 20_000), (8, 500, 10_000), (120, 50_000, 150_000)
_ITEM, _EXPERT = ["topic", "item"], ["topic", "expert"]
_ROW = pl.int_range(pl.len()).over("topic")
_FEATURES_OF_ITEM = 4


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
            items=_room(*ITEMS),
            experts=_room(*EXPERTS).clip(upper_bound=EXPERTS[1]),
            opinions=_room(*OPINIONS),
        )

    def first(self, table: pl.DataFrame, room: str) -> pl.DataFrame:
        """The first rows of each topic, as many as it has room for `items` or `experts`."""
        most = self._room.select("topic", _most=room)
        table = table.join(most, "topic", maintain_order="left")
        return table.filter(pl.col("_most") > _ROW).drop("_most")

    @cached_property
    def topics(self) -> pl.DataFrame:
        analysis, topic, weight = self.analysis, pl.col("topic"), pl.col("weight")
        factor = (weight / (pl.col("confidence") * pl.col("count"))).fill_nan(None)
        by_topic = [
            self._marked.group_by(topic).agg(
                pl.sum("thin"),
                pl.first("few"),
                items=pl.len(),
                unsupported=(pl.col("voices") == 0).any(),
                unranked=((pl.col("experts") == 0) & analysis.report.options.unranked).sum(),
            ),
            analysis.experts.group_by(topic).agg(
                people=pl.sum("count"),
                lists=pl.len(),
                orderless=(~pl.col("orders")).sum(),
                inferred=pl.col("inferred").any(),
                discounted=(pl.col("orders") & (pl.col("voice") < pl.col("count") / 2)).any(),
                has_top_k=(pl.col("top_k") | pl.col("is_padded")).any(),
            ),
            analysis.consensus.experts.group_by(topic).agg(
                off=(weight == 0).sum(), learned=factor.max() > 1.01 * factor.min()
            ),
            analysis.similarity.group_by(topic).agg(
                twin_pairs=pl.sum("near_identical"),
                pairs=pl.len(),
                usual_likeness=pl.median("correlation"),
            ),
            analysis.effects.group_by(topic).agg(effects_tried=pl.n_unique("expert")),
            analysis.set_aside.group_by(topic).agg(all_files=pl.len()),
            analysis.unlisted,
            analysis.report.rounds,
        ]
        topics = analysis.topics.drop(
            "iterations", "residual", "rows", "items", "lists", "^unlisted$"
        )
        for facts in by_topic:
            topics = topics.join(facts, "topic", how="left")
        return (
            topics.rename({"groups": "set_count"})
            .with_columns(
                pl.col("effects_tried", "all_files").fill_null(0),
                compared=topic.is_in(analysis.compared_topics.implode()),
            )
            .sort("turn")
            .drop("turn")
        )

    @cached_property
    def ranking(self) -> pl.DataFrame:
        """With earlier and actual ranks, the duel with the next item, and what each expert said."""
        analysis = self.analysis
        pairs = self._held.select(*_ITEM, other=pl.col("item").shift(-1).over("topic"))
        items = analysis.report.items
        if shown := items.drop(*_ITEM, "group").columns:
            items = items.select(*_ITEM, "group", details=pl.struct(shown))
        columns = [
            self._earlier_ranks,
            self._outcomes(),
            duels(analysis.lists, analysis.consensus.experts, pairs.drop_nulls()).drop("other"),
            self._packed_opinions(),
            items,
        ]
        ranking = self._held.select(
            *_ITEM, "rank", "rank_low", "rank_high", "top_chance", "experts",
            pl.col("thin").cast(pl.Int8), set="group",
        )  # fmt: skip
        for column in columns:
            ranking = ranking.join(column, _ITEM, how="left", maintain_order="left")
        return ranking

    @property
    def fallen(self) -> pl.DataFrame:
        """The items that were near the top, and are now gone or below what the page holds."""
        best = pl.min_horizontal("run_rank", "topic_rank")
        fallen = (
            self._earlier_ranks.filter(best <= NEAR_TOP * self.analysis.report.options.top)
            .join(self._held, _ITEM, how="anti")
            .join(self._marked.select(*_ITEM, "rank"), _ITEM, how="left")
        )
        return self.first(fallen.sort(best, "item"), "items")

    @property
    def effects(self) -> pl.DataFrame:
        effects = self.analysis.effects.filter(pl.col("effect") != 0)
        held = pl.concat(table.select(_ITEM) for table in (self._held, self.fallen))
        return effects.join(held, _ITEM, how="semi", maintain_order="left")

    @property
    def item_features(self) -> pl.DataFrame:
        """The features that add most to each item's score, or take most from it."""
        effect = pl.col("effect")
        return (
            parts(self.analysis.lists.join(self._held, _ITEM, how="semi"))
            .select(*_ITEM, "feature", effect)
            .filter(effect.round(2) != 0)
            .sort(-effect.abs(), "feature")
            .filter(pl.int_range(pl.len()).over(_ITEM) < _FEATURES_OF_ITEM)
        )

    @cached_property
    def experts(self) -> pl.DataFrame:
        analysis, weight = self.analysis, pl.col("weight")
        records = analysis.records.select("expert", record="spearman", outcomes="topics")
        kinds = analysis.experts.select(*_EXPERT, "gives", "top_k", "mean_score", "^carried_from$")
        experts = (
            analysis.consensus.experts.select(
                *_EXPERT, "confidence", "count", "agreement",
                listed="items", share=weight / weight.sum().over("topic"),
            )
            .join(kinds, _EXPERT, how="left")
            .join(records, "expert", how="left")
            .join(self._closest(), _EXPERT, how="left")
        )  # fmt: skip
        return self.first(experts.sort(-pl.col("share"), "expert"), "experts")

    @property
    def sets(self) -> pl.DataFrame:
        """The sets of items that were never compared, each with its best item."""
        split = self.analysis.topics.filter(pl.col("groups") > 1)["topic"]
        sets = of_topics(self._marked, split).group_by("topic", set="group", maintain_order=True)
        return self.first(sets.agg(items=pl.len(), best=pl.first("item")).drop_nulls(), "items")

    @cached_property
    def opinions(self) -> pl.DataFrame:
        """By topic and item: the expert's `column`, and those fields that any expert fills."""
        columns = self.experts.select(*_EXPERT, column=_ROW)
        rows = self.analysis.lists.join(columns, _EXPERT, how="semi")
        left_out = rows.filter(~pl.col("listed")).select(*_EXPERT, "item")  # though covered
        said = (
            pl.concat([opinions(rows), left_out], how="diagonal")
            .join(self._held, _ITEM, how="semi")
            .join(columns, _EXPERT)
            .sort("column")
        )
        fields = ["place", "score", "wins", "losses", "draws"]
        return said.select(*_ITEM, "column", *[f for f in fields if said[f].count()])

    @cached_property
    def _marked(self) -> pl.DataFrame:
        """An item is `thin` with one voice, or with two in a panel of six or more."""
        analysis, people = self.analysis, pl.sum("count")
        few = pl.when(people >= 6).then(2).when(people > 1).then(1).otherwise(-1)
        return (
            analysis.consensus.ranking.join(
                item_voices(analysis.lists, analysis.experts), _ITEM, "left", maintain_order="left"
            )
            .join(analysis.experts.group_by("topic").agg(few=few), "topic", maintain_order="left")
            .with_columns(thin=(pl.col("voices") < pl.col("few") + 0.5).fill_null(False))
        )

    @cached_property
    def _held(self) -> pl.DataFrame:
        return self.first(self._marked, "items")

    @cached_property
    def _earlier_ranks(self) -> pl.DataFrame:
        report, topics = self.analysis.report, self.analysis.topics
        of_run = of_topics(report.history.ranks, topics["topic"]).rename({"before": "run_rank"})
        of_topic = ranks_in_previous(report.consensus.ranking, topics)
        return of_run.join(of_topic.rename({"before": "topic_rank"}), _ITEM, "full", coalesce=True)

    def _packed_opinions(self) -> pl.DataFrame:
        """For the best items, as far as there is room: the opinions' fields in one flat list."""
        fields = self.opinions.drop(_ITEM).columns
        packed = self.opinions.group_by(_ITEM).agg(
            packed=pl.concat_list(fields).list.explode(), used=pl.len()
        )
        return (
            self._held.join(packed, _ITEM, how="left", maintain_order="left")
            .join(self._room.select("topic", "opinions"), "topic", maintain_order="left")
            .filter(pl.col("used").fill_null(0).cum_sum().over("topic") <= pl.col("opinions"))
            .select(*_ITEM, opinions=pl.col("packed").fill_null([]))
        )

    def _outcomes(self) -> pl.DataFrame:
        if (truth := self.analysis.report.truth) is None:
            return pl.DataFrame(schema=dict.fromkeys(_ITEM, pl.String))
        actual = pl.col("value").rank("min", descending=True).over("topic")
        return truth.join(self._marked, _ITEM, how="semi").select(*_ITEM, actual=actual)

    def _closest(self) -> pl.DataFrame:
        """The expert that each is most like, allowing for chance on few common items."""
        pairs = self.analysis.similarity
        both = pl.concat([pairs, pairs.with_columns(expert="other", other="expert")])
        likeness = pl.col("correlation") - 1 / (pl.col("shared") - 1).sqrt()
        closest = both.filter(likeness > 0).sort(-likeness, "other").unique(_EXPERT, keep="first")
        return closest.select(*_EXPERT, closest="other")
