"""Files by path or by URL, and the one atomic write.

A URL names an object in S3, or in another store that obstore knows.
"""

import hashlib
import os
import re
import secrets
import shutil
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from datetime import timedelta
from functools import cache
from pathlib import Path, PurePosixPath
from stat import S_ISREG
from tempfile import TemporaryDirectory
from typing import Any, NamedTuple
from urllib.parse import unquote, urlsplit

from rankwalk.errors import InputError
from rankwalk.parallel import at_once

_URL = re.compile(r"([a-zA-Z][a-zA-Z0-9]+://[^/]*)/?(.*)", re.DOTALL)
_DRAFT = ".draft-"
# Above so many new files, one flush of the whole disk is quicker than one flush for each.
_FLUSHED_SINGLY = 200


@dataclass(frozen=True, order=True)
class Url:
    """An object or a prefix in a bucket, with the part of `Path`'s interface that fits both."""

    bucket: str  # such as s3://lake
    key: str = ""

    def __str__(self) -> str:
        return f"{self.bucket}/{self.key}".rstrip("/")

    def __truediv__(self, name: str) -> "Url":
        return Url(self.bucket, f"{self.key}/{name}".strip("/"))

    @property
    def name(self) -> str:
        return str(self).rpartition("/")[2]

    @property
    def stem(self) -> str:
        return PurePosixPath(self.name).stem

    @property
    def suffix(self) -> str:
        return PurePosixPath(self.name).suffix

    @property
    def parent(self) -> "Url":
        return Url(self.bucket, self.key.rpartition("/")[0])

    def with_name(self, name: str) -> "Url":
        return self.parent / name

    def read_bytes(self) -> bytes:
        with self.client() as client:
            return bytes(client.get(self.key).bytes())

    def is_file(self) -> bool:
        return stamp(self) is not None

    def is_dir(self) -> bool:
        """A bucket has no empty folders: a prefix is one if something lies under it."""
        with suppress(FileNotFoundError), self.client() as client:
            # A web server lists nothing.
            return not self.bucket.startswith("http") and any(client.list(self.key, chunk_size=1))
        return False

    def exists(self) -> bool:
        return self.is_file() or self.is_dir()

    @contextmanager
    def client(self) -> Iterator[Any]:
        """The bucket's obstore client. Its faults are raised as those of a disk would be."""
        try:
            from obstore import exceptions as faults
        except ImportError:
            raise InputError("a URL needs the extra rankwalk[cloud]", str(self)) from None
        settings = frozenset(each for each in os.environ.items() if each[0].startswith("AWS_"))
        try:
            yield _client(self.bucket, os.getpid(), settings)
        except FileNotFoundError:
            raise FileNotFoundError(2, "No such file or directory", str(self)) from None
        except (faults.AlreadyExistsError, faults.PreconditionError):
            raise FileExistsError(17, "Another writer came first", str(self)) from None
        except (faults.PermissionDeniedError, faults.UnauthenticatedError):
            raise PermissionError(13, "Permission denied; check the keys", str(self)) from None
        except faults.BaseError as error:
            if "<Code>NoSuchBucket</Code>" in str(error):
                raise InputError("there is no such bucket", self.bucket) from None
            raise OSError(f"{self}: {str(error).splitlines()[0]}") from None
        except ValueError as error:  # such as an empty or a `..` part
            raise InputError(str(error).splitlines()[0], str(self)) from None


Location = Path | Url


class Stamp(NamedTuple):
    """Any write changes it, even one that puts the modification time back."""

    size: int
    modified: int  # in nanoseconds
    changed: int  # on a disk the ctime, in a bucket a hash of the ETag


def locate(place: str | os.PathLike[str] | Url) -> Location:
    """A `Url` for text such as `s3://lake/rankings.csv`, and a `Path` for the rest."""
    if isinstance(place, Url):
        return place
    if not (isinstance(place, str) and (url := _URL.fullmatch(place))):
        return Path(place)
    if url[1].lower().startswith("file:"):
        return Path(unquote(urlsplit(place).path))
    return Url(url[1], url[2].strip("/"))


