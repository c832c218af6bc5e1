"""A table's rank 1 is the smallest value and an expert's is the best: `combine` must not guess."""

import polars as pl
import pytest

import rankwalk
from rankwalk import RankTable
from rankwalk.errors import AmbiguousError
from rankwalk.writers import write_table


def features(**columns):
    return pl.DataFrame({"item": ["best", "good", "poor", "worst"], **columns})


PLAIN = features(growth=[9, 7, 3, 1], margin=[8, 5, 6, 2])
CASES = {
    "training data": PLAIN,
    "new data": features(growth=[8.5, 6.7, 3.1, 1.3], margin=[7.6, 4.9, 5.8, 2.2]),
    "ties": features(growth=[9, 7, 7, 1], margin=[8, 5, 5, 2]),
    "gaps": features(growth=[9, None, 3, 1], margin=[8, 5, None, 2]),
    "one column": PLAIN[:, :2],
    "a score": features(score=[9, 7, 3, 1]),
}
OUTPUTS = [("rank", False), ("rank", True), ("uniform", False), ("normal", False)]


@pytest.mark.parametrize("case", CASES)
@pytest.mark.parametrize(("output", "descending"), OUTPUTS)
@pytest.mark.parametrize("suffix", [None, ".csv", ".xlsx"])
def test_ranked_features_are_read_rightly_or_asked_about(
    tmp_path, case, output, descending, suffix
):
    table = RankTable.fit(PLAIN if case == "new data" else CASES[case], descending=descending)
    source = table.apply(CASES[case], output)
    if suffix:
        write_table(source, source := tmp_path / f"ranks{suffix}")
    try:
        winners = [rankwalk.combine(source).ranking["item"][0]]
    except AmbiguousError as error:
        winners = [reading.top[0] for reading in error.readings]
    assert "best" in winners


def test_a_suffix_that_says_rank_gives_no_direction():
    ranks = RankTable.fit(PLAIN).apply(PLAIN, suffix="_rank").drop("growth", "margin")
    for frame in ranks, ranks[:, :2]:
        with pytest.raises(AmbiguousError) as asked:
            rankwalk.combine(frame)
        assert "best" in [reading.top[0] for reading in asked.value.readings]
