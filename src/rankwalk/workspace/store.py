"""The files of a workspace, in a folder or a bucket, and the lease that admits one writer."""

import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from uuid import uuid4

from filelock import FileLock, Timeout

from rankwalk import io
from rankwalk.errors import RankwalkError

# A holder renews its lease five times in this span, so that it outlasts a few failed requests.
LEASE_SECONDS = 15.0
_RENEWALS, _POLL_SECONDS = 5, 0.2


class BusyError(RankwalkError):
    """Another process holds the lease."""


@dataclass(frozen=True)
class Store:
    """A key is a path within the workspace, such as `inbox/W01/ada.csv`."""

    root: io.Location

    def read(self, key: str) -> bytes | None:
        with suppress(FileNotFoundError, NotADirectoryError):
            return io.read(self.root, key)
        return None

    def write(self, key: str, content: bytes, private: bool = False) -> None:
        """Whole or not at all, and durable on return."""
        io.write(self.root / key, content, private)

    def list(self, folder: str, skip: Callable[[str], bool] = io.is_hidden) -> dict[str, io.Stamp]:
        """The keys at any depth under a folder."""
        folder = folder.rstrip("/")
        found = io.list_files(self.root / folder, skip)
        return {f"{folder}/{name}": stamp for name, stamp in found.items()}

    def remove(self, key: str) -> None:
        io.remove(self.root / key)

    @contextmanager
    def lease(self, job: str, wait: bool = True) -> Iterator[Callable[[], None]]:
        """Admit one holder to a job, among threads, processes and machines.

        Gives a function to call before a decisive write; it raises if the lease was lost. A killed
        holder frees the lease at once in a folder, and after `LEASE_SECONDS` in a bucket.
        """
        place = self.root / "store" / "locks" / job
        with _file_lock(place, wait) if isinstance(place, Path) else _Lease(place, wait) as confirm:
            yield confirm


@contextmanager
def _file_lock(path: Path, wait: bool) -> Iterator[Callable[[], None]]:
    try:
        held = FileLock(path).acquire(blocking=wait)
    except Timeout:
        raise BusyError(f"another process holds {path}") from None
    with held:
        yield lambda: None


class _Lease:
    """An object that changes hands by conditional writes, and that its holder keeps rewriting.

    A rival takes over once it has seen no rewrite for the holder's span, so no two clocks need
    to agree.
    """

    def __init__(self, url: io.Url, wait: bool) -> None:
        self.url, self.wait = url, wait
        self.version: str | None = None
        self.writing, self.released = threading.Lock(), threading.Event()
        self.renewer = threading.Thread(target=self._keep_renewing, daemon=True)

    def __enter__(self) -> Callable[[], None]:
        while True:
            self._await_turn()
            with suppress(FileExistsError):  # a rival was quicker
                self._write(LEASE_SECONDS)
                break
        self.renewer.start()
        return self._renew

    def __exit__(self, *_: object) -> None:
        self.released.set()
        self.renewer.join()
        with suppress(OSError):  # then it runs out, or is already another's
            self._write(0)

    def _await_turn(self) -> None:
        self.version, seconds = self._read()
        unchanged_since = time.monotonic()
        while time.monotonic() - unchanged_since < seconds:
            time.sleep(_POLL_SECONDS)
            version, seconds = self._read()
            if version != self.version:
                if seconds and not self.wait:
                    raise BusyError(f"another process holds {self.url}")
                self.version, unchanged_since = version, time.monotonic()

    def _read(self) -> tuple[str | None, float]:
        with suppress(FileNotFoundError), self.url.client() as client:
            found = client.get(self.url.key)
            version, words = found.meta["e_tag"], bytes(found.bytes()).split()
            return version, float(words[0]) if words else 0  # a folder's lock, if copied, is empty
        return None, 0

    def _write(self, seconds: float) -> None:
        content = f"{seconds} {uuid4()}".encode()  # so that each write has its own ETag
        with self.writing, self.url.client() as client:
            mode = {"e_tag": self.version} if self.version else "create"
            self.version = client.put(self.url.key, content, mode=mode)["e_tag"]

    def _renew(self) -> None:
        try:
            self._write(LEASE_SECONDS)
        except FileExistsError:
            raise BusyError(f"another process took over {self.url}; run again") from None

    def _keep_renewing(self) -> None:
        while not self.released.wait(LEASE_SECONDS / _RENEWALS):
            with suppress(OSError, BusyError):  # the holder hears of it before it writes
                self._renew()
