"""The flows, against a real server."""

import errno
import json
import shutil
from pathlib import Path

import pytest
from orchestration.watching_prefect import ask, events, eventually, flow_runs
from polars.testing import assert_frame_equal
from workspace.desk import BROKEN, assert_same, clean_run, configure, send, write

from rankwalk.errors import InputError
from rankwalk.workspace import ingesting, publishing
from rankwalk.workspace.runs import Run, latest_run

EXAMPLE = Path(__file__).parents[2] / "data" / "example"


@pytest.fixture
def address(prefect_server):
    return prefect_server.address


@pytest.fixture
def pipeline(prefect_server, workspace):
    from rankwalk.flows.pipeline import run_pipeline

    return lambda **parameters: run_pipeline(str(workspace.root), **parameters)


def test_a_run_shows_its_tasks_and_tables_and_tells_of_a_rejection_once(
    pipeline, workspace, address
):
    write(workspace, "inbox/w1/broken.csv", BROKEN)
    pipeline()
    send(workspace, "w1/ada.csv", "EDCBA")
    send(workspace, "w1/cy.csv", "EDCBA")
    pipeline(backtest=True)
    of_run = {"id": {"any_": [flow_runs(address, workspace)[-1]["id"]]}}
    steps = {"ingest", "build chain", "solve", "publish", "show", "backtest", "report"}
    eventually(
        lambda: {t["name"] for t in ask(address, "task_runs/filter", flow_runs=of_run)} == steps
    )
    artifacts = ask(address, "artifacts/filter", flow_runs=of_run)
    keyed = [a for a in artifacts if a["key"] and a["type"] == "table"]
    tables = {a["key"].split("-")[0]: json.loads(a["data"]) for a in keyed}
    assert any(row["move"].startswith("▲") for row in tables["consensus"])
    assert sum(row["weight"] > 0 for row in tables["experts"]) >= 2
    assert tables["rejected"][0]["file"] == "inbox/w1/broken.csv"
    assert (workspace.latest / "backtest.parquet").exists()
    eventually(lambda: len(events(address, workspace, "rankwalk.consensus.published")) == 2)
    [rejection] = events(address, workspace, "rankwalk.file.rejected")
    assert "twice" in rejection["reason"]


def test_bad_input_is_not_retried_and_emits_a_failure(pipeline, workspace, address, monkeypatch):
    shutil.rmtree(workspace.inbox / "w1")
    write(workspace, "inbox/broken.csv", BROKEN)
    tries, ingest = [], ingesting.ingest
    monkeypatch.setattr(ingesting, "ingest", lambda draft: tries.append(1) or ingest(draft))
    with pytest.raises(InputError, match=r"broken\.csv"):
        pipeline()
    assert len(tries) == 1
    assert flow_runs(address, workspace)[-1]["state_type"] == "FAILED"
    [failure] = eventually(lambda: events(address, workspace, "rankwalk.run.failed"))
    assert "no file" in failure["reason"]
    assert events(address, workspace, "rankwalk.file.rejected")


def test_a_passing_fault_in_the_midst_of_publishing_is_retried(pipeline, workspace, monkeypatch):
    faults, point = [OSError(errno.ESTALE, "Stale file handle")], publishing._point_latest_at

    def stuttering(*arguments):
        if faults:
            raise faults.pop()
        point(*arguments)

    monkeypatch.setattr(publishing, "_point_latest_at", stuttering)
    assert pipeline() == workspace.latest.resolve()
    assert not faults


def test_a_newer_run_goes_ahead_while_an_extra_is_made(pipeline, workspace, monkeypatch):
    from rankwalk.flows import extras
    from rankwalk.workspace.updating import update

    def slow_page(workspace, folder):
        send(workspace, "w1/late.csv", "BA")
        update(workspace)
        (folder / "page.html").write_text(folder.name)

    monkeypatch.setattr(extras, "EXTRAS", [extras.Extra("page.html", slow_page)])
    overtaken = pipeline()
    latest = workspace.latest.resolve()
    assert (overtaken / "page.html").exists() and not (latest / "page.html").exists()
    extras.add_extras(str(workspace.root), str(latest))
    assert (workspace.latest / "page.html").read_text() == latest.name
    assert extras.extras_due(workspace, latest, with_backtest=False) == []


def test_two_dask_workers_give_the_local_result(pipeline, workspace, tmp_path):
    from distributed import Client, LocalCluster

    for week in range(2, 6):
        send(workspace, f"w{week}/ada.csv", "ABCDEF"[week % 3 :])
        send(workspace, f"w{week}/bo.csv", "CFBEAD"[: week + 1])
    shutil.copytree(EXAMPLE / "features", workspace.features, dirs_exist_ok=True)
    local = clean_run(workspace, tmp_path / "local")
    with (
        LocalCluster(n_workers=2, threads_per_worker=1, dashboard_address=None) as cluster,
        Client(cluster) as client,
    ):
        configure(workspace, f'dask = "{cluster.scheduler_address}"\n')
        run = Run(pipeline())
        done = client.run(lambda dask_worker: dask_worker.state.executed_count)
    assert sum(done.values()) > 5
    assert_same(run.consensus, local.consensus)
    assert_frame_equal(run.consensus.topics, local.consensus.topics, check_exact=True)
    assert list(workspace.ranked_features.iterdir())


def test_features_are_ranked_without_a_consensus(pipeline, workspace):
    shutil.rmtree(workspace.inbox / "w1")
    shutil.copytree(EXAMPLE / "features", workspace.features, dirs_exist_ok=True)
    assert pipeline() is None
    assert list(workspace.ranked_features.iterdir()) and latest_run(workspace) is None
