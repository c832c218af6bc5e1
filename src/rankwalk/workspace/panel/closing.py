"""Close a round: freeze its result with all that it was made of. Reopen it, on the record."""

import re
from collections.abc import Callable
from dataclasses import asdict, replace
from datetime import UTC, datetime

import polars as pl

from rankwalk.errors import InputError
from rankwalk.parallel import at_once
from rankwalk.readers import quoted, some
from rankwalk.workspace.panel.documents import CLOSINGS, key
from rankwalk.workspace.panel.editing import edit
from rankwalk.workspace.panel.frozen import CHECKSUMS, CLOSED, checksums, snapshot
from rankwalk.workspace.panel.rounds import Closing
from rankwalk.workspace.panel.state import load_panel
from rankwalk.workspace.paths import Workspace
from rankwalk.workspace.runs import REPORT, Run, run_id
from rankwalk.workspace.versions import digest

Reporter = Callable[[Run, str, str], bytes]  # from a run, a topic and the checksum


def close(workspace: Workspace, topic: str, report: Reporter, reason: str = "") -> Closing:
    """Bring a round's result up to date, and freeze it under `results/closed`.

    Args:
        workspace: The round's workspace.
        topic: Its name.
        report: Makes its report; `report.published.topic_report` does, given the workspace.
        reason: A remark for the record.
    """
    from rankwalk.workspace.updating import update  # which imports this package

    with workspace.store.lease("closing"):
        if (present := load_panel(workspace).round(topic)).is_frozen:
            present.require_open()
        # Submissions end first, so that the run sees every one that got a receipt.
        _record(workspace, Closing(present.topic, "closed", datetime.now(UTC)))
        try:
            closing = _freeze(workspace, update(workspace), topic, report)
        except BaseException:
            _record(workspace, None)
            raise
        _record(workspace, closing := replace(closing, reason=reason.strip() or None))
    return closing


def reopen(workspace: Workspace, topic: str, reason: str) -> Closing:
    """Let a closed round change again. Its frozen result stays where it is."""
    if not reason.strip():
        raise InputError("reopening a round needs a reason, for the record")
    with workspace.store.lease("closing"):
        if not (closed := load_panel(workspace).round(topic).closed):
            raise InputError(f"{quoted(topic)} is not closed")
        reopening = Closing(closed.topic, "reopened", datetime.now(UTC), reason.strip())
        _record(workspace, reopening)
    return reopening


def _freeze(workspace: Workspace, run: Run, name: str, report: Reporter) -> Closing:
    topics = run.consensus.topics["topic"]
    topic = name if name in topics else next((t for t in topics if key(t) == key(name)), None)
    if topic is None:
        others = f"those with one are {some(topics.reverse())}" if len(topics) else "no list counts"
        cause = run.record.failed_topics.get(name, others)
        raise InputError(f"{quoted(name)} has no consensus to close; {cause}")
    files = snapshot(workspace, run, topic)
    files[CHECKSUMS] = checksums(files)
    checksum, now = digest(files[CHECKSUMS]), datetime.now(UTC)
    files[REPORT] = report(run, topic, checksum)
    # A topic that a file's column names can be any text, and so not every one can name a folder.
    words = "-".join(re.findall(r"[\w-]+", topic))[:60]
    folder = f"{CLOSED}/{words}-{run_id(now)}"
    at_once(lambda name: workspace.store.write(f"{folder}/{name}", files[name]), list(files))
    return Closing(topic, "closed", now, None, checksum, digest(files[REPORT]), folder)


def _record(workspace: Workspace, closing: Closing | None) -> None:
    """Add a row to the record, and drop that of any closing which was not completed."""
    rows = [asdict(closing) | {"time": closing.time.isoformat(" ")}] if closing else []
    is_complete = (pl.col("action") != "closed") | pl.col("checksum").is_not_null()

    def extended(old: pl.DataFrame) -> pl.DataFrame:
        return old.filter(is_complete).vstack(pl.DataFrame(rows, old.schema))

    edit(workspace, CLOSINGS, extended)
