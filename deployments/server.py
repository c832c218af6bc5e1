"""The process of a Prefect server that web pages from elsewhere cannot call."""

import asyncio
import gc
import os
import socket
import sys
from ipaddress import ip_address
from urllib.parse import urlsplit

import uvicorn
from starlette.datastructures import Headers
from starlette.middleware.trustedhost import TrustedHostMiddleware
from starlette.responses import PlainTextResponse
from starlette.types import ASGIApp, Receive, Scope, Send

from rankwalk.deployments.children import end_with_parent
from rankwalk.deployments.hosting import PASSWORD


def same_origin_only(app: ASGIApp) -> ASGIApp:
    """CORS would only hide the answer: form posts and web sockets would still get through."""

    async def guarded(scope: Scope, receive: Receive, send: Send) -> None:
        headers = Headers(raw=scope.get("headers", []))
        if "origin" in headers and urlsplit(headers["origin"]).netloc != headers.get("host"):
            await PlainTextResponse("Other origins are refused.", 403)(scope, receive, send)
        else:
            await app(scope, receive, send)

    return guarded


async def serve(listener: socket.socket, throwaway: bool) -> None:
    gc.disable()  # until the imports, which make no garbage, are done
    from prefect.server.api.server import create_app
    from prefect.server.database import provide_database_interface

    if throwaway:  # seconds quicker than replaying every migration
        database = provide_database_interface()
        # Only unique indexes matter to so few rows, and some of the others are declared twice.
        for table in database.Base.metadata.tables.values():
            table.indexes = {index for index in table.indexes if index.unique}
        async with (await database.engine()).begin() as connection:
            await connection.run_sync(database.Base.metadata.create_all)
    app = same_origin_only(create_app(ephemeral=throwaway))
    host = listener.getsockname()[0]
    if ip_address(host).is_loopback and not os.environ.get(PASSWORD):
        # A page whose own name resolves to this machine would count as the same origin.
        app = TrustedHostMiddleware(app, allowed_hosts=[host, "localhost"])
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
