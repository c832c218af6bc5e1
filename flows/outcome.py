"""What a run of the pipeline tells its operator: its name, warnings, events and final state."""

from dataclasses import dataclass, field
from typing import Any

import polars as pl
from prefect import get_run_logger
from prefect.client.schemas.objects import State
from prefect.states import Completed

from rankwalk.flows.tracking import name_run
from rankwalk.readers import counted
from rankwalk.tasks import alerts, artifacts
from rankwalk.workspace.features import FeatureState
from rankwalk.workspace.ingesting import NothingUsableError
from rankwalk.workspace.paths import Workspace
from rankwalk.workspace.runs import Run, SetAside

# The names of completed runs that need a look, the gravest first.
STATES = TOPICS_FAILED, FILES_REJECTED, DRIFTED = "TopicsFailed", "FilesRejected", "Drifted"
_NAMED_FILES = 3
# The last failure in each workspace, so that trying again and again sends one alert.
_last_failure: dict[str, str] = {}


@dataclass
class Outcome:
    """Collects what the steps found. A fault gets a warning in every run, and one alert."""

    workspace: Workspace
    as_of: str | None
    run: Run | None = None
    is_new: bool = False
    _name: list[str] = field(default_factory=list)
    _problems: dict[str, list[str]] = field(default_factory=dict)
    _alert: list[str] = field(default_factory=list)

    def note_consensus(self, run: Run) -> None:
        self.run = run
        is_news = self.is_new and not run.is_replay
        if is_news:
            alerts.emit(self.workspace, alerts.PUBLISHED, run=run.id)
            self._note_changes(artifacts.changed_files(run))
        known = run.before.record if is_news and run.before else None
        known_files = set(known.rejected if known else ())
        for file in run.record.rejected:
            self._note_file(file, is_news and file not in known_files)
        for topic, reason in run.record.failed_topics.items():
            self._note(TOPICS_FAILED, line := f"topic {topic} has no consensus: {reason}")
            if is_news and not (known and known.failed_topics.get(topic) == reason):
                self._announce(line, alerts.TOPIC_FAILED, topic=topic, reason=reason)
        artifacts.show_run(self.workspace, run, self.is_new)

    def note_features(self, state: FeatureState) -> None:
        if state.done:
            self._name.append(f"ranked {counted(len(state.done), 'feature file')}")
        for file, reason in state.failed.iter_rows():
            fault = SetAside(file=f"features/incoming/{file}", status="rejected", reason=reason)
            self._note_file(fault, file in state.done)
        drifted = state.drift.filter("drifted", pl.col("file").is_in(list(state.done)))
        for file, columns in drifted.group_by("file").agg("column").sort("file").iter_rows():
            line = f"features/incoming/{file} has drifted in {', '.join(columns)}"
            self._note(DRIFTED, line)
            self._announce(line, alerts.DRIFTED, file=file, columns=columns)
        artifacts.show_features(state)

    def note_failure(self, error: Exception) -> None:
        if isinstance(error, NothingUsableError):
            for file in error.set_aside:
                self._note_file(file, is_new=True)
            rows = pl.DataFrame([file.model_dump() for file in error.set_aside])
            table = artifacts.rejected_table(rows) if error.set_aside else rows
            artifacts.show_tables(self.workspace, {"rejected": table})
        reason = str(error)[:10_000]  # an event has a limit on its size
        self._name.append(f"failed: {reason.splitlines()[0][:80] if reason else repr(error)}")
        self._announce(f"The run failed: {reason}", alerts.FAILED, reason=reason)
        if _last_failure.get(self.workspace.slug) == reason:
            self._alert.clear()
        _last_failure[self.workspace.slug] = reason
        self.tell()

    def tell(self) -> None:
        """Name the run, and send an alert on what is new since the last call."""
        alerts.send_alert(self.workspace, self._alert)
        self._alert.clear()
        name = [f"as of {self.as_of}"] * bool(self.as_of) + self._name
        name_run("; ".join(name) or "nothing new")

    def final_state(self) -> State[Run | None]:
        _last_failure.pop(self.workspace.slug, None)
        for name in STATES:
            if lines := self._problems.get(name):
                more = f" (and {len(lines) - 1:,} more)" * (len(lines) > 1)
                return Completed(name=name, message=lines[0] + more, data=self.run)
        return Completed(data=self.run)

    def _note_changes(self, changes: pl.DataFrame) -> None:
        for line in alerts.first_lines([" ".join(row) for row in changes.iter_rows()]):
            get_run_logger().info("%s", line)
        named = changes.head(_NAMED_FILES).with_columns(pl.col("file").str.strip_prefix("inbox/"))
        groups = named.group_by("change", maintain_order=True).agg(pl.col("file").str.join(", "))
        more = f" and {changes.height - named.height:,} more" * (changes.height > named.height)
        files = "; ".join(f"{change} {files}" for change, files in groups.iter_rows())
        self._name.append(files + more if files else "same files, solved anew")

    def _note_file(self, file: SetAside, is_new: bool) -> None:
        if file.status == "rejected":
            self._note(FILES_REJECTED, str(file))
            if is_new:
                self._announce(str(file), alerts.REJECTED, **file.model_dump())
        elif is_new and file.status != "superseded":
            self._note("", str(file))

    def _note(self, state: str, line: str) -> None:
        (lines := self._problems.setdefault(state, [])).append(line)
        if len(lines) <= alerts.MOST_LINES:
            get_run_logger().warning("%s", line, extra={"problem": True})

    def _announce(self, line: str, event: str, **payload: Any) -> None:
        alerts.emit(self.workspace, event, **payload)
        self._alert.append(line)
