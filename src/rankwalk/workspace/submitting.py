"""Put a file into the inbox: checked, and whole or not at all."""

from pathlib import Path, PurePosixPath

from rankwalk.errors import InputError
from rankwalk.readers import Reading, list_files
from rankwalk.readers.findings import quoted
from rankwalk.readers.settings import DEFAULT_TOPIC
from rankwalk.topics import in_natural_order
from rankwalk.workspace.ledger import Version
from rankwalk.workspace.listing import INBOX, require_inbox
from rankwalk.workspace.parsing import parse_rankings
from rankwalk.workspace.paths import Workspace
from rankwalk.workspace.settings import load_settings
from rankwalk.writers import replacing


def submit(
    workspace: Workspace, file: Path, topic: str | None = None, expert: str | None = None
) -> tuple[Path, Reading]:
    """Check a file as a run would, and place it in one move. Gives its place and its reading."""
    require_inbox(workspace)
    name = expert + file.suffix if expert else file.name
    parts = [*(topic.split("/") if topic else []), name]
    for part in parts:
        if not part or part.startswith((".", "~$")) or "/" in part:
            raise InputError(f"{part!r} cannot name a topic or an expert's file; choose another")
    content, within = file.read_bytes(), PurePosixPath(*parts)
    version = Version(f"{INBOX}{within}", topic or DEFAULT_TOPIC, "", 0)
    [reading] = parse_rankings({version: content}, load_settings(workspace))
    if isinstance(reading, InputError):
        raise InputError(reading.cause, str(file), reading.place)
    folders = {each for _, each in list_files(workspace.inbox)} if not topic else set()
    if folders and DEFAULT_TOPIC not in folders and DEFAULT_TOPIC in reading.table["topic"]:
        cure = f"add --topic, such as --topic {quoted(in_natural_order(folders)[-1])}"
        raise InputError(f"the inbox has a subfolder for each topic; {cure}", str(file))
    target = workspace.inbox / within
    target.parent.mkdir(parents=True, exist_ok=True)
    with replacing(target) as draft:
        draft.write_bytes(content)
    return target, reading
