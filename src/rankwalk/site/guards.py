"""What a request must pass before a page sees it, and the headers of every answer."""

import hmac
import time
from collections import Counter
from collections.abc import Hashable

from starlette.exceptions import HTTPException
from starlette.requests import Request

# A sheet of 10,000 ranked items is under 1 MB.
MEGABYTES = 5
FIELDS = 20_000
# For each link, in a minute. A person who works fast stays under a third of these.
PAGES_A_MINUTE, CHANGES_A_MINUTE = 240, 60

HEADERS = {
    "Content-Security-Policy": (
        "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; "
        "form-action 'self'; base-uri 'none'; frame-ancestors 'none'"
    ),
    "Referrer-Policy": "no-referrer",
    "Cache-Control": "no-store",
    "X-Content-Type-Options": "nosniff",
    "X-Robots-Tag": "noindex",
}
# A report narrows this to the hashes of its own code. The sandbox keeps it from the cookie.
REPORT_HEADERS = {
    "Content-Security-Policy": (
        "default-src 'none'; img-src data:; style-src 'unsafe-inline'; "
        "script-src 'unsafe-inline'; frame-ancestors 'none'; sandbox allow-scripts allow-modals"
    )
}


class RateLimit:
    """Counts requests by their sender, and starts afresh each minute."""

    def __init__(self) -> None:
        self._counts: Counter[Hashable] = Counter()
        self._until = 0.0

    def count(self, sender: Hashable, limit: int) -> None:
        if (now := time.monotonic()) >= self._until:
            self._counts, self._until = Counter(), now + 60
        self._counts[sender] += 1
        if self._counts[sender] > limit:
            wait = int(self._until - now) + 1
            cause = f"That is over {limit} requests in a minute. Try again in {wait} seconds."
            raise HTTPException(429, cause, {"Retry-After": str(wait)})


def require_small(request: Request) -> None:
    """Refuse by the stated length, so that no part of a large body is kept."""
    if "transfer-encoding" in request.headers:
        raise HTTPException(411, "A request must state its length.")
    if int(request.headers.get("content-length", 0)) > MEGABYTES * 10**6:
        raise HTTPException(413, f"That is over the limit of {MEGABYTES} MB. Send a smaller file.")


def form_token(secret: str) -> str:
    """What the site's own forms carry, and a page elsewhere cannot know."""
    return hmac.new(secret.encode(), b"form", "sha256").hexdigest()


def require_own_form(request: Request, token: str, secret: str) -> None:
    is_foreign = request.headers.get("sec-fetch-site", "same-origin") != "same-origin"
    if is_foreign or not hmac.compare_digest(token.encode(), form_token(secret).encode()):
        cause = "This form is out of date or came from another site. Go back, reload and try again."
        raise HTTPException(403, cause)
