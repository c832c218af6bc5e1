"""The report as a step of the pipeline."""

import shutil
from base64 import b64decode
from pathlib import Path

import pytest
from orchestration.watching_prefect import ask, flow_runs
from report.pages import data_of
from workspace.desk import configure, order, send

import rankwalk
from rankwalk.workspace.backtesting import add_backtest
from rankwalk.workspace.runs import latest_run
from rankwalk.workspace.updating import update

EXAMPLE = Path(__file__).parents[2] / "data" / "example"


@pytest.fixture(autouse=True)
def three_lists(workspace):
    for expert, items in {"ada": "ABCD", "bo": "ABDC", "cy": "ABCD"}.items():
        send(workspace, f"{expert}.csv", items)


@pytest.fixture
def pipeline(prefect_server, workspace):
    from rankwalk.flows.pipeline import run_pipeline

    return lambda **parameters: run_pipeline(str(workspace.root), **parameters)


def test_a_run_has_a_report_and_a_plot_and_follows_the_features(
    pipeline, workspace, prefect_server
):
    report = pipeline() / "report.html"
    assert "mean" in [row["method"] for row in data_of(report)["backtest"]]
    of_run = {"id": {"any_": [flow_runs(prefect_server.address, workspace)[-1]["id"]]}}
    artifacts = ask(prefect_server.address, "artifacts/filter", flow_runs=of_run)
    [image] = [artifact["data"] for artifact in artifacts if artifact["type"] == "image"]
    assert b">D</text>" in b64decode(image.removeprefix("data:image/svg+xml;base64,"))

    shutil.copytree(EXAMPLE / "features", workspace.features, dirs_exist_ok=True)
    assert pipeline() == report.parent and len(data_of(report)["rank_tables"]["curves"]) == 3
    made = report.stat().st_mtime_ns
    pipeline()
    assert report.stat().st_mtime_ns == made


def test_a_failing_extra_loses_neither_the_consensus_nor_another(pipeline, workspace, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr("rankwalk.report.page.content", lambda _: 1 / 0)
        with pytest.raises(rankwalk.RankwalkError, match=r"is published, but report\.html"):
            pipeline()
    assert order(latest_run(workspace)) == "ABCD" and not list(workspace.latest.glob("*.html"))
    monkeypatch.setattr("rankwalk.tasks.extras.add_backtest", lambda _: 1 / 0)
    with pytest.raises(rankwalk.RankwalkError, match="but backtest"):
        pipeline(backtest=True)
    assert (workspace.latest / "report.html").exists()


def test_the_last_backtest_is_shown_until_the_settings_change(workspace, tmp_path):
    def backtest():
        update(workspace)
        rankwalk.write_report(workspace.root, tmp_path / "report.html")
        data = data_of(tmp_path / "report.html")
        return {row["method"]: row["chosen"] for row in data["backtest"]}, data["backtest_notes"]

    add_backtest(update(workspace))
    send(workspace, "di.csv", "BACD")
    methods, notes = backtest()
    assert methods["luce"] and "rrf" in methods
    assert "of the consensus of" in notes[0] and "without a truth" in notes[1]
    configure(workspace, '[consensus]\nmethod = "borda"\n')
    assert backtest()[0] == {"borda": True, "mean": False}


def test_a_workspace_takes_no_other_settings(workspace, tmp_path):
    with pytest.raises(rankwalk.InputError, match=r"rankwalk\.toml"):
        rankwalk.write_report(workspace.root, tmp_path / "report.html", method="borda")
