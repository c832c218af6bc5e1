"""The private folder of `serve`: its server's database and password, and its lock."""

import os
import secrets
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from filelock import FileLock, Timeout

from rankwalk.errors import InputError, RankwalkError
from rankwalk.workspace.paths import Workspace

PASSWORD = "PREFECT_SERVER_API_AUTH_STRING"


class Login(NamedTuple):
    address: str
    password: str


def new_password() -> str:
    return f"admin:{secrets.token_urlsafe(24)}"


def user_folder(variable: str, default: str) -> Path:
    """rankwalk's part of one of the XDG base directories."""
    return Path(os.environ.get(variable) or default).expanduser() / "rankwalk"


@dataclass(frozen=True)
class Home:
    folder: Path

    @classmethod
    def of(cls, workspace: Workspace) -> "Home":
        """SQLite needs a disk, so a workspace in a bucket has its home on this machine."""
        if isinstance(workspace.prefect_home, Path):
            return cls(workspace.prefect_home)
        return cls(user_folder("XDG_STATE_HOME", "~/.local/state") / workspace.slug)

    @property
    def password_file(self) -> Path:
        return self.folder / "password"

    @property
    def address_file(self) -> Path:
        return self.folder / "address"

    @property
    def wake_file(self) -> Path:
        """The site touches it after a submission, so that a bucket is polled at once."""
        return self.folder / "wake"

    @property
    def _lock(self) -> FileLock:
        return FileLock(self.folder / "serve.lock")

    @contextmanager
    def occupied(self) -> Iterator[None]:
        """Admit one `serve`. Whoever can read or change the database can run code through it."""
        self.folder.mkdir(parents=True, exist_ok=True)
        self.folder.chmod(0o700)
        try:
            held = self._lock.acquire(timeout=1)  # `running_server` takes it for a moment
        except Timeout:
            raise RankwalkError("this workspace is being served already") from None
        with held:
            self.address_file.unlink(missing_ok=True)
            yield

    def password(self) -> str:
        """The environment's password, or else one that is generated once and kept."""
        if password := os.environ.get(PASSWORD):
            self.password_file.unlink(missing_ok=True)
            return _checked(password, PASSWORD)
        self.password_file.touch(0o600)
        self.password_file.chmod(0o600)
        if self.password_file.stat().st_mode & 0o077:
            cure = f"set {PASSWORD}=user:password"
            raise RankwalkError(f"the disk of {self.folder} cannot keep a file private; {cure}")
        if not self._kept_password():
            self.password_file.write_text(f"{new_password()}\n")
        return _checked(self._kept_password(), str(self.password_file))

    def running_server(self) -> Login | None:
        """The server of a `serve` that is running now, if this user has its password."""
        with suppress(OSError):
            password = os.environ.get(PASSWORD) or self._kept_password()
            login = Login(self.address_file.read_text(), password)
            try:  # without the lock, the address may now be another program's
                self._lock.acquire(blocking=False).lock.release()
            except Timeout:
                return login
        return None

    def _kept_password(self) -> str:
        return self.password_file.read_text("utf-8", "replace").strip()


def _checked(password: str, source: str) -> str:
    if not password.isascii():
        raise InputError("Prefect takes only ASCII characters in a password", source)
    return password
