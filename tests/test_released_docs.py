"""The commands and examples of the last release's manual still run."""

import subprocess

import pytest
from manual import ROOT, run_examples

RELEASE = "1222b12"
PAGES = ("defending", "files", "methods", "tables", "workspace")


@pytest.mark.slow
@pytest.mark.parametrize("page", ["README.md", *(f"docs/{name}.md" for name in PAGES)])
def test_the_released_examples_run(page, tmp_path, prefect_server):
    shown = subprocess.run(["git", "show", f"{RELEASE}:{page}"], cwd=ROOT, capture_output=True)
    if shown.returncode:
        pytest.skip("the release is not in this checkout's history")
    run_examples(shown.stdout.decode(), tmp_path)
