"""From a link to a cookie, and from a request with that cookie to a page.

A link's secret is in an address once. The cookie is sent only to its holder's own pages, so one
browser can hold several links without one being taken for another.
"""

import logging
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field

from starlette.concurrency import run_in_threadpool
from starlette.datastructures import UploadFile
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import RedirectResponse, Response

from rankwalk.errors import RankwalkError
from rankwalk.site import guards, links
from rankwalk.site.rendering import render
from rankwalk.site.visit import Upload, Visit
from rankwalk.workspace.panel import load_panel
from rankwalk.workspace.paths import Workspace

Handler = Callable[[Visit], Response]
_COOKIE_SECONDS = 90 * 24 * 3600  # a quarter; the link itself does not expire
NO_LINK = (
    "Open the personal link that you were sent. If you just did, it is incomplete or has been "
    "revoked: ask the panel's owner for a new one."
)


@dataclass(frozen=True)
class Page:
    """`show` answers GET. A form posts to its own page, and its field `action` picks a handler."""

    path: str
    show: Handler
    actions: Mapping[str, Handler] = field(default_factory=dict)


class Gate:
    def __init__(self, workspace: Workspace, url: str, on_change: Callable[[], object]) -> None:
        self._workspace, self._url, self._on_change = workspace, url, on_change
        self._cookie = f"rankwalk-{workspace.id}"  # all ports of a host share their cookies
        self._rate = guards.RateLimit()

    async def join(self, request: Request) -> Response:
        secret = request.path_params["secret"]
        holder = await self._admit(request, secret)
        response = RedirectResponse(f"{holder.home}/", 303)
        secure = self._url.startswith("https:")
        response.set_cookie(
            self._cookie, secret, _COOKIE_SECONDS, path=holder.home, secure=secure, httponly=True
        )
        return response

    def leave(self, visit: Visit) -> Response:
        response = render("message", title="Signed out", text="Your link signs you in again.")
        response.delete_cookie(self._cookie, visit.holder.home)
        return response

    async def answer(self, page: Page, request: Request) -> Response:
        secret = request.cookies.get(self._cookie, "")
        holder = await self._admit(request, secret)
        if not request.scope["path"].startswith(f"{holder.home}/"):
            raise HTTPException(403, NO_LINK)
        visit = Visit(request, self._workspace, self._url, holder, guards.form_token(secret))
        if request.method == "POST":
            self._rate.count((holder, "changes"), guards.CHANGES_A_MINUTE)
            guards.require_small(request)
            visit.form, visit.upload = await _read_form(request)
            guards.require_own_form(request, visit.typed("token"), secret)
        response = await run_in_threadpool(_handle, page, visit)
        if visit.form and not visit.fault:
            self._on_change()
        return response

    async def _admit(self, request: Request, secret: str) -> links.Holder:
        holder = await run_in_threadpool(self._holder, secret)
        sender = holder or (request.client and request.client.host)
        self._rate.count(sender, guards.PAGES_A_MINUTE)
        if holder is None:
            raise HTTPException(403, NO_LINK)
        return holder

    def _holder(self, secret: str) -> links.Holder | None:
        """An expert's link is valid only while they are on the roster."""
        holder = links.holder_of(self._workspace, secret)
        if holder is None or holder.expert is None:
            return holder
        try:
            return holder if holder.expert in load_panel(self._workspace).experts else None
        except RankwalkError as error:  # its text may name other experts
            logging.getLogger(__name__).error("rankwalk: %s", error)
            cause = "The panel's owner has to mend a file first. Please try again later."
            raise HTTPException(503, cause) from None


async def _read_form(request: Request) -> tuple[dict[str, str], Upload | None]:
    limit = guards.MEGABYTES * 10**6
    async with request.form(max_files=1, max_fields=guards.FIELDS, max_part_size=limit) as form:
        fields = {name: value for name, value in form.items() if isinstance(value, str)}
        file = form.get("file")
        if isinstance(file, UploadFile) and file.filename:
            return fields, Upload(file.filename, await file.read())
        return fields, None


def _handle(page: Page, visit: Visit) -> Response:
    if visit.request.method == "POST":
        if not (action := page.actions.get(visit.typed("action"))):
            raise HTTPException(400, "This page has no such action.")
        try:
            return action(visit)
        except RankwalkError as error:
            visit.fault = error
    try:
        return page.show(visit)
    except RankwalkError as error:
        visit.fault = error
        return visit.show("fault")
