"""What a report is about, the same for loose files and for a workspace."""

from dataclasses import dataclass, field
from datetime import UTC, datetime
from typing import Any

import polars as pl

from rankwalk.methods import Consensus
from rankwalk.options import Options
from rankwalk.report.accuracy import Accuracy
from rankwalk.request import Request

UPDATES = pl.Schema({"topic": str, "changed": str, "is_latest": bool, "causes": list[str]})
EARLIER_RANKS = pl.Schema({"topic": str, "item": str, "before": int})
SUBMISSIONS = pl.Schema({"topic": str, "expert": str, "change": str})
ROUNDS = pl.Schema(dict.fromkeys(["topic", "deadline", "closed", "checksum"], str))
ITEMS = pl.Schema({"topic": str, "item": str, "group": str})
SET_ASIDE = pl.Schema(
    dict.fromkeys(["file", "status", "place", "reason", "topic"], str)
    | dict.fromkeys(["earlier_version_counts", "counts"], bool)
)


@dataclass(frozen=True)
class History:
    """The last change to each topic of a workspace, and the news of its latest run."""

    updates: pl.DataFrame = field(default_factory=UPDATES.to_frame)
    ranks: pl.DataFrame = field(default_factory=EARLIER_RANKS.to_frame)  # before that change
    submissions: pl.DataFrame = field(default_factory=SUBMISSIONS.to_frame)  # that made it
    replaced: pl.DataFrame | None = None  # the rows that those submissions took the place of
    new_lists: frozenset[str] = frozenset()  # topics
    new_outcomes: frozenset[str] = frozenset()


@dataclass(frozen=True)
class ReportInput:
    """A consensus with all that a report says about it.

    A field that can hold an expert's name needs a line in `anonymity.without_names`.
    """

    lists: pl.DataFrame  # the long table that was solved
    truth: pl.DataFrame | None
    options: Options
    consensus: Consensus
    notes: list[str]  # on how the files were read
    title: str = "Consensus ranking"
    time: datetime = field(default_factory=lambda: datetime.now(UTC))
    only: list[str] | None = None  # the topics to report on, if not all
    anonymous: bool = False
    accuracy: Accuracy | None = None  # a backtest that is already at hand
    tested_lists: pl.DataFrame | None = None  # to score against outcomes, if not `lists`
    history: History = field(default_factory=History)
    set_aside: pl.DataFrame = field(default_factory=SET_ASIDE.to_frame)
    items: pl.DataFrame = field(default_factory=ITEMS.to_frame)  # and any columns to show
    rounds: pl.DataFrame = field(default_factory=ROUNDS.to_frame)
    roster: list[str] = field(default_factory=list)  # with other names; never shown
    rank_tables: dict[str, Any] | None = None

    @classmethod
    def from_request(
        cls, request: Request, consensus: Consensus, accuracy: Accuracy | None = None
    ) -> "ReportInput":
        """For files or tables, with the consensus that the request gave."""
        parts = request.prepared().table, request.truth, request.options
        items = ITEMS.to_frame()
        if (groups := request.groups) is not None:
            items = consensus.ranking.select("topic", "item").join(
                groups, groups.drop("group").columns
            )
        return cls(*parts, consensus, request.notes, accuracy=accuracy, items=items)
