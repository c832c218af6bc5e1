"""Find the column of item names, where the user named none."""

import re

from rankwalk.errors import InputError
from rankwalk.readers.grid import Column
from rankwalk.readers.layouts.columns import Columns, titles
from rankwalk.readers.spelling import as_text
from rankwalk.readers.words import Fit, key

_AFFILIATION = re.compile(r"(?i)team|country|city|brand|school")


def item_columns(columns: Columns) -> list[Column]:
    """The likeliest first; none if the items head the columns, or if it cannot be told."""
    _join_first_and_last_names(columns)
    called = columns.of_role("item", fit=Fit.OWN) or [
        column
        for column in columns.of_role("item", "name")
        if not column.question
        and (column.is_text or (column.filled and column.meaning.fit < Fit.LOOSE))
    ]
    if len({key(column.label) for column in called}) < len(called):
        cure = "put an expert's name above each list, or the lists one below the other"
        raise InputError(f"several columns are called {titles(called[:1])}; {cure}")
    if len(called) == 1:
        return called
    if not called and columns.is_survey() and len(columns.numeric()) > 1:
        return []
    unknown = [column for column in columns.texts() if not column.means("rank", "score")]
    candidates, lists = called or unknown or columns.of_role("id"), columns.lists_of_sample()
    distinct = [
        column
        for column in candidates
        if len(set(zip(lists, column.sample, strict=True))) == len(lists)
    ]
    if not called:
        # With no number and no known word, the first row may be an item and no header.
        if columns.grid.has_header and not any(
            c.role or c.is_numeric for c in columns.grid.columns
        ):
            return []
        return candidates if len(candidates) == 1 else distinct if len(distinct) == 1 else []

    def doubt(column: Column) -> tuple[bool, int]:
        """A ticker beats a name, which beats the team or country that goes with the name."""
        if column.role == "name":
            return column not in distinct, 1 if distinct else 3
        return column not in distinct, 2 if _AFFILIATION.search(column.label) else 0

    return sorted(called, key=doubt)


def _join_first_and_last_names(columns: Columns) -> None:
    by_label = {key(column.label).replace(" ", ""): column for column in columns.free}
    first, last = by_label.get("firstname"), by_label.get("lastname", by_label.get("surname"))
    if first and last:
        given, family = (
            as_text(each.cells).str.strip_chars().fill_null("") for each in (first, last)
        )
        columns.take([first, last])
        columns.free.append(
            Column(first.index, "Full name", (given + " " + family).str.strip_chars())
        )
