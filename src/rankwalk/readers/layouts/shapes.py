"""Tell from numbers alone whether they are rankings, and not ratings or amounts."""

from enum import IntEnum

import numpy as np

from rankwalk.readers.grid import SAMPLE, Floats

_MOSTLY = 2 / 3
_NEARLY_ALL = 0.85


class Likeness(IntEnum):
    NONE = 0
    ROUGH = 1  # from 1 and hardly tied, but with gaps, as in an excerpt
    EXACT = 2  # 1, 2, 3 with ties in any usual way


def likeness(lists: Floats) -> Likeness:
    """How like rankings most rows of a matrix are, provided that the rest could be too."""
    lists = lists[~np.isnan(lists).all(axis=1)][:SAMPLE]
    values = lists[~np.isnan(lists)]
    if not len(values) or not could_be_ranks(values):
        return Likeness.NONE
    each = np.array([_likeness(row[~np.isnan(row)]) for row in lists])
    for level in (Likeness.EXACT, Likeness.ROUGH):
        if (each >= level).mean() >= _MOSTLY:
            highest = max(lists.shape[1], np.nanmax(lists[each > Likeness.NONE]))
            return level if values.max() <= highest else Likeness.NONE
    return Likeness.NONE


def could_be_ranks(numbers: Floats) -> bool:
    """Whole or, for ties, halves; from 1."""
    values = numbers[~np.isnan(numbers)]
    return bool(((values >= 1) & (values < 1e9)).all() and not (values % 0.5).any())


def _likeness(numbers: Floats) -> Likeness:
    values, counts = np.unique(numbers, return_counts=True)
    ends = counts.cumsum()
    starts, untied = ends - counts + 1, len(values) / len(numbers)
    if len(values) == 1 and len(numbers) > 2:
        return Likeness.NONE
    if np.array_equal(values, starts) or np.array_equal(values, (starts + ends) / 2):
        return Likeness.EXACT
    if values[0] == 1 and values[-1] == len(values) and untied >= _MOSTLY:
        return Likeness.EXACT
    return Likeness.ROUGH if values[0] == 1 and untied >= _NEARLY_ALL else Likeness.NONE
