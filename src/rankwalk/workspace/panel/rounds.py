"""A round is a topic with a deadline, a kind of answer, and a record of its closing."""

import math
from dataclasses import dataclass
from datetime import UTC, datetime, tzinfo
from typing import Literal, get_args

from rankwalk.errors import InputError
from rankwalk.readers import quoted
from rankwalk.workspace.panel.documents import ROUNDS, Row
from rankwalk.workspace.panel.roster import require_topic_name
from rankwalk.workspace.times import parse_time

Answer = Literal["order", "scores", "pairs"]
_YES_OR_NO = {"yes": True, "true": True, "no": False, "false": False}


@dataclass(frozen=True)
class Closing:
    """A row of closings.csv. A round that is still being closed has no checksum yet."""

    topic: str
    action: Literal["closed", "reopened"]
    time: datetime
    reason: str | None = None
    checksum: str | None = None
    report: str | None = None  # the SHA-256 of the report, which itself quotes the checksum
    folder: str | None = None

    @classmethod
    def from_row(cls, row: Row) -> "Closing":
        if row["action"] not in ("closed", "reopened"):
            raise InputError(f"the action must be closed or reopened, not {quoted(row['action'])}")
        fields = {name: row[name] for name in cls.__dataclass_fields__}
        fields["time"] = parse_time(row["time"], UTC)
        return cls(**fields)


@dataclass(frozen=True)
class Round:
    """A row of rounds.csv. A topic that has none is a round without a deadline."""

    topic: str
    deadline: datetime | None = None
    answer: Answer = "order"
    scale: tuple[float, float] | None = None
    show_consensus: bool = False
    instructions: str = ""
    closed: Closing | None = None

    @classmethod
    def from_row(cls, row: Row, zone: tzinfo) -> "Round":
        answer, shown = (row["answer"] or "order").lower(), (row["show consensus"] or "no").lower()
        if answer not in get_args(Answer):
            raise InputError(f"the answer must be order, scores or pairs, not {quoted(answer)}")
        if shown not in _YES_OR_NO:
            raise InputError(f"`show consensus` must be yes or no, not {quoted(shown)}")
        return cls(
            require_topic_name(row["topic"]),
            parse_time(row["deadline"], zone) if row["deadline"] else None,
            answer,  # type: ignore[arg-type]
            _scale(row["lowest"], row["highest"]),
            _YES_OR_NO[shown],
            row["instructions"] or "",
        )

    def to_row(self) -> Row:
        cells = (
            self.topic,
            self.deadline and self.deadline.isoformat(" ", "seconds"),
            self.answer,
            *([f"{end:g}" for end in self.scale] if self.scale else [None, None]),
            "yes" if self.show_consensus else "no",
            self.instructions or None,
        )
        return dict(zip(ROUNDS.columns, cells, strict=True))

    def is_late(self, time: datetime) -> bool:
        return self.end is not None and time > self.end

    @property
    def is_frozen(self) -> bool:
        return bool(self.closed and self.closed.checksum)

    @property
    def end(self) -> datetime | None:
        """The time after which no file counts."""
        closed = self.closed.time if self.closed and self.is_frozen else None
        return min(filter(None, (self.deadline, closed)), default=None)

    @property
    def is_open(self) -> bool:
        return not self.closed and not self.is_late(datetime.now(UTC))

    @property
    def consensus_is_visible(self) -> bool:
        """Whether the experts may see it."""
        return self.show_consensus or self.is_frozen

    @property
    def state(self) -> str:
        """The rest of a sentence that starts with the topic."""
        if self.closed and self.is_frozen:
            return f"was closed at {when(self.closed.time)}"
        if self.closed:
            return (
                f"has been closing since {when(self.closed.time)}; `rankwalk close` finishes that"
            )
        if self.deadline:
            return f"{'is open until' if self.is_open else 'was due at'} {when(self.deadline)}"
        return "is open"

    def require_open(self, late_ok: bool = True) -> None:
        if self.closed:
            raise InputError(f"{quoted(self.topic)} {self.state}; it must be reopened to change")
        if not (late_ok or self.is_open):
            raise InputError(f"the deadline has passed: {quoted(self.topic)} {self.state}")


def when(time: datetime) -> str:
    return time.isoformat(" ", "minutes")


def _scale(lowest: str | None, highest: str | None) -> tuple[float, float] | None:
    if lowest is None and highest is None:
        return None
    try:
        low, high = float(lowest or ""), float(highest or "")
    except ValueError:
        low = high = math.nan
    if not -math.inf < low < high < math.inf:
        ends = f"{quoted(lowest)} and {quoted(highest)}"
        raise InputError(f"a scale needs a lowest score and a higher highest one, not {ends}")
    return low, high
