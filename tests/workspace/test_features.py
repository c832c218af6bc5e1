"""Feature files ranked through time, and used by the consensus."""

import numpy as np
import polars as pl
import pytest
from polars.testing import assert_frame_equal
from workspace.desk import assert_same, configure, order, send, write

import rankwalk
from rankwalk import RankTable, io
from rankwalk.errors import InputError
from rankwalk.workspace.updating import update, update_features

ITEMS = [f"i{number}" for number in range(30)]
USED = "[features]\nuse_in_consensus = true\n"


def ranked(workspace, file):
    return pl.read_csv((workspace.ranked_features / file).read_bytes())


def test_a_table_is_fitted_and_applied_without_any_rankings(workspace):
    write(workspace, "features/train/old.csv", "x\n10\n20\n")
    file = write(workspace, "features/incoming/a.csv", "x\n15\n")
    assert workspace.update() is None and ranked(workspace, "a.csv")["x"].to_list() == [1.5]
    state = update_features(workspace)
    assert state.done == [] and state.load_table().columns == ("x",)
    io.remove(file)
    write(workspace, "features/train/new.csv", "x\nmany\n")
    with pytest.raises(InputError, match=r"features/train/new\.csv"):
        workspace.update()
    assert not io.list_files(workspace.ranked_features)
    assert len(io.list_files(workspace.results / "features-withdrawn")) == 1


def test_each_period_is_ranked_by_those_before_it_in_any_file(workspace):
    values = np.random.default_rng(0).normal(size=40).round(3)
    panel = pl.DataFrame({"week": np.repeat([8, 9, 10, 11], 10), "x": values})
    expected = RankTable.walk_forward(panel, time="week", window=1)
    configure(workspace, '[features]\ntime = "week"\nwindow = 1\n')
    write(workspace, "features/train/old.csv", panel.filter(week=8).write_csv())
    write(workspace, "features/incoming/w9-bad.csv", "week,x\n9,many\n")
    for week in (9, 11):
        write(workspace, f"features/incoming/w{week}.csv", panel.filter(week=week).write_csv())
    assert update_features(workspace).failed["file"].to_list() == ["w9-bad.csv"]
    write(workspace, "features/incoming/w10.csv", panel.filter(week=10).write_csv())
    assert update_features(workspace).done == ["w10.csv", "w11.csv"]
    for week in (9, 10, 11):
        assert_frame_equal(ranked(workspace, f"w{week}.csv"), expected.filter(week=week))


@pytest.fixture
def features(workspace):
    """Thin lists on two weeks, and a feature that knows the order."""
    chance = np.random.default_rng(0)
    for topic in ("w1", "w2"):
        for expert in range(5):
            chosen = np.sort(chance.choice(len(ITEMS) - 1, 8, replace=False))
            send(workspace, f"{topic}/{'abcde'[expert] * 3}.csv", [ITEMS[i] for i in chosen])
    return pl.DataFrame({"item": ITEMS, "quality": -np.arange(len(ITEMS)) + chance.normal(size=30)})


def test_the_consensus_uses_a_topics_own_features_and_no_later_ones(workspace, features):
    write(workspace, "features/incoming/W2.csv", features.write_csv())
    write(workspace, "features/incoming/w3.csv", features.write_csv())
    plain = update(workspace)
    configure(workspace, USED)
    run = update(workspace)
    assert order(run, "w1") == order(plain, "w1") and order(run, "w2") != order(plain, "w2")
    own = features.with_columns(topic=pl.lit("w2"))
    assert_same(run.consensus, rankwalk.combine(str(workspace.inbox), features=own))
    assert "w3.csv: the consensus does not use it" in " ".join(run.notes)

    write(workspace, "features/incoming/W2.csv", "item,quality\ni1,1\ni1,2\n")
    assert order(update(workspace), "w2") == order(plain, "w2")
    assert_same(update(workspace, run.id).consensus, run.consensus)


def test_features_for_every_topic_can_place_items_that_nobody_ranked(workspace, features):
    configure(workspace, f"{USED}[consensus]\nunranked = true\n")
    write(workspace, "features/incoming/all.csv", features.write_csv())
    ranking = update(workspace).consensus.ranking
    assert ranking.filter(item=ITEMS[-1])["topic", "experts"].rows() == [("w1", 0), ("w2", 0)]
