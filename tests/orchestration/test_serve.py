"""`rankwalk serve`, started once under nohup; the last tests end it."""

import asyncio
import signal
import subprocess
import time
from contextlib import contextmanager, suppress
from types import SimpleNamespace

import httpx
import psutil
import pytest
from browsing import chromium
from orchestration.helpers import (
    RANKWALK,
    Api,
    counts,
    eventually,
    finished,
    running,
    succeed,
    without_prefect,
)
from starlette.responses import Response
from workspace.desk import BROKEN, configure, listing, new_workspace, order, send, write

from rankwalk import Workspace
from rankwalk.deployments.home import Home
from rankwalk.deployments.server import with_quick_retries

MARKUP = ["<img src=x onerror=alert(1)>", "**bold**", "[link](x)", "a|b", "{{ 7*7 }}"]


@contextmanager
def serving(workspace, *flags):
    words = ["nohup", *RANKWALK, "serve", workspace, "--port", 0, *flags]
    with running(words, env=without_prefect(), stdout=subprocess.PIPE) as process:
        address, _, site = (process.stdout.readline().split()[-1] for _ in range(3))
        api = Api(address, Home.of(workspace).password_file.read_text().strip(), workspace)
        yield SimpleNamespace(workspace=workspace, process=process, api=api, site=site)


@pytest.fixture(scope="module")
def served(tmp_path_factory):
    workspace = new_workspace(tmp_path_factory.mktemp("served"))
    with serving(workspace) as served:
        eventually(served.api.deployments)
        submit(served, "early/ada.csv")
        yield served


def part(served, module):
    for child in served.process.children():
        with suppress(psutil.Error):
            if f"rankwalk.deployments.{module}" in child.cmdline():
                return child


def submit(served, file):
    served.workspace.store.write(f"inbox/{file}", listing("AB").encode())
    eventually(lambda: counts(served.workspace, file))


def under_way(served):
    return served.api.runs()[-1]["state_type"] in ("PENDING", "RUNNING")


def test_a_submission_shows_under_its_deployment_and_links_to_its_report(served):
    served.process.send_signal(signal.SIGHUP)
    submit(served, "early/bo.csv")
    eventually(lambda: not under_way(served))
    assert {run["state_type"] for run in served.api.runs()} == {"COMPLETED"}
    assert served.api.completed("on-submission")[-1]["name"] == "added early/bo.csv"
    run = served.workspace.latest()
    assert f"({served.site}/owner/reports/{run.id})" in served.api.artifact("report")["data"]
    eventually((run.folder / "report.html").exists)


def test_a_burst_of_200_files_takes_few_runs(served):
    before = len(served.api.runs())
    for number in range(200):
        send(served.workspace, f"burst/{number}.csv", "ABC")
    eventually(lambda: counts(served.workspace, "burst/199.csv"))
    assert served.workspace.latest().consensus.experts.filter(topic="burst").height == 200
    assert len(served.api.runs()) - before <= 5


def test_a_file_that_arrives_while_a_run_is_under_way_counts(served):
    eventually(lambda: not under_way(served))
    with served.workspace.store.lease("consensus"):
        send(served.workspace, "mid/ada.csv", "AB")
        eventually(lambda: under_way(served))
    submit(served, "mid/bo.csv")


def test_a_slow_copy_counts_once_it_is_closed(served):
    (served.workspace.inbox / "slow").mkdir()
    with (served.workspace.inbox / "slow/ada.csv").open("w") as copy:
        copy.write(listing("AB"))
        copy.flush()
        submit(served, "mid/cy.csv")
        assert order(served.workspace.latest(), "slow") == ""
    eventually(lambda: order(served.workspace.latest(), "slow") == "AB")


def test_the_api_needs_the_private_password_and_refuses_other_origins(served):
    address, home = served.api.address, Home.of(served.workspace)

    def status(**headers):
        return served.api.client.post(f"{address}/api/flows/count", headers=headers).status_code

    assert httpx.post(f"{address}/api/flows/count").status_code == 401
    assert [path.stat().st_mode & 0o777 for path in (home.folder, home.password_file)] == [
        0o700,
        0o600,
    ]
    assert status(origin=address) == 200
    assert status(origin="http://elsewhere.invalid") == status(origin="null") == 403
    settings = served.api.client.get(f"{address}/api/admin/settings").json()
    assert settings["server"]["analytics_enabled"] is False


def test_the_site_neither_serves_the_api_nor_knows_its_password(served):
    assert httpx.get(f"{served.site}/api/health", timeout=120).status_code == 404
    assert not [name for name in part(served, "website").environ() if "PREFECT" in name]


@pytest.mark.slow
def test_what_cannot_work_is_refused_at_the_start(served, workspace):
    def refusal(*words, **variables):
        result = finished([*RANKWALK, "serve", *words], env=without_prefect(**variables))
        [line] = result.stderr.splitlines()
        assert result.returncode == 1
        return line

    taken = served.api.address.rpartition(":")[2]
    assert "served already" in refusal(served.workspace, "--port", 0)
    assert "try --port" in refusal(workspace, "--port", taken)
    assert "try --site-port" in refusal(workspace, "--port", 0, "--site-port", taken)
    assert "ASCII" in refusal(workspace, "--port", 0, PREFECT_SERVER_API_AUTH_STRING="ada:pässwort")


