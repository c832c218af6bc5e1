"""What the experts have sent for a round, as it is now. None of this waits for a run."""

import json
import re
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from functools import lru_cache
from itertools import count

import polars as pl

from rankwalk import io
from rankwalk.errors import InputError
from rankwalk.readers import Reading, as_unicode, is_skipped
from rankwalk.topics import in_natural_order
from rankwalk.workspace.ledger import Ledger, Version, as_versions, original, version_table
from rankwalk.workspace.listing import landed, unseen_changes
from rankwalk.workspace.panel.admitting import admit, stacked
from rankwalk.workspace.panel.documents import key, keys
from rankwalk.workspace.panel.state import Panel, load_panel
from rankwalk.workspace.panel.timeline import by_topic, in_time
from rankwalk.workspace.panel.voices import one_voice_each
from rankwalk.workspace.paths import INBOX, SETTINGS, Workspace
from rankwalk.workspace.readings import read
from rankwalk.workspace.receipts import find_receipts
from rankwalk.workspace.runs import latest_run
from rankwalk.workspace.settings import Settings, parse_settings
from rankwalk.workspace.versions import digest

_FILES_REMEMBERED = 2000  # a few rounds of the largest panels


@dataclass(frozen=True)
class Submission:
    """A file in the inbox, with its long table as it counts."""

    file: str
    time: datetime
    sha256: str
    table: pl.DataFrame
    notes: list[str]
    is_late: bool
    understood: list[str]  # how the file was read


def as_submission(
    version: Version, reading: Reading, panel: Panel, settings: Settings
) -> Submission:
    """One file under the panel's rules. What they hold back is in the notes."""
    versions = version_table([version._replace(reading=0)])
    found = admit(stacked([(version._replace(reading=0), reading)]), versions, panel, settings)
    return Submission(
        version.file,
        version.arrived,
        version.sha256,
        found.lists.drop("file"),
        [each.reason for each in found.set_aside] + found.notes + reading.notes,
        any(panel.round(topic).is_late(version.arrived) for topic in found.lists["topic"].unique()),
        reading.understood,
    )


def submission(workspace: Workspace, expert: str, topic: str) -> Submission | None:
    """An expert's list that counts or else their late one, without anyone else's rows."""
    inbox = RoundInbox(workspace, topic, expert)
    if inbox.sent.is_empty():
        return None
    found = as_submission(*inbox.readings[inbox.sent["reading"][-1]], inbox.panel, inbox.settings)
    is_own = keys(found.table["expert"]) == key(inbox.sent["expert"][-1])
    own = found.table.filter(is_own & (keys(found.table["topic"]) == key(topic)))
    return (
        found
        if is_own.all() and len(own) == len(found.table)
        else replace(found, table=own, notes=[], understood=[])
    )


def last_list(workspace: Workspace, expert: str, topic: str) -> pl.DataFrame | None:
    """An expert's long table on a topic or else on the last one before it that they answered."""
    if found := submission(workspace, expert, topic):
        return found.table
    run = latest_run(workspace)
    answered = run.table("experts").filter(expert=expert)["topic"].to_list() if run else []
    order = in_natural_order({*answered, topic})
    earlier = (
        submission(workspace, expert, each) for each in reversed(order[: order.index(topic)])
    )
    return next((each.table for each in earlier if each), None)


def attendance(workspace: Workspace, topic: str) -> pl.DataFrame:
    """Each `expert`, their `status` (submitted, late or missing) and the `time` of their file."""
    inbox = RoundInbox(workspace, topic)
    status = pl.when("is_on_time").then(pl.lit("submitted")).otherwise(pl.lit("late"))
    sent = inbox.sent.unique("key", keep="last").select("expert", status=status, time="arrived")
    missing = pl.DataFrame({"expert": inbox.owing()}, {"expert": pl.String})
    parts = [
        sent.join(missing, "expert", how="anti"),
        missing.with_columns(status=pl.lit("missing")),
    ]
    return pl.concat(parts, how="diagonal").sort("expert")


def owes(workspace: Workspace, expert: str, topic: str) -> bool:
    """Whether an expert has sent nothing on a topic, or has been given more items since."""
    inbox = RoundInbox(workspace, topic, expert)
    return inbox.sent.is_empty() or expert in inbox.owing()


def topics(workspace: Workspace) -> list[str]:
    """The rounds that were opened and the inbox's subfolders, in their natural order."""
    folders = [
        as_unicode(name) for name in io.list_folders(workspace.inbox) if not is_skipped(name)
    ]
    names = {key(name): name for name in (*folders, *load_panel(workspace).rounds)}
    return in_natural_order(names.values())


