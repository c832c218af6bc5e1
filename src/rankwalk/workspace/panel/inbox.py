"""A round's files as they are now, without waiting for a run."""

import json
import re
from datetime import UTC, datetime
from functools import cached_property, lru_cache
from itertools import count

import polars as pl

from rankwalk import io
from rankwalk.errors import InputError
from rankwalk.parallel import at_once
from rankwalk.readers import Reading
from rankwalk.topics import in_natural_order
from rankwalk.workspace.ledger import Ledger, Version, as_versions, original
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
from rankwalk.workspace.settings import parse_settings
from rankwalk.workspace.versions import digest

_FILES_REMEMBERED = 2000  # a few rounds of the largest panels


class RoundInbox:
    """The files on a topic: the ledger's, and those that no run has seen yet.

    With an `expert`, it leaves out what was submitted for others.
    """

    def __init__(self, workspace: Workspace, topic: str, expert: str | None = None) -> None:
        self.workspace, self.topic = workspace, topic
        self.panel, settings = load_panel(workspace), workspace.store.read(SETTINGS) or b""
        self.settings = parse_settings(settings)
        self.expert = expert and (self.panel.expert_named(expert) or expert)
        versions = by_topic(_ledger_now(workspace, topic, settings).rows, INBOX)
        versions = versions.filter(topic_key=key(topic))
        if self.expert:
            senders = versions["for_expert"]
            members = self.panel.members(senders, versions["topic"], self.settings.names)
            is_theirs = keys(members.fill_null(senders)) == key(self.expert)
            versions = versions.filter(is_theirs.fill_null(True))
        on_time = in_time(versions, self.panel)[0].with_columns(is_on_time=True)
        current = versions.filter(pl.col("until").is_null()).with_columns(is_on_time=False)
        versions = pl.concat([on_time, current]).unique("arrival", keep="first")
        # Numbered afresh, as only a run gives a new file its reading's id.
        self._versions = versions.with_columns(reading="arrival")
        listed = list(as_versions(self._versions))
        found = at_once(lambda v: _reading(workspace, v.file, v.sha256, v.spec, settings), listed)
        self.readings = {v.arrival: (v, one) for v, one in zip(listed, found, strict=True) if one}

    @cached_property
    def sent(self) -> pl.DataFrame:
        """A row for each expert and file. An expert's last is the one that counts, if any does."""
        rows = stacked(self.readings.values())
        voices = one_voice_each(rows, self._versions, self.panel, self.settings)
        lists = voices.rows.select("reading", "topic", "expert").unique()
        lists = lists.with_columns(key=keys(lists["expert"]), is_sole=pl.len().over("reading") == 1)
        lists = lists.filter(keys(lists["topic"]) == key(self.topic))
        precedence = pl.Series("file", voices.precedence, pl.String).to_frame().with_row_index()
        sent = lists.join(self._versions, "reading").join(precedence, "file")
        sent = sent.sort("is_on_time", "index", "arrival")
        return sent.filter(key=key(self.expert)) if self.expert else sent

    def lists(self) -> pl.DataFrame:
        """The long table that counts."""
        counting = self.sent.filter("is_on_time")
        rows = stacked(self.readings[reading] for reading in counting["reading"].unique())
        lists = admit(rows, counting, self.panel, self.settings).lists
        return lists.filter(keys(lists["topic"]) == key(self.topic)).drop("file")

    def owing(self) -> list[str]:
        """Who has sent nothing, or nothing since they were last given items."""
        sent = dict(self.sent.group_by("key").agg(pl.max("arrived")).rows())
        return [
            name
            for name, asked in expected(self.workspace, self.panel, self.topic).items()
            if key(name) not in sent or (asked and sent[key(name)] < asked)
        ]


def expected(workspace: Workspace, panel: Panel, topic: str) -> dict[str, datetime | None]:
    """Whose answers are due on a topic, each with the time when they were last given items.

    They are those with assigned items, or else the roster, or else those who answered the topic
    before in a numbered series.
    """
    if len(assigned := panel.assigned([topic])):
        return dict(assigned.group_by("expert").agg(pl.max("time")).rows())
    if panel.experts or not (run := latest_run(workspace)):
        return dict.fromkeys(panel.active_experts)
    experts, form = run.table("experts"), re.sub(r"\d+", "", topic)
    series = [each for each in experts["topic"].unique() if re.sub(r"\d+", "", each) == form]
    order = in_natural_order({*series, topic})
    before = order[: order.index(topic)][-1:]
    return dict.fromkeys(experts.filter(pl.col("topic").is_in(before))["expert"])


def _ledger_now(workspace: Workspace, topic: str, settings: bytes) -> Ledger:
    """The ledger as the next run will leave it, as far as a topic's subfolder goes."""
    # A run writes the ledger first, so in this order no file falls between the two.
    changes, ledger = unseen_changes(workspace, INBOX + topic), Ledger.load(workspace.store)
    present = {file: stamp for file, stamp in changes.items() if stamp}
    found = at_once(lambda file: _unseen(workspace, file, present[file], settings), list(present))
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
