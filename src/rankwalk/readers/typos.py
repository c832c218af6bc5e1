"""Point out a name that one expert alone uses and that is close to a common one."""

import re

import numpy as np
import polars as pl

from rankwalk.readers.findings import quoted

_ROWS, _NAMES = 2_000_000, 20_000  # far more than people type
_RARE = 500  # with more, lone names are the rule, as among search results
_PAIRS = 2_000_000
_REPORTED = 20
_ROLES = ("item", "expert", "topic")


def likely_typos(table: pl.DataFrame, names: pl.Series) -> list[str]:
    if len(table) > _ROWS or len(names) > _NAMES or len(names) == len(table):
        return []
    rare, common = _rare_and_common(table)
    if not 0 < len(rare) <= _RARE or not 0 < len(rare) * len(common) <= _PAIRS:
        return []
    # Very short names that differ by a letter are mostly different things.
    lone = sorted(
        row for row in zip(*(table[role][rare] for role in _ROLES), strict=True) if len(row[0]) > 3
    )
    if not lone:
        return []
    from rapidfuzz.distance import OSA
    from rapidfuzz.process import cdist

    usual = table["item"].gather(common).sort().to_list()
    edits = cdist(
        [name.casefold() for name, *_ in lone],
        [name.casefold() for name in usual],
        scorer=OSA.distance,
        score_cutoff=2,
    )
    notes: list[str] = []
    allowed = np.array([[1 if len(name) < 9 else 2] for name, *_ in lone])
    for row, column in np.argwhere(edits <= allowed)[: 50 * _REPORTED]:
        (name, expert, topic), close = lone[row], usual[column]
        is_spelling = _letters(name) != _letters(close)  # `Fund 10` is no typo for `Fund 11`
        if is_spelling and len(notes) < _REPORTED and _only_others(table, topic, expert, close):
            notes.append(
                f"only {quoted(expert)} lists {quoted(name)}, which may be a typo for "
                f"{quoted(close)}; they stay two items unless an alias joins them"
            )
    return notes


def _rare_and_common(table: pl.DataFrame) -> tuple[pl.Series, pl.Series]:
    """A row of each name that one expert uses, and of each that several do."""
    hashes = pl.DataFrame({role: table[role].hash() for role in ("item", "expert")})
    expert = pl.col("expert")
    uses = (
        hashes.with_row_index()
        .group_by("item")
        .agg(pl.col("index").first(), low=expert.min(), high=expert.max())
    )
    is_rare = uses["low"] == uses["high"]
    return uses["index"].filter(is_rare), uses["index"].filter(~is_rare)


def _letters(name: str) -> str:
    return re.sub(r"\d", "", name)


def _only_others(table: pl.DataFrame, topic: str, expert: str, item: str) -> bool:
    """Whether other experts list the item on this topic, and this one does not."""
    experts = table.filter(item=item, topic=topic)["expert"]
    return len(experts) > 0 and expert not in experts
