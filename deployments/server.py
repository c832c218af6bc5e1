"""The process of a Prefect server that web pages from elsewhere cannot call."""

import asyncio
import gc
import os
import shutil
import socket
import sys
from contextlib import suppress
from http import HTTPStatus
from importlib.metadata import version
from urllib.parse import urlsplit

import uvicorn
from starlette.datastructures import Headers, MutableHeaders
from starlette.responses import PlainTextResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from rankwalk.deployments.children import end_with_parent
from rankwalk.deployments.home import user_folder
from rankwalk.io import replacing


def same_origin_only(app: ASGIApp) -> ASGIApp:
    """CORS would only hide the answer: form posts and web sockets would still get through."""

    async def guarded(scope: Scope, receive: Receive, send: Send) -> None:
        headers = Headers(raw=scope.get("headers", []))
        if "origin" in headers and urlsplit(headers["origin"]).netloc != headers.get("host"):
            await PlainTextResponse("Other origins are refused.", 403)(scope, receive, send)
        else:
            await app(scope, receive, send)

    return guarded


def with_quick_retries(app: ASGIApp) -> ASGIApp:
    """Prefect answers 503 when SQLite is busy for a moment, and clients then wait 2 s or more."""

    async def advising(scope: Scope, receive: Receive, send: Send) -> None:
        async def send_with_advice(message: Message) -> None:
            if message.get("status") == HTTPStatus.SERVICE_UNAVAILABLE:
                # The second header keeps these tries from counting toward the client's five.
                advice = {"Retry-After": "0.05", "Prefect-Maintenance": "true"}
                MutableHeaders(scope=message).update(advice)
            await send(message)

        await app(scope, receive, send_with_advice)

    return advising


async def create_database() -> None:
    """Prefect's migrations take seconds, so the empty database that they make is cached."""
    from prefect.server.database import provide_database_interface

    cached = user_folder("XDG_CACHE_HOME", "~/.cache") / f"prefect-{version('prefect')}.db"
    with suppress(OSError):
        shutil.copyfile(cached, "prefect.db")
        return
    database = provide_database_interface()
    await database.create_db()
    await (await database.engine()).dispose()  # which moves SQLite's journal into the file
    with suppress(OSError):
        cached.parent.mkdir(parents=True, exist_ok=True)
        with replacing(cached) as draft:
            shutil.copyfile("prefect.db", draft)


async def serve(listener: socket.socket, throwaway: bool) -> None:
    gc.disable()  # until the imports, which make no garbage, are done
    from prefect.server.api.server import create_app

    if throwaway:
        await create_database()
    app = same_origin_only(with_quick_retries(create_app(ephemeral=throwaway)))
    gc.freeze()
    gc.enable()
    config = uvicorn.Config(
        app, log_config=None, lifespan="off" if throwaway else "on", timeout_graceful_shutdown=2
    )
    await uvicorn.Server(config).serve([listener])


if __name__ == "__main__":
    end_with_parent()
    os.chdir(os.environ["PREFECT_HOME"])  # away from any prefect.toml or .env of the user's
    asyncio.run(serve(socket.socket(fileno=int(sys.argv[1])), sys.argv[2] == "throwaway"))