@pytest.mark.slow
def test_the_run_command_uses_the_running_server(served):
    eventually(lambda: not under_way(served))
    succeed([*RANKWALK, "run", served.workspace], env=without_prefect())
    last = served.api.runs()[-1]
    assert (last["name"], last["deployment_id"]) == ("nothing new", None)


@pytest.mark.slow
def test_the_ui_takes_the_password_and_shows_markup_as_text(served):
    api = served.api
    send(served.workspace, "zz/ada.csv", MARKUP)
    write(served.workspace, "inbox/zz/<b>bo.csv", BROKEN)
    eventually(lambda: api.table("rejected") and "**bold**" in api.artifact("consensus")["data"])
    eventually(lambda: not under_way(served))
    with chromium() as browser:
        page = browser.new_page()
        page.set_default_timeout(120_000)
        page.route(lambda url: not url.startswith(api.address), lambda route: route.abort())
        page.goto(api.address)
        page.locator("input[type=password]").fill(api.password)
        page.keyboard.press("Enter")
        page.get_by_role("link", name="Deployments").wait_for()
        for name, texts in {"consensus": MARKUP, "rejected": ["inbox/zz/<b>bo.csv"]}.items():
            page.goto(f"{api.address}/v2/artifacts/artifact/{api.artifact(name)['latest_id']}")
            for text in texts:
                page.get_by_role("cell", name=text, exact=True).wait_for()
            assert page.locator("td img, td a, td b, td strong").count() == 0
        page.goto(f"{api.address}/v2/runs/flow-run/{api.runs()[-1]['id']}")
        page.get_by_text("rejected: inbox/zz/<b>bo.csv").first.wait_for()


@pytest.mark.slow
def test_a_cron_tick_makes_a_run(served):
    eventually(lambda: len(served.api.deployments()) == 2)
    cron = f"* * * * * {(time.gmtime().tm_sec + 15) % 60}"  # soon, and then once a minute
    configure(served.workspace, f'[schedule]\ncron = "{cron}"\ntimezone = "Europe/Oslo"\n')
    try:
        [run, *_] = eventually(lambda: served.api.completed("nightly"))
    finally:
        configure(served.workspace, "")
    assert run["auto_scheduled"] and run["parameters"]["backtest"]


@pytest.mark.slow
def test_parts_that_die_come_back_and_catch_up(served):
    for module in ("server", "watcher", "website"):
        part(served, module).kill()
        submit(served, f"down/{module}.csv")
    assert httpx.get(served.site, timeout=120).status_code < 500


def test_sigterm_ends_everything_in_the_midst_of_a_run(served):
    def ended(process):
        with suppress(psutil.NoSuchProcess):
            return process.status() == psutil.STATUS_ZOMBIE
        return True

    eventually(lambda: not under_way(served))
    with served.workspace.store.lease("consensus"):
        send(served.workspace, "cut/ada.csv", "AB")
        eventually(lambda: under_way(served))
        family = served.process.children(recursive=True)
        served.process.terminate()
        assert served.process.wait(60) == 0
    assert len(family) >= 4
    eventually(lambda: all(map(ended, family)), 10)


@pytest.mark.slow
def test_after_a_kill_and_a_move_the_next_start_leaves_nothing_open_or_dead(workspace, tmp_path):
    with workspace.store.lease("consensus"), serving(workspace) as before:
        eventually(lambda: len(before.api.deployments()) == 2 and before.api.runs())
        for process in [before.process, *before.process.children()]:
            process.kill()
    with serving(Workspace(workspace.local.rename(tmp_path / "moved"))) as after:
        assert after.api.password == before.api.password
        eventually(lambda: after.api.completed("on-submission"))
        after.api.workspace = workspace
        eventually(lambda: not after.api.deployments())
        eventually(lambda: [run["state_type"] for run in after.api.runs()] == ["CRASHED"])


@pytest.mark.slow
def test_a_bucket_is_served(in_bucket):
    with serving(in_bucket, "--poll", 0.5) as served:
        eventually(lambda: counts(in_bucket, "w1/ada.csv"))
        submit(served, "w1/eve.csv")
        eventually((in_bucket.latest().folder / "report.html").exists)


def test_prefects_client_keeps_trying_while_the_database_is_busy(prefect_server):
    from prefect.client.base import PrefectHttpxAsyncClient

    statuses = [200, *[503] * 8]

    async def busy(scope, receive, send):
        await Response(status_code=statuses.pop())(scope, receive, send)

    client = PrefectHttpxAsyncClient(transport=httpx.ASGITransport(with_quick_retries(busy)))
    assert asyncio.run(client.get("http://127.0.0.1/api/hello")).status_code == 200
