"""For whom, for which topic and when a file was submitted."""

from collections.abc import Mapping
from contextlib import suppress
from datetime import datetime
from typing import Any

from pydantic import BaseModel

from rankwalk.parallel import at_once
from rankwalk.workspace.store import Store
from rankwalk.workspace.versions import FORMAT, digest

_RECEIPTS = "store/receipts"
# For more files than this, one listing is quicker than a look-up for each.
_LOOKED_UP = 50
Spec = dict[str, Any]


class Receipt(BaseModel, frozen=True):
    """It is written before its file, and so holds for that name and content alone."""

    format: int = FORMAT
    file: str
    sha256: str
    time: datetime
    expert: str | None = None
    topic: str | None = None
    spec: Spec | None = None  # how the sender said to read it, whatever the settings say

    def save(self, store: Store) -> None:
        store.write(_key(self.file, self.sha256), self.model_dump_json().encode())


def find_receipts(store: Store, hashes: Mapping[str, str]) -> dict[str, Receipt]:
    """The receipts of those files, given with their content's hash, that have one."""
    keys = {_key(file, sha256) for file, sha256 in hashes.items()}
    if len(keys) > _LOOKED_UP:
        keys &= store.list(_RECEIPTS).keys()
    receipts = {}
    for content in filter(None, at_once(store.read, list(keys))):
        with suppress(ValueError):  # a damaged receipt must not keep the other files out
            receipt = Receipt.model_validate_json(content)
            receipts[receipt.file] = receipt
    return receipts


def _key(file: str, sha256: str) -> str:
    return f"{_RECEIPTS}/{digest(file, sha256)}.json"
