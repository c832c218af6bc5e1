"""Installed outside the checkout. The dependencies are borrowed from the running environment."""

import os
import re
import shutil
import site
import subprocess
import sys
import sysconfig
import venv
import zipfile
from pathlib import Path

import httpx
import pytest
from orchestration.helpers import counts, eventually, running, succeed, without_prefect
from workspace.desk import listing, send

from rankwalk import io

CHECKOUT = Path(__file__).parents[2]


@pytest.fixture(scope="module")
def source(tmp_path_factory):
    """A repository of the tree as it is now, so that builds leave the checkout clean."""
    folder = tmp_path_factory.mktemp("source")
    litter = shutil.ignore_patterns("__pycache__", "*.egg-info", ".*")
    for name in ("src", "flows", "tasks", "deployments"):
        shutil.copytree(CHECKOUT / name, folder / name, symlinks=True, ignore=litter)
    for name in ("pyproject.toml", "README.md", "LICENSE"):
        shutil.copy(CHECKOUT / name, folder)
    git = ["git", "-c", "user.name=Test", "-c", "user.email=test@example.invalid"]
    for words in (["init"], ["add", "."], ["commit", "--no-gpg-sign", "--no-verify", "-m", "Tree"]):
        succeed([*git, *words], cwd=folder)
    return folder


@pytest.fixture(scope="module")
def wheel(source, tmp_path_factory):
    """Built by way of the source distribution."""
    folder = tmp_path_factory.mktemp("dist")
    succeed([sys.executable, "-m", "build", "--no-isolation", "--outdir", folder, source])
    return next(folder.glob("*.whl"))


def install(requirement, folder):
    venv.create(folder, symlinks=True)
    packages = Path(sysconfig.get_path("purelib", "venv", {"base": folder}))
    (packages / "borrowed.pth").write_text("\n".join(site.getsitepackages()))
    offline = ["--no-deps", "--no-index", "--no-build-isolation", "--no-cache-dir"]
    python = folder / "bin/python"
    succeed([python, "-m", "pip", "install", "--ignore-installed", *offline, requirement])
    home = succeed([python, "-P", "-c", "import rankwalk.flows as f; print(f.__file__)"])
    assert home.startswith(str(folder))
    return folder / "bin"


@pytest.fixture(scope="module")
def from_wheel(wheel, tmp_path_factory):
    return install(wheel, tmp_path_factory.mktemp("from-wheel"))


@pytest.fixture
def project(tmp_path):
    """A user's own Prefect project."""
    for name in ("flows", "tasks", "deployments"):
        (tmp_path / "project" / name).mkdir(parents=True)
        (tmp_path / "project" / name / "__init__.py").write_text("raise SystemExit('not ours')")
    return tmp_path / "project"


def test_the_wheel_holds_the_tree_and_nothing_else(wheel, source):
    homes = {"src": "", "flows": "rankwalk/flows/", "tasks": "rankwalk/tasks/"}
    homes["deployments"] = "rankwalk/deployments/"
    tracked = succeed(["git", "ls-files", *homes], cwd=source).splitlines()
    files = (file.split("/", 1) for file in tracked if not (source / file).is_symlink())
    with zipfile.ZipFile(wheel) as archive:
        packed = {name for name in archive.namelist() if ".dist-info/" not in name}
    assert packed == {homes[top] + rest for top, rest in files}


def test_the_dockerfile_copies_all_that_the_wheel_is_built_from(source):
    copies = re.findall(r"(?m)^COPY (.*) \S+$", (CHECKOUT / "Dockerfile").read_text())
    copied = set(" ".join(copies).split())
    assert all((CHECKOUT / name).exists() for name in copied)
    assert copied >= {
        file.split("/")[0] for file in succeed(["git", "ls-files"], cwd=source).splitlines()
    }


@pytest.mark.slow
def test_a_git_url_installs_what_the_wheel_does(source, from_wheel, tmp_path):
    def files(scripts):
        [package] = scripts.parent.glob("lib/*/site-packages/rankwalk")
        return set(io.list_files(package, skip="__pycache__".__eq__))

    assert files(install(f"git+{source.as_uri()}", tmp_path)) == files(from_wheel)


@pytest.mark.slow
def test_serve_and_its_site_work_beside_a_users_own_flows(from_wheel, project):
    rankwalk = from_wheel / "rankwalk"
    succeed([rankwalk, "init", "."], cwd=project)
    (project / "inbox/ada.csv").write_text(listing(["Oslo", "Rome"]))
    command = [rankwalk, "serve", ".", "--port", 0]
    with running(command, cwd=project, env=without_prefect(), stdout=subprocess.PIPE) as process:
        address = [process.stdout.readline() for _ in range(3)][-1].split()[-1]
        eventually((project / "results/latest/report.html").exists)
        link = succeed([rankwalk, "invite", ".", "--owner"], cwd=project).strip()
        assert link.startswith(address)
        assert "<html" in httpx.get(link, follow_redirects=True, timeout=60).raise_for_status().text


@pytest.mark.slow
def test_an_event_has_a_process_worker_run_the_deployment(from_wheel, project, workspace, api):
    rankwalk = from_wheel / "rankwalk"
    api.ask("work_pools/", name="pool", type="process")
    worker = [from_wheel / "python", "-m", "prefect", "worker", "start", "--pool", "pool"]
    with running(worker, cwd=project, env=os.environ | {"PREFECT_WORKER_QUERY_SECONDS": "1"}):
        deployed = succeed([rankwalk, "deploy", workspace, "--pool", "pool"], cwd=project)
        assert "nightly" in deployed and "on-submission" in deployed
        send(workspace, "w2/ada.csv", "AB")
        with running([rankwalk, "watch", workspace], cwd=project):
            [run] = eventually(lambda: api.completed("on-submission"))
    assert run["created_by"]["type"] == "AUTOMATION"
    assert counts(workspace, "w2/ada.csv")
