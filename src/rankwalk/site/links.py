"""Personal links. Each is one small file, named by the hash of its secret.

A file for each link needs no lock, and a revocation holds from the next request on.
"""

import json
import re
import secrets
from collections.abc import Iterable
from dataclasses import dataclass
from hashlib import sha256
from urllib.parse import urlsplit

import polars as pl

from rankwalk.parallel import at_once
from rankwalk.workspace.paths import Workspace

FORMAT = 1
_FOLDER = "store/site/links"
# 160 random bits cannot be guessed, so a fast hash without salt is enough to store them.
_SECRET_BYTES = 20
_SECRET = re.compile(r"([0-9a-z]{1,12})-[0-9a-f]{40}")


@dataclass(frozen=True)
class Holder:
    """Whom a link belongs to: an expert, or the owner if `expert` is None."""

    expert: str | None

    @property
    def id(self) -> str:
        """A name that is safe in a path, and no secret."""
        return "owner" if self.expert is None else digest(self.expert)[:12]

    @property
    def home(self) -> str:
        """The path under which all of the holder's pages lie."""
        return "/owner" if self.expert is None else f"/expert/{self.id}"


OWNER = Holder(None)


def issue(workspace: Workspace, holder: Holder, url: str) -> str:
    """A new link to the site at `url`. The holder's earlier links stay valid."""
    secret = f"{holder.id}-{secrets.token_hex(_SECRET_BYTES)}"
    content = json.dumps({"format": FORMAT, "expert": holder.expert}).encode()
    workspace.store.write(f"{_FOLDER}/{holder.id}/{digest(secret)}.json", content)
    return f"{url}/join/{secret}"


def invite(workspace: Workspace, experts: Iterable[str], url: str) -> pl.DataFrame:
    """`expert` and `link`, with a new link for each."""
    names = list(experts)
    made = at_once(lambda name: issue(workspace, Holder(name), url), names)
    return pl.DataFrame([names, made], {"expert": pl.String, "link": pl.String}, orient="col")


def holder_of(workspace: Workspace, secret: str) -> Holder | None:
    """None unless the secret is that of a valid link."""
    if not (match := _SECRET.fullmatch(secret)):
        return None
    link = json.loads(workspace.store.read(f"{_FOLDER}/{match[1]}/{digest(secret)}.json") or "{}")
    return Holder(link["expert"]) if link.get("format") == FORMAT else None


def revoke(workspace: Workspace, holder: Holder) -> int:
    """End all of a holder's links, and say how many there were."""
    keys = list(workspace.store.list(f"{_FOLDER}/{holder.id}"))
    at_once(workspace.store.remove, keys)
    return len(keys)


def invited(workspace: Workspace, experts: Iterable[str]) -> set[str]:
    """Those of the experts who hold a link."""
    ids = {key.split("/")[-2] for key in workspace.store.list(_FOLDER)}
    return {name for name in experts if Holder(name).id in ids}


def is_local(url: str) -> bool:
    """Whether links to this address can work only on the site's own machine."""
    return urlsplit(url).hostname in ("127.0.0.1", "::1", "localhost")


def digest(text: str) -> str:
    return sha256(text.encode()).hexdigest()
