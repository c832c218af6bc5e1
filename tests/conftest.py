import os
import shutil
from pathlib import Path
from uuid import uuid4

import pytest
from buckets import BUCKET, minio_server
from hypothesis import settings

pytest_plugins = ["orchestration.server_fixture"]

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=40, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def shared():
    """Other people's real inputs, which lie beside the checkout and never in it."""
    folder = Path(__file__).parents[2] / "shared"
    if not folder.is_dir():
        pytest.skip("the real inputs are absent")
    return folder


@pytest.fixture(scope="session")
def s3_server(tmp_path_factory):
    """The `AWS_*` variables of a real S3 server, which this process and its children then use."""
    pytest.importorskip("obstore")
    program = shutil.which("minio") or pytest.skip("minio is not on the PATH")
    folder = tmp_path_factory.mktemp("minio")
    with minio_server(program, folder) as variables, pytest.MonkeyPatch.context() as patch:
        for name in [name for name in os.environ if name.startswith("AWS_")]:
            patch.delenv(name)
        for name, value in variables.items():
            patch.setenv(name, value)
        yield variables


@pytest.fixture
def bucket(s3_server):
    """The URL of an empty prefix on that server, as text."""
    return f"s3://{BUCKET}/{uuid4().hex}"
