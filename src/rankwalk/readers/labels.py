"""Read the entries' items, experts and topics as text."""

import re
from typing import NamedTuple
from unicodedata import normalize

import numpy as np
import polars as pl

from rankwalk.readers.findings import counted, quoted, some
from rankwalk.readers.spelling import (
    BLANK,
    MAYBE_UNTIDY,
    as_text,
    distinct,
    folded,
    matches,
    tidied,
    untidy,
)
from rankwalk.readers.values import AS_TEXT, DATE_CELL, DATE_TEXT, Values

_SHEET_ERROR = r"^#(ERROR!|REF!|NAME\?|VALUE!|DIV/0!|NUM!|NULL!|SPILL!)$"
_DAMAGED = f"{DATE_CELL}|{DATE_TEXT}|{_SHEET_ERROR}"


class Items(NamedTuple):
    """A column of items, its distinct names, and those of them that need a closer look."""

    cells: pl.Series
    names: pl.Series
    odd: list[str]

    @classmethod
    def survey(cls, cells: pl.Series, by_hand: bool) -> "Items":
        names = distinct(cells)
        return cls(cells, names, matches(names, f"{MAYBE_UNTIDY}|{_DAMAGED}" if by_hand else BLANK))


def read_items(values: Values, surveyed: Items) -> tuple[pl.Series, pl.Series]:
    """The items, null where blank, and the distinct ones among them."""
    items, names, odd = surveyed
    _refuse_damaged(values, surveyed)
    changes = untidy(odd)
    if not changes:
        return items, names
    # Two spellings of one name stay for `unify_names`, which sees what each list holds.
    neat = names.replace(changes)
    clashing = set(neat.filter(neat.is_duplicated()))
    kept = {
        name: new or None
        for name, new in changes.items()
        if not new
        or not (values.options.exact or (new in clashing and normalize("NFC", name.strip()) == new))
    }
    if changed := [name for name, new in kept.items() if new]:
        what = f"spaces or Unicode forms were tidied in {counted(len(changed), 'name')}"
        values.found.notes.append(f"{what}: {some(changed, shown=2)}")
    return items.replace(kept), distinct(names.replace(kept))


def _refuse_damaged(values: Values, surveyed: Items) -> None:
    """Spreadsheets turn names such as MARCH1 or 1-2 into dates."""
    items, names, odd = surveyed
    damaged = list(filter(re.compile(_DAMAGED).match, odd))
    errors = [name for name in damaged if name.startswith("#")]
    dates = [name for name in damaged if not name.startswith("#")]
    if values.entries.grid.sheet:
        dates = [name for name in dates if re.match(DATE_CELL, name)]
    elif values.options.exact or 2 * len(dates) > len(names):
        dates = []
    if dates:
        cause = "the item {} has been turned into a date; " + AS_TEXT
        values.refuse("item", items.is_in(dates), lambda cell: cause.format(quoted(cell)))
    if errors:
        cause = "the item is the error of a formula, {}; correct the cell"
        values.refuse("item", items.is_in(errors), lambda cell: cause.format(quoted(cell)))


def read_owners(values: Values, role: str) -> pl.Series:
    """The experts or the topics, null where blank."""
    grid, owners = values.entries.grid, as_text(values.entries.cells[role])
    names = distinct(_run_starts(owners))
    if not grid.by_hand:
        blank = matches(names, BLANK)
        return owners.replace(blank, None) if blank else owners
    owners = tidied(owners, names, grid.sheet is not None)
    if len(names) > 1 and not values.options.exact and _owner_keys(names).n_unique() < len(names):
        owners = _one_spelling(values, role, owners)
    if owners.null_count() and (grid.sheet or grid.separator):
        is_named = owners.is_not_null().to_numpy()
        # Written once above each list, as in a pivot table; else a blank is an oversight.
        if 2 * np.count_nonzero(is_named[1:] & is_named[:-1]) < np.count_nonzero(is_named):
            owners = owners.forward_fill()
    return owners


def _run_starts(names: pl.Series) -> pl.Series:
    """The rows of a list mostly lie together, so most names repeat the one above."""
    return names if len(names) < 1000 else names.rle().struct.field("value")


def _owner_keys(names: pl.Series) -> pl.Series:
    return folded(names).str.strip_chars_end(".")


def _one_spelling(values: Values, role: str, owners: pl.Series) -> pl.Series:
    """`Ada` and `ada` are one, unless both have the same item or rank, as two people would."""
    cells = values.entries.cells
    own = {role: cells[role] for role in ("item", "rank") if role in cells}
    other = cells.get("topic" if role == "expert" else "expert", "")
    rows = pl.DataFrame({"name": owners, "key": _owner_keys(owners), "other": other} | own)
    spellings = pl.col("name").n_unique()
    is_shared = pl.any_horizontal(
        (spellings.over("key", "other", each) > 1) & pl.col(each).is_not_null() for each in own
    )
    merges = (
        rows.drop_nulls("name")
        .filter(~is_shared.any().over("key"))
        .group_by("key", "name")
        .len()
        .sort("len", "name", descending=[True, False])
        .select("name", usual=pl.col("name").first().over("key"))
        .filter(pl.col("name") != pl.col("usual"))
    )
    for name, usual in merges.head(20).rows():
        values.found.notes.append(f"the {role} {quoted(name)} was read as {quoted(usual)}")
    return owners.replace(merges["name"], merges["usual"])
