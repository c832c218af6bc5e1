"""The first step of a run: from the files that count to one long table and one truth."""

import json
import os
from collections.abc import Mapping, Set
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime
from typing import TypeVar

import polars as pl

from rankwalk.errors import InputError
from rankwalk.readers import align_truth, truth_notes, unify_names
from rankwalk.readers.findings import by_note, some
from rankwalk.readers.first_lines import likely_headings
from rankwalk.readers.owners import one_name_each
from rankwalk.readers.settings import DEFAULT_TOPIC
from rankwalk.readers.truths import align_topics
from rankwalk.workspace.drafts import Draft, run_id
from rankwalk.workspace.intake import restore, take_in
from rankwalk.workspace.ledger import Ledger, Version, keep_originals, original
from rankwalk.workspace.listing import (
    INBOX,
    TRUTH,
    known_hashes,
    list_inputs,
    require_inbox,
    save_stamps,
)
from rankwalk.workspace.parsing import Parsed, parse_rankings, parse_truths
from rankwalk.workspace.paths import Workspace
from rankwalk.workspace.runs import Record, SetAside
from rankwalk.workspace.settings import SETTINGS, Settings, parse_settings, settings_content
from rankwalk.workspace.superseding import newest_only
from rankwalk.workspace.versions import code_digest, digest, release

T = TypeVar("T")
_PARSERS = {INBOX: parse_rankings, TRUTH: parse_truths}
_FAULTS_QUOTED = 10


class NothingUsableError(InputError):
    """No file of the inbox can be used; `set_aside` says why."""

    set_aside: tuple[SetAside, ...] = ()


@dataclass(frozen=True)
class _Inputs:
    time: datetime
    settings: Settings
    versions: list[Version]
    parsed: dict[str, Parsed]
    set_aside: list[SetAside]
    files_parsed: int


def ingest(draft: Draft) -> str:
    """Fill the draft with what is to be solved, unless the latest run has it. Gives a summary."""
    inputs = _past(draft.workspace, draft.as_of) if draft.as_of else _present(draft)
    rankings, truths = inputs.parsed[INBOX], inputs.parsed[TRUTH]
    newest_last = [v.file for v in sorted(inputs.versions, key=lambda version: version.arrival)]
    rules, lists, truth = inputs.settings.names, rankings.rows, truths.rows
    notes: list[str] = []
    lists = lists if rules.exact else one_name_each(lists, notes)
    truth = truth if truth.is_empty() else align_topics(truth, lists, rules)
    lists, superseded = newest_only(lists, ["topic", "expert"], newest_last, rules.exact)
    truth, outdated = newest_only(truth, ["topic", "item"], newest_last, rules.exact)
    record = _record(draft, inputs, inputs.set_aside + superseded + outdated)
    if not draft.base or draft.base.record.fingerprint != record.fingerprint:
        bare = [file for file, is_bare in rankings.bare.items() if is_bare]
        notes += likely_headings(lists, bare, rules)
        notes += _strays(inputs.versions, lists) + by_note(dict(sorted(rankings.notes.items())))
        lists, record.notes = unify_names(lists, rules, notes)
        lists.write_ipc(draft.lists_file)
        if not truth.is_empty():
            truth = align_truth(truth.drop("file"), lists, rules)
            truth.write_parquet(draft.output / "truth.parquet")
            record.notes = truth_notes(truth, lists) + record.notes
        record.save(draft.folder)
    return f"files in use: {len(record.inputs):,}, newly read: {inputs.files_parsed:,}"


def _strays(versions: list[Version], lists: pl.DataFrame) -> list[str]:
    """A file dropped beside the topics' subfolders is missing from the topic it was meant for."""
    if all(v.topic == DEFAULT_TOPIC for v in versions if v.file.startswith(INBOX)):
        return []
    files = lists.filter(topic=DEFAULT_TOPIC)["file"].unique().sort()
    cause = f"in no subfolder, and so in the topic {DEFAULT_TOPIC!r}: {some(files)}"
    return [f"{cause}; move each file to its topic's"] if len(files) else []


def _record(draft: Draft, inputs: _Inputs, set_aside: list[SetAside]) -> Record:
    hashes = {v.file: v.sha256 for v in sorted(inputs.versions) if v.file != SETTINGS}
    settings = inputs.settings.that_shape_results()
    story = json.dumps([hashes, settings, [str(each) for each in set_aside]])
    return Record(
        id=run_id(inputs.time),
        time=inputs.time,
        previous=draft.base.record.id if draft.base else None,
        version=release(),
        fingerprint=digest(code_digest(), story),
        settings=settings,
        rejected=set_aside,
        inputs=hashes,
    )


