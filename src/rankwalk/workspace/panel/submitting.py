"""Put a list into the inbox: checked, and whole or not at all. Take it out again."""

import re
from collections.abc import Mapping
from dataclasses import replace
from datetime import UTC, datetime
from typing import Any

import polars as pl

from rankwalk import io
from rankwalk.errors import InputError
from rankwalk.readers import DEFAULT_TOPIC, ReadOptions, is_skipped, quoted
from rankwalk.topics import in_natural_order
from rankwalk.workspace.ledger import Version
from rankwalk.workspace.listing import require_inbox
from rankwalk.workspace.panel.documents import as_csv
from rankwalk.workspace.panel.inbox import RoundInbox
from rankwalk.workspace.panel.roster import require_file_name, require_topic_name
from rankwalk.workspace.panel.state import Panel, load_panel
from rankwalk.workspace.panel.submissions import Submission, as_submission
from rankwalk.workspace.paths import INBOX, Workspace
from rankwalk.workspace.readings import read
from rankwalk.workspace.receipts import Receipt
from rankwalk.workspace.settings import load_settings
from rankwalk.workspace.versions import digest

Choices = Mapping[str, Any] | ReadOptions | None


def submit(
    workspace: Workspace,
    content: bytes,
    name: str,
    topic: str | None = None,
    expert: str | None = None,
    reading: Choices = None,
    late_ok: bool = True,
) -> Submission:
    """Check a file as a run would, and store it. Once this returns, the next run will see it.

    Args:
        workspace: Where it goes.
        content: The file's bytes.
        name: The file's name, which tells its format.
        topic: The only topic that it holds for.
        expert: The only expert that it holds for.
        reading: The settings of the reading that was chosen for an ambiguous file.
        late_ok: Whether a file is kept after the deadline. It does not count.
    """
    found, receipt = _checked(workspace, content, name, topic, expert, reading, late_ok)
    receipt.save(workspace.store)
    workspace.store.write(receipt.file, content)
    # `close` marks the round before it looks at the inbox, so one of the two sees the other.
    _require_open(load_panel(workspace), found, late_ok=True)
    return found


def preview(
    workspace: Workspace,
    content: bytes,
    name: str,
    topic: str | None = None,
    expert: str | None = None,
    reading: Choices = None,
) -> Submission:
    """What `submit` would give, without storing anything."""
    return _checked(workspace, content, name, topic, expert, reading, late_ok=True)[0]


def submit_list(
    workspace: Workspace, table: pl.DataFrame, topic: str, expert: str, late_ok: bool = True
) -> Submission:
    """Submit a table with `item` and `rank` or `score`, or with `winner` and `loser`."""
    plain = ReadOptions(unlisted=load_settings(workspace).reading.unlisted)
    return submit(workspace, as_csv(table), "list.csv", topic, expert, plain, late_ok)


def withdraw(workspace: Workspace, expert: str, topic: str) -> None:
    """Remove an expert's files from a round that is still open. The store keeps what runs saw."""
    inbox = RoundInbox(workspace, topic, expert)
    inbox.panel.round(topic).require_open(late_ok=False)
    if not inbox.sent["is_sole"].all():
        raise InputError("this list is part of a larger file, which only the owner can change")
    for file in inbox.sent["file"]:  # the one that counts goes last, so no older one ever does
        workspace.store.remove(file)


def _checked(
    workspace: Workspace,
    content: bytes,
    name: str,
    topic: str | None,
    expert: str | None,
    chosen: Choices,
    late_ok: bool,
) -> tuple[Submission, Receipt]:
    require_inbox(workspace)
    panel, settings, now = load_panel(workspace), load_settings(workspace), datetime.now(UTC)
    topic = panel.round(topic).topic if topic else None
    if topic:
        _require_known(workspace, panel, require_topic_name(topic))
    expert = (panel.expert_named(expert) or expert) if expert else None
    file = _place(workspace, name, topic, expert, panel.round(topic or DEFAULT_TOPIC).is_late(now))
    options = settings.reading_for(file.removeprefix(INBOX))
    options = chosen if isinstance(chosen, ReadOptions) else replace(options, **chosen or {})
    reading = read(file, content, settings.model_copy(update={"reading": options, "files": {}}))
    if isinstance(reading, InputError):
        reading.file = name
        raise reading
    version = Version(file, digest(content), 0, now, now, expert, topic)
    found = as_submission(version, reading, panel, settings)
    if found.table.is_empty():
        raise InputError(f"none of it would count: {'; '.join(found.notes)}", name)
    if not topic and DEFAULT_TOPIC in found.table["topic"]:
        _require_no_topics(workspace, name)
    _require_open(panel, found, late_ok)
    _require_on_scale(panel, found, name)
    spec = reading.spec if chosen else None
    return found, Receipt(
        file=file, sha256=version.sha256, time=now, expert=expert, topic=topic, spec=spec
    )


def _place(
    workspace: Workspace, name: str, topic: str | None, expert: str | None, is_late: bool
) -> str:
    """A late file goes beside the one on time, which no run may have stored yet."""
    name = re.split(r"[/\\]", name)[-1]
    extension: str = re.findall(r"(?i)(?:\.[^.]+)?(?:\.gz)?$", name)[0]
    folder = f"{require_topic_name(topic)}/" if topic else ""
    stem = INBOX + folder + require_file_name(expert or name.removesuffix(extension))
    is_taken = is_late and (workspace.root / (stem + extension)).is_file()
    if is_skipped((file := stem + " (2)" * is_taken + extension).rpartition("/")[2]):
        raise InputError("files of such a name are passed over; rename it", name)
    return file


def _require_known(workspace: Workspace, panel: Panel, topic: str) -> None:
    """While a round is open, a list for an unheard-of topic is most likely meant for that round."""
    running = [name for name, each in panel.rounds.items() if each.is_open]
    if running and topic not in panel.rounds and not (workspace.inbox / topic).is_dir():
        cure = f"name an open one, such as {quoted(running[-1])}, or start it with `rankwalk open`"
        raise InputError(f"there is no round {quoted(topic)}; {cure}")


def _require_open(panel: Panel, found: Submission, late_ok: bool) -> None:
    """A file of many topics may go on holding those that are closed."""
    rounds = [panel.round(topic) for topic in found.table["topic"].unique()]
    min(rounds, key=lambda each: (bool(each.closed), not each.is_open)).require_open(late_ok)


def _require_on_scale(panel: Panel, found: Submission, name: str) -> None:
    for (topic,), rows in found.table.group_by("topic"):
        if scale := panel.round(topic).scale:
            for item, score in rows.filter(~pl.col("score").is_between(*scale))[
                "item", "score"
            ].rows():
                ends = f"the scale from {scale[0]:g} to {scale[1]:g}"
                raise InputError(f"the score {score:g} of {quoted(item)} is outside {ends}", name)


def _require_no_topics(workspace: Workspace, name: str) -> None:
    folders = {file.rpartition("/")[0] for file in io.list_files(workspace.inbox, is_skipped)}
    folders |= load_panel(workspace).rounds.keys() - {DEFAULT_TOPIC}
    if folders and "" not in folders:
        cure = f"add --topic, such as --topic {quoted(in_natural_order(folders)[-1])}"
        raise InputError(f"the inbox has a subfolder for each topic; {cure}", name)
