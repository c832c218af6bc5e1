"""Start a Prefect server that shares nothing with the user's own Prefect home or profile.

Prefect reads its settings on import, so this module does not import it.
"""

import json
import os
import socket
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from rankwalk.deployments.children import Child
from rankwalk.deployments.home import PASSWORD, Home, new_password
from rankwalk.errors import InputError, RankwalkError

LOOPBACK = "127.0.0.1"
NO_TELEMETRY = {
    "DO_NOT_TRACK": "1",
    "PREFECT_SERVER_ANALYTICS_ENABLED": "false",
    "PREFECT_SERVER_UI_SHOW_PROMOTIONAL_CONTENT": "false",
    "PREFECT_CLOUD_ENABLE_ORCHESTRATION_TELEMETRY": "false",
    "PREFECT_TELEMETRY_ENABLE_RESOURCE_METRICS": "false",
}
# Most of what a run adds to the database, and nothing that its page does not also show.
# Automations see an event when it arrives, however briefly it is then kept.
_ROUTINE_EVENTS = [
    *(
        f"prefect.{kind}-run.{state}"
        for kind in ("flow", "task")
        for state in ("Pending", "Running", "Completed", "heartbeat")
    ),
    *(f"prefect.artifact-collection.{action}" for action in ("created", "updated", "deleted")),
    "prefect.artifact.created",
    "rankwalk.consensus.published",
]
_ROUTINE_SECONDS = 120
_DEFAULTS = {
    "PREFECT_SERVER_DATABASE_CONNECTION_URL": "sqlite+aiosqlite:///prefect.db",
    "PREFECT_SERVER_SERVICES_DB_VACUUM_ENABLED": "events,orphans",
    "PREFECT_SERVER_SERVICES_DB_VACUUM_ORPHAN_CLEANUP_LOOP_SECONDS": str(_ROUTINE_SECONDS // 2),
    "PREFECT_SERVER_SERVICES_DB_VACUUM_LOOP_SECONDS": str(_ROUTINE_SECONDS // 2),
    "PREFECT_SERVER_SERVICES_DB_VACUUM_EVENT_RETENTION_OVERRIDES": json.dumps(
        dict.fromkeys(_ROUTINE_EVENTS, _ROUTINE_SECONDS)
    ),
}


@dataclass(frozen=True)
class Server:
    """A server process, its address, and the environment in which clients reach it."""

    child: Child
    address: str
    environment: dict[str, str]


def listen(host: str, port: int, flag: str = "--port") -> socket.socket:
    """A child's socket. The parent holds it, so requests wait while the child (re)starts."""
    if not 0 <= port < 2**16:
        raise InputError(f"{flag} must be from 0 to 65535, not {port}")
    try:
        return socket.create_server((host, port))
    except OSError as error:
        cause = str(error.strerror).partition(" (")[0]
        raise RankwalkError(f"cannot listen on {host}:{port}: {cause}; try {flag}") from None


def address_of(listener: socket.socket) -> str:
    host, port = listener.getsockname()
    return f"http://{LOOPBACK if host == '0.0.0.0' else host}:{port}"


def own_server(
    folder: Path, listener: socket.socket, password: str, *, throwaway: bool = False
) -> Server:
    """A server, not yet started, that keeps its database in `folder`."""
    address = address_of(listener)
    # The user's server settings, such as a Postgres database, are for the lasting server alone.
    wanted = () if throwaway else ("PREFECT_SERVER_", "PREFECT_LOGGING_")
    environment = _DEFAULTS | without_prefect(*wanted) | _client_of(address, password, folder)
    environment |= {
        PASSWORD: password,
        "PREFECT_SERVER_UI_API_URL": "/api",
        "PREFECT_SERVER_UI_STATIC_DIRECTORY": str(folder / "ui"),
    }
    # A client would otherwise begin by asking for a token that the server does not use.
    has_csrf = environment.get("PREFECT_SERVER_CSRF_PROTECTION_ENABLED", "false")
    environment["PREFECT_CLIENT_CSRF_SUPPORT_ENABLED"] = has_csrf
    if throwaway:
        environment["PREFECT_LOGGING_TO_API_ENABLED"] = "false"
    arguments = [str(listener.fileno()), "throwaway" if throwaway else "lasting"]
    child = Child("server", arguments, environment, [listener.fileno()])
    return Server(child, address, environment)


def without_prefect(*kept_prefixes: str) -> dict[str, str]:
    """This process's environment, less Prefect's variables."""
    return {
        name: value
        for name, value in os.environ.items()
        if not name.startswith("PREFECT_") or name.startswith(kept_prefixes)
    }


@contextmanager
def some_server(home: Home) -> Iterator[None]:
    """Point this process at `PREFECT_API_URL`, a running `serve`, or a server for the block."""
    api = os.environ.get("PREFECT_API_URL", "").rstrip("/")
    served = home.running_server()
    if served and api in ("", f"{served.address}/api"):
        _replace_environment(without_prefect() | _client_of(*served, home.folder))
    if served or api:
        yield
        return
    with tempfile.TemporaryDirectory(prefix="rankwalk-") as folder:
        # Only the child keeps the socket, so that a server that dies fails the run at once.
        with listen(LOOPBACK, 0) as listener:
            server = own_server(Path(folder), listener, new_password(), throwaway=True)
            server.child.start()
        _replace_environment(server.environment)
        try:
            yield
        finally:
            server.child.stop(grace=0)


def _client_of(address: str, password: str, folder: Path) -> dict[str, str]:
    no_proxy = f"{address.removeprefix('http://').partition(':')[0]},{os.getenv('NO_PROXY', '')}"
    return NO_TELEMETRY | {
        "PREFECT_HOME": str(folder),
        "PREFECT_PROFILES_PATH": str(folder / "profiles.toml"),
        "PREFECT_API_URL": f"{address}/api",
        "PREFECT_API_AUTH_STRING": password,
        "PREFECT_UI_URL": address,
        "NO_PROXY": no_proxy,
        "no_proxy": no_proxy,
    }


def _replace_environment(environment: dict[str, str]) -> None:
    os.environ.clear()
    os.environ.update(environment)
