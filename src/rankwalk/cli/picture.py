"""A workspace's state on the terminal."""

from rankwalk.cli.output import printable, show
from rankwalk.errors import InputError
from rankwalk.readers import DEFAULT_TOPIC
from rankwalk.workspace import panel
from rankwalk.workspace.features import feature_state
from rankwalk.workspace.listing import require_inbox, unseen_changes
from rankwalk.workspace.overview import overview
from rankwalk.workspace.panel.documents import key
from rankwalk.workspace.panel.inbox import expected
from rankwalk.workspace.paths import FAILURE, Workspace
from rankwalk.workspace.runs import Run, latest_run, published_run
from rankwalk.workspace.settings import load_settings

_TOPICS, _TOP, _EXPERTS, _LINES, _ALL = 2, 15, 40, 10, 10**9


def show_status(workspace: Workspace, topic: str | None) -> None:
    try:
        run, features = latest_run(workspace), feature_lines(workspace)
        rounds, is_round = round_lines(workspace, topic)
        if run and (not (topic and is_round) or topic in run.table("topics")["topic"]):
            show_run(run, topic, with_experts=True)
        elif not (features or is_round):
            published_run(workspace)
        for line in rounds:
            print(printable(line))
        some_lines(features, "results/features.csv")
    finally:
        show_pending(workspace)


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


def round_lines(workspace: Workspace, topic: str | None) -> tuple[list[str], bool]:
    """Who has answered one topic or the last few, and whether a roster or a round awaits that."""
    try:
        state = panel.load_panel(workspace)
        every = panel.topics(workspace) or [DEFAULT_TOPIC]
        unclosed = [name for name, each in state.rounds.items() if not each.is_frozen]
        shown = [topic] if topic else dict.fromkeys([*every[-_TOPICS:], *unclosed[-_TOPICS:]])
        is_known = not topic or key(topic) in map(key, every)
        lines = [line for each in shown for line in attendance_lines(workspace, each)]
        return lines, is_known and bool(state.experts or state.rounds)
    except InputError as error:  # a faulty roster must not hide the last consensus
        return [str(error)], False


def attendance_lines(workspace: Workspace, topic: str) -> list[str]:
    """Nothing for a plain topic on which nobody is expected."""
    state = panel.load_panel(workspace)
    if (this := state.round(topic)).topic not in state.rounds and not expected(
        workspace, state, topic
    ):
        return []
    attendance = panel.attendance(workspace, topic)
    submitted = len(attendance.filter(status="submitted"))
    lines = [f"{this.topic} {this.state}. Submitted: {submitted:,} of {len(attendance):,}."]
    for status in ("late", "missing"):
        if experts := attendance.filter(status=status)["expert"].to_list():
            lines.append(f"  {status.capitalize()}: {', '.join(experts)}")
    if this.closed and this.is_frozen:
        lines.append(f"  Frozen in {this.closed.folder}, with the checksum {this.closed.checksum}")
    return lines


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
