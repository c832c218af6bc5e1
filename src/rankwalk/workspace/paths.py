"""The one object that knows a workspace's paths."""

from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True)
class Workspace:
    root: Path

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
    def training_features(self) -> Path:
        return self.root / "features" / "train"

    @property
    def incoming_features(self) -> Path:
        return self.root / "features" / "incoming"

    @property
    def store(self) -> Path:
        return self.root / "store"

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
    def ranked_features(self) -> Path:
        return self.root / "results" / "features"
