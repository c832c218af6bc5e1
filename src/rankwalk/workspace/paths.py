"""A workspace: where its files lie, and what a program can ask of it."""

import hashlib
import os
import re
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path
from typing import TYPE_CHECKING
from uuid import uuid4

from rankwalk.errors import InputError
from rankwalk.io import Location, Url, locate
from rankwalk.workspace.store import Store

if TYPE_CHECKING:
    from rankwalk.workspace.runs import Run

INBOX, TRUTH, SETTINGS = "inbox/", "truth/", "rankwalk.toml"
TRAIN, INCOMING = "features/train/", "features/incoming/"
FAILURE = "store/failure.txt"
_ID = "store/identity/id"


@dataclass(frozen=True, init=False)
class Workspace:
    """A folder or a bucket's prefix whose `inbox/` holds rankings and `results/` their consensus.

    Args:
        root: A path, or a URL such as `s3://lake/panel`.

    Example:
        >>> workspace = Workspace.create("picks")
        >>> workspace.submit("data/example/inbox/2026-W01/ada.csv", topic="W01").name
        'ada.csv'
        >>> workspace.update().record.added
        ['inbox/W01/ada.csv', 'rankwalk.toml']
    """

    root: Location

    def __init__(self, root: str | os.PathLike[str] | Url) -> None:
        place = locate(root)
        place = place.expanduser().resolve() if isinstance(place, Path) else place
        object.__setattr__(self, "root", place)

    @classmethod
    def at(cls, root: "str | os.PathLike[str] | Url | Workspace") -> "Workspace":
        """The workspace in a place that already holds one."""
        workspace = root if isinstance(root, Workspace) else cls(root)
        parts = (SETTINGS, "inbox", "store", "features")
        if not any((workspace.root / part).exists() for part in parts):
            cure = f"make one with `rankwalk init {root}`"
            raise InputError(f"this is no workspace; {cure}", str(root))
        return workspace

    def __str__(self) -> str:
        return str(self.root)

    # The methods import when called, as those modules import this one.
    @staticmethod
    def create(root: str | Location) -> "Workspace":
        """Make a workspace, as `rankwalk init` does. What is already there is kept."""
        from rankwalk.workspace.creating import create

        return create(root)

    def update(self, as_of: datetime | str | None = None) -> "Run | None":
        """Publish the consensus of the files now in the inbox, and rank new feature files.

        Args:
            as_of: A past time or a run's id, to reproduce under `results/as-of` instead.

        Returns:
            The run, or None for a workspace that has features alone.
        """
        from rankwalk.workspace.updating import update_all

        return update_all(self.at(self), as_of)

    def latest(self) -> "Run | None":
        """The published run, or None before the first."""
        from rankwalk.workspace.runs import latest_run

        return latest_run(self)

    def submit(
        self, file: str | Location, topic: str | None = None, expert: str | None = None
    ) -> Location:
        """Check a file as a run would, place it in the inbox, and give its place.

        Args:
            file: Its path or URL.
            topic: The inbox's subfolder to put it in.
            expert: The name to give the file, and so its list.
        """
        from rankwalk.workspace.submitting import submit

        return submit(self.at(self), file, topic, expert)[0]

    def run(self, name: str) -> "Run":
        """The published run that has this `id`."""
        from rankwalk.workspace.runs import named_run

        return named_run(self, name)

    def history(self) -> Iterator["Run"]:
        """The published runs, newest first."""
        run = self.latest()
        while run:
            yield run
            run = run.before

    @property
    def store(self) -> Store:
        return Store(self.root)

    @property
    def name(self) -> str:
        return self.root.name

    @property
    def local(self) -> Path | None:
        """The folder, or None for a workspace in a bucket."""
        return self.root if isinstance(self.root, Path) else None

    @property
    def slug(self) -> str:
        """A name that tells this workspace from others on the same Prefect server."""
        words = re.findall("[a-z0-9]+", self.name.lower())
        return "-".join([*words, hashlib.sha256(os.fsencode(str(self))).hexdigest()[:6]])

    @property
    def id(self) -> str:
        """A random name that stays with the workspace when it is moved."""
        if not (found := self.store.read(_ID)):
            with self.store.lease("identity"):
                found = self.store.read(_ID) or uuid4().hex.encode()
                self.store.write(_ID, found)
        return found.decode()

    @property
    def settings_file(self) -> Location:
        return self.root / SETTINGS

    @property
    def inbox(self) -> Location:
        return self.root / "inbox"

    @property
    def truth(self) -> Location:
        return self.root / "truth"

    @property
    def features(self) -> Location:
        return self.root / "features"

    @property
    def training_features(self) -> Location:
        return self.features / "train"

    @property
    def incoming_features(self) -> Location:
        return self.features / "incoming"

    @property
    def prefect_home(self) -> Location:
        return self.root / "store" / "prefect"

    @property
    def results(self) -> Location:
        return self.root / "results"

    @property
    def runs(self) -> Location:
        return self.results / "runs"

    @property
    def replays(self) -> Location:
        return self.results / "as-of"

    @property
    def ranked_features(self) -> Location:
        return self.results / "features"
