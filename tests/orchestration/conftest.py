import pytest
from orchestration.helpers import Api, copied
from orchestration.server_fixture import PASSWORD
from workspace.desk import new_workspace, send


@pytest.fixture(autouse=True, scope="package")
def own_user_folders(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        for name in ("XDG_CACHE_HOME", "XDG_STATE_HOME"):
            patch.setenv(name, str(tmp_path_factory.mktemp("user")))
        yield


@pytest.fixture
def workspace(tmp_path):
    workspace = new_workspace(tmp_path / "Weekly [picks] {x}")
    for name, items in {"ada": "ABCDE", "bo": "BACED", "cy": "ACBDE", "dee": "ABDCE"}.items():
        send(workspace, f"w1/{name}.csv", items)
    return workspace


@pytest.fixture
def in_bucket(workspace, bucket):
    return copied(workspace, bucket)


@pytest.fixture
def api(prefect_server, workspace):
    return Api(prefect_server.address, PASSWORD, workspace)


@pytest.fixture
def pipeline(prefect_server, workspace):
    from rankwalk.flows.pipeline import run_pipeline

    return lambda **parameters: run_pipeline(str(workspace), **{"report": False} | parameters)
