"""Keep the current rank table in step with features/train."""

from collections.abc import Callable, Mapping
from datetime import UTC, datetime

from rankwalk import io
from rankwalk.errors import InputError
from rankwalk.table_files import fit_files
from rankwalk.tables import DamagedTableError, Recipe, TableFile
from rankwalk.workspace.features import inputs, records
from rankwalk.workspace.features.records import TableVersion, Training
from rankwalk.workspace.features.settings import FeatureSettings
from rankwalk.workspace.paths import TRAIN, Workspace
from rankwalk.workspace.settling import UNFINISHED

Fitter = Callable[[Mapping[str, io.Location], Recipe, io.Location], None]


def fit_table(files: Mapping[str, io.Location], recipe: Recipe, target: io.Location) -> None:
    """Fit on the files, which are given by the names that messages call them."""
    fit_files(files, target, recipe)


def train(
    workspace: Workspace, settings: FeatureSettings, settle: float | None, fit: Fitter
) -> Training:
    """Make sure that the store has the table of today's training files, and say which it is.

    All the files count or none: a table of some of them would shift every rank unnoticed. So
    after a fault, or with no files, the table stays the one that was in use. A walk through
    time has no stored table, and its `table` only names the training data and the settings.
    """
    io.remove_drafts(workspace.root / records.TABLES, "**/*")
    before, entries = Training.load(workspace), inputs.list_features(workspace, TRAIN)
    kept = before.table if before.table and _is_stored(workspace, before.table) else None
    kept = None if settings.walk else kept
    stamps = {file: source.stamp for file, source in before.sources.items()}
    fresh = {file: entry for file, entry in entries.items() if stamps.get(file) != entry.stamp}
    if not (entries or settings.walk) or inputs.unfinished(workspace, fresh, settle):
        waiting = f"{TRAIN}: a file is still being written" if entries else None
        return Training(table=kept, fault=waiting)
    sources = {}
    try:
        sources = {
            file: inputs.identify(workspace, entry, before.sources.get(file))
            for file, entry in entries.items()
        }
        table = inputs.table_id(settings, sources)
        if not settings.walk and table != kept and not _is_stored(workspace, table):
            _fit(workspace, entries, settings.recipe, table, fit)
            hashes = {file: source.sha256 for file, source in sources.items()}
            TableVersion(id=table, time=datetime.now(UTC), files=hashes).save(workspace)
    except (InputError, PermissionError) as error:
        return Training(table=kept, sources=sources, fault=str(error))
    return Training(table=table, sources=sources)


def _is_stored(workspace: Workspace, table: str) -> bool:
    """The version's record is written last, and so vouches for the table."""
    place = records.table_file(workspace, table)
    if not (TableVersion.load(workspace, table) and place.is_file()):
        return False
    try:
        TableFile(place)
    except DamagedTableError:
        return False
    return True


def _fit(
    workspace: Workspace,
    entries: Mapping[str, inputs.Entry],
    recipe: Recipe,
    table: str,
    fit: Fitter,
) -> None:
    target = records.table_file(workspace, table)
    io.make_folder(target.parent)
    fit({TRAIN + file: workspace.root / each.key for file, each in entries.items()}, recipe, target)
    for file, entry in entries.items():
        if inputs.has_changed(workspace, entry):
            io.remove(target)
            raise InputError(UNFINISHED, TRAIN + file)
