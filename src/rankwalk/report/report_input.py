"""What a report is about, the same for loose files and for a workspace."""

from dataclasses import dataclass, field
from datetime import UTC, datetime
from typing import Any

import polars as pl

from rankwalk.api import Request
from rankwalk.methods import Consensus
from rankwalk.options import Options
from rankwalk.report.accuracy import Accuracy

UPDATES = pl.Schema({"topic": str, "changed": str, "is_latest": bool, "is_new": bool})
EARLIER_RANKS = pl.Schema({"topic": str, "item": str, "before": int})
SUBMISSIONS = pl.Schema({"topic": str, "expert": str, "change": str})


@dataclass(frozen=True)
class History:
    """The last change to each topic of a workspace."""

    updates: pl.DataFrame = field(default_factory=UPDATES.to_frame)
    ranks: pl.DataFrame = field(default_factory=EARLIER_RANKS.to_frame)  # before that change
    submissions: pl.DataFrame = field(default_factory=SUBMISSIONS.to_frame)  # that made it


@dataclass(frozen=True)
class ReportInput:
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
    history: History = field(default_factory=History)
    rejected: pl.DataFrame = field(default_factory=pl.DataFrame)
    features: dict[str, Any] | None = None

    @classmethod
    def from_request(
        cls, request: Request, consensus: Consensus, accuracy: Accuracy | None = None
    ) -> "ReportInput":
        parts = request.table, request.truth, request.options
        return cls(*parts, consensus, request.notes, accuracy=accuracy)

    of = from_request
