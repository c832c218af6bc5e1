import pytest
from workspace.desk import new_workspace

from rankwalk import io

NAME = "my [2026] work*space"


@pytest.fixture
def folder(tmp_path):
    """A workspace for what only a disk has: links, modification times, half-written files."""
    return new_workspace(tmp_path / NAME)


@pytest.fixture(params=["folder", "bucket"])
def workspace(request):
    if request.param == "folder":
        return request.getfixturevalue("folder")
    return new_workspace(io.locate(request.getfixturevalue("bucket")) / NAME)
