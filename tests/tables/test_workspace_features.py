import errno
import os
import shutil
from pathlib import Path

import polars as pl
import pytest

from rankwalk.workspace.features import FeatureSettings, feature_state
from rankwalk.workspace.paths import Workspace
from rankwalk.workspace.updating import update_features

DEFAULTS = FeatureSettings()


def run(workspace, settings=""):
    """Gives the files that were worked on."""
    workspace.settings_file.write_text(f"[run]\nsettle_seconds = 0\n[features]\n{settings}")
    return update_features(workspace).done


def put(workspace, name, text):
    path = workspace.features / name
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text)


def results(workspace):
    paths = sorted(workspace.ranked_features.rglob("[!.]*.csv"))
    return {path.name: pl.read_csv(path.read_bytes())["x"].to_list() for path in paths}


def statuses(workspace):
    return dict(feature_state(workspace, DEFAULTS).files["file", "status"].iter_rows())


def stamps(folder):
    return {path: path.stat().st_mtime_ns for path in folder.rglob("*.*") if path.suffix != ".toml"}


@pytest.fixture
def workspace(tmp_path):
    workspace = Workspace(tmp_path / "[w]")
    put(workspace, "train/old.csv", "x\n10\n20\n")
    put(workspace, "incoming/a.csv", "x\n15\n")
    put(workspace, "incoming/sub/b*.csv", "x\n99\n")
    assert run(workspace) == ["a.csv", "sub/b*.csv"]
    return workspace


def test_results_name_their_table_and_count_outliers(workspace):
    assert results(workspace) == {"a.csv": [1.5], "b*.csv": [2]}
    state = feature_state(workspace, DEFAULTS)
    index = pl.read_csv((workspace.root / "results/features.csv").read_bytes(), infer_schema=False)
    assert index["table"].to_list() == [state.table.id] * 2
    assert state.drift["outside"].to_list() == [0, 1]
    assert state.curves()["x"]["value", "rank"].rows() == [(10, 1), (20, 2)]
    assert state.load_table().columns == ("x",)


def test_only_what_changed_is_done_again(workspace):
    before = stamps(workspace.root)
    assert run(workspace) == [] and stamps(workspace.root) == before
    put(workspace, "train/old.csv", "x\n10\n20\n")
    put(workspace, "incoming/a.csv", "x\n15\n")
    assert run(workspace) == []
    put(workspace, "incoming/a.csv", "x\n10\n")
    assert statuses(workspace) == {"a.csv": "waiting", "sub/b*.csv": "ranked"}
    assert run(workspace) == ["a.csv"]
    (workspace.ranked_features / "a.csv").unlink()
    assert run(workspace) == ["a.csv"]
    assert len(run(workspace, 'output = "uniform"')) == 2
    assert len(feature_state(workspace, DEFAULTS).versions) == 1


def test_every_version_is_kept_and_an_old_one_is_used_again(workspace):
    first = feature_state(workspace, DEFAULTS).table
    assert feature_state(workspace, FeatureSettings(knots=5)).is_due
    put(workspace, "train/new.csv", "x\n15\n")
    assert feature_state(workspace, DEFAULTS).is_due
    run(workspace)
    assert results(workspace) == {"a.csv": [2], "b*.csv": [3]}
    (workspace.training_features / "new.csv").unlink()
    run(workspace)
    state = feature_state(workspace, DEFAULTS)
    assert state.table == first and len(state.versions) == 2 and not state.is_due


@pytest.mark.parametrize("text", ["y\n1\n", "x\nmany\n"])
def test_a_bad_file_fails_alone_and_loses_its_old_result(workspace, text):
    put(workspace, "incoming/a.csv", text)
    put(workspace, "incoming/c.csv", "x\n10\n")
    run(workspace)
    ((file, reason),) = feature_state(workspace, DEFAULTS).failed.rows()
    assert file == "a.csv" and "column 'x'" in reason
    assert results(workspace) == {"c.csv": [1], "b*.csv": [2]}
    assert run(workspace) == []


def test_bad_training_data_leaves_the_table_in_use(workspace):
    put(workspace, "train/new.csv", "x\nmany\n")
    assert run(workspace) == []
    assert "features/train/new.csv: column 'x'" in feature_state(workspace, DEFAULTS).fault


def test_incoming_data_is_never_fitted_on(tmp_path):
    put(workspace := Workspace(tmp_path), "incoming/a.csv", "x\n1\n")
    assert run(workspace) == [] and results(workspace) == {}
    assert "features/train" in feature_state(workspace, DEFAULTS).lines()[0]


def test_the_result_of_a_removed_file_is_set_aside(workspace):
    (workspace.incoming_features / "a.csv").unlink()
    run(workspace)
    assert results(workspace) == {"b*.csv": [2]}
    assert len(list(workspace.root.glob("results/features-withdrawn/*/a.csv"))) == 1


def test_a_file_that_is_being_written_waits(workspace):
    with (workspace.incoming_features / "c.csv").open("w") as file:
        print("x\n1", end="", file=file, flush=True)
        assert run(workspace) == []
        file.write("5\n")
    assert run(workspace) == ["c.csv"] and results(workspace)["c.csv"] == [1.5]


class Killed(BaseException):
    pass


@pytest.mark.parametrize("fault", [Killed(), OSError(errno.ENOSPC, "full")])
def test_a_stop_at_any_write_needs_no_repair(workspace, tmp_path, monkeypatch, fault):
    put(workspace, "train/new.csv", "x\n15\n")
    expected, replace = {"a.csv": [2], "b*.csv": [3]}, os.replace
    for allowed in range(100):
        copy = Workspace(Path(shutil.copytree(workspace.root, tmp_path / str(allowed))))
        left = iter(range(allowed))

        def failing(source, target, left=left):
            if next(left, None) is None:
                shutil.copy(source, Path(target).with_name(f".draft-1-{Path(target).name}"))
                raise fault
            replace(source, target)

        with monkeypatch.context() as patch:
            patch.setattr(os, "replace", failing)
            try:
                run(copy)
                break
            except type(fault):
                pass
        state = feature_state(copy, DEFAULTS)
        if "new.csv" in state.table.files:
            assert results(copy).items() <= expected.items()
        assert state.failed.is_empty()
        run(copy)
        assert results(copy) == expected and set(statuses(copy).values()) == {"ranked"}
        assert not list(copy.root.rglob(".*"))
    assert 8 < allowed < 99
