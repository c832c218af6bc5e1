"""The versions of the stored format and of the code."""

import hashlib
from functools import cache
from importlib.metadata import version
from pathlib import Path

from rankwalk.errors import InputError

FORMAT = 1


def check_format(found: int, path: Path) -> None:
    if found > FORMAT:
        cause = f"this is format {found}, and this rankwalk knows up to {FORMAT}; upgrade rankwalk"
        raise InputError(cause, str(path))


@cache
def release() -> str:
    return version("rankwalk")


@cache
def code_digest() -> str:
    """Differs whenever results could, also between installs from git under one version."""
    sources = sorted(Path(__file__).parents[1].rglob("*.py"))
    return digest(release(), version("polars"), *(source.read_bytes() for source in sources))


def digest(*parts: str | bytes) -> str:
    pieces = (part.encode() if isinstance(part, str) else part for part in parts)
    return hashlib.sha256(b"\0".join(pieces)).hexdigest()
