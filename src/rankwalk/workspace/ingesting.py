"""The first step of a run: from the files that count to one prepared long table."""

import json
from collections.abc import Mapping
from dataclasses import dataclass, field
from posixpath import dirname

import polars as pl

from rankwalk.errors import InputError
from rankwalk.evaluation.preparation import prepare
from rankwalk.methods import Consensus, solve
from rankwalk.rankings import Rankings
from rankwalk.readers import DEFAULT_TOPIC, by_note, some
from rankwalk.workspace.drafts import Draft
from rankwalk.workspace.features.evidence import consensus_features
from rankwalk.workspace.intake import Intake, take_in
from rankwalk.workspace.ledger import Ledger, original
from rankwalk.workspace.listing import DOCUMENTS, input_stamps, require_inbox
from rankwalk.workspace.panel.evidence import gather
from rankwalk.workspace.panel.frozen import load_frozen
from rankwalk.workspace.panel.state import Panel
from rankwalk.workspace.paths import INBOX, SETTINGS, TRUTH, Workspace
from rankwalk.workspace.readings import Readings
from rankwalk.workspace.runs import Record, Run, SetAside, latest_run, run_id
from rankwalk.workspace.settings import Settings, parse_settings
from rankwalk.workspace.versions import code_digest, digest, release

_FAULTS_QUOTED = 10


class NothingUsableError(InputError):
    """No file of the inbox can be used; `set_aside` says why."""

    set_aside: tuple[SetAside, ...] = ()


@dataclass(frozen=True)
class Inputs:
    """All that a run is made of. The ledger has every version up to the run's time."""

    settings: Settings
    documents: Mapping[str, bytes]
    ledger: Ledger
    readings: Readings
    intake: Intake | None  # None for a replay


@dataclass(frozen=True)
class Ingested:
    """What `ingest` hands to the later steps. `lists` is empty unless the run `is_new`."""

    inputs: Inputs
    record: Record
    is_new: bool
    lists: pl.DataFrame = field(default_factory=pl.DataFrame)
    truth: pl.DataFrame | None = None
    features: pl.DataFrame | None = None
    frozen: Consensus | None = None  # closed rounds, which are published as given and not solved
    stood: pl.DataFrame | None = None  # the lists that earn a track record, if not all do

    @property
    def files_read(self) -> int:
        return self.inputs.intake.files_read if self.inputs.intake else 0


def ingest(draft: Draft) -> Ingested:
    """Take in the files that changed, and assemble the lists unless the latest run has them."""
    inputs = _past(draft) if draft.as_of else _present(draft)
    workspace, settings, versions = draft.workspace, inputs.settings, inputs.ledger.current
    panel = Panel.of(inputs.documents.get, settings.schedule.timezone)
    record = _record(draft, inputs, panel)
    if draft.base and draft.base.record.fingerprint == record.fingerprint:
        return Ingested(inputs, record, is_new=False)
    found = gather(inputs.ledger, inputs.readings, panel, settings)
    frozen, lost = load_frozen(workspace, panel), inputs.readings.lost
    set_aside = [each for each in record.rejected if each.file not in lost] + found.set_aside
    set_aside += [SetAside(file=file, status="rejected", reason=lost[file]) for file in lost]
    record.rejected = [_with_topic(each) for each in set_aside]
    record.failed_topics = frozen.damaged
    lists, features, given = found.lists, None, frozen.consensus
    if len(lists):
        rules = panel.name_rules(settings.names)
        features, notes = consensus_features(
            workspace.store, versions, lists, settings.features, rules
        )
        noted = versions.filter(pl.col("notes").list.len() > 0).sort("file")["file", "notes"]
        record.notes = _strays(versions, lists) + found.notes + by_note(dict(noted.rows())) + notes
        lists = prepare(
            lists,
            found.truth,
            settings.consensus,
            coverage=found.coverage,
            features=features,
            stood=found.stood,
        )
    elif not (panel.experts or panel.rounds):
        raise _nothing_usable(workspace, [f for f in set_aside if f.file.startswith(INBOX)])
    elif given is None:  # a panel that awaits its first list has an empty result, and no fault
        given = solve(Rankings.from_table(lists), settings.consensus)
    lists = frozen.in_place_of(lists)
    return Ingested(inputs, record, True, lists, found.truth, features, given, found.stood)


def _strays(versions: pl.DataFrame, lists: pl.DataFrame) -> list[str]:
    """A file dropped beside the topics' subfolders is missing from the topic it was meant for."""
    if not versions["file"].str.contains(f"^{INBOX}.*/").any():
        return []
    files = lists.filter(topic=DEFAULT_TOPIC)["file"].unique().sort()
    cause = f"in no subfolder, and so in the topic {DEFAULT_TOPIC!r}: {some(files)}"
    return [f"{cause}; move each file to its topic's"] if len(files) else []


