"""Work pools and Dask clusters."""

import json
import os
import shutil
import sys
from importlib import resources
from pathlib import Path

import pytest
from orchestration.helpers import RANKWALK, copied, eventually, running, succeed
from polars.testing import assert_frame_equal
from workspace.desk import assert_same, configure, send

from rankwalk import InputError, Workspace, io

CHECKOUT = Path(__file__).parents[2]
PREFECT = [sys.executable, "-m", "prefect"]


@pytest.fixture
def deploy(prefect_server):
    from rankwalk.deployments.pools import deploy

    return deploy


def new_pool(api, kind, **defaults):
    """With the job template that Prefect gives such a pool."""
    views = resources.files("prefect") / "server/api/collections_data/views"
    metadata = json.loads((views / "aggregate-worker-metadata.json").read_text())
    workers = {name: each for found in metadata.values() for name, each in found.items()}
    template = workers[kind]["default_base_job_configuration"]
    for name, default in defaults.items():
        template["variables"]["properties"][name]["default"] = default
    name = f"{kind}-{api.workspace.slug}-{len(defaults)}"
    api.ask("work_pools/", name=name, type=kind, base_job_template=template)
    return name


def test_a_pool_that_could_not_run_it_is_refused(deploy, workspace, api):
    for kind in ("docker", "kubernetes"):
        with pytest.raises(InputError, match="cannot reach"):
            deploy(workspace, new_pool(api, kind), "rankwalk:1")
    with pytest.raises(InputError, match="runs no image"):
        deploy(workspace, new_pool(api, "process"), "rankwalk:1")
    with pytest.raises(InputError, match="no work pool"):
        deploy(workspace, "absent")
    mounting = new_pool(api, "docker", volumes=[f"/mnt/share:{workspace.local.parent}:rw"])
    with pytest.raises(InputError, match="give --image"):
        deploy(workspace, mounting)
    assert not api.deployments()
    assert len(deploy(workspace, mounting, "rankwalk:1")) == 2


def test_a_bucket_is_deployed_to_containers_with_the_image(deploy, in_bucket, api):
    api.workspace = in_bucket
    deploy(in_bucket, new_pool(api, "kubernetes"), "rankwalk:1")
    assert [each["job_variables"] for each in api.deployments()] == [{"image": "rankwalk:1"}] * 2


def test_a_move_removes_the_old_deployments_and_a_copy_does_not(deploy, workspace, api, tmp_path):
    pool = new_pool(api, "process")
    deploy(workspace, pool)
    deploy(Workspace(shutil.copytree(workspace.local, tmp_path / "copy")), pool)
    assert len(api.deployments()) == 2
    deploy(moved := Workspace(workspace.local.rename(tmp_path / "moved")), pool)
    assert not api.deployments()
    api.workspace = moved
    assert len(api.deployments()) == 2


def add_topics_and_features(workspace):
    for week in range(2, 6):
        send(workspace, f"w{week}/ada.csv", "ABCDEF"[week % 3 :])
        send(workspace, f"w{week}/bo.csv", "CFBEAD"[: week + 1])
    shutil.copytree(CHECKOUT / "data/example/features", workspace.features, dirs_exist_ok=True)


def assert_same_results(found, expected):
    assert_same(found.latest().consensus, expected.latest().consensus)
    assert_frame_equal(found.latest().consensus.topics, expected.latest().consensus.topics)
    files = io.list_files(expected.ranked_features)
    assert files
    for file in files:
        ranked = [(each.ranked_features / file).read_bytes() for each in (found, expected)]
        assert ranked[0] == ranked[1]


@pytest.mark.slow
def test_a_dask_cluster_gives_the_local_result_from_a_bucket_and_from_a_folder(
    prefect_server, workspace, bucket, tmp_path
):
    from distributed import Client, LocalCluster

    from rankwalk.flows.pipeline import run_pipeline

    add_topics_and_features(workspace)
    remote, on_disk = copied(workspace, bucket), copied(workspace, tmp_path / "disk")
    workspace.update()
    with (
        LocalCluster(n_workers=2, threads_per_worker=1, dashboard_address=None) as cluster,
        Client(cluster) as client,
    ):
        for each in (remote, on_disk):
            configure(each, f'dask = "{cluster.scheduler_address}"\n')
            run_pipeline(str(each), report=False)
            assert_same_results(each, workspace)
        done = client.run(lambda dask_worker: dask_worker.state.executed_count)
    assert sum(done.values()) > 10


@pytest.mark.slow
def test_prefect_yaml_watch_and_a_process_worker_give_the_local_result_on_a_bucket(
    workspace, bucket, api, tmp_path
):
    add_topics_and_features(workspace)
    api.workspace = remote = copied(workspace, bucket)
    workspace.update()
    pool = new_pool(api, "process")
    for folder in ("submitter", "worker"):
        (tmp_path / folder).mkdir()
    submitter = shutil.copy(CHECKOUT / "prefect.yaml", tmp_path / "submitter")
    variables = {"RANKWALK_WORKSPACE": bucket, "RANKWALK_POOL": pool, "RANKWALK_IMAGE": "unused"}
    command = [*PREFECT, "--no-prompt", "deploy", "--all"]
    succeed(command, cwd=Path(submitter).parent, env=os.environ | variables)
    shutil.rmtree(tmp_path / "submitter")
    worker = [*PREFECT, "worker", "start", "--pool", pool]
    eager = os.environ | {"PREFECT_WORKER_QUERY_SECONDS": "1"}
    with running(worker, cwd=tmp_path / "worker", env=eager), running([*RANKWALK, "watch", bucket]):
        [run] = eventually(lambda: api.completed("on-submission"))
        assert run["created_by"]["type"] == "AUTOMATION"
        [nightly] = (each for each in api.deployments() if each["name"] == "nightly")
        api.ask(f"deployments/{nightly['id']}/create_flow_run")
        eventually(lambda: api.completed("nightly"))
    assert_same_results(remote, workspace)


@pytest.mark.slow
def test_local_dask_workers_give_the_local_result(pipeline, workspace, tmp_path):
    add_topics_and_features(workspace)
    plain = copied(workspace, tmp_path / "plain")
    plain.update()
    configure(workspace, "dask = 2\n")
    pipeline()
    assert_same_results(workspace, plain)
