"""Sorting and numbering, in the ways that NumPy does fastest."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from rankwalk.chain.arrays import Floats, Ints, Segments, T, changes


def sorted_runs(keys: NDArray[Any]) -> tuple[Ints, Segments]:
    """The order that sorts keys, and the runs of equal keys in it."""
    order, ordered = _sorted(keys)
    return order, Segments.opened_by(changes(ordered))


def dense_codes(keys: NDArray[Any]) -> Ints:
    """Each key's number among the sorted distinct keys."""
    if keys.dtype == np.intp and len(keys) and keys.min() >= 0:
        if keys.max() < 4 * len(keys):  # few enough to count, which needs no sort
            numbers: Ints = (np.bincount(keys) > 0).cumsum() - 1
            return numbers.take(keys)
        keys = keys.view(np.uint64)
    order, alike = sorted_runs(keys)
    codes = np.empty(len(keys), dtype=np.intp)
    codes[order] = alike.owner
    return codes


def one_of_each(codes: Ints) -> Ints:
    """For dense codes, the index of an element that has each."""
    index = np.empty(codes.max(initial=-1) + 1, dtype=np.intp)
    index[codes] = np.arange(len(codes))
    return index


def sort_within(group: Ints, values: Floats) -> tuple[Ints, NDArray[Any]]:
    """The order by group, then value, and in it keys that are equal where both are.

    This is several times faster than `np.lexsort`.
    """
    if len(values) == 0 or group.min() == group.max():
        return _sorted(values)
    low, high = values.min(), values.max()
    keys = values.astype(np.intp) if -len(values) < low <= high < len(values) else None
    if keys is None or (keys != values).any():
        keys = dense_codes(values)
    keys -= keys.min()
    keys += group * (keys.max() + 1)
    return (np.arange(len(keys)), keys) if _is_sorted(keys) else _sorted(keys.view(np.uint64))


def _sorted(keys: NDArray[T]) -> tuple[Ints, NDArray[T]]:
    """The order that sorts keys, and the keys in it.

    Sorting is several times faster than argsort, so unsigned keys carry their index in the low
    bits. If that crowds out bits which mattered, a merge sort mends the few misplaced keys.
    """
    if keys.dtype != np.uint64 or len(keys) < 1000:
        return (order := np.argsort(keys)), keys[order]
    bits, whole = len(keys).bit_length(), keys.view(np.uint64)
    lost = max(int(whole.max()).bit_length() + bits - 64, 0)
    packed: NDArray[Any] = whole >> lost
    packed <<= bits
    packed |= np.arange(len(keys), dtype=np.uint32)
    packed.sort()
    order = (packed & ((1 << bits) - 1)).view(np.intp)
    if not lost:
        packed >>= bits
        return order, packed
    ordered = keys.take(order, out=packed, mode="clip")
    if not _is_sorted(ordered):
        mended = np.argsort(ordered, kind="stable")
        return order[mended], ordered[mended]
    return order, ordered


def _is_sorted(keys: NDArray[Any]) -> bool:
    return bool((keys[1:] >= keys[:-1]).all())