def _with_topic(file: SetAside) -> SetAside:
    subfolder = dirname(file.file.partition("/")[2])
    return file.model_copy(update={"topic": file.topic or subfolder or None})


def _record(draft: Draft, inputs: Inputs, panel: Panel) -> Record:
    versions = inputs.ledger.current.sort("file")
    hashes = dict(zip(versions["file"].to_list(), versions["sha256"].to_list(), strict=True))
    set_aside = inputs.intake.set_aside if inputs.intake else []
    settings = inputs.settings.that_shape_results()
    # The settings count by what they say, so that a new comment or schedule makes no new run.
    shaping = versions.filter(pl.col("file") != SETTINGS)["file", "sha256", "arrival"]
    deadlines = [each.deadline for each in panel.rounds.values()]  # they depend on the time zone
    story = json.dumps([settings, set_aside, deadlines], default=str)
    differences = _differences(hashes, draft.base)
    documents = {name: hashes.pop(name) for name in DOCUMENTS if name in hashes}
    return Record(
        id=run_id(draft.time),
        time=draft.time,
        previous=draft.base.id if draft.base else None,
        version=release(),
        code=code_digest(),
        fingerprint=digest(code_digest(), story, shaping.hash_rows().to_numpy().tobytes()),
        settings=settings,
        rejected=set_aside,
        documents=documents,
        inputs=hashes,
    ).model_copy(update=differences)


def _differences(now: Mapping[str, str], base: Run | None) -> dict[str, list[str]]:
    then = base.record.inputs | base.record.documents if base else {}
    if base and base.record.format == 1 and SETTINGS in now:  # which kept no hash of it
        then[SETTINGS] = now[SETTINGS]
    differing = [file for file, sha256 in now.items() if then.get(file) != sha256]
    return {
        "added": [file for file in differing if file not in then],
        "changed": [file for file in differing if file in then],
        "removed": sorted(then.keys() - now.keys()),
    }


def _present(draft: Draft) -> Inputs:
    workspace, store = draft.workspace, draft.workspace.store
    stamps = input_stamps(workspace)
    _require_folders(workspace, draft.ledger)
    documents = {name: store.read(name) or b"" for name in DOCUMENTS if name in stamps}
    settings = parse_settings(documents.get(SETTINGS, b""))
    readings = Readings(store, settings)
    intake = take_in(workspace, stamps, documents, draft.ledger, readings, draft.time)
    return Inputs(settings, documents, intake.ledger, readings, intake)


def _past(draft: Draft) -> Inputs:
    store, ledger = draft.workspace.store, draft.ledger
    if ledger.rows.is_empty():
        first = Ledger.load(store).rows["since"].min()
        start = f"the first run was at {first!s}" if first else "there has been no run yet"
        time = draft.time.astimezone().isoformat(" ", "seconds")
        raise InputError(f"nothing counted at {time}; {start}")
    hashes = ledger.current.filter(pl.col("file").is_in(DOCUMENTS))["file", "sha256"]
    documents = {name: original(store, name, sha256) for name, sha256 in hashes.iter_rows()}
    settings = parse_settings(documents.get(SETTINGS, b""))
    return Inputs(settings, documents, ledger, Readings(store, settings), None)


def _has_files(ledger: Ledger, folder: str) -> bool:
    return ledger.current["file"].str.starts_with(folder).any()


def _require_folders(workspace: Workspace, ledger: Ledger) -> None:
    require_inbox(workspace)
    if workspace.local and not workspace.truth.is_dir() and _has_files(ledger, TRUTH):
        cure = "restore it, or create it empty to withdraw every truth"
        raise InputError(f"this folder is missing; {cure}", str(workspace.truth))


def _nothing_usable(workspace: Workspace, set_aside: list[SetAside]) -> NothingUsableError:
    sequel = " The earlier results stay as they were." if latest_run(workspace) else ""
    if not set_aside:
        cure = "Put one file for each expert there, such as a CSV with the columns item and rank"
        return NothingUsableError(f"{workspace.inbox} is empty. {cure}, and run again.{sequel}")
    lines = [f"no file in {workspace.inbox} can be used.{sequel}", *set_aside[:_FAULTS_QUOTED]]
    if len(set_aside) > _FAULTS_QUOTED:
        lines.append(f"and {len(set_aside) - _FAULTS_QUOTED} more")
    error = NothingUsableError("\n  ".join(map(str, lines)))
    error.set_aside = tuple(set_aside)
    return error