def _present(draft: Draft) -> _Inputs:
    workspace, content = draft.workspace, settings_content(draft.workspace)
    settings, ledger = parse_settings(content), Ledger.load(workspace)
    time = ledger.now()
    before, entries = ledger.counting(time), list_inputs(workspace)
    known, parsed = known_hashes(workspace, entries), _parsers(settings)
    intakes = []
    for folder, cache in parsed.items():
        path = workspace.cache / f"{folder.rstrip('/')}.parquet"
        cache.load(path)
        own = _within(folder, entries), known, _within(folder, before)
        intakes.append(take_in(workspace, *own, cache))
        cache.save(path)
    _require_folders(workspace, before.keys() - entries.keys())
    set_aside = [each for intake in intakes for each in intake.set_aside]
    if not parsed[INBOX].good:
        raise _nothing_usable(workspace, intakes[0].set_aside)
    stored_settings = Version(SETTINGS, "", digest(content), 0)
    keep_originals(workspace, {stored_settings: content})
    versions = [stored_settings, *(version for intake in intakes for version in intake.versions)]
    ledger.moved_on(versions, time).save(draft.ledger_file)
    save_stamps(entries, intakes[0].hashes | intakes[1].hashes, draft.stamps_file)
    return _Inputs(
        time, settings, versions, parsed, set_aside, sum(i.files_parsed for i in intakes)
    )


def _past(workspace: Workspace, time: datetime) -> _Inputs:
    ledger = Ledger.load(workspace)
    if not (counted := ledger.counting(time)):
        first = ledger.rows["since"].min()
        start = f"the first run was at {first!s}" if first else "there has been no run yet"
        raise InputError(f"nothing counted at {time.isoformat(' ', 'seconds')}; {start}")
    settings = parse_settings(original(workspace, counted[SETTINGS]))
    parsed = _parsers(settings)
    for folder, cache in parsed.items():
        restore(workspace, list(_within(folder, counted).values()), cache)
        for file, (_, place, cause) in cache.faults.items():
            raise InputError(f"rankwalk {release()} no longer reads this: {cause}", file, place)
    return _Inputs(time, settings, list(counted.values()), parsed, [], len(counted) - 1)


def _parsers(settings: Settings) -> dict[str, Parsed]:
    how_to_read = settings.model_dump_json(
        include={"reading": True, "files": True, "truth": True, "names": {"exact"}}
    )
    key = digest(code_digest(), how_to_read)
    return {folder: Parsed(parser, settings, key) for folder, parser in _PARSERS.items()}


def _within(folder: str, by_file: Mapping[str, T]) -> dict[str, T]:
    return {file: value for file, value in by_file.items() if file.startswith(folder)}


def _require_folders(workspace: Workspace, withdrawn: Set[str]) -> None:
    """Checked after the scan, so that a folder which could not be listed withdraws nothing."""
    require_inbox(workspace)
    if not workspace.truth.is_dir() and any(file.startswith(TRUTH) for file in withdrawn):
        cure = "restore it, or create it empty to withdraw every truth"
        raise InputError(f"this folder is missing; {cure}", str(workspace.truth))
    for folder in {file.rpartition("/")[0] for file in withdrawn - {SETTINGS}}:
        with suppress(FileNotFoundError, NotADirectoryError):
            os.scandir(workspace.root / folder).close()


def _nothing_usable(workspace: Workspace, set_aside: list[SetAside]) -> NothingUsableError:
    sequel = " The earlier results stay as they were." if workspace.latest.exists() else ""
    if not set_aside:
        cure = "Put one file for each expert there, such as a CSV with the columns item and rank"
        return NothingUsableError(f"{workspace.inbox} is empty. {cure}, and run again.{sequel}")
    lines = [f"no file in {workspace.inbox} can be used.{sequel}", *set_aside[:_FAULTS_QUOTED]]
    if len(set_aside) > _FAULTS_QUOTED:
        lines.append(f"and {len(set_aside) - _FAULTS_QUOTED} more")
    error = NothingUsableError("\n  ".join(map(str, lines)))
    error.set_aside = tuple(set_aside)
    return error
