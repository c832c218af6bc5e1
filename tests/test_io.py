"""Paths and URLs behave alike."""

from pathlib import Path

import pytest

from rankwalk import io
from rankwalk.errors import InputError

NAMES = ["a.csv", "w [1]/é #2 50%.csv", "w [1]/deep/x%20y+z?.txt"]


@pytest.fixture(params=["disk", "bucket"])
def folder(request, tmp_path):
    return tmp_path if request.param == "disk" else io.locate(request.getfixturevalue("bucket"))


def test_text_names_a_path_or_a_url():
    url = io.locate("s3://lake/a b/c.csv")
    assert (str(url), url.stem, url.suffix) == ("s3://lake/a b/c.csv", "c", ".csv")
    assert url.parent.parent / "d" == io.locate("s3://lake/d/")
    assert io.locate("file:///tmp/a%20b") == io.locate("/tmp/a b") == Path("/tmp/a b")


def test_files_are_written_listed_copied_and_removed(folder):
    for name in [*NAMES, ".hidden/a.csv"]:
        io.write(folder / name, name.encode())
    assert io.list_files(folder) == {name: io.stamp(folder / name) for name in NAMES}
    assert io.list_folders(folder) == [".hidden", "w [1]"]
    with io.local(str(folder)) as copy:
        assert [(copy / name).read_text() for name in NAMES] == NAMES
    with io.local(folder / NAMES[1]) as copy:
        assert (copy.name, copy.read_text()) == ("é #2 50%.csv", NAMES[1])
    io.remove(folder / "a.csv")
    io.remove(folder / "a.csv")
    assert (folder / "w [1]").is_dir() and not (folder / "w").exists()
    io.remove_folder(folder / "w [1]")
    assert io.list_files(folder) == io.list_files(folder / "absent") == {}
    with pytest.raises(FileNotFoundError, match=r"a\.csv"):
        (folder / "a.csv").read_bytes()


def test_a_write_that_fails_leaves_the_earlier_file(folder):
    io.write(folder / "a.csv", b"old")
    before = io.stamp(folder / "a.csv")
    with pytest.raises(ZeroDivisionError), io.replacing(folder / "a.csv") as draft:
        draft.write_bytes(b"half")
        raise ZeroDivisionError
    assert io.list_files(folder, lambda _: False) == {"a.csv": before}
    io.write(folder / "a.csv", b"new")
    assert io.stamp(folder / "a.csv") != before


def test_a_private_file_stays_private_when_it_is_replaced(tmp_path):
    io.write(tmp_path / "key", b"first", private=True)
    io.write(tmp_path / "key", b"second")
    assert (tmp_path / "key").stat().st_mode & 0o777 == 0o600


def test_faults_of_a_bucket_name_the_url(bucket, monkeypatch):
    with pytest.raises(InputError, match=f"{bucket}/a.csv: there is no such"):
        io.local(f"{bucket}/a.csv").__enter__()
    with pytest.raises(InputError, match="s3://absent: there is no such bucket"):
        io.locate("s3://absent/a").exists()
    with pytest.raises(InputError, match="empty path segment"):
        io.locate(f"{bucket}//a//b").exists()
    monkeypatch.setenv("AWS_SECRET_ACCESS_KEY", "another-dummy")
    with pytest.raises(PermissionError, match=bucket):
        (io.locate(bucket) / "a.csv").read_bytes()
    for name in ("AWS_ACCESS_KEY_ID", "AWS_SECRET_ACCESS_KEY"):  # and no look-up for others
        monkeypatch.delenv(name)
    with pytest.raises(PermissionError, match=bucket):
        (io.locate(bucket) / "a.csv").read_bytes()
