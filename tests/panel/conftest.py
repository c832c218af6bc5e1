import pytest
from workspace.desk import new_workspace


@pytest.fixture
def workspace(tmp_path):
    return new_workspace(tmp_path / "panel")