class RoundInbox:
    """The files on a topic: the ledger's, and those that no run has seen yet.

    `sent` has a row for each expert and file. An expert's last row is the one that counts, if
    any was on time. With an `expert`, it has only their rows.
    """

    def __init__(self, workspace: Workspace, topic: str, expert: str | None = None) -> None:
        self.workspace, self.topic = workspace, topic
        self.panel, content = load_panel(workspace), workspace.store.read(SETTINGS) or b""
        self.settings = parse_settings(content)
        versions = by_topic(_ledger_now(workspace, topic, content).rows, INBOX).filter(
            topic_key=key(topic)
        )
        on_time = in_time(versions, self.panel)[0].with_columns(is_on_time=True)
        current = versions.filter(pl.col("until").is_null()).with_columns(is_on_time=False)
        versions = pl.concat([on_time, current]).unique("arrival", keep="first")
        # Numbered afresh, as only a run gives a new file its reading's id.
        versions = versions.with_columns(reading="arrival")
        if expert is not None:
            expert = self.panel.expert_named(expert) or expert
            senders = self.panel.members(
                versions["for_expert"], versions["topic"], self.settings.names
            ).fill_null(versions["for_expert"])
            versions = versions.filter((keys(senders) == key(expert)).fill_null(True))
        listed = list(as_versions(versions))
        found = io.at_once(lambda v: _reading(workspace, v.file, v.sha256, v.spec, content), listed)
        self.readings = {
            v.arrival: (v, each) for v, each in zip(listed, found, strict=True) if each
        }
        self.sent = self._sent(versions, topic, expert)

    def lists(self) -> pl.DataFrame:
        """The long table that counts."""
        counting = self.sent.filter("is_on_time")
        rows = stacked(self.readings[reading] for reading in counting["reading"].unique())
        lists = admit(rows, counting, self.panel, self.settings).lists
        return lists.filter(keys(lists["topic"]) == key(self.topic)).drop("file")

    def owing(self) -> list[str]:
        """The experts from whom an answer is due.

        They are those with assigned items, or else the roster, or else those of the topic before.
        A file from before an expert's last assignment is no answer to that.
        """
        asked = dict(
            self.panel.assigned([self.topic]).group_by("expert").agg(pl.max("time")).rows()
        )
        expected = asked or self.panel.active_experts or _last_panel(self.workspace, self.topic)
        sent = dict(self.sent.group_by("key").agg(pl.max("arrived")).rows())
        return [
            name
            for name in expected
            if not (time := sent.get(key(name))) or time < (asked.get(name) or time)
        ]

    def _sent(self, versions: pl.DataFrame, topic: str, expert: str | None) -> pl.DataFrame:
        voices = one_voice_each(
            stacked(self.readings.values()), versions, self.panel, self.settings
        )
        lists = voices.rows.select("reading", "topic", "expert").unique()
        lists = lists.with_columns(key=keys(lists["expert"]), is_sole=pl.len().over("reading") == 1)
        lists = lists.filter(keys(lists["topic"]) == key(topic))
        precedence = pl.DataFrame({"file": voices.precedence}, {"file": pl.String}).with_row_index(
            "precedence"
        )
        sent = lists.join(versions, "reading").join(precedence, "file")
        sent = sent.sort("is_on_time", "precedence", "arrival")
        return sent if expert is None else sent.filter(key=key(expert))


def _ledger_now(workspace: Workspace, topic: str, settings: bytes) -> Ledger:
    """The ledger as the next run will leave it, as far as a topic's subfolder goes."""
    # A run writes the ledger first, so in this order no file falls between the two.
    changes, ledger = unseen_changes(workspace, INBOX + topic), Ledger.load(workspace.store)
    present = {file: stamp for file, stamp in changes.items() if stamp}
    found = io.at_once(
        lambda file: _unseen(workspace, file, present[file], settings), list(present)
    )
    current = ledger.current.filter(pl.col("file").is_in(list(present)))
    known = {(v.file, v.sha256): v.submitted for v in as_versions(current)}
    new = [v for v in found if v and known.get((v.file, v.sha256), 0) != v.submitted]
    numbers = count(ledger.rows.select(pl.col("arrival").max().fill_null(0)).item() + 1)
    begun = [v._replace(arrival=next(numbers)) for v in sorted(new, key=lambda v: v.arrived)]
    return ledger.moved_on(changes.keys() - present.keys(), begun, datetime.now(UTC))


@lru_cache(_FILES_REMEMBERED)
def _unseen(workspace: Workspace, file: str, stamp: io.Stamp, settings: bytes) -> Version | None:
    sha256 = digest(workspace.store.read(file) or b"")
    receipt = find_receipts(workspace.store, {file: sha256}).get(file)
    spec = json.dumps(receipt.spec) if receipt and receipt.spec else None
    if not (reading := _reading(workspace, file, sha256, spec, settings)):
        return None
    given = (
        (receipt.time, receipt.time, receipt.expert, receipt.topic)
        if receipt
        else (landed(workspace, stamp),)
    )
    version = Version(file, sha256, 0, *given)
    return version._replace(spec=spec, topics=reading.table["topic"].unique().to_list())


@lru_cache(_FILES_REMEMBERED)
def _reading(
    workspace: Workspace, file: str, sha256: str, spec: str | None, settings: bytes
) -> Reading | None:
    content = workspace.store.read(file) or b""
    try:
        content = content if digest(content) == sha256 else original(workspace.store, file, sha256)
    except InputError:  # it was replaced just now
        return None
    reading = read(file, content, parse_settings(settings), json.loads(spec or "null"))
    return reading if isinstance(reading, Reading) else None


def _last_panel(workspace: Workspace, topic: str) -> list[str]:
    """Who answered the topic before, if the topics are a series such as weeks."""
    if not (run := latest_run(workspace)):
        return []
    experts, series = run.table("experts"), re.sub(r"\d+", "", topic)
    order = in_natural_order(
        {t for t in (*experts["topic"].unique(), topic) if re.sub(r"\d+", "", t) == series}
    )
    return experts.filter(pl.col("topic").is_in(order[: order.index(topic)][-1:]))[
        "expert"
    ].to_list()