@contextmanager
def replacing(place: str | Location, private: bool = False) -> Iterator[Path]:
    """A local path to write to, which takes the place of `place` once it is complete.

    The path has the same extension. On a disk, only its owner can read a `private` file, and any
    other keeps the permissions of the file that it replaces.
    """
    place = locate(place)
    if isinstance(place, Url):
        with TemporaryDirectory() as folder:
            yield (draft := Path(folder, f"draft{place.suffix}"))
            with place.client() as client:
                client.put(place.key, draft)
        return
    require_folder(place)
    draft = _draft_of(place)
    try:
        draft.touch(0o600 if private else 0o666)
        yield draft
        _flush(draft)
        if not private and place.exists():
            with suppress(OSError):  # some network shares have no permissions
                shutil.copymode(place, draft)
        draft.replace(place)
        _flush(place.parent)
    finally:
        draft.unlink(missing_ok=True)


def read(folder: Location, name: str) -> bytes:
    """As `(folder / name).read_bytes()`, but on a disk without making a `Path`, which is slow."""
    if isinstance(folder, Url):
        return (folder / name).read_bytes()
    with open(f"{folder}/{name}", "rb", buffering=0) as file:  # noqa: PTH123
        return file.readall()


def write(place: Location, content: bytes, private: bool = False) -> None:
    """Write a file whole or not at all, and make its folder if need be."""
    make_folder(place.parent)
    with replacing(place, private) as draft:
        draft.write_bytes(content)


def link(path: Path, target: str) -> None:
    """Point a symbolic link at a target in one step, whatever was in its place."""
    draft = _draft_of(path)
    draft.symlink_to(target)
    if path.is_dir() and not path.is_symlink():  # a copy of the folder around it followed the link
        shutil.rmtree(path)
    draft.replace(path)
    _flush(path.parent)


def write_new(folder: Location, files: Mapping[str, bytes]) -> None:
    """Write many files that nothing refers to yet. All are on the disk when this returns."""
    if isinstance(folder, Url):
        with folder.client() as client:
            at_once(lambda name: client.put((folder / name).key, files[name]), list(files))
        return
    make_folder(folder)
    for name, content in files.items():
        with open(f"{folder}/{name}", "wb") as file:  # noqa: PTH123
            file.write(content)
    if len(files) > _FLUSHED_SINGLY:
        os.sync()
    elif files:
        at_once(_flush, [*(folder / name for name in files), folder, folder.parent])


@contextmanager
def local(place: str | Location) -> Iterator[Path]:
    """The path itself, or a temporary copy of a URL's file or folder under the same name."""
    place = locate(place)
    if isinstance(place, Path):
        yield place
        return
    with TemporaryDirectory() as folder:
        copy = Path(folder, place.name)
        if not ((is_file := place.is_file()) or place.is_dir()):
            raise InputError("there is no such file or folder", str(place))
        names = [""] if is_file else list(list_files(place))
        at_once(lambda name: _download(place / name, copy / name), names)
        yield copy


def is_hidden(name: str) -> bool:
    return name.startswith(".")


def list_files(folder: Location, skip: Callable[[str], bool] = is_hidden) -> dict[str, Stamp]:
    """The files at any depth, by their path within the folder; none if there is no folder.

    Files and subfolders whose name `skip` holds for are left out.
    """
    skip = cache(skip)  # the same names recur in folder after folder
    if isinstance(folder, Path):
        return dict(_walk(str(folder), "", skip))
    with folder.client() as client:
        found = client.list(folder.key, chunk_size=1000).collect()
    files = {each["path"][len(folder.key) :].lstrip("/"): _object_stamp(each) for each in found}
    # A folder that was made in a web console is an empty object of the folder's name.
    folders = {""} | {name[:end] for name in files for end, mark in enumerate(name) if mark == "/"}
    return {
        name: each
        for name, each in files.items()
        if (each.size or name not in folders) and not any(map(skip, name.split("/")))
    }


def list_folders(folder: Location) -> list[str]:
    """The names of the folders right under a folder, in order."""
    if isinstance(folder, Url):
        with folder.client() as client:
            prefixes = client.list_with_delimiter(folder.key)["common_prefixes"]
        return sorted(prefix.rpartition("/")[2] for prefix in prefixes)
    return sorted(entry.name for entry in _entries(str(folder)) if entry.is_dir())


def stamp(place: Location) -> Stamp | None:
    """None if there is no such file."""
    with suppress(FileNotFoundError, NotADirectoryError):
        if isinstance(place, Path):
            return disk_stamp(status) if S_ISREG((status := place.stat()).st_mode) else None
        with place.client() as client:
            return _object_stamp(client.head(place.key)) if place.key else None
    return None


def move(source: Location, target: Location) -> None:
    """Move a file within one disk or bucket, and make its folder if need be."""
    make_folder(target.parent)
    if isinstance(source, Url) and isinstance(target, Url):
        with source.client() as client:
            client.rename(source.key, target.key)
    else:
        shutil.move(str(source), str(target))


