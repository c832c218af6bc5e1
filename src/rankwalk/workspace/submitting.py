"""Put a file into the inbox: checked, and whole or not at all."""

from datetime import UTC, datetime

from rankwalk import io
from rankwalk.errors import InputError
from rankwalk.readers import DEFAULT_TOPIC, Reading, as_unicode, is_skipped, quoted
from rankwalk.topics import in_natural_order
from rankwalk.workspace.listing import require_inbox
from rankwalk.workspace.paths import INBOX, Workspace
from rankwalk.workspace.readings import read
from rankwalk.workspace.receipts import Receipt
from rankwalk.workspace.settings import load_settings
from rankwalk.workspace.versions import digest


def submit(
    workspace: Workspace,
    file: str | io.Location,
    topic: str | None = None,
    expert: str | None = None,
) -> tuple[io.Location, Reading]:
    """Check a file as a run would, and place it in one move. Gives its place and its reading."""
    require_inbox(workspace)
    source = io.locate(file)
    name = expert + source.suffix if expert else source.name
    parts = [*(topic.split("/") if topic else []), as_unicode(name)]
    for part in parts:
        if not part or "/" in part or is_skipped(part):
            raise InputError(f"{part!r} cannot name a topic or an expert's file; choose another")
    key, content = INBOX + "/".join(parts), source.read_bytes()
    reading = read(key, content, load_settings(workspace))
    if isinstance(reading, InputError):
        raise InputError(reading.cause, str(source), reading.place)
    if not topic and DEFAULT_TOPIC in reading.table["topic"]:
        _require_no_topics(workspace, str(source))
    now = datetime.now(UTC)
    receipt = Receipt(file=key, sha256=digest(content), time=now, expert=expert, topic=topic)
    receipt.save(workspace.store)
    workspace.store.write(key, content)
    return workspace.root / key, reading


def _require_no_topics(workspace: Workspace, file: str) -> None:
    folders = {name.rpartition("/")[0] for name in io.list_files(workspace.inbox, is_skipped)}
    if folders and "" not in folders:
        cure = f"add --topic, such as --topic {quoted(in_natural_order(folders)[-1])}"
        raise InputError(f"the inbox has a subfolder for each topic; {cure}", file)
