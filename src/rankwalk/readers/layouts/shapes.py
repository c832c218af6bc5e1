"""Tell from the cells themselves whether, and in which direction, they are rankings."""

import numpy as np

from rankwalk.readers.grid import SAMPLE, Column, Floats, Row
from rankwalk.readers.numbers import loose_numbers

_MOSTLY = 2 / 3
_ROWS_LOOKED_AT = 100_000


def numbers_of(columns: list[Column], group: list[Column]) -> Floats:
    """The columns side by side, in the rows that agree with the first in the `group` columns."""
    matrix = np.column_stack([loose_numbers(c.cells.head(_ROWS_LOOKED_AT)) for c in columns])
    for column in group:
        cells = column.cells.head(_ROWS_LOOKED_AT).forward_fill()
        matrix[~(cells == cells[0]).fill_null(False).to_numpy()] = np.nan
    return matrix


def is_ranking(numbers: Floats) -> bool:
    """Whether they count up from 1, with ties in any usual way. Ratings from 1 to 5 do not."""
    values, counts = np.unique(numbers[~np.isnan(numbers)], return_counts=True)
    if not len(values) or not could_be_ranks(values):
        return False
    ends = counts.cumsum()
    starts = ends - counts + 1
    if np.array_equal(values, starts) or np.array_equal(values, (starts + ends) / 2):
        return len(values) > 1 or ends[-1] <= 2
    is_dense = values[-1] == len(values)
    return bool(values[0] == 1 and len(values) >= ends[-1] * (_MOSTLY if is_dense else 0.85))


def could_be_ranks(numbers: Floats) -> bool:
    values = numbers[~np.isnan(numbers)]
    return bool(((values >= 1) & (values < 1e9)).all() and not (values % 0.5).any())


def are_rankings(lists: Floats, size: int) -> bool:
    """Whether most rows of the matrix are rankings of `size` items, and the rest could be."""
    lists = lists[~np.isnan(lists).all(axis=1)][:SAMPLE]
    sure = np.array(list(map(is_ranking, lists)), dtype=bool)
    if not len(lists) or sure.mean() < _MOSTLY or not could_be_ranks(lists):
        return False
    return bool(np.nanmax(lists) <= max(size, np.nanmax(lists[sure])))


def share_names(columns: list[Column]) -> bool:
    """Whether the columns draw on the same names."""
    names = [set(map(str.casefold, column.filled)) for column in columns]
    return len(names) > 1 and sum(map(len, names)) >= 1.2 * len(set().union(*names))


def have_no_repeats(lists: list[Row]) -> bool:
    """Most, so that one mistake is reported as such and does not hide the layout."""
    filled = [[name for name in names if name] for names in lists]
    return sum(len(set(names)) == len(names) for names in filled) >= _MOSTLY * len(filled)
