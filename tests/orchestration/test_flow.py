"""What a run of the pipeline shows, against a real server."""

import errno
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from orchestration.helpers import eventually, running
from workspace.desk import BROKEN, configure, send, write

from rankwalk import io
from rankwalk.errors import InputError, RankwalkError
from rankwalk.workspace import ingesting, publishing

EXAMPLE = Path(__file__).parents[2] / "data" / "example"


def test_a_run_is_named_after_its_files_and_made_of_the_public_tasks(pipeline, workspace, api):
    pipeline()
    assert api.runs()[-1]["name"] == "added w1/ada.csv, w1/bo.csv, w1/cy.csv and 2 more"
    send(workspace, "w1/eve.csv", "EDCBA")
    send(workspace, "w1/ada.csv", "EDCBA")
    io.remove(workspace.inbox / "w1/cy.csv")
    run = pipeline(backtest=True, report=True)
    last = api.runs()[-1]
    assert last["name"] == "added w1/eve.csv; changed w1/ada.csv; removed w1/cy.csv"
    assert last["state_name"] == "Completed"
    assert {"change": "removed", "file": "inbox/w1/cy.csv"} in api.table("changes")
    steps = {"ingest_inbox", "build_operator", "solve", "publish", "backtest", "report"}
    eventually(lambda: api.task_names(last) == steps)
    assert any(row["move"].startswith("▲") for row in api.table("consensus"))
    assert sum(row["weight"] > 0 for row in api.table("experts")) >= 2
    assert list(api.table("backtest")[0])[:2] == ["method", "verdict"]
    assert Path(api.table("report")[0]["report"]) == run.folder / "report.html"
    assert (run.folder / "report.html").exists()
    eventually(lambda: len(api.events("rankwalk.consensus.published")) == 2)

    pipeline()
    assert api.runs()[-1]["name"] == "nothing new"
    assert api.table("changes") == []
    assert api.table("consensus") and not any("move" in row for row in api.table("consensus"))


def test_a_rejected_file_has_a_state_and_a_warning_until_it_is_gone(pipeline, workspace, api):
    broken = write(workspace, "inbox/w1/broken.csv", BROKEN)
    pipeline()
    assert {"change": "rejected", "file": "inbox/w1/broken.csv"} in api.table("changes")
    send(workspace, "w1/eve.csv", "AB")
    assert pipeline().id == workspace.latest().id
    last = api.runs()[-1]
    assert (last["state_type"], last["state_name"]) == ("COMPLETED", "FilesRejected")
    [warning] = eventually(lambda: api.warnings(last))
    assert "inbox/w1/broken.csv, row" in warning and "twice" in warning
    assert warning == last["state"]["message"]
    assert list(api.table("rejected")[0])[:2] == ["file", "reason"]

    broken.unlink()
    pipeline()
    last = api.runs()[-1]
    assert (last["name"], last["state_name"]) == ("removed w1/broken.csv", "Completed")
    assert api.table("rejected") == []
    eventually(lambda: len(api.events("rankwalk.consensus.published")) >= 2)
    [rejection] = api.events("rankwalk.file.rejected")
    assert "twice" in rejection["reason"]


def test_the_latest_topic_stays_on_show_when_an_older_one_changes(pipeline, workspace, api):
    for week in (2, 10):
        send(workspace, f"w{week}/ada.csv", "AB")
    pipeline()
    send(workspace, "w1/ada.csv", "EDCBA")
    pipeline()
    assert list(dict.fromkeys(row["topic"] for row in api.table("consensus"))) == ["w10", "w1"]


def test_a_topic_that_cannot_be_solved_is_named_and_stops_no_other(
    pipeline, workspace, api, monkeypatch
):
    monkeypatch.setattr("rankwalk.chain.pairs.MAX_ITEMS", 4)
    configure(workspace, '[consensus]\nmethod = "mc4"\n')
    send(workspace, "small/ada.csv", "AB")
    assert pipeline().consensus.topics["topic"].to_list() == ["small"]
    last = api.runs()[-1]
    assert last["state_name"] == "TopicsFailed" and "topic w1" in last["state"]["message"]
    assert eventually(lambda: api.events("rankwalk.topic.failed"))[0]["topic"] == "w1"


def test_bad_input_is_not_retried_and_emits_a_failure(pipeline, workspace, api, monkeypatch):
    shutil.rmtree(workspace.inbox / "w1")
    write(workspace, "inbox/broken.csv", BROKEN)
    tries, ingest = [], ingesting.ingest
    monkeypatch.setattr(ingesting, "ingest", lambda draft: tries.append(1) or ingest(draft))
    with pytest.raises(InputError, match=r"broken\.csv"):
        pipeline()
    assert len(tries) == 1
    assert api.runs()[-1]["state_type"] == "FAILED"
    assert api.runs()[-1]["name"].startswith("failed: ")
    [failure] = eventually(lambda: api.events("rankwalk.run.failed"))
    assert "no file" in failure["reason"]
    assert api.events("rankwalk.file.rejected")
    assert api.table("rejected")[0]["file"] == "inbox/broken.csv"


