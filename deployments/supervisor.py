"""`rankwalk serve`: keep a server, a watcher, a runner and the site alive; end them together."""

import os
import signal
import socket
import threading
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass

import httpx

from rankwalk.deployments.children import Child
from rankwalk.deployments.console import QUIET, say
from rankwalk.deployments.home import Home
from rankwalk.deployments.hosting import (
    NO_TELEMETRY,
    address_of,
    listen,
    own_server,
    without_prefect,
)
from rankwalk.errors import RankwalkError
from rankwalk.workspace import site_address
from rankwalk.workspace.paths import Workspace

LONGEST_PAUSE, STEADY_SECONDS = 30.0, 60.0
SITE_PORT_OFFSET = 100


@dataclass(frozen=True)
class Addresses:
    """Where the Prefect server and the site listen, and where experts find the site."""

    host: str
    port: int
    site_host: str
    site_port: int | None
    site_url: str | None


def serve(workspace: Workspace, addresses: Addresses, poll_seconds: float) -> None:
    """Return once told to stop, with nothing left running."""
    stop, home = _stop_on_signals(), Home.of(workspace)
    with ExitStack() as stack:
        stack.enter_context(home.occupied())
        servers, lines = [], []
        if api := os.environ.get("PREFECT_API_URL"):
            environment = os.environ | NO_TELEMETRY
            address = os.environ.get("PREFECT_UI_URL", api.rstrip("/").removesuffix("/api"))
        else:
            listener = stack.enter_context(listen(addresses.host, addresses.port))
            server = own_server(home.folder, listener, home.password())
            environment, address, servers = server.environment, server.address, [server.child]
            if home.password_file.exists():
                lines.append(f"Its password is in {home.password_file}")
        environment, place = QUIET | environment, str(workspace)
        clients = [
            Child("watcher", [place, str(poll_seconds)], environment),
            Child("runner", [place, "own" if servers else "shared"], environment),
        ]
        if site_listener := _site_listener(addresses):
            stack.enter_context(site_listener)
            url = site_address.record(workspace, addresses.site_url or address_of(site_listener))
            arguments = [place, str(descriptor := site_listener.fileno()), url]
            clients.append(Child("website", arguments, without_prefect(), [descriptor]))
            lines.append(f"`rankwalk invite {workspace}` gives the links to the site at {url}")
        for child in servers:
            stack.enter_context(_running(child))
            _await_server(child, address, stop)
            home.address_file.write_text(address)
        if stop.is_set():
            return
        for child in clients:
            stack.enter_context(_running(child))
        first = f"Watching {workspace.inbox}. The Prefect UI is at {address}"
        print(first, *lines, sep="\n", flush=True)
        _keep_alive([*servers, *clients], stop)


def _stop_on_signals() -> threading.Event:
    stop = threading.Event()
    under_nohup = signal.getsignal(signal.SIGHUP) == signal.SIG_IGN
    for ending in (signal.SIGINT, signal.SIGTERM, *[signal.SIGHUP] * (not under_nohup)):
        signal.signal(ending, lambda *_: stop.set())
    return stop


def _site_listener(addresses: Addresses) -> socket.socket | None:
    """A port that nobody asked for may be taken, and the pipeline then runs without the site."""
    if addresses.site_port is not None:
        return listen(addresses.site_host, addresses.site_port, "--site-port")
    try:
        port = addresses.port and addresses.port + SITE_PORT_OFFSET
        return listen(addresses.site_host, port, "--site-port")
    except RankwalkError as error:
        say(f"rankwalk: the site is not started: {error}")
        return None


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
