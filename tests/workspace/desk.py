"""Helpers for tests that fill a workspace and read its results."""

import os

from polars.testing import assert_frame_equal

from rankwalk import io
from rankwalk.workspace.creating import create
from rankwalk.workspace.updating import update

# A clean run cannot know which lists came after their outcomes, so to equal it all must count.
HINDSIGHT = "[panel]\nhindsight = true\n"
AT_ONCE = "[run]\nsettle_seconds = 0\n"
BROKEN = "item,rank\nA,1\nB,2\nA,3\n"


def new_workspace(folder, settings=""):
    workspace = create(folder)
    configure(workspace, settings)
    return workspace


def configure(workspace, settings):
    """`settings` comes right after the header of [run], so it may begin with keys of that."""
    write(workspace, "rankwalk.toml", AT_ONCE + settings)


def listing(items):
    return "item,rank\n" + "".join(f"{item},{rank}\n" for rank, item in enumerate(items, 1))


def write(workspace, file, text, modified=None):
    path = workspace.root / file
    if not workspace.local:
        io.write(path, text.encode())
        return path
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text)
    if modified is not None:
        os.utime(path, (modified, modified))
    return path


def send(workspace, file, items, modified=None):
    return write(workspace, f"inbox/{file}", listing(items), modified)


def send_as(workspace, file, expert, items, modified=None):
    rows = "".join(f"{expert},{item},{rank}\n" for rank, item in enumerate(items, 1))
    return write(workspace, f"inbox/{file}", f"expert,item,rank\n{rows}", modified)


def order(run, topic="default"):
    return "".join(run.consensus.ranking.filter(topic=topic)["item"])


def set_aside(run):
    return {file.file: file.status for file in run.record.rejected}


def copy_of(workspace, place, skip=io.is_hidden):
    copy = create(place)
    for file in io.list_files(workspace.root, skip):
        copy.store.write(file, workspace.store.read(file))
    return copy


def clean_run(workspace, folder):
    """The result of the same inputs in a workspace without a past."""
    return update(copy_of(workspace, folder, ("store", "results").__contains__))


def assert_same(consensus, expected):
    assert_frame_equal(consensus.ranking, expected.ranking)
    assert_frame_equal(consensus.experts, expected.experts)
