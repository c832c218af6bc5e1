"""The owner's word on a file that is ambiguous, or a stranger's."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from rankwalk.errors import AmbiguousError, Choice, InputError
from rankwalk.readers import Reading, counted, quoted
from rankwalk.workspace.listing import is_input
from rankwalk.workspace.panel.documents import key
from rankwalk.workspace.panel.editing import add_experts
from rankwalk.workspace.panel.roster import Expert
from rankwalk.workspace.panel.state import load_panel
from rankwalk.workspace.paths import INBOX, SETTINGS, TRUTH, Workspace
from rankwalk.workspace.readings import read
from rankwalk.workspace.settings import load_settings, parse_settings


def readings_of(workspace: Workspace, file: str) -> tuple[Choice, ...]:
    """The ways to read an ambiguous file, such as `inbox/W01/ada.csv`; none for any other."""
    found = _read(workspace, file)
    return found.readings if isinstance(found, AmbiguousError) else ()


def settle(
    workspace: Workspace,
    file: str,
    reading: Mapping[str, Any] | None = None,
    expert: str | None = None,
) -> None:
    """Say how a file is to be read, or whose it is.

    Args:
        workspace: The file's workspace.
        file: Its path there.
        reading: The settings of one of its readings, which go into `rankwalk.toml`.
        expert: Who on the roster the stranger in it is. A new name joins the roster.
    """
    if reading:
        _content(workspace, file)
        save_reading(workspace, file, reading)
    if expert:
        _adopt(workspace, file, expert)


def save_reading(workspace: Workspace, file: str, options: Mapping[str, Any]) -> None:
    """Set how a file of inbox/ is read, or those of truth/. Comments and other settings stay."""
    import tomlkit

    with workspace.store.lease(SETTINGS):
        old = parse_settings(content := workspace.store.read(SETTINGS) or b"")
        document = tomlkit.parse(content.decode("utf-8-sig"))
        if file.startswith(TRUTH):
            document.setdefault("truth", {}).update(options)
        else:
            patterns = document.setdefault("files", tomlkit.table(is_super_table=True))
            within = file.removeprefix(INBOX)
            patterns[within] = {**patterns.unwrap().get(old.pattern_for(within), {}), **options}
        parse_settings(content := tomlkit.dumps(document).encode())
        workspace.store.write(SETTINGS, content)


def _adopt(workspace: Workspace, file: str, expert: str) -> None:
    if isinstance(found := _read(workspace, file), InputError):
        raise found
    panel, lists = load_panel(workspace), found.table.select("expert", "topic").unique()
    strangers = (
        lists["expert"]
        .filter(
            panel.members(lists["expert"], lists["topic"], load_settings(workspace).names).is_null()
        )
        .unique()
    )
    if not panel.experts or not file.startswith(INBOX) or len(strangers) != 1:
        raise InputError(
            f"it holds {counted(len(strangers), 'stranger')}, so one name cannot settle it", file
        )
    known = panel.experts.get(panel.expert_named(expert) or "", Expert(expert))
    others = [name for name in strangers if key(name) != key(known.name)]
    add_experts(workspace, [replace(known, other_names=(*known.other_names, *others))])


def _read(workspace: Workspace, file: str) -> Reading | InputError:
    return read(file, _content(workspace, file), load_settings(workspace))


def _content(workspace: Workspace, file: str) -> bytes:
    is_data = (
        file.startswith((INBOX, TRUTH))
        and is_input(workspace, file)
        and ".." not in file.split("/")
    )
    if not is_data or (content := workspace.store.read(file)) is None:
        raise InputError(f"there is no file {quoted(file)} in the inbox or among the truths")
    return content
