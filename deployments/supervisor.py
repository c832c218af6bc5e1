"""`rankwalk serve`: keep a server, a watcher and a runner alive, and end them together."""

import os
import signal
import threading
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager

import httpx
from filelock import Timeout

from rankwalk.deployments.children import Child
from rankwalk.deployments.console import QUIET, say
from rankwalk.deployments.hosting import NO_TELEMETRY, listening, own_server
from rankwalk.errors import RankwalkError
from rankwalk.workspace.locks import lock
from rankwalk.workspace.paths import Workspace

LONGEST_PAUSE, STEADY_SECONDS = 30.0, 60.0


def serve(workspace: Workspace, host: str, port: int) -> None:
    """Return once told to stop, with nothing left running."""
    stop = threading.Event()
    for ending in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
        signal.signal(ending, lambda *_: stop.set())
    with ExitStack() as stack:
        stack.enter_context(_alone(workspace))
        parts = []
        if api := os.environ.get("PREFECT_API_URL"):
            environment = os.environ | NO_TELEMETRY
            address = os.environ.get("PREFECT_UI_URL", api.rstrip("/").removesuffix("/api"))
        else:
            server = own_server(workspace.prefect_home, stack.enter_context(listening(host, port)))
            environment, address = server.environment, server.address
            parts.append(stack.enter_context(_running(server.child)))
            _await_server(server.child, address, stop)
        for module in () if stop.is_set() else ("watcher", "runner"):
            child = Child(module, [str(workspace.root)], QUIET | environment)
            parts.append(stack.enter_context(_running(child)))
        if not stop.is_set():
            print(f"Watching {workspace.inbox}. The Prefect UI is at {address}", flush=True)
        _keep_alive(parts, stop)


@contextmanager
def _alone(workspace: Workspace) -> Iterator[None]:
    try:
        held = lock(workspace, "serve").acquire(blocking=False)
    except Timeout:
        raise RankwalkError(f"{workspace.root} is being served already") from None
    with held:
        yield


@contextmanager
def _running(child: Child) -> Iterator[Child]:
    child.start()
    try:
        yield child
    finally:
        child.stop()


def _await_server(child: Child, address: str, stop: threading.Event) -> None:
    while not stop.is_set():
        if not child.alive:
            raise RankwalkError("the Prefect server did not start; its own words are above")
        try:
            httpx.get(f"{address}/api/health", timeout=1, trust_env=False)
        except httpx.TransportError:
            stop.wait(0.1)
        else:
            return


def _keep_alive(parts: list[Child], stop: threading.Event) -> None:
    """Restart what dies, with longer and longer pauses if it keeps dying."""
    pauses = {part.module: 0.0 for part in parts}
    started = dict.fromkeys(pauses, time.monotonic())
    while not stop.wait(0.2):
        for part in parts:
            name, now = part.module, time.monotonic()
            if part.alive or now < started[name] + pauses[name]:
                continue
            say(f"rankwalk: the {name} ended; starting it again")
            steady = now > started[name] + STEADY_SECONDS
            pauses[name] = 0 if steady else min(2 * pauses[name] + 2, LONGEST_PAUSE)
            part.stop()
            part.start()
            started[name] = now
