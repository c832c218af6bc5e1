"""Start a Prefect server that shares nothing with the user's own Prefect home or profile.

Prefect reads its settings on import, so this module does not import it.
"""

import os
import socket
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from ipaddress import ip_address
from pathlib import Path

from rankwalk.deployments.children import Child
from rankwalk.errors import RankwalkError

LOOPBACK = "127.0.0.1"
PASSWORD = "PREFECT_SERVER_API_AUTH_STRING"
NO_TELEMETRY = {
    "DO_NOT_TRACK": "1",
    "PREFECT_SERVER_ANALYTICS_ENABLED": "false",
    "PREFECT_SERVER_UI_SHOW_PROMOTIONAL_CONTENT": "false",
    "PREFECT_CLOUD_ENABLE_ORCHESTRATION_TELEMETRY": "false",
    "PREFECT_TELEMETRY_ENABLE_RESOURCE_METRICS": "false",
}
_THROWAWAY = {
    "PREFECT_SERVER_DATABASE_MIGRATE_ON_START": "false",
    "PREFECT_SERVER_REGISTER_BLOCKS_ON_START": "false",
    "PREFECT_SERVER_MEMOIZE_BLOCK_AUTO_REGISTRATION": "false",
    "PREFECT_LOGGING_TO_API_ENABLED": "false",
}


@dataclass(frozen=True)
class Server:
    """A server process, its address, and the environment in which clients reach it."""

    child: Child
    address: str
    environment: dict[str, str]


@contextmanager
def listening(host: str, port: int) -> Iterator[socket.socket]:
    """The server's socket. The parent holds it, so requests wait while the server (re)starts."""
    address = socket.gethostbyname(host)
    if not ip_address(address).is_loopback and not os.environ.get(PASSWORD):
        cure = f"set {PASSWORD}=user:password"
        raise RankwalkError(f"anyone who can reach {host} could run code on this machine; {cure}")
    try:
        listener = socket.create_server((address, port))
    except OSError as error:
        cause = os.strerror(error.errno or 0)
        raise RankwalkError(f"cannot listen on {host}:{port}: {cause}; try --port") from None
    with listener:
        yield listener


def own_server(home: Path, listener: socket.socket, *, throwaway: bool = False) -> Server:
    """A server, not yet started, that keeps its database in `home`."""
    host, port = listener.getsockname()
    address = f"http://{LOOPBACK if host == '0.0.0.0' else host}:{port}"
    environment = {name: value for name, value in os.environ.items() if _kept(name, throwaway)}
    environment.setdefault(
        "PREFECT_SERVER_DATABASE_CONNECTION_URL", "sqlite+aiosqlite:///prefect.db"
    )
    environment |= NO_TELEMETRY | {
        "PREFECT_HOME": str(home),
        "PREFECT_PROFILES_PATH": str(home / "profiles.toml"),
        "PREFECT_API_URL": f"{address}/api",
        "PREFECT_UI_URL": address,
        "PREFECT_SERVER_UI_API_URL": "/api",
        "PREFECT_SERVER_UI_STATIC_DIRECTORY": str(home / "ui"),
        "NO_PROXY": f"{host},{LOOPBACK},{os.environ.get('NO_PROXY', '')}",
    }
    environment["no_proxy"] = environment["NO_PROXY"]
    if password := environment.get(PASSWORD):
        environment["PREFECT_API_AUTH_STRING"] = password
    if throwaway:
        environment |= _THROWAWAY
    home.mkdir(parents=True, exist_ok=True)
    arguments = [str(listener.fileno()), "throwaway" if throwaway else "lasting"]
    return Server(
        Child("server", arguments, environment, [listener.fileno()]), address, environment
    )


@contextmanager
def some_server() -> Iterator[None]:
    """Point this process at `PREFECT_API_URL`, or else at a server that lasts for the block."""
    if os.environ.get("PREFECT_API_URL"):
        yield
        return
    with tempfile.TemporaryDirectory(prefix="rankwalk-") as home:
        # Only the child keeps the socket, so that a server that dies fails the run at once.
        with listening(LOOPBACK, 0) as listener:
            server = own_server(Path(home), listener, throwaway=True)
            server.child.start()
        os.environ.clear()
        os.environ.update(server.environment)
        try:
            yield
        finally:
            server.child.stop(grace=0)


def _kept(name: str, throwaway: bool) -> bool:
    """Of the user's Prefect variables, a lasting server takes only its own and logging's."""
    wanted = () if throwaway else ("PREFECT_SERVER_", "PREFECT_LOGGING_")
    return not name.startswith("PREFECT_") or name.startswith(wanted)
