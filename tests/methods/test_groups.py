import numpy as np
import pytest
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

import rankwalk


@pytest.mark.parametrize("pairs", [3, 200, 600, 2000])
def test_groups_are_the_connected_components(pairs):
    rng = np.random.default_rng(pairs)
    one = rng.integers(1000, size=pairs)
    other = (one + rng.integers(1, 1000, size=pairs)) % 1000
    lists = {f"e{n}": [str(one[n]), str(other[n])] for n in range(pairs)}
    ranking = rankwalk.combine(lists, "mean", unlisted="ignore").ranking
    graph = coo_array((np.ones(pairs), (one, other)), (1000, 1000))
    expected = connected_components(graph, directed=False)[1][ranking["item"].cast(int).to_numpy()]
    matches = set(zip(ranking["group"], expected, strict=True))
    assert len(matches) == len(set(expected)) == ranking["group"].max()
