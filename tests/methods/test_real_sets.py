import polars as pl
import pytest
from panels import spearman

import rankwalk
from rankwalk.readers import read_truth

# Of `luce` in version 0.1, which had to be told whether the lists were top-k lists.
EARLIER = {
    "trec_dl_2019": 0.492, "mq2008_a": 0.384, "ap_poll_football": 0.674,
    "massey_basketball": 0.924, "eurovision_bookmakers": 0.808, "lee_crowd": 0.753,
    "cities_survey": 0.837, "peer_grading": 0.606,
}  # fmt: skip


def accuracy(folder, told=True, with_record=False):
    truth, table = (
        read_truth(folder / "truth.parquet"),
        pl.read_parquet(folder / "rankings.parquet"),
    )
    table = table if told else table.drop("unlisted", strict=False)
    return spearman(rankwalk.combine(table, truth=truth if with_record else None).ranking, truth)


@pytest.mark.parametrize("name", EARLIER)
def test_the_default_keeps_its_accuracy_told_or_not(shared, name):
    assert accuracy(shared / "data" / name) > EARLIER[name] - 0.005
    assert accuracy(shared / "data" / name, told=False) > EARLIER[name] - 0.01


@pytest.mark.parametrize(
    ("name", "least"),
    [("crowd_ratings_a", 0.71), ("peer_grading_scores", 0.64), ("trec_dl_2019_scores", 0.482)],
)
def test_real_scores(shared, name, least):
    assert accuracy(shared / "data/scores" / name) > least


def test_real_pairs_predict_the_other_judges(shared):
    pairs = pl.read_parquet(shared / "data/judged_pairs_a/pairs.parquet")
    is_seen = pl.col("expert").rank("dense").over("topic") % 2 == 0
    scores = rankwalk.combine(pairs.filter(is_seen)).ranking.select("topic", "item", "score")
    held = pairs.filter(~is_seen)
    for side in ("winner", "loser"):
        held = held.join(scores.rename({"item": side}), ["topic", side])
    right = held.group_by("topic").agg((pl.col("score") > pl.col("score_right")).mean())
    assert right["score"].mean() > 0.67


@pytest.mark.parametrize("name", ["trec_dl_2019", "mq2008_a"])
def test_a_track_record_gains(shared, name):
    assert accuracy(shared / "data" / name, with_record=True) > EARLIER[name] + 0.03


def test_a_short_track_record_does_no_harm(shared):
    folder = shared / "data/eurovision_bookmakers"
    assert accuracy(folder, with_record=True) > accuracy(folder) - 0.005


@pytest.mark.slow
@pytest.mark.parametrize("method", ["luce", "walk"])
def test_every_real_input_is_ranked_in_full(shared, method):
    for file in [*shared.glob("data/*/rankings.parquet"), *shared.glob("files/preflib/*")]:
        result = rankwalk.combine(file, method)
        assert result.ranking["score"].is_finite().all(), file
        assert result.topics["residual"].max() < 1e-9, file
        if file.suffix == ".parquet":
            assert result.ranking.height == pl.read_parquet(file).n_unique(["topic", "item"]), file
