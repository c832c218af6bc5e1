"""Decide which version of each file counts now."""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass

from rankwalk.errors import InputError
from rankwalk.workspace.ledger import Version, in_order_of_arrival, keep_originals, original
from rankwalk.workspace.listing import Entry
from rankwalk.workspace.parsing import Parsed
from rankwalk.workspace.paths import Workspace
from rankwalk.workspace.runs import SetAside
from rankwalk.workspace.settling import fetch, is_cut_short
from rankwalk.workspace.versions import digest

_CUT_SHORT = (
    "it breaks off inside a line of its earlier version, as a failed copy does; "
    "copy it again, or end its last line if that is all of it"
)


@dataclass(frozen=True)
class Intake:
    """The versions that count, the files that do not, and the hash of each file that was read."""

    versions: list[Version]
    set_aside: list[SetAside]
    hashes: dict[str, str]
    files_parsed: int


def take_in(
    workspace: Workspace,
    entries: Mapping[str, Entry],
    known: Mapping[str, str],
    before: Mapping[str, Version],
    parsed: Parsed,
) -> Intake:
    """Bring `parsed` up to date with one folder. `before` is what counted there until now."""
    hashes = {f: known[f] for f in entries if f in known and parsed.knows(f, known[f])}
    unsure = {file: entry for file, entry in entries.items() if file not in hashes}
    fetched = fetch(unsure, parsed.settings.run.settle_seconds)
    hashes |= {file: digest(content) for file, content in fetched.contents.items()}
    found = {
        file: Version(file, entries[file].topic, sha256, entries[file].stamp.modified)
        for file, sha256 in hashes.items()
    }
    contents = {found[file]: content for file, content in fetched.contents.items()}
    files_parsed = _parse_new(workspace, contents, before, parsed)

    good = {file: v for file, v in found.items() if parsed.good.get(file) == v.sha256}
    keep_originals(workspace, {v: content for v, content in contents.items() if v.file in good})
    faults = {file: ("rejected", *parsed.faults[file][1:]) for file in found.keys() - good.keys()}
    faults |= {file: ("rejected", "", cause) for file, cause in fetched.unreadable.items()}
    faults |= dict.fromkeys(fetched.unfinished, ("waiting", "", "it is still being written"))
    good |= restore(workspace, [before[file] for file in faults if file in before], parsed)
    parsed.keep_only(good)

    set_aside = [
        SetAside.model_validate(
            {"file": file, "status": status, "place": place, "reason": reason}
            | {"earlier_version_counts": file in good}
        )
        for file, (status, place, reason) in sorted(faults.items())
    ]
    return Intake(in_order_of_arrival(good.values(), before), set_aside, hashes, files_parsed)


def restore(workspace: Workspace, versions: list[Version], parsed: Parsed) -> dict[str, Version]:
    """Parse versions from the store where need be, and give those that can be read."""
    missing = [version for version in versions if parsed.good.get(version.file) != version.sha256]
    parsed.parse({version: original(workspace, version) for version in missing})
    return {v.file: v for v in versions if parsed.good.get(v.file) == v.sha256}


def _parse_new(
    workspace: Workspace,
    contents: Mapping[Version, bytes],
    before: Mapping[str, Version],
    parsed: Parsed,
) -> int:
    new = {}
    for version, content in contents.items():
        if parsed.knows(version.file, version.sha256):
            continue
        if _is_failed_copy(workspace, content, before.get(version.file)):
            parsed.refuse(version, InputError(_CUT_SHORT))
        else:
            new[version] = content
    parsed.parse(new)
    return len(new)


def _is_failed_copy(workspace: Workspace, content: bytes, earlier: Version | None) -> bool:
    with suppress(InputError):  # a lost stored copy must not keep its successor out
        return earlier is not None and is_cut_short(content, original(workspace, earlier))
    return False
