import pytest

from rankwalk.readers import read_rankings, split_settings


@pytest.fixture
def save(tmp_path):
    def save(content, name="ada.csv"):
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return path

    return save


@pytest.fixture
def read(save):
    """Save a file and read it as `combine` would."""

    def read(content, name="ada.csv", **settings):
        return read_rankings(save(content, name), *split_settings(**settings))

    return read
