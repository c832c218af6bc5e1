"""The site's public address, which `serve` records for the links of `invite` and of each run."""

import re

from rankwalk.errors import InputError
from rankwalk.workspace.paths import Workspace

_KEY = "store/site/address.txt"


def checked(url: str) -> str:
    """The address without a final slash. The site's pages lie at the root of their host."""
    if not (match := re.fullmatch(r"(https?://[^\s/?#@]+)/?", url)):
        cure = "such as https://panel.example.org, with no path"
        raise InputError(f"the site's address must be a scheme and a host, {cure}; not {url!r}")
    return match[1]


def record(workspace: Workspace, url: str) -> str:
    url = checked(url)
    workspace.store.write(_KEY, url.encode())
    return url


def recorded(workspace: Workspace) -> str | None:
    content = workspace.store.read(_KEY)
    return content.decode() if content else None
