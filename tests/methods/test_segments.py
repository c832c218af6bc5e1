import numpy as np
import pytest

from rankwalk.chain.arrays import Segments


@pytest.mark.parametrize("pattern", [[2, 2], [1, 3]])
def test_many_short_segments_sum_as_each_does_alone(pattern):
    segments = Segments(np.tile(pattern, 400))
    numbers = np.random.default_rng(0).normal(size=1600)
    for values in (numbers, numbers > 0):
        expected = [part.sum() for part in np.split(values, segments.starts[1:])]
        np.testing.assert_allclose(segments.sum(values), expected)
