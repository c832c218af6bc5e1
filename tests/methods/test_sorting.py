import numpy as np
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_array_equal

from rankwalk.chain.sorting import dense_codes, sort_within

seeds, sizes = st.integers(0, 99), st.sampled_from([1, 50, 3000])


@given(seeds, sizes, st.sampled_from([0, 20, 53]))
def test_codes_equal_numpys_also_where_only_the_lowest_bits_differ(seed, size, shift):
    high, low = np.random.default_rng(seed).integers(0, 2000, (2, size), dtype=np.uint64)
    keys = (high << np.uint64(shift)) + low % 5
    assert_array_equal(dense_codes(keys), np.unique(keys, return_inverse=True)[1])


@given(seeds, sizes, st.sampled_from([1, 0.5, 1e300]), st.sampled_from([1, 9]))
def test_sorting_within_groups_equals_lexsort(seed, size, step, groups):
    rng = np.random.default_rng(seed)
    group, values = rng.integers(0, groups, size), rng.integers(-9, 9, size) * float(step)
    order, keys = sort_within(group, values)
    pairs = np.column_stack([group, values])
    assert_array_equal(pairs[order], pairs[np.lexsort((values, group))])
    assert_array_equal(keys[1:] != keys[:-1], np.diff(pairs[order], axis=0).any(axis=1))