def test_a_panel_whose_only_files_wait_for_the_owner_has_not_failed(pipeline, workspace, api):
    write(workspace, "experts.csv", "expert\nzed\n")
    assert pipeline().consensus.ranking.is_empty()
    last = api.runs()[-1]
    assert last["state_name"] == "Completed"
    assert eventually(lambda: api.warnings(last))[0].startswith("waiting: inbox/w1/ada.csv")


def test_too_few_lists_for_a_backtest_fail_no_run(pipeline, workspace, api):
    pipeline(backtest=True)
    shutil.rmtree(workspace.inbox / "w1")
    send(workspace, "w1/ada.csv", "AB")
    pipeline(backtest=True)
    assert api.runs()[-1]["state_name"] == "Completed" and api.table("backtest") == []


def test_a_transient_fault_is_retried(pipeline, workspace, monkeypatch):
    faults, publish = [OSError(errno.ESTALE, "Stale file handle")], publishing.publish

    def failing_once(*arguments):
        run = publish(*arguments)
        if faults:
            raise faults.pop()
        return run

    monkeypatch.setattr(publishing, "publish", failing_once)
    assert pipeline().id == workspace.latest().id
    assert not faults


def test_a_report_is_added_to_its_own_run_after_a_newer_one_is_published(pipeline, workspace):
    from rankwalk.flows.reporting import is_report_due, report_on_run

    overtaken = pipeline()
    send(workspace, "w1/late.csv", "BA")
    latest = workspace.update()
    report_on_run(str(workspace), overtaken.id)
    assert not is_report_due(workspace, overtaken) and is_report_due(workspace, latest)


def test_a_failing_report_or_backtest_loses_nothing_else(pipeline, workspace, api, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr("rankwalk.report.save", lambda *_: 1 / 0)
        with pytest.raises(RankwalkError, match=r"is published, but report\.html"):
            pipeline(report=True)
    monkeypatch.setattr("rankwalk.tasks.workspaces.add_backtest", lambda _: 1 / 0)
    with pytest.raises(RankwalkError, match="is published, but backtest"):
        pipeline(backtest=True, report=True)
    assert (workspace.latest().folder / "report.html").exists()
    assert api.artifact("plot")["data"].startswith("data:image/svg+xml")


def test_the_report_is_made_again_when_the_features_change_and_only_then(pipeline, workspace):
    report = pipeline(report=True).folder / "report.html"
    first = io.stamp(report)
    shutil.copytree(EXAMPLE / "features", workspace.features, dirs_exist_ok=True)
    pipeline(report=True)
    second = io.stamp(report)
    pipeline(report=True)
    assert first != second == io.stamp(report)


def test_features_are_ranked_without_a_consensus(pipeline, workspace):
    shutil.rmtree(workspace.inbox / "w1")
    shutil.copytree(EXAMPLE / "features", workspace.features, dirs_exist_ok=True)
    assert pipeline() is None
    assert list(workspace.ranked_features.iterdir()) and workspace.latest() is None


@pytest.mark.slow
def test_the_next_run_closes_one_that_was_killed_but_not_one_that_is_alive(
    pipeline, workspace, api
):
    from rankwalk.flows.tracking import close_cut_off_runs

    command = [sys.executable, "-m", "rankwalk", "run", workspace]
    with workspace.store.lease("consensus"), running(command, stderr=subprocess.DEVNULL):
        eventually(lambda: [run for run in api.runs() if "rankwalk.process" in run["labels"]])
        close_cut_off_runs()
        assert api.runs()[0]["state_type"] == "RUNNING"
    pipeline()
    assert [run["state_type"] for run in api.runs()] == ["CRASHED", "COMPLETED"]


def test_old_runs_are_pruned_with_their_artifacts_but_the_latest_of_a_key_stays(
    pipeline, workspace, api
):
    from rankwalk.deployments.pruning import prune_runs

    for number, expert in enumerate(("eve", "fay", "gil")):
        send(workspace, f"w1/{expert}.csv", "BA")
        pipeline(backtest=number == 0)
    first, second, third = (run["id"] for run in api.runs())
    prune_runs(kept=1)
    assert [run["id"] for run in api.runs()] == [first, third]
    of_second = {"flow_run_id": {"any_": [second]}}
    eventually(lambda: not api.ask("artifacts/filter", artifacts=of_second), 60)
    assert api.table("backtest")
