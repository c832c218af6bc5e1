"""What a sheet says about its lists outside their cells: in a title, or in a row of its own."""

import re
from dataclasses import replace

import polars as pl

from rankwalk.errors import InputError
from rankwalk.readers.findings import quoted
from rankwalk.readers.grid import Row
from rankwalk.readers.layouts.entries import Entries

_LABEL = r"(?i)\W*(?:my )?confidence(?: level)?(?: \([^)]*\))?"
_STATED = re.compile(rf"{_LABEL}\s*(?:is|[:=])?\s*([^\s\d]?\d[\d.,/]* ?%?|high|medium|low)")
_BACKWARD = re.compile(r"(?i)\b(worst|least \w+) (first|to (best|most))")


def heed_remarks(entries: Entries) -> Entries:
    for title in entries.grid.titles:
        text = " ".join(filter(None, title))[:200]
        if _BACKWARD.search(text) and not entries.plan.are_scores:
            cure = "put the best first, and remove that line"
            raise InputError(f"{quoted(text)} says that the worst comes first; {cure}")
        if "confidence" not in entries.cells and (stated := _STATED.search(text)):
            entries = _with(entries, confidence=_spread(entries, title, stated[1]))
    return entries if "confidence" in entries.cells else _with_confidence_row(entries)


def _with(entries: Entries, **cells: pl.Series) -> Entries:
    return replace(entries, cells=entries.cells | cells)


def _spread(entries: Entries, title: Row, first: str) -> pl.Series:
    """One value for all, or one above each expert's column."""
    plan = entries.plan
    if not plan.layout.endswith("columns") or sum(map(bool, title)) < 3:
        return pl.Series([first]).new_from_index(0, len(entries.cells["item"]))
    lists = plan.marks if plan.layout == "rank-columns" else plan.items
    values = pl.Series(["".join(title[column.index : column.index + 1]) for column in lists])
    return values.repeat_by(len(entries.grid)).explode()


def _with_confidence_row(entries: Entries) -> Entries:
    cells, layout = entries.cells, entries.plan.layout
    label, value = ("rank", "item") if layout == "name-columns" else ("item", "rank")
    if "rank" not in cells or not (layout.endswith("columns") or "expert" not in cells):
        return entries
    ends = cells[label].head(2).to_list() + cells[label].tail(2).to_list()
    labels = [cell for cell in ends if cell and re.fullmatch(rf"{_LABEL}:?\s*", cell[:200])]
    if not labels:
        return entries
    is_stated = cells[label].eq_missing(labels[0])
    rest = {role: cells[role].set(is_stated, None) for role in (label, value)}
    return _with(entries, **rest, confidence=cells[value].set(~is_stated, None))
