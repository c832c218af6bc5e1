"""From pressing submit on the site to the new consensus, under `rankwalk serve`."""

import os
import re
import statistics
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor

import httpx
import numpy as np

from benchmarks.timing import command_time, report
from rankwalk.site import links
from rankwalk.workspace import panel, site_address
from rankwalk.workspace.paths import Workspace

EXPERTS = [f"analyst {number:03}" for number in range(200)]
ITEMS, LISTED, SUBMISSIONS, AT_ONCE = 50, 20, 9, 10
COMBINE = [sys.executable, "-c", "import sys, rankwalk; rankwalk.combine(sys.argv[1])"]
RANDOM = np.random.default_rng(0)


def submit(workspace: Workspace, expert: str) -> float:
    """Open an expert's link and ballot, and send a list. Gives the moment of pressing submit."""
    link = links.issue(workspace, links.Holder(expert), site_address.recorded(workspace))
    with httpx.Client(follow_redirects=True, trust_env=False, timeout=60, verify=False) as browser:
        ballot = browser.get(f"{browser.get(link).url}ballot?topic=week")
        items = RANDOM.permutation(ITEMS)[:LISTED]
        ranks = (items + RANDOM.normal(0, 10, LISTED)).argsort().argsort() + 1
        form = {f"item:stock {item}": int(rank) for item, rank in zip(items, ranks, strict=True)}
        form |= {"action": "submit", "token": re.search(r'"token" value="(\w+)"', ballot.text)[1]}
        pressed = time.perf_counter()
        browser.post(ballot.url, data=form).raise_for_status()
    return pressed


def published(workspace: Workspace, experts: int) -> float:
    """The moment at which the consensus has so many experts."""
    seen, deadline = None, time.perf_counter() + 60
    while (now := time.perf_counter()) < deadline:
        if (run := workspace.latest()) and run.id != seen:
            seen = run.id
            if run.table("experts").height == experts:
                return now
        time.sleep(0.01)
    raise TimeoutError(f"no consensus of {experts} experts")


def latency(workspace: Workspace, number: int) -> float:
    time.sleep(1.5)  # until the run before has its report
    pressed = submit(workspace, EXPERTS[number])
    return published(workspace, number + 1) - pressed


def measure(workspace: Workspace) -> None:
    latency(workspace, 0)
    time.sleep(10)  # until every part has imported its libraries
    times = [latency(workspace, number) for number in range(1, SUBMISSIONS + 1)]
    start = time.perf_counter()
    with ThreadPoolExecutor(AT_ONCE) as pool:
        list(pool.map(lambda expert: submit(workspace, expert), EXPERTS))
    burst = published(workspace, len(EXPERTS)) - start
    combine = command_time([*COMBINE, workspace.inbox], repeats=3)
    report("submit to consensus, median", statistics.median(times), "combine on the inbox", combine)
    report("submit to consensus, slowest", max(times), "combine on the inbox", combine)
    report(f"{len(EXPERTS)} experts, first link to full consensus", burst, "a minute", 60)


def main() -> None:
    os.environ.pop("PREFECT_API_URL", None)
    with tempfile.TemporaryDirectory() as folder:
        workspace = Workspace.create(folder)
        panel.add_experts(workspace, map(panel.Expert, EXPERTS))
        panel.open_round(workspace, "week", items=[f"stock {item}" for item in range(ITEMS)])
        words = [sys.executable, "-m", "rankwalk", "serve", folder, "--port", "0"]
        with subprocess.Popen(words, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as process:
            try:
                process.stdout.readline()
                measure(workspace)
            finally:
                process.terminate()


if __name__ == "__main__":
    main()