def remove(place: Location) -> None:
    """Remove a file, if it is there."""
    if isinstance(place, Path):
        place.unlink(missing_ok=True)
        return
    with suppress(FileNotFoundError), place.client() as client:
        client.delete(place.key)


def remove_folder(folder: Location) -> None:
    """Remove a folder with all that it holds, if it is there."""
    if isinstance(folder, Url):
        at_once(remove, [folder / name for name in list_files(folder, lambda _: False)])
    elif folder.exists():
        shutil.rmtree(folder)


def remove_drafts(folder: Location, pattern: str = "*") -> None:
    """Remove what killed writers left of the files that fit a pattern. None may be writing now."""
    if isinstance(folder, Path):
        *within, name = pattern.split("/")
        for draft in list(folder.glob("/".join([*within, f"{_DRAFT}*-{name}"]))):
            remove(draft)


def make_folder(folder: Location) -> None:
    if isinstance(folder, Path):
        folder.mkdir(parents=True, exist_ok=True)


def require_folder(place: Location) -> None:
    """Refuse a file whose folder is missing, before the work that would fill it."""
    if isinstance(place, Path) and not place.parent.is_dir():
        raise InputError(f"there is no folder {place.parent}", str(place))


@cache
def _client(bucket: str, process: int, settings: frozenset[tuple[str, str]]) -> Any:
    """One for each process and set of `AWS_*` variables, so that connections are reused."""
    from obstore.store import from_url

    # Plain HTTP is used only where the user has spelled it out.
    endpoints = [bucket, *(value for name, value in settings if name.startswith("AWS_ENDPOINT"))]
    return from_url(
        bucket,
        config={"skip_signature": True} if _is_anonymous(bucket, dict(settings)) else None,
        client_options={"allow_http": any(each.startswith("http://") for each in endpoints)},
        retry_config={"max_retries": 4, "retry_timeout": timedelta(seconds=30)},
    )


def _is_anonymous(bucket: str, settings: Mapping[str, str]) -> bool:
    """Without keys obstore asks the machine's metadata service, even where that is forbidden."""
    sources = ("AWS_ACCESS_KEY_ID", "AWS_WEB_IDENTITY", "AWS_CONTAINER_")
    is_forbidden = settings.get("AWS_EC2_METADATA_DISABLED", "").lower() == "true"
    has_keys = any(name.startswith(sources) for name in settings)
    return bucket.startswith("s3") and is_forbidden and not has_keys


def disk_stamp(status: os.stat_result) -> Stamp:
    return Stamp(status.st_size, status.st_mtime_ns, status.st_ctime_ns)


def _object_stamp(found: Mapping[str, Any]) -> Stamp:
    # In whole seconds, as a listing may give fractions that a single look-up does not.
    modified = int(found["last_modified"].timestamp()) * 10**9
    tag = hashlib.sha256(str(found["e_tag"]).strip('"').encode()).digest()
    return Stamp(found["size"], modified, int.from_bytes(tag[:7]))


def _draft_of(path: Path) -> Path:
    """With the end of the name only, so that it stays within a file system's 255 bytes."""
    return path.with_name(f"{_DRAFT}{secrets.token_hex(8)}-{path.name[-50:]}")


def _download(url: Url, target: Path) -> None:
    target.parent.mkdir(parents=True, exist_ok=True)
    with url.client() as client, target.open("wb") as file:
        file.writelines(client.get(url.key).stream())


def _walk(folder: str, within: str, skip: Callable[[str], bool]) -> Iterator[tuple[str, Stamp]]:
    for entry in _entries(folder):
        if skip(entry.name):
            continue
        if entry.is_dir(follow_symlinks=False):
            yield from _walk(entry.path, f"{within}{entry.name}/", skip)
        elif entry.is_file():
            try:
                yield within + entry.name, disk_stamp(entry.stat())
            except FileNotFoundError:  # removed since its folder was listed
                continue


def _entries(folder: str) -> list[os.DirEntry[str]]:
    with suppress(FileNotFoundError, NotADirectoryError), os.scandir(folder) as entries:
        return list(entries)
    return []


def _flush(path: Path) -> None:
    is_folder = path.is_dir()
    # Windows and some network shares cannot flush a folder.
    with suppress(*[OSError] * is_folder):
        descriptor = os.open(path, os.O_RDONLY if is_folder else os.O_RDWR)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)
