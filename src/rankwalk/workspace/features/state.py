"""How a workspace's features stand, for `rankwalk status`, the Prefect UI and the report."""

from dataclasses import dataclass, field

import polars as pl

from rankwalk import io
from rankwalk.tables import DRIFT_SCHEMA, RankTable, TableFile
from rankwalk.workspace.features import inputs
from rankwalk.workspace.features.records import (
    FeatureFile,
    TableVersion,
    Training,
    table_file,
)
from rankwalk.workspace.features.settings import FeatureSettings
from rankwalk.workspace.paths import INCOMING, TRAIN, Workspace

_FILES_SCHEMA = pl.Schema(
    {
        **dict.fromkeys(["file", "status", "reason", "result", "table", "output"], pl.String()),
        "rows": pl.Int64(),
        "time": pl.Datetime("us", "UTC"),
    }
)


@dataclass(frozen=True)
class FeatureState:
    """`fault` says why `table` is not that of the present training files, if a fit failed."""

    workspace: Workspace
    settings: FeatureSettings
    table: TableVersion | None
    versions: list[TableVersion]
    fault: str | None
    is_due: bool  # the training files or the settings have changed since the last run
    records: list[FeatureFile]
    done: list[str] = field(default_factory=list)  # the files that this run worked on

    @property
    def table_file(self) -> io.Location | None:
        return table_file(self.workspace, self.table.id) if self.table else None

    def load_table(self) -> RankTable | None:
        return RankTable.load(self.table_file) if self.table_file else None

    @property
    def files(self) -> pl.DataFrame:
        """Each incoming file: ranked, failed or waiting; why; and which table made which result."""
        rows = [record.model_dump(include=set(_FILES_SCHEMA)) for record in self.records]
        result = pl.when(status="ranked").then("result").alias("result")
        return pl.DataFrame(rows, _FILES_SCHEMA).with_columns(result)

    @property
    def failed(self) -> pl.DataFrame:
        return self.files.filter(status="failed").select("file", "reason")

    @property
    def drift(self) -> pl.DataFrame:
        """A row for each ranked file and column. `drifted` allows for the noise of a small file."""
        rows = [{"file": r.file, **row.model_dump()} for r in self.records for row in r.drift]
        noise = 1.63 / pl.col("values").sqrt()  # Kolmogorov-Smirnov's critical value at 1%
        drifted = pl.col("distance") > pl.max_horizontal(noise, self.settings.drift_limit)
        table = pl.DataFrame(rows, {"file": pl.String(), **DRIFT_SCHEMA})
        return table.with_columns(drifted=drifted.fill_null(False))

    def curves(
        self, points: int = 200, groups: int = 12, columns: int | None = None
    ) -> dict[str, pl.DataFrame]:
        """For drawing: about `points` knots of each of a column's first `groups` groups."""
        if not self.table_file:
            return {}
        table = TableFile(self.table_file)
        return {name: table.outline(name, points, groups) for name in list(table.knots)[:columns]}

    def lines(self) -> list[str]:
        """A few sentences on all of it; none in a workspace without features."""
        lines = []
        counts = dict(self.files["status"].value_counts().sort("status").iter_rows())
        files = ", ".join(f"{count:,} {status}" for status, count in counts.items()) or "none"
        if self.table:
            time = self.table.time.astimezone().isoformat(" ", "seconds")
            lines.append(f"Rank table {self.table.id}, fitted {time}. Files: {files}.")
        elif self.settings.walk:
            lines.append(f"Features are ranked by period of {self.settings.time}. Files: {files}.")
        if self.fault:
            lines.append(f"No new rank table: {self.fault}")
        if self.is_due:
            lines.append("The training files or settings have changed; the next run takes them up.")
        lines += [f"{r.file} is {r.status}: {r.reason}" for r in self.records if r.reason]
        for (file,), rows in self.drift.filter("drifted").group_by("file", maintain_order=True):
            lines.append(
                f"{file} has drifted from the training data in {', '.join(rows['column'])}"
            )
        return lines


def feature_state(workspace: Workspace, settings: FeatureSettings) -> FeatureState:
    """Read from the records and the files' stamps alone, without the lock.

    A file that changed since it was ranked, or whose result no longer holds, is waiting.
    """
    training, versions = Training.load(workspace), TableVersion.load_all(workspace)
    known, results = FeatureFile.load_all(workspace), inputs.result_stamps(workspace)
    entries, records = inputs.list_features(workspace, INCOMING), []
    tables = inputs.tables_for(entries, training.table, settings)
    for file, entry in entries.items():
        record = known.get(file) or FeatureFile(file=file, result=file)
        is_same = record.source is not None and record.source.stamp == entry.stamp
        holds = is_same and inputs.still_holds(record, tables[file], settings.output, results)
        is_retried = (
            record.status != "ranked" and not record.release and (is_same or not record.source)
        )
        records.append(record if holds or is_retried else FeatureFile(file=file, result=file))
    table = next((version for version in versions if version.id == training.table), None)
    is_due = _is_due(workspace, settings, training)
    return FeatureState(workspace, settings, table, versions, training.fault, is_due, records)


def _is_due(workspace: Workspace, settings: FeatureSettings, training: Training) -> bool:
    entries = inputs.list_features(workspace, TRAIN)
    stamps = {file: source.stamp for file, source in training.sources.items()}
    if stamps != {file: entry.stamp for file, entry in entries.items()}:
        return True
    is_fitted = training.table == inputs.table_id(settings, training.sources)
    return bool(entries) and not is_fitted and not training.fault
