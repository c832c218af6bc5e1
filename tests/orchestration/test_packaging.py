"""Installed outside the checkout. The dependencies are borrowed from the running environment."""

import shutil
import site
import sys
import sysconfig
import venv
import zipfile
from pathlib import Path

import pytest
from orchestration.watching_prefect import (
    ask,
    completed_by,
    counts,
    eventually,
    finished,
    running,
    without_prefect,
)
from workspace.desk import listing, send

CHECKOUT = Path(__file__).parents[2]


def succeed(words, **how):
    result = finished(words, **how)
    assert result.returncode == 0, result.stdout + result.stderr
    return result.stdout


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
def from_git(source, tmp_path):
    return install(f"git+{source.as_uri()}", tmp_path / "from-git")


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


@pytest.mark.parametrize("installation", ["from_wheel", "from_git"])
def test_init_and_run_work_beside_a_users_own_flows(installation, project, request):
    rankwalk = request.getfixturevalue(installation) / "rankwalk"
    succeed([rankwalk, "init", "."], cwd=project)
    (project / "inbox/ada.csv").write_text(listing(["Oslo", "Rome"]))
    assert "Oslo" in succeed([rankwalk, "run", "."], cwd=project, env=without_prefect())
    assert (project / "results/latest/consensus.parquet").exists()


def test_an_event_has_a_process_worker_run_the_deployment(
    from_wheel, project, workspace, prefect_server
):
    address, rankwalk = prefect_server.address, from_wheel / "rankwalk"
    ask(address, "work_pools/", name="pool", type="process")
    worker = [from_wheel / "python", "-m", "prefect", "worker", "start", "--pool", "pool"]
    eager = prefect_server.environment | {"PREFECT_WORKER_QUERY_SECONDS": "1"}
    with running(worker, cwd=project, env=eager):
        deployed = succeed([rankwalk, "deploy", workspace.root, "--pool", "pool"], cwd=project)
        assert "nightly" in deployed and "on-submission" in deployed
        send(workspace, "w2/ada.csv", "AB")
        with running([rankwalk, "watch", workspace.root], cwd=project):
            [run] = eventually(lambda: completed_by(address, workspace, "on-submission"))
    assert run["created_by"]["type"] == "AUTOMATION"
    assert counts(workspace, "w2/ada.csv")
