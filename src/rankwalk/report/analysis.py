"""What a report says. Each table is worked out when a format first asks for it."""

from dataclasses import dataclass, replace
from functools import cached_property

import polars as pl
import polars.selectors as cs

from rankwalk.errors import InputError
from rankwalk.evaluation.columns import with_defaults
from rankwalk.evaluation.features import importance
from rankwalk.evaluation.influence import influence
from rankwalk.evaluation.intervals import COLUMNS, with_intervals
from rankwalk.evaluation.similarity import similarity
from rankwalk.evaluation.support import describe_experts, unlisted_conclusions
from rankwalk.evaluation.track_record import expert_records
from rankwalk.evaluation.what_if import affordable, ranks_without
from rankwalk.methods import Consensus
from rankwalk.rankings import Rankings
from rankwalk.readers.settings import DEFAULT_TOPIC
from rankwalk.report import limits
from rankwalk.report.accuracy import Accuracy, quick_backtest
from rankwalk.report.limits import of_topics
from rankwalk.report.report_input import ReportInput
from rankwalk.report.series import previous_topics


@dataclass(frozen=True)
class Analysis:
    report: ReportInput

    @cached_property
    def topics(self) -> pl.DataFrame:
        """The topics that are shown, those of most interest first: with news, then latest."""
        report, history, topic = self.report, self.report.history, pl.col("topic")
        topics = (
            report.consensus.topics.with_row_index("turn")
            .join(report.lists.group_by("topic").agg(rows=pl.len().cast(pl.Int64)), "topic")
            .join(previous_topics(report.consensus), "topic", how="left")
            .join(history.updates, "topic", how="left")
            .with_columns(
                has_new_lists=topic.is_in(history.new_lists),
                has_new_outcome=topic.is_in(history.new_outcomes),
            )
        )
        if report.only is not None:
            if unknown := set(report.only) - set(topics["topic"]) or not report.only:
                raise InputError(f"`only` must name topics that exist, not {unknown or 'none'}")
            topics = topics.filter(topic.is_in(report.only))
        # The latest of a series, such as this week, leads even if a one-off topic sorts after it.
        # Files outside the topics' subfolders are more likely strays than the latest.
        turn = pl.when(topic == DEFAULT_TOPIC).then(-1).otherwise("turn")
        leads = turn == turn.filter(pl.col("previous").is_not_null()).max()
        interest: list[str | pl.Expr] = ["has_new_lists", "has_new_outcome", leads, turn]
        topics = topics.sort(interest, descending=True, nulls_last=True)
        return of_topics(topics, limits.SHOWN.admit(topics))

    @property
    def leading_topic(self) -> str:
        return str(self.topics["topic"][0])

    @cached_property
    def lists(self) -> pl.DataFrame:
        """The rows of the topics shown, without the lists that are switched off."""
        rows = of_topics(self.report.lists, self.topics["topic"])
        return with_defaults(rows.filter(pl.col("confidence") > 0))

    @cached_property
    def consensus(self) -> Consensus:
        """Of the topics shown, with intervals."""
        shown = self.report.consensus.of_topics(self.topics["topic"])
        # Closed rounds keep their own settings, so some topics may have intervals and others none.
        has_intervals = pl.col("rank_low").is_not_null() if "rank_low" in shown.ranking else False
        done = shown.ranking.filter(has_intervals)["topic"].unique()
        rows = self.lists.filter(~pl.col("topic").is_in(done.implode()))
        if rows.is_empty():
            return shown
        rest = shown.of_topics(rows["topic"].unique())
        rest = replace(rest, ranking=rest.ranking.drop(COLUMNS, strict=False))
        rest = with_intervals(Rankings.from_table(rows), rest, self.report.options.top)
        return Consensus.concat([rest, shown.of_topics(done)]) if len(done) else rest

    @cached_property
    def whole(self) -> Consensus:
        """Of all topics, with intervals in those that are shown."""
        whole, key = self.report.consensus, ["topic", "item"]
        intervals = self.consensus.ranking.select(*key, cs.by_name(COLUMNS, require_all=False))
        ranking = whole.ranking.drop(COLUMNS, strict=False)
        return replace(whole, ranking=ranking.join(intervals, key, "left", maintain_order="left"))

    @cached_property
    def experts(self) -> pl.DataFrame:
        return describe_experts(self.lists)

    @cached_property
    def unlisted(self) -> pl.DataFrame:
        return unlisted_conclusions(self.experts, self.topics)

    @cached_property
    def set_aside(self) -> pl.DataFrame:
        """The files of the topics shown, and with no `topic` those that belong to no consensus."""
        topic, files = pl.col("topic"), self.report.set_aside
        if self.report.only is None:
            known = topic.is_in(self.report.consensus.topics["topic"].implode())
            files = files.with_columns(pl.when(known).then(topic))
        files = files.filter(topic.is_null() | topic.is_in(self.topics["topic"].implode()))
        return files.sort(pl.col("status") == "superseded", maintain_order=True)

    @cached_property
    def features(self) -> pl.DataFrame:
        return importance(self.lists)

    @property
    def _unfrozen(self) -> pl.DataFrame:
        """A closed round may have had other settings, so it is never solved again."""
        closed = self.report.rounds.drop_nulls("closed")
        return self.topics.join(closed, "topic", how="anti", maintain_order="left")

    @cached_property
    def _of_lists(self) -> Consensus:
        """Without the items that only features place, as a topic that is solved again is."""
        key = ["topic", "item"]
        ranking = self.consensus.ranking.join(self.lists, key, how="semi", maintain_order="left")
        rank = pl.col("rank").rank("min").over("topic").cast(pl.Int64)
        return replace(self.consensus, ranking=ranking.with_columns(rank))

    @cached_property
    def effects(self) -> pl.DataFrame:
        """The places that each list of a topic's last change gained each item, largest first."""
        history, options = self.report.history, self.report.options
        found = [pl.DataFrame(schema={"topic": str, "item": str, "expert": str, "effect": int})]
        if history.replaced is None:
            return found[0]
        changed = history.submissions.group_by("topic").len("changed_lists")
        topics = self._unfrozen.join(changed, "topic", maintain_order="left")
        for topic in limits.what_if_topics(topics, pl.col("changed_lists")):
            rows, before = (table.filter(topic=topic) for table in (self.lists, history.replaced))
            experts = history.submissions.filter(topic=topic)["expert"]
            tried = experts.head(affordable(rows, limits.WHAT_IF_OF_ONE)).to_list()
            undone = ranks_without(rows, tried, options, instead=before)
            moves = self._of_lists.ranking.filter(topic=topic).join(undone, "item")
            effect = pl.col("rank_right") - pl.col("rank")
            found.append(moves.select("topic", "item", "expert", effect=effect))
        return pl.concat(found).sort(-pl.col("effect").abs(), "expert", "item")

    @cached_property
    def influence(self) -> pl.DataFrame:
        panels = self.experts.group_by("topic").len("panel")
        topics = self._unfrozen.join(panels, "topic", maintain_order="left")
        tried = limits.what_if_topics(topics.filter(pl.col("panel") > 1), pl.col("panel"))
        if tried.is_empty():
            return pl.DataFrame(schema={"topic": str})
        consensus, lists = self._of_lists.of_topics(tried), of_topics(self.lists, tried)
        return influence(lists, consensus, self.report.options, limits.WHAT_IF_OF_ONE)

    @cached_property
    def compared_topics(self) -> pl.Series:
        return limits.SIMILARITY.admit(self.topics)

    @cached_property
    def similarity(self) -> pl.DataFrame:
        if self.topics.is_empty():
            return pl.DataFrame(schema={"topic": str, "near_identical": bool})
        return similarity(of_topics(self.lists, self.compared_topics))

    @property
    def _tested_lists(self) -> pl.DataFrame:
        return self.report.lists if self.report.tested_lists is None else self.report.tested_lists

    @cached_property
    def records(self) -> pl.DataFrame:
        """Each expert's track record, over every topic with an outcome."""
        if self.report.truth is None or self.topics.is_empty():
            return pl.DataFrame(schema={"expert": str, "spearman": float, "topics": int})
        return expert_records(self._tested_lists, self.report.truth)

    @cached_property
    def accuracy(self) -> Accuracy:
        report = self.report
        topics = report.consensus.topics["topic"]
        groups = report.items.select("topic", "item", "group").drop_nulls()
        parts = self._tested_lists, report.truth, report.options, topics
        return report.accuracy or quick_backtest(*parts, groups if len(groups) else None)
