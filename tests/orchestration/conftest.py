import pytest
from workspace.desk import new_workspace, send


@pytest.fixture
def workspace(tmp_path):
    workspace = new_workspace(tmp_path / "Weekly [picks] {x}")
    for name, items in {"ada": "ABCDE", "bo": "BACED", "cy": "ACBDE", "dee": "ABDCE"}.items():
        send(workspace, f"w1/{name}.csv", items)
    return workspace
