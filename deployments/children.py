"""Child processes that never outlive their parent. Imports nothing heavy."""

import os
import signal
import subprocess
import sys
import threading
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import IO

GRACE_SECONDS = 8
# Importing Prefect and listing an inbox make very many objects and next to no garbage.
RARE_COLLECTIONS = 200_000


@dataclass
class Child:
    """A module of this package, run with everything that it starts as one process group."""

    module: str
    arguments: Sequence[str]
    environment: Mapping[str, str]
    descriptors: Sequence[int] = ()
    log: IO[bytes] | None = None

    def start(self) -> None:
        # -P keeps the working directory, where users have modules of their own, off the path.
        command = [sys.executable, "-P", "-m", f"{__package__}.{self.module}", *self.arguments]
        self.process = subprocess.Popen(
            command,
            env=self.environment,
            stdin=subprocess.PIPE,
            stdout=self.log,
            stderr=self.log,
            pass_fds=self.descriptors,
            start_new_session=True,
        )

    @property
    def alive(self) -> bool:
        return self.process.poll() is None

    def stop(self, grace: float = GRACE_SECONDS) -> None:
        """Ask the child to end, then end whatever is left of its group."""
        self.process.terminate()
        with suppress(subprocess.TimeoutExpired):
            self.process.wait(grace)
        with suppress(ProcessLookupError, PermissionError):
            os.killpg(self.process.pid, signal.SIGKILL)
        self.process.communicate()


def end_with_parent() -> None:
    """In a child: end when the parent does, even by SIGKILL, which closes our standard input."""

    def wait() -> None:
        os.read(sys.stdin.fileno(), 1)
        os.killpg(os.getpid(), signal.SIGKILL)

    threading.Thread(target=wait, daemon=True).start()
