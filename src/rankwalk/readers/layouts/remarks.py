"""What a sheet says about its lists outside their cells: in a title, or in a row of its own."""

import re
from dataclasses import replace

import polars as pl

from rankwalk.errors import InputError
from rankwalk.readers.findings import quoted
from rankwalk.readers.grid import Row
from rankwalk.readers.layouts.entries import Entries
from rankwalk.readers.words import CONFIDENCE_LABEL

_STATED = re.compile(
    rf"{CONFIDENCE_LABEL.pattern}\s*(?:is|=)?\s*([^\s\d]?\d[\d.,/]*(?<![.,]) ?%?|high|medium|low)"
)
_BACKWARD = re.compile(r"(?i)\b(worst|least \w+) (first|to (best|most))")


def heed_remarks(entries: Entries) -> Entries:
    for title in entries.grid.titles:
        text = " ".join(filter(None, title))[:200]
        if _BACKWARD.search(text) and not entries.plan.are_scores:
            cure = "put the best first, and remove that line"
            raise InputError(f"{quoted(text)} says that the worst comes first; {cure}")
        if (
            "confidence" not in entries.cells
            and (stated := _confidences(entries, title, text)) is not None
        ):
            entries = replace(entries, cells=entries.cells | {"confidence": stated})
    return entries


def _confidences(entries: Entries, title: Row, text: str) -> pl.Series | None:
    """One value in line with each expert's column, or one for all."""
    plan = entries.plan
    if plan.layout.endswith("columns") and any(map(CONFIDENCE_LABEL.fullmatch, title)):
        lists = plan.marks if plan.layout == "rank-columns" else plan.items
        cells = ["".join(title[column.index : column.index + 1]) for column in lists]
        if not any(map(CONFIDENCE_LABEL.fullmatch, cells)) and any(cells):
            return pl.Series(cells).repeat_by(len(entries.grid)).explode()
    if stated := _STATED.search(text):
        return pl.Series([stated[1]]).new_from_index(0, len(entries.cells["item"]))
    return None
