"""What a report says of a report. Each table is worked out when a format first asks for it."""

from dataclasses import dataclass
from functools import cached_property

import polars as pl

from rankwalk.errors import InputError
from rankwalk.evaluation.influence import influence
from rankwalk.evaluation.intervals import with_intervals
from rankwalk.evaluation.similarity import similarity
from rankwalk.evaluation.track_record import expert_records
from rankwalk.evaluation.what_if import FEWEST_VARIANTS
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
        """The topics that are shown, those of most interest first: just changed, then latest."""
        report = self.report
        topics = (
            report.consensus.topics.with_row_index("turn")
            .join(report.lists.group_by("topic").agg(rows=pl.len().cast(pl.Int64)), "topic")
            .join(previous_topics(report.consensus), "topic", how="left")
            .join(report.history.updates, "topic", how="left")
        )
        if report.only is not None:
            if unknown := set(report.only) - set(topics["topic"]) or not report.only:
                raise InputError(f"`only` must name topics that exist, not {unknown or 'none'}")
            topics = topics.filter(pl.col("topic").is_in(report.only))
        # The latest of a series, such as this week, leads even if a one-off topic sorts after it.
        # Files outside the topics' subfolders are more likely strays than the latest.
        turn = pl.when(pl.col("topic") == DEFAULT_TOPIC).then(-1).otherwise("turn")
        leads = turn == turn.filter(pl.col("previous").is_not_null()).max()
        interest = [pl.col("is_latest").fill_null(False), leads.fill_null(False), turn]
        topics = topics.sort(interest, descending=True)
        return of_topics(topics, limits.SHOWN.admit(topics))

    @property
    def leading_topic(self) -> str:
        return str(self.topics["topic"][0])

    @cached_property
    def lists(self) -> pl.DataFrame:
        """The rows of the topics shown, without the lists that are switched off."""
        return of_topics(self.report.lists, self.topics["topic"]).filter(pl.col("confidence") > 0)

    @cached_property
    def consensus(self) -> Consensus:
        """Of the topics shown, with intervals."""
        shown = self.report.consensus.of_topics(self.topics["topic"])
        if "rank_low" in shown.ranking.columns:
            return shown
        return with_intervals(Rankings.from_table(self.lists), shown, self.report.options.top)

    @cached_property
    def influence(self) -> pl.DataFrame:
        rows = pl.col("rows")
        topics = self.topics.filter(
            pl.col("lists") > 1, FEWEST_VARIANTS * rows <= limits.INFLUENCE_OF_ONE
        )
        tried = limits.INFLUENCE.admit(topics, rows * pl.col("lists"))
        if tried.is_empty():
            return pl.DataFrame(schema={"topic": str})
        consensus, lists = self.report.consensus.of_topics(tried), of_topics(self.lists, tried)
        return influence(lists, consensus, self.report.options, limits.INFLUENCE_OF_ONE)

    @cached_property
    def compared_topics(self) -> pl.Series:
        return limits.SIMILARITY.admit(self.topics)

    @cached_property
    def similarity(self) -> pl.DataFrame:
        return similarity(of_topics(self.lists, self.compared_topics))

    @cached_property
    def records(self) -> pl.DataFrame:
        """Each expert's track record, over every topic with an outcome."""
        if self.report.truth is None:
            return pl.DataFrame(schema={"expert": str, "spearman": float, "topics": int})
        return expert_records(self.report.lists, self.report.truth)

    @cached_property
    def accuracy(self) -> Accuracy:
        report = self.report
        topics = report.consensus.topics["topic"]
        return report.accuracy or quick_backtest(report.lists, report.truth, report.options, topics)
