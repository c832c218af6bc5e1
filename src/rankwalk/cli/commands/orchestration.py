"""The commands that run Prefect: run, serve, deploy and watch."""

import gc
import os
import signal
from argparse import ArgumentParser, ArgumentTypeError, Namespace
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
    parser.add_argument("--host", default="127.0.0.1", help="of the Prefect UI (default loopback)")
    parser.add_argument("--site-port", type=int, metavar="PORT", help="default: --port plus 100")
    parser.add_argument("--site-host", default="127.0.0.1", metavar="HOST", help="default loopback")
    parser.add_argument("--site-url", metavar="URL", help="the site's address behind a TLS proxy")
    _add_poll(parser)

    parser = workspace_command(add_command, "deploy", deploy, "put the deployments on a work pool")
    parser.add_argument("--pool", required=True, metavar="NAME")
    parser.add_argument("--image", help="for a pool of containers: an image that has rankwalk")

    _add_poll(workspace_command(add_command, "watch", watch, "emit an event on each change"))


def _add_poll(parser: ArgumentParser) -> None:
    def seconds(text: str) -> float:
        if not 0.1 <= float(text) <= 86_400:
            raise ArgumentTypeError(f"must be from 0.1 to 86400, not {text}")
        return float(text)

    summary = "how often a bucket is listed (default 5)"
    parser.add_argument("--poll", type=seconds, default=5.0, metavar="SECONDS", help=summary)


def run(arguments: Namespace) -> None:
    from rankwalk.deployments.home import Home
    from rankwalk.deployments.hosting import some_server
    from rankwalk.workspace.paths import Workspace

    workspace = Workspace.at(arguments.workspace)
    with some_server(Home.of(workspace)), _prefect():
        from rankwalk.cli.picture import show_run
        from rankwalk.flows.pipeline import run_pipeline

        if run := run_pipeline(str(workspace), arguments.as_of, arguments.backtest):
            show_run(run)
            is_linked = workspace.local and not run.is_replay
            folder = workspace.results / "latest" if is_linked else run.folder
            print(f"The results are in {folder}")


def serve(arguments: Namespace) -> None:
    from rankwalk.deployments import supervisor
    from rankwalk.workspace.listing import require_inbox
    from rankwalk.workspace.paths import Workspace
    from rankwalk.workspace.settings import load_settings

    workspace = Workspace.at(arguments.workspace)
    load_settings(workspace)
    require_inbox(workspace)
    addresses = supervisor.Addresses(
        arguments.host, arguments.port, arguments.site_host, arguments.site_port, arguments.site_url
    )
    supervisor.serve(workspace, addresses, arguments.poll)


def deploy(arguments: Namespace) -> None:
    from rankwalk.workspace.paths import Workspace

    workspace = Workspace.at(arguments.workspace)
    with _prefect():
        from rankwalk.deployments import pools

        for name in pools.deploy(workspace, arguments.pool, arguments.image):
            print(f"Deployed {name}")


def watch(arguments: Namespace) -> None:
    from rankwalk.workspace.paths import Workspace

    workspace = Workspace.at(arguments.workspace)
    with _prefect():
        from rankwalk.deployments.watcher import emit_on_change

        emit_on_change(workspace, arguments.poll)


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

    log_to_console("progress")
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
        if isinstance(cause, httpx.HTTPStatusError) and cause.response.status_code == 401:
            first_line = "it needs its password in PREFECT_API_AUTH_STRING"
        raise RankwalkError(f"the Prefect server at {server} failed: {first_line}") from None
    finally:
        EventsWorker.drain_all(timeout=5)  # while the server is still there
        gc.freeze()  # spares the exit a collection
