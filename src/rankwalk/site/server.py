"""The site as an ASGI application, and its server."""

import socket
from collections.abc import Callable
from functools import partial
from http import HTTPStatus
from typing import Any

import uvicorn
from starlette.applications import Starlette
from starlette.datastructures import MutableHeaders
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Mount, Route
from starlette.staticfiles import StaticFiles
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from rankwalk.site import expert, owner
from rankwalk.site.access import Gate, Page
from rankwalk.site.guards import HEADERS
from rankwalk.site.rendering import render
from rankwalk.workspace.paths import Workspace

_TITLES = {403: "No access", 404: "No such page", 413: "Too large", 429: "Too many requests"}


def serve(
    workspace: Workspace,
    listener: socket.socket,
    url: str,
    on_change: Callable[[], object] = lambda: None,
) -> None:
    """Answer on a listening socket until told to stop.

    `url` is the site's public address. `on_change` is called after each form that was accepted.
    """
    config = uvicorn.Config(
        application(workspace, url, on_change),
        log_config=None,
        access_log=False,  # it would hold the links
        server_header=False,
        ws="none",
        timeout_graceful_shutdown=2,
    )
    uvicorn.Server(config).run([listener])


def application(workspace: Workspace, url: str, on_change: Callable[[], object]) -> ASGIApp:
    gate = Gate(workspace, url, on_change)
    leaving = Page("leave", lambda visit: visit.go(""), {"leave": gate.leave})
    routes = [
        Route("/", _welcome),
        Route("/join/{secret:path}", gate.join),
        Mount("/static", StaticFiles(packages=[("rankwalk.site", "static")])),
        *(
            Route(f"{home}/{page.path}", partial(gate.answer, page), methods=["GET", "POST"])
            for home, pages in (("/expert/{id}", expert.PAGES), ("/owner", owner.PAGES))
            for page in (*pages, leaving)
        ),
    ]
    handlers: dict[Any, Any] = {HTTPException: _refused, Exception: _failed}
    return _with_headers(Starlette(routes=routes, exception_handlers=handlers))


def _welcome(request: Request) -> Response:
    text = "Open the personal link that you were sent. The owner gets one from “rankwalk invite”."
    return render("message", title="This site needs a personal link", text=text)


def _refused(request: Request, error: HTTPException) -> Response:
    phrase = HTTPStatus(error.status_code).phrase
    text = "Check the address, or open your link again." if error.detail == phrase else error.detail
    title = _TITLES.get(error.status_code, phrase)
    response = render("message", error.status_code, title=title, text=text)
    response.headers.update(error.headers or {})
    return response


def _failed(request: Request, error: Exception) -> Response:
    text = "Go back and try again. A list counts only once you have seen its receipt."
    return render("message", 500, title="Something went wrong", text=text)


def _with_headers(app: ASGIApp) -> ASGIApp:
    async def guarded(scope: Scope, receive: Receive, send: Send) -> None:
        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                headers = MutableHeaders(scope=message)
                for name, value in HEADERS.items():
                    headers.setdefault(name, value)
            await send(message)

        await app(scope, receive, send_with_headers)

    return guarded
