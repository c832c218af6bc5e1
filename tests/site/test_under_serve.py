"""The site as `rankwalk serve` runs it, beside a real Prefect server."""

import os
import socket
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager, suppress

import httpx
import psutil
import pytest

from rankwalk.workspace.paths import Workspace

pytestmark = pytest.mark.slow
ITEMS = [f"item {number}" for number in range(20)]
LISTS = {
    f"expert {n:03}": [ITEMS[(n + k * (1 + n % 3)) % 20] for k in range(6)] for n in range(200)
}


@contextmanager
def serving(workspace, port, log):
    """Gives a function that kills `serve` with all its children, as a power cut would."""
    words = ["rankwalk", "serve", str(workspace), "--port", "0", "--site-port", str(port)]
    environment = {name: value for name, value in os.environ.items() if "PREFECT" not in name}
    process = psutil.Popen(
        [sys.executable, "-m", *words], env=environment, stdout=log, stderr=subprocess.STDOUT
    )

    def kill():
        with suppress(psutil.NoSuchProcess):
            for each in [process, *process.children(recursive=True)]:
                with suppress(psutil.NoSuchProcess):
                    each.kill()
        process.wait()

    try:
        until(lambda: httpx.get(f"http://127.0.0.1:{port}/", trust_env=False))
        yield kill
    finally:
        kill()


def until(condition):
    deadline = time.monotonic() + 240
    while time.monotonic() < deadline:
        with suppress(httpx.TransportError):
            if condition():
                return
        time.sleep(0.2)
    pytest.fail("it did not happen")


def published(workspace):
    run = workspace.latest()
    return dict(run.lists.sort("rank").group_by("expert").agg("item").rows()) if run else {}


def test_200_experts_and_a_kill_lose_no_list_that_got_a_receipt(site_of, tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    workspace, receipts = Workspace.create(tmp_path / "grants"), {}
    site = site_of(workspace, f"http://127.0.0.1:{port}").open(items=ITEMS, experts=LISTS)

    def submit(expert, kill=None):
        with suppress(httpx.TransportError), closing(site.visitor(expert)) as visitor:
            assert "Your receipt" in visitor.order(*LISTS[expert]).raise_for_status().text
            receipts[expert] = LISTS[expert]
            if kill and len(receipts) >= 100:
                kill()

    with (tmp_path / "log").open("wb") as log, ThreadPoolExecutor(10) as pool:
        with serving(workspace, port, log) as kill:
            submit("expert 000")
            until(lambda: published(workspace))  # so that the kill also finds a run under way
            list(pool.map(lambda expert: submit(expert, kill), LISTS))
        assert 100 <= len(receipts) < 200
        with serving(workspace, port, log):
            until(lambda: receipts.items() <= published(workspace).items())
            list(pool.map(submit, LISTS.keys() - receipts.keys()))
            until(lambda: published(workspace) == LISTS)
            assert httpx.get(f"{site.url}/api/health").status_code == 404
    assert "/join/" not in (tmp_path / "log").read_text()
