"""A request that has passed the guards, as the pages see it."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, NamedTuple
from urllib.parse import quote, unquote, urlencode

from starlette.requests import Request
from starlette.responses import RedirectResponse, Response

from rankwalk.errors import Choice, InputError, RankwalkError
from rankwalk.site.links import Holder
from rankwalk.site.rendering import render
from rankwalk.workspace import panel
from rankwalk.workspace.paths import Workspace

_NOTICE = "rankwalk-notice"


class Upload(NamedTuple):
    name: str
    content: bytes


@dataclass
class Visit:
    """`fault` is why the form was refused. The page is then shown again, filled from `form`."""

    request: Request
    workspace: Workspace
    site_url: str
    holder: Holder
    token: str
    form: dict[str, str] = field(default_factory=dict)
    upload: Upload | None = None
    fault: RankwalkError | None = None

    @cached_property
    def panel(self) -> panel.Panel:
        return panel.load_panel(self.workspace)

    @property
    def expert(self) -> str:
        assert self.holder.expert is not None
        return self.holder.expert

    @property
    def topic(self) -> str:
        return self.request.query_params.get("topic", "")

    def typed(self, name: str) -> str:
        """A field of the form, trimmed."""
        return self.form.get(name, "").strip()

    def lines(self, name: str) -> list[str]:
        """The distinct lines of a field, trimmed and without the empty ones."""
        return list(dict.fromkeys(filter(None, map(str.strip, self.typed(name).splitlines()))))

    def whole_number(self, name: str) -> int | None:
        if (text := self.typed(name)) and not re.fullmatch("[0-9]{1,9}", text):
            raise InputError(f"the {name} must be a whole number, not {text!r}")
        return int(text) if text else None

    def require_upload(self) -> Upload:
        if self.upload is None:
            raise InputError("choose a file first")
        return self.upload

    def chosen(self, readings: Sequence[Choice]) -> Choice | None:
        """A reading is picked by its number, so a request cannot bring settings of its own."""
        number = self.typed("reading") or self.request.query_params.get("reading", "")
        return {str(each): choice for each, choice in enumerate(readings, 1)}.get(number)

    def url(self, page: str = "", **query: object) -> str:
        """The address of one of the holder's pages."""
        return f"{self.holder.home}/{page}" + (f"?{urlencode(query)}" if query else "")

    def show(self, template: str, **values: Any) -> Response:
        notice = unquote(self.request.cookies.get(_NOTICE, ""))
        response = render(template, 422 if self.fault else 200, visit=self, notice=notice, **values)
        if notice:
            response.delete_cookie(_NOTICE, self.holder.home)
        return response

    def go(self, page: str, notice: str = "", **query: object) -> Response:
        """On to another page, which shows the notice once. A reload then repeats no change."""
        response = RedirectResponse(self.url(page, **query), 303)
        if notice:
            response.set_cookie(_NOTICE, quote(notice), 60, path=self.holder.home, httponly=True)
        return response
