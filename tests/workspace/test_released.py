"""A workspace and a rank table that commit 1222b12 stored open whole."""

import shutil
import tarfile
from pathlib import Path

import polars as pl
import pytest
from polars.testing import assert_frame_equal
from workspace.desk import set_aside

from rankwalk import RankTable, io
from rankwalk.errors import InputError
from rankwalk.readers import scan_features
from rankwalk.workspace import readings
from rankwalk.workspace.features import feature_state
from rankwalk.workspace.paths import Workspace
from rankwalk.workspace.runs import Run
from rankwalk.workspace.settings import load_settings
from rankwalk.workspace.updating import update

LIST_KEYS = ["file", "topic", "expert", "item"]


@pytest.fixture
def released(tmp_path):
    with tarfile.open(Path(__file__).with_name("released-1222b12.tar.gz")) as archive:
        archive.extractall(tmp_path, filter="data")
    return tmp_path


@pytest.fixture(params=["folder", "bucket"])
def workspace(request, released):
    """As it was stored, or as a tool that follows links copies it to a bucket."""
    folder = released / "workspace"
    if request.param == "folder":
        return Workspace(folder)
    workspace = Workspace(request.getfixturevalue("bucket"))
    io.write_new(
        workspace.root, {name: (folder / name).read_bytes() for name in io.list_files(folder)}
    )
    io.write_new(
        workspace.results / "latest",
        {f.name: f.read_bytes() for f in folder.glob("results/latest/*")},
    )
    return workspace


@pytest.fixture
def readers_refuse_all(monkeypatch):
    def refuse(name, *_, **__):
        raise InputError("a later reader has its doubts", name)

    monkeypatch.setattr(readings, "read_file", refuse)


def newest(released):
    return Run(max((released / "workspace/results/runs").iterdir()))


def orders(run):
    """Each list's items and their order, however the ranks are numbered."""
    place = pl.col("rank").rank("dense").over("topic", "expert")
    return run.lists.select(*LIST_KEYS, "confidence", place).sort(LIST_KEYS)


def test_every_file_that_counted_still_counts(workspace, released):
    then, now = newest(released), update(workspace)
    assert (now.record.inputs, set_aside(now)) == (then.record.inputs, set_aside(then))
    assert_frame_equal(orders(now), orders(then))
    assert now.truth.height == then.truth.height
    assert now.previous.id == then.id and len(list(workspace.history())) == 4
    assert (now.record.added, now.record.changed, now.record.removed) == ([], [], [])
    assert update(workspace) == now == workspace.latest()
    assert workspace.local or workspace.store.read("results/latest") == f"runs/{now.id}".encode()


@pytest.mark.parametrize("has_cache", [True, False])
def test_also_if_todays_readers_refuse_it(released, readers_refuse_all, has_cache):
    if not has_cache:
        shutil.rmtree(released / "workspace/store/cache")
    then, now = newest(released), update(Workspace(released / "workspace"))
    assert_frame_equal(orders(now), orders(then))
    assert_frame_equal(now.truth, then.truth, check_row_order=False)
    assert str(now.record.rejected[0]).endswith("doubts; its last good version still counts")


@pytest.mark.parametrize("is_thinned", [False, True])
def test_each_past_run_is_reproduced(workspace, released, is_thinned, request):
    past = {file.stem: pl.read_parquet(file) for file in (released / "past").iterdir()}
    lists = {name: orders(workspace.run(name)) for name in past}
    if is_thinned:
        settings = workspace.settings_file.read_bytes()
        for top in (5, 6):
            more = f"\n[run]\nkeep_runs = 2\n[consensus]\ntop = {top}\n"
            io.write(workspace.settings_file, settings + more.encode())
            update(workspace)
    request.getfixturevalue("readers_refuse_all")
    for name, published in past.items():
        replay = update(workspace, name)
        assert workspace.run(name).is_whole != is_thinned
        assert_frame_equal(orders(replay), lists[name])
        assert_frame_equal(replay.consensus.ranking.select(published.columns), published)
        assert "that rankwalk 0.1.0 published" in replay.notes[0]
    assert len(past) == 3


def test_its_tables_give_the_same_output(workspace, released):
    rows = scan_features(released / "workspace/features/incoming/2026-W06.csv").collect()
    applied = RankTable.load(released / "table.parquet").apply(rows)
    assert_frame_equal(applied, pl.read_parquet(released / "applied.parquet"), check_exact=True)

    results = {file.name: file.read_bytes() for file in released.glob("*/results/features/*")}
    before = feature_state(workspace, load_settings(workspace).features)
    io.remove_folder(workspace.ranked_features)
    workspace.update()
    after = feature_state(workspace, load_settings(workspace).features)
    assert (after.table, len(after.versions), len(results)) == (before.table, 2, 2)
    assert {name: (workspace.ranked_features / name).read_bytes() for name in results} == results
