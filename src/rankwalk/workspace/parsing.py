"""Turn versions of files into rows, and remember them so that no file is parsed twice."""

import json
import tempfile
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

import polars as pl

from rankwalk.errors import InputError
from rankwalk.readers import Reading, Source, read_files, read_truth
from rankwalk.workspace.ledger import Version
from rankwalk.workspace.listing import INBOX, TRUTH
from rankwalk.workspace.settings import Settings
from rankwalk.writers import replacing

Outcome = Reading | InputError
Parser = Callable[[Mapping[Version, bytes], Settings], list[Outcome]]
_INDEX_KEY = "rankwalk.index"


def parse_rankings(contents: Mapping[Version, bytes], settings: Settings) -> list[Outcome]:
    sources = [
        Source(
            Path(version.file),
            settings.reading_for(version.file.removeprefix(INBOX)),
            topic=version.topic,
            name=version.file,
            content=content,
        )
        for version, content in contents.items()
    ]
    return read_files(sources)


def parse_truths(contents: Mapping[Version, bytes], settings: Settings) -> list[Outcome]:
    def parse(version: Version, content: bytes) -> Outcome:
        with tempfile.TemporaryDirectory() as folder:  # the path within it may give the topic
            path = Path(folder, version.file.removeprefix(TRUTH))
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(content)
            try:
                return Reading(read_truth(Path(folder), settings.truth))
            except InputError as error:
                return error

    return [parse(version, content) for version, content in contents.items()]


@dataclass
class Parsed:
    """For each file, the rows and notes of its last good version and the fault of its last bad one.

    All of it is saved as one Parquet file, which is valid for one `key` and safe to delete.
    """

    parser: Parser
    settings: Settings
    key: str = ""
    rows: pl.DataFrame = field(default_factory=lambda: pl.DataFrame(schema={"file": pl.String}))
    good: dict[str, str] = field(default_factory=dict)
    notes: dict[str, list[str]] = field(default_factory=dict)
    faults: dict[str, tuple[str, str, str]] = field(default_factory=dict)
    bare: dict[str, bool] = field(default_factory=dict)
    is_saved: bool = True

    def load(self, path: Path) -> None:
        with suppress(FileNotFoundError, KeyError, pl.exceptions.PolarsError):
            content = path.read_bytes()
            key, *index = json.loads(pl.read_parquet_metadata(content)[_INDEX_KEY])
            if key == self.key:
                self.rows = pl.read_parquet(content)
                self.good, self.notes, self.faults, self.bare = index

    def save(self, path: Path) -> None:
        if not self.is_saved:
            index = json.dumps([self.key, self.good, self.notes, self.faults, self.bare])
            with replacing(path) as draft, draft.open("wb") as file:
                self.rows.write_parquet(file, compression="lz4", metadata={_INDEX_KEY: index})

    def knows(self, file: str, sha256: str) -> bool:
        return self.good.get(file) == sha256 or self.faults.get(file, [""])[0] == sha256

    def parse(self, contents: Mapping[Version, bytes]) -> None:
        if not contents:
            return
        tables = {}
        for version, outcome in zip(contents, self.parser(contents, self.settings), strict=True):
            if isinstance(outcome, InputError):
                self.refuse(version, outcome)
                continue
            tables[version.file] = outcome.table
            self.good[version.file] = version.sha256
            self.bare[version.file] = outcome.is_bare
            self.notes.pop(version.file, None)
            if outcome.notes:
                self.notes[version.file] = outcome.notes
        if tables:
            files = pl.Series("file", list(tables)).repeat_by(pl.Series(map(len, tables.values())))
            new = pl.concat(tables.values(), how="diagonal_relaxed", rechunk=True)
            new = new.with_columns(files.explode())
            self.rows = pl.concat([self._rows_without(list(tables)), new], how="diagonal_relaxed")
        self.is_saved = False

    def refuse(self, version: Version, error: InputError) -> None:
        self.faults[version.file] = (version.sha256, error.place or "", error.cause)
        self.is_saved = False

    def keep_only(self, files: Mapping[str, object]) -> None:
        if gone := [file for file in self.good if file not in files]:
            self.rows, self.is_saved = self._rows_without(gone), False
        for file in gone:
            del self.good[file], self.bare[file]
            self.notes.pop(file, None)

    def _rows_without(self, files: list[str]) -> pl.DataFrame:
        return self.rows.filter(~pl.col("file").is_in(files))
