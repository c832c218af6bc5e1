"""A workspace's state on the terminal."""

from rankwalk.cli.output import printable, show
from rankwalk.errors import InputError
from rankwalk.workspace.features import feature_state
from rankwalk.workspace.listing import require_inbox, unseen_changes
from rankwalk.workspace.overview import overview
from rankwalk.workspace.paths import FAILURE, Workspace
from rankwalk.workspace.runs import Run
from rankwalk.workspace.settings import load_settings

_TOPICS, _TOP, _EXPERTS, _LINES, _ALL = 2, 15, 40, 10, 10**9


def show_run(run: Run, topic: str | None = None, with_experts: bool = False) -> None:
    picture = overview(run, _TOPICS, _ALL if topic else _TOP, _ALL if topic else _EXPERTS, topic)
    print(picture.headline)
    for table in [picture.ranking, picture.experts][: 1 + with_experts]:
        show(table, rows=table.height)
    faults_first = sorted(run.record.rejected, key=lambda file: file.status == "superseded")
    some_lines([str(file) for file in faults_first], "rejected.csv")
    some_lines([f"note: {note}" for note in run.notes], "run.json and topics.parquet")


def feature_lines(workspace: Workspace) -> list[str]:
    try:
        return feature_state(workspace, load_settings(workspace).features).lines()
    except InputError as error:  # faulty settings must not hide the last consensus
        return [str(error)]


def show_pending(workspace: Workspace) -> None:
    """What the latest consensus does not reflect."""
    if failure := workspace.store.read(FAILURE):
        print(printable(f"The last run failed at {failure.decode(errors='replace')}"))
    require_inbox(workspace)
    if changed := sorted(unseen_changes(workspace)):
        more = ", ..." if len(changed) > _LINES else ""
        files = ", ".join(changed[:_LINES]) + more
        print(printable(f"Changed since the last run ({len(changed):,}): {files}"))


def some_lines(lines: list[str], home: str) -> None:
    for line in lines[:_LINES]:
        print(printable(line))
    if len(lines) > _LINES:
        print(f"and {len(lines) - _LINES:,} more in {home}")
