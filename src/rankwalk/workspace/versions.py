"""The versions of the stored format and of the code, and the checksums of what is stored."""

import hashlib
from functools import cache
from importlib.metadata import version
from io import BytesIO
from pathlib import Path

import polars as pl

from rankwalk.errors import InputError

FORMAT = 2
FORMAT_KEY = "rankwalk.format"
_MARK, _BLANK = b"rankwalk-sha256:", b"0" * 64


def check_format(found: int, file: object) -> None:
    if found > FORMAT:
        cause = f"this is format {found}, and this rankwalk knows up to {FORMAT}; upgrade rankwalk"
        raise NewerFormatError(cause, str(file))


class NewerFormatError(InputError):
    """What a later release stored, and this one must not take for damage."""


@cache
def release() -> str:
    return version("rankwalk")


@cache
def code_digest(subpackage: str = "") -> str:
    """Differs whenever results could, also between installs from git under one version."""
    sources = sorted((Path(__file__).parents[1] / subpackage).rglob("*.py"))
    return digest(version("polars"), *(source.read_bytes() for source in sources))


def digest(*parts: str | bytes) -> str:
    pieces = (part.encode() if isinstance(part, str) else part for part in parts)
    return hashlib.sha256(b"\0".join(pieces)).hexdigest()


def as_parquet(table: pl.DataFrame, metadata: dict[str, str] | None = None) -> bytes:
    table.write_parquet(buffer := BytesIO(), compression="lz4", statistics=False, metadata=metadata)
    return buffer.getvalue()


def seal(table: pl.DataFrame) -> bytes:
    """Parquet whose metadata holds the checksum of the whole file, taken with that field blank."""
    metadata = {FORMAT_KEY: str(FORMAT), "rankwalk.checksum": (_MARK + _BLANK).decode()}
    content = as_parquet(table, metadata)
    head, _, tail = content.rpartition(_MARK + _BLANK)
    return head + _MARK + digest(content).encode() + tail


def unseal(content: bytes | None) -> pl.DataFrame | None:
    """The table, or None if the file is missing or damaged."""
    head, _, tail = (content or b"").rpartition(_MARK)
    checksum, tail = tail[: len(_BLANK)], tail[len(_BLANK) :]
    is_intact = digest(head + _MARK + _BLANK + tail).encode() == checksum
    return pl.read_parquet(content) if content and is_intact else None
