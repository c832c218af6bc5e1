"""How well each list's order goes with a set of values."""

import numpy as np

from rankwalk.chain.arrays import Floats
from rankwalk.chain.entries import Entries
from rankwalk.chain.lists import Lists


def correlate(lists: Lists, values: Floats) -> Floats:
    """Each list's correlation between standing high in it and the items' values; NaN if none."""
    values = values - lists.items.spread(lists.items.mean(values))
    sums, squares = lists.widen(values), lists.widen(values**2)

    def of_part(part: Entries) -> Floats:
        size, total = part.size, part.lists.sum
        length = total(size)
        height = part.lists.spread(length + 1) / 2 - part.position
        value = sums.take(part.slot)
        square = total(squares.take(part.slot) if len(lists.with_rest) else value**2)
        spread = square - total(value) ** 2 / length
        scale = total(size * height**2) * spread * (spread > 1e-12 * square)
        found: Floats = total(height * value) / np.sqrt(np.where(scale > 0, scale, np.nan))
        return found

    result = np.empty(len(lists.rows))
    for part, found in zip(lists.parts, lists.each(of_part), strict=True):
        result[part.ids] = found
    return np.clip(result, -1, 1)
