import numpy as np
import polars as pl
import pytest
from hypothesis import assume, given
from hypothesis import strategies as st
from scipy.stats import kendalltau, spearmanr
from sklearn.metrics import ndcg_score

from rankwalk.evaluation.metrics import measure

pairs = st.lists(st.tuples(st.integers(1, 9), st.integers(0, 5)), min_size=3, max_size=30)


def table(topic, rows):
    frame = pl.DataFrame(rows, ["rank", "value"], orient="row")
    return frame.with_columns(topic=pl.lit(topic), item=pl.int_range(pl.len()))


@given(pairs, pairs)
def test_metrics_equal_scipy_and_scikit_learn(rows, others):
    rank, value = np.transpose(rows)
    assume(np.ptp(rank) and np.ptp(value))
    both = pl.concat([table("a", others), table("b", rows)])
    found = measure(both, both, top=4).row(-1, named=True)
    assert found["spearman"] == pytest.approx(spearmanr(-rank, value)[0], abs=1e-12)
    assert found["kendall"] == pytest.approx(kendalltau(-rank, value)[0], abs=1e-12)
    assert found["ndcg"] == pytest.approx(ndcg_score([value - value.min()], [-rank], k=4))


def test_overlap_and_the_topics_that_cannot_be_scored():
    rows = [table("a", [(1, 9), (2, 1), (3, 5), (4, 0)]), table("b", [(1, 1), (2, 1), (3, 1)])]
    both = pl.concat([*rows, table("c", [(1, 2), (2, 1)])])
    assert measure(both, both, top=2)["topic", "top_overlap"].rows() == [("a", 0.5)]


def test_any_of_the_items_tied_at_the_true_tops_edge_counts_as_found():
    perfect = table("a", [(1, 9), (2, 5), (3, 5), (4, 5), (5, 0)])
    without_the_best = table("b", [(3, 9), (1, 5), (2, 5), (4, 5), (5, 0)])
    both = pl.concat([perfect, without_the_best])
    assert measure(both, both, top=2)["top_overlap"].to_list() == pytest.approx([1, 0.5])
