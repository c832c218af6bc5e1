import polars as pl
import pytest

import rankwalk
from rankwalk.evaluation.metrics import measure
from rankwalk.readers import read_truth

BEST_PEER = {
    "trec_dl_2019": 0.409, "mq2008_a": 0.381, "ap_poll_football": 0.675,
    "massey_basketball": 0.925, "eurovision_bookmakers": 0.813, "lee_crowd": 0.740,
    "cities_survey": 0.829, "peer_grading": 0.608,
}  # fmt: skip


def spearman(folder, with_record=False):
    truth = read_truth(folder / "truth.parquet")
    result = rankwalk.combine(folder / "rankings.parquet", truth=truth if with_record else None)
    return measure(result.ranking, truth)["spearman"].mean()


@pytest.mark.parametrize("name", BEST_PEER)
def test_the_default_is_never_far_below_the_best_peer(shared, name):
    assert spearman(shared / "data" / name) > BEST_PEER[name] - 0.01


@pytest.mark.parametrize("name", ["trec_dl_2019", "mq2008_a"])
def test_a_track_record_gains(shared, name):
    assert spearman(shared / "data" / name, with_record=True) > BEST_PEER[name] + 0.03


def test_a_short_track_record_does_no_harm(shared):
    folder = shared / "data/eurovision_bookmakers"
    assert spearman(folder, with_record=True) > spearman(folder) - 0.005


@pytest.mark.parametrize("method", ["luce", "walk"])
def test_every_real_input_is_ranked_in_full(shared, method):
    for file in [*shared.glob("data/*/rankings.parquet"), *shared.glob("files/preflib/*")]:
        result = rankwalk.combine(file, method)
        assert result.ranking["score"].is_finite().all(), file
        assert result.topics["residual"].max() < 1e-9, file
        if file.suffix == ".parquet":
            assert result.ranking.height == pl.read_parquet(file).n_unique(["topic", "item"]), file
