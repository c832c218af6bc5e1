"""The one object that knows a workspace's paths."""

import hashlib
import re
from dataclasses import dataclass
from pathlib import Path

from rankwalk.errors import InputError


@dataclass(frozen=True)
class Workspace:
    root: Path

    @classmethod
    def at(cls, folder: str | Path) -> "Workspace":
        """The workspace in an existing folder."""
        workspace = cls(Path(folder).expanduser().resolve())
        parts = (workspace.settings_file, workspace.inbox, workspace.store, workspace.features)
        if not any(part.exists() for part in parts):
            cure = f"make one with `rankwalk init {folder}`"
            raise InputError(f"this is no workspace; {cure}", str(folder))
        return workspace

    @property
    def slug(self) -> str:
        """A name that tells this workspace from others on the same Prefect server."""
        words = re.findall("[a-z0-9]+", self.root.name.lower())
        return "-".join([*words, hashlib.sha256(bytes(self.root)).hexdigest()[:6]])

    @property
    def settings_file(self) -> Path:
        return self.root / "rankwalk.toml"

    @property
    def inbox(self) -> Path:
        return self.root / "inbox"

    @property
    def truth(self) -> Path:
        return self.root / "truth"

    @property
    def features(self) -> Path:
        return self.root / "features"

    @property
    def training_features(self) -> Path:
        return self.features / "train"

    @property
    def incoming_features(self) -> Path:
        return self.features / "incoming"

    @property
    def store(self) -> Path:
        return self.root / "store"

    @property
    def originals(self) -> Path:
        return self.store / "files"

    @property
    def ledger_file(self) -> Path:
        return self.store / "ledger.parquet"

    @property
    def failure_file(self) -> Path:
        return self.store / "failure.txt"

    @property
    def cache(self) -> Path:
        return self.store / "cache"

    @property
    def stamps_file(self) -> Path:
        return self.cache / "stamps.json"

    @property
    def prefect_home(self) -> Path:
        return self.store / "prefect"

    @property
    def rank_tables(self) -> Path:
        return self.store / "tables"

    @property
    def latest(self) -> Path:
        return self.root / "results" / "latest"

    @property
    def runs(self) -> Path:
        return self.root / "results" / "runs"

    @property
    def replays(self) -> Path:
        return self.root / "results" / "as-of"

    @property
    def ranked_features(self) -> Path:
        return self.root / "results" / "features"
