"""The public tasks, in flows of a user's own."""

import numpy as np
import polars as pl
import pytest
from polars.testing import assert_frame_equal
from workspace.desk import BROKEN, assert_same, send, write

import rankwalk
from rankwalk import InputError, RankTable, io


@pytest.fixture
def tasks(prefect_server):
    from rankwalk import tasks

    return tasks


def in_flow(function):
    from prefect import flow

    return flow(function)()


@pytest.fixture(params=["folder", "bucket"])
def place(request, tmp_path):
    return str(tmp_path) if request.param == "folder" else request.getfixturevalue("bucket")


@pytest.mark.parametrize("method", ["luce", "walk"])
def test_from_files_by_way_of_parquet_they_give_what_combine_gives(tasks, workspace, place, method):
    send(workspace, "w2/ada.csv", "CAB")
    write(workspace, "inbox/w2/bo.csv", "item,score,confidence\nA,7,0.5\nB,9,0.5\nD,9,0.5\n")
    truth = pl.DataFrame({"topic": "w1", "item": [*"ABCDE"], "value": [1, 5, 2, 4, 3]})

    def weekly():
        lists = tasks.ingest.submit(workspace.inbox, f"{place}/lists.parquet")
        consensus = tasks.solve.submit(
            tasks.build_operator.submit(lists, truth=truth, method=method)
        )
        return consensus.result(), tasks.write(consensus, f"{place}/consensus.parquet")

    consensus, written = in_flow(weekly)
    assert_same(consensus, rankwalk.combine(workspace.inbox, method, truth=truth))
    assert_frame_equal(pl.read_parquet(io.locate(written).read_bytes()), consensus.ranking)


def test_the_written_operator_is_the_transition_matrix_of_each_topic(tasks, workspace, tmp_path):
    send(workspace, "w0/ada.csv", "XYZ")

    def steps():
        operator = tasks.build_operator(tasks.ingest(workspace.inbox), method="walk")
        return tasks.write(operator, tmp_path / "steps.parquet")

    table = pl.read_parquet(in_flow(steps))
    for topic in ("w0", "w1"):
        matrix, items = rankwalk.transition_matrix(workspace.inbox / topic)
        found = np.zeros(matrix.shape)
        for _, start, end, probability in table.filter(topic=topic).iter_rows():
            found[items.index(start), items.index(end)] = probability
        np.testing.assert_allclose(found, matrix.toarray())


def test_rank_tables_are_the_same_from_frames_and_from_files(tasks, place):
    train, today = pl.DataFrame({"x": [1.0, 4, 9, 16]}), pl.DataFrame({"x": [2.0, 9, 20]})
    expected = RankTable.fit(train, descending=True).apply(today, "uniform")

    def ranked():
        source = tasks.write(train, f"{place}/train.csv")
        new = tasks.write(today, f"{place}/today.csv")
        for training in (train, source, [source]):
            for target in (None, f"{place}/table.parquet"):
                table = tasks.fit_table(training, target, descending=True)
                assert_frame_equal(tasks.apply_table(table, today, output="uniform"), expected)
                result = tasks.apply_table(table, new, f"{place}/ranked.parquet", "uniform")
                assert_frame_equal(pl.read_parquet(io.locate(result).read_bytes()), expected)

    in_flow(ranked)


def test_mistakes_are_named(tasks, workspace, tmp_path):
    def mistakes():
        operator = tasks.build_operator({"ada": ["A", "B"]})
        with pytest.raises(InputError, match="give method to build_operator"):
            tasks.solve(operator, method="walk")
        with pytest.raises(InputError, match="only the operator of `walk`"):
            tasks.write(operator, tmp_path / "steps.csv")
        with pytest.raises(InputError, match="a file and a target"):
            tasks.apply_table("table.parquet", "today.csv")
        with pytest.raises(InputError, match=r"broken\.csv"):
            tasks.ingest(write(workspace, "inbox/broken.csv", BROKEN))

    in_flow(mistakes)
