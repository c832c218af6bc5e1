"""`rankwalk serve`, started once; the last test ends it."""

import shutil
import subprocess
import time
from types import SimpleNamespace

import httpx
import psutil
import pytest
from orchestration.watching_prefect import (
    RANKWALK,
    ask,
    completed_by,
    counts,
    eventually,
    finished,
    flow_runs,
    running,
    without_prefect,
)
from workspace.desk import BROKEN, configure, listing, new_workspace, order, send, write

from rankwalk.workspace.locks import lock
from rankwalk.workspace.runs import latest_run, run_folders

MARKUP = ["<img src=x onerror=alert(1)>", "**bold**", "[link](x)", "a|b", "{{ 7*7 }}"]


@pytest.fixture(scope="module")
def served(tmp_path_factory):
    workspace = new_workspace(tmp_path_factory.mktemp("served"))
    send(workspace, "early/ada.csv", "AB")
    words = [*RANKWALK, "serve", workspace.root, "--port", 0]
    with running(words, env=without_prefect(), stdout=subprocess.PIPE) as process:
        address = process.stdout.readline().split()[-1]
        eventually(lambda: counts(workspace, "early/ada.csv"))
        yield SimpleNamespace(workspace=workspace, process=process, address=address)


def part(served, module):
    return next((child for child in served.process.children() if is_part(child, module)), None)


def is_part(process, module):
    try:
        return f"rankwalk.deployments.{module}" in process.cmdline()
    except psutil.Error:
        return False


def test_a_burst_of_200_files_takes_few_runs(served):
    before = len(flow_runs(served.address, served.workspace))
    for number in range(200):
        send(served.workspace, f"burst/{number}.csv", "ABC")
        time.sleep(0.005)
    eventually(lambda: counts(served.workspace, "burst/199.csv"))
    assert latest_run(served.workspace).consensus.experts.filter(topic="burst").height == 200
    assert len(flow_runs(served.address, served.workspace)) - before <= 5


def test_a_file_that_arrives_while_a_run_is_under_way_counts(served):
    def under_way():
        return flow_runs(served.address, served.workspace)[-1]["state_type"] == "RUNNING"

    eventually(lambda: not under_way())
    with lock(served.workspace, "consensus"):
        send(served.workspace, "mid/ada.csv", "AB")
        eventually(under_way)
    send(served.workspace, "mid/bo.csv", "AB")
    eventually(lambda: counts(served.workspace, "mid/bo.csv"))


def test_a_slow_copy_counts_once_it_is_closed(served):
    (served.workspace.inbox / "slow").mkdir()
    with (served.workspace.inbox / "slow/ada.csv").open("w") as copy:
        copy.write(listing("AB"))
        copy.flush()
        send(served.workspace, "mid/cy.csv", "AB")
        eventually(lambda: counts(served.workspace, "mid/cy.csv"))
        assert order(latest_run(served.workspace), "slow") == ""
    eventually(lambda: order(latest_run(served.workspace), "slow") == "AB")


def test_other_origins_cannot_call_the_api(served):
    def status(**headers):
        return httpx.post(f"{served.address}/api/flows/count", headers=headers).status_code

    assert status(origin=served.address) == 200
    assert status(origin="http://elsewhere.invalid") == status(origin="null") == 403
    assert status(origin="http://elsewhere.invalid", host="elsewhere.invalid") == 400
    settings = httpx.get(f"{served.address}/api/admin/settings").json()
    assert settings["server"]["analytics_enabled"] is False


def test_it_refuses_a_second_serve_and_the_network_without_a_password(served, workspace):
    def refusal(*words):
        result = finished([*RANKWALK, "serve", *words], env=without_prefect())
        assert result.returncode == 1
        return result.stderr

    assert "served already" in refusal(served.workspace.root, "--port", 0)
    assert "AUTH_STRING" in refusal(workspace.root, "--port", 0, "--host", "0.0.0.0")
    assert "--port" in refusal(workspace.root, "--port", served.address.rpartition(":")[2])


@pytest.mark.skipif(not shutil.which("chromium"), reason="needs Chromium")
def test_the_ui_shows_markup_as_text(served):
    from playwright.sync_api import sync_playwright

    send(served.workspace, "zz/ada.csv", MARKUP)
    write(served.workspace, "inbox/zz/<b>bo.csv", BROKEN)

    def artifact(name):
        key = {"key": {"any_": [f"{name}-{served.workspace.slug}"]}}
        found = ask(served.address, "artifacts/filter", artifacts=key)
        return next(
            (each["id"] for each in found if '"zz"' in each["data"] or "zz/" in each["data"]), None
        )

    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page()
        page.route(lambda url: not url.startswith(served.address), lambda route: route.abort())
        for name, texts in {"consensus": MARKUP, "rejected": ["inbox/zz/<b>bo.csv"]}.items():
            identity = eventually(lambda: artifact(name))  # noqa: B023
            page.goto(f"{served.address}/v2/artifacts/artifact/{identity}")
            for text in texts:
                page.get_by_role("cell", name=text, exact=True).wait_for(timeout=60_000)
            assert page.locator("td img, td a, td b, td strong").count() == 0


def test_a_cron_tick_makes_a_run(served):
    eventually(lambda: len(ask(served.address, "deployments/filter")) == 2)
    configure(served.workspace, '[schedule]\ncron = "* * * * * */10"\ntimezone = "Europe/Oslo"\n')
    try:
        [run, *_] = eventually(lambda: completed_by(served.address, served.workspace, "nightly"))
    finally:
        configure(served.workspace, "")
    assert run["auto_scheduled"]
    assert any((f / "backtest.parquet").exists() for f in run_folders(served.workspace.runs))


def test_parts_that_die_come_back_and_catch_up(served):
    part(served, "server").kill()
    send(served.workspace, "down/ada.csv", "AB")
    eventually(lambda: counts(served.workspace, "down/ada.csv"))
    part(served, "watcher").kill()
    send(served.workspace, "down/bo.csv", "AB")
    eventually(lambda: counts(served.workspace, "down/bo.csv"))


def test_sigterm_ends_everything(served):
    family = served.process.children(recursive=True)
    served.process.terminate()
    assert served.process.wait(60) == 0

    def ended(process):
        try:
            return process.status() == psutil.STATUS_ZOMBIE
        except psutil.NoSuchProcess:
            return True

    assert len(family) >= 3
    eventually(lambda: all(map(ended, family)), 10)
