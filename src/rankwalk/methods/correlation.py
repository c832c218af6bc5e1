"""How well each list's order goes with a set of values."""

import numpy as np

from rankwalk.chain.arrays import Floats
from rankwalk.chain.lists import Lists


def correlate(lists: Lists, values: Floats) -> Floats:
    """Each list's correlation between standing high in it and the items' values; NaN if none."""
    values = values - lists.items.spread(lists.items.mean(values))
    sums, squares = lists.widen(values), lists.widen(values**2)
    result = np.empty(len(lists.rows))
    for part in lists.parts:
        size, total = part.size, part.lists.sum
        length = total(size)
        height = part.lists.spread(length + 1) / 2 - part.position
        value, square = sums.take(part.slot), total(squares.take(part.slot))
        spread = square - total(value) ** 2 / length
        scale = total(size * height**2) * spread * (spread > 1e-12 * square)
        result[part.ids] = total(height * value) / np.sqrt(np.where(scale > 0, scale, np.nan))
    return np.clip(result, -1, 1)
