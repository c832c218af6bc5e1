"""Times as people write them."""

import re
from datetime import UTC, datetime, timedelta, tzinfo

from rankwalk.errors import InputError


def parse_time(text: str, zone: tzinfo | None = None) -> datetime:
    """The last moment of the day, minute or second named; without an offset, in `zone` or local."""
    return _span(text, zone)[1]


def parse_past_time(text: str) -> datetime:
    """As `parse_time`, but now if that day, minute or second is still going on."""
    start, end = _span(text, None)
    return max(start, min(end, datetime.now(UTC)))


def _span(text: str, zone: tzinfo | None) -> tuple[datetime, datetime]:
    clock = re.search(r"\d[T ]([\d:.,]+)", text)
    digits = sum(map(str.isdigit, clock[1])) if clock else 0
    seconds = {0: 86_400, 2: 3_600, 4: 60, 6: 1}.get(digits)
    try:
        start = datetime.fromisoformat(text.strip())
        start = start.replace(tzinfo=start.tzinfo or zone)
        end = start + timedelta(seconds=seconds, microseconds=-1) if seconds else start
        return start.astimezone(UTC).astimezone(zone), end.astimezone(UTC).astimezone(zone)
    except (ValueError, OverflowError):
        cure = "write it as 2026-03-01, 2026-03-01T17:30 or 2026-03-01T17:30:00+01:00"
        raise InputError(f"{text!r} is no time; {cure}") from None
