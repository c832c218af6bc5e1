"""What a report says of a case. Each table is worked out when a format first asks for it."""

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
from rankwalk.report.case import Case
from rankwalk.report.limits import of_topics
from rankwalk.report.movers import previous_topics


@dataclass(frozen=True)
class Findings:
    case: Case

    @cached_property
    def topics(self) -> pl.DataFrame:
        """The topics that are shown, those of most interest first: just changed, then latest."""
        case = self.case
        topics = (
            case.consensus.topics.with_row_index("turn")
            .join(case.lists.group_by("topic").agg(rows=pl.len().cast(pl.Int64)), "topic")
            .join(previous_topics(case.consensus), "topic", how="left")
            .join(case.history.updates, "topic", how="left")
        )
        if case.only is not None:
            if unknown := set(case.only) - set(topics["topic"]) or not case.only:
                raise InputError(f"`only` must name topics that exist, not {unknown or 'none'}")
            topics = topics.filter(pl.col("topic").is_in(case.only))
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
        return of_topics(self.case.lists, self.topics["topic"]).filter(pl.col("confidence") > 0)

    @cached_property
    def consensus(self) -> Consensus:
        """Of the topics shown, with intervals."""
        shown = self.case.consensus.of_topics(self.topics["topic"])
        if "rank_low" in shown.ranking.columns:
            return shown
        return with_intervals(Rankings.from_table(self.lists), shown, self.case.options.top)

    @cached_property
    def influence(self) -> pl.DataFrame:
        rows = pl.col("rows")
        topics = self.topics.filter(
            pl.col("lists") > 1, FEWEST_VARIANTS * rows <= limits.INFLUENCE_OF_ONE
        )
        tried = limits.INFLUENCE.admit(topics, rows * pl.col("lists"))
        if tried.is_empty():
            return pl.DataFrame(schema={"topic": str})
        consensus, lists = self.case.consensus.of_topics(tried), of_topics(self.lists, tried)
        return influence(lists, consensus, self.case.options, limits.INFLUENCE_OF_ONE)

    @cached_property
    def compared_topics(self) -> pl.Series:
        return limits.SIMILARITY.admit(self.topics)

    @cached_property
    def similarity(self) -> pl.DataFrame:
        return similarity(of_topics(self.lists, self.compared_topics))

    @cached_property
    def records(self) -> pl.DataFrame:
        """Each expert's track record, over every topic with an outcome."""
        if self.case.truth is None:
            return pl.DataFrame(schema={"expert": str, "spearman": float, "topics": int})
        return expert_records(self.case.lists, self.case.truth)

    @cached_property
    def accuracy(self) -> Accuracy:
        case = self.case
        topics = case.consensus.topics["topic"]
        return case.accuracy or quick_backtest(case.lists, case.truth, case.options, topics)
