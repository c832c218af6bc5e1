"""The commands that run Prefect: run, serve, deploy and watch."""

import gc
import os
import signal
from argparse import ArgumentParser, Namespace
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from rankwalk.errors import InputError, RankwalkError


def workspace_command(
    add_command: Callable[..., ArgumentParser],
    name: str,
    handler: Callable[[Namespace], None],
    summary: str,
) -> ArgumentParser:
    """A command whose first argument is a workspace, by default the current folder."""
    parser = add_command(name, help=summary, description=summary)
    parser.add_argument("workspace", metavar="WORKSPACE", nargs="?", default=".")
    parser.set_defaults(run=handler)
    return parser


def register(add_command: Callable[..., ArgumentParser]) -> None:
    parser = workspace_command(add_command, "run", run, "run the pipeline on a workspace, once")
    parser.add_argument("--as-of", metavar="TIME", help="reproduce the consensus of a past time")
    parser.add_argument("--backtest", action="store_true", help="also compare the methods")

    parser = workspace_command(add_command, "serve", serve, "keep a workspace's results current")
    parser.add_argument("--port", type=int, default=4200, help="of the Prefect UI (default 4200)")
    parser.add_argument("--host", default="127.0.0.1", help="beyond loopback, needs a password")

    parser = workspace_command(add_command, "deploy", deploy, "put the deployments on a work pool")
    parser.add_argument("--pool", required=True, metavar="NAME")

    workspace_command(add_command, "watch", watch, "emit an event whenever the inbox changes")


def run(arguments: Namespace) -> None:
    from rankwalk.deployments.hosting import some_server
    from rankwalk.workspace.paths import Workspace

    workspace = Workspace.at(arguments.workspace)
    with some_server(), _prefect():
        from rankwalk.cli.picture import show_run
        from rankwalk.flows.pipeline import run_pipeline
        from rankwalk.workspace.runs import Run

        folder = run_pipeline(str(workspace.root), arguments.as_of, arguments.backtest)
        if folder:
            show_run(Run(folder))
            print(f"The results are in {folder if arguments.as_of else workspace.latest}")


def serve(arguments: Namespace) -> None:
    from rankwalk.deployments import supervisor
    from rankwalk.workspace.listing import require_inbox
    from rankwalk.workspace.paths import Workspace
    from rankwalk.workspace.settings import load_settings

    workspace = Workspace.at(arguments.workspace)
    load_settings(workspace)
    require_inbox(workspace)
    if not 0 <= arguments.port < 2**16:
        raise InputError(f"the port must be from 0 to 65535, not {arguments.port}")
    supervisor.serve(workspace, arguments.host, arguments.port)


def deploy(arguments: Namespace) -> None:
    from rankwalk.workspace.paths import Workspace

    workspace = Workspace.at(arguments.workspace)
    with _prefect():
        from rankwalk.deployments import definitions

        for name in definitions.deploy(workspace, arguments.pool):
            print(f"Deployed {name}")


def watch(arguments: Namespace) -> None:
    from rankwalk.workspace.paths import Workspace

    workspace = Workspace.at(arguments.workspace)
    with _prefect():
        from rankwalk.deployments.watcher import emit_on_change

        emit_on_change(workspace)


@contextmanager
def _prefect() -> Iterator[None]:
    """Import Prefect with its log off the terminal, and give its faults one line."""
    from rankwalk.deployments.children import RARE_COLLECTIONS
    from rankwalk.deployments.console import QUIET, log_to_console
    from rankwalk.deployments.hosting import NO_TELEMETRY

    if not (api := os.environ.get("PREFECT_API_URL")):
        raise InputError("set PREFECT_API_URL to your server, such as http://127.0.0.1:4200/api")
    os.environ.update(QUIET | dict(os.environ) | NO_TELEMETRY)
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    gc.set_threshold(RARE_COLLECTIONS)
    import httpx
    import prefect.main  # noqa: F401
    from prefect.events.worker import EventsWorker
    from prefect.exceptions import TerminationSignal

    log_to_console()
    try:
        yield
    except TerminationSignal:
        raise KeyboardInterrupt from None
    except (httpx.HTTPError, RuntimeError) as error:
        cause = error if isinstance(error, httpx.HTTPError) else error.__cause__
        if not isinstance(cause, httpx.HTTPError):
            raise
        server = httpx.URL(api).copy_with(userinfo=b"")
        first_line = str(cause).partition("\n")[0]
        raise RankwalkError(f"the Prefect server at {server} failed: {first_line}") from None
    finally:
        EventsWorker.drain_all(timeout=5)  # while the server is still there
        gc.freeze()  # spares the exit a collection
