"""The duels of many pairs at once, against a count list by list."""

from math import inf

import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from rankwalk.evaluation.explanation import duels

LIST = st.tuples(
    st.dictionaries(st.sampled_from("ABCD"), st.integers(1, 3), min_size=1),
    st.sampled_from(["ignore", "last"]),
    st.integers(1, 3),
    st.sampled_from([0.5, 2.0]),
)


@given(st.lists(LIST, min_size=1, max_size=5))
def test_duels_match_a_plain_count(panel):
    rows = pl.DataFrame(
        {"topic": "t", "expert": str(at), "item": item, "rank": 1.0 * rank, "unlisted": unlisted}
        for at, (ranks, unlisted, _, _) in enumerate(panel)
        for item, rank in ranks.items()
    )
    experts = pl.DataFrame(
        {"topic": "t", "expert": str(at), "count": count, "weight": weight}
        for at, (_, _, count, weight) in enumerate(panel)
    )
    pairs = pl.DataFrame({"topic": "t", "item": ["A", "A", "C"], "other": ["B", "C", "D"]})
    found = duels(rows, experts, pairs)
    assert found.height == 3
    for duel in found.to_dicts():
        people, weights = [0, 0, 0], [0, 0, 0]
        for ranks, unlisted, count, weight in panel:
            one, other = (ranks.get(duel[side], inf) for side in ("item", "other"))
            if unlisted == "last" or max(one, other) < inf:
                outcome = 0 if one < other else 1 if one > other else 2
                people[outcome] += count
                weights[outcome] += weight
        assert [duel["wins"], duel["losses"], duel["ties"]] == people
        decided = sum(weights[:2])
        assert duel["weight_for"] == (pytest.approx(weights[0] / decided) if decided else None)
