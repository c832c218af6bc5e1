"""Bytes in any usual encoding, with any line ends, as UTF-8 with plain line feeds."""

import codecs

from rankwalk.errors import InputError
from rankwalk.readers.findings import Findings

# What spreadsheets and Windows write. Rare code pages would only add wrong guesses.
_ENCODINGS = ["utf_16", "utf_16_le", "utf_16_be", "utf_32", "cp1252", "cp1250", "cp1251"]
_ENCODINGS += ["cp1253", "cp1255", "cp1256", "mac_roman", "cp932", "gb18030", "cp949", "big5"]


def to_utf8(content: bytes, found: Findings) -> bytes:
    content = content.removeprefix(codecs.BOM_UTF8)
    if not is_utf8(content):
        from charset_normalizer import from_bytes

        guesses = from_bytes(content, cp_isolation=_ENCODINGS)
        # A few names are too little to tell a language by, so the commonest page wins a tie.
        guess = min(
            guesses, key=lambda g: (g.chaos, "cp1252" not in g.could_be_from_charset), default=None
        )
        if guess is None:
            raise InputError("this is not text in a known encoding; save it as CSV UTF-8 or xlsx")
        if not guess.encoding.startswith("utf"):
            cure = "if a name looks wrong, save the file as CSV UTF-8"
            found.notes.append(f"this is not UTF-8 and was read as {guess.encoding}; {cure}")
        content = str(guess).encode()
    if b"\r" in content:
        content = content.replace(b"\r\n", b"\n").replace(b"\r", b"\n")
    return content


def is_utf8(content: bytes) -> bool:
    """UTF-16 without a mark passes for UTF-8, but for its zero bytes."""
    try:
        if not content.isascii():
            content.decode()
    except UnicodeDecodeError:
        return False
    return 4 * content[:1000].count(0) <= len(content[:1000])
