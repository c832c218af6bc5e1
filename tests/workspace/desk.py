"""Helpers for tests that fill a workspace and read its results."""

import os
import shutil

from polars.testing import assert_frame_equal

from rankwalk.workspace.creating import create
from rankwalk.workspace.paths import Workspace
from rankwalk.workspace.updating import update

AT_ONCE = "[run]\nsettle_seconds = 0\n"
BROKEN = "item,rank\nA,1\nB,2\nA,3\n"


def new_workspace(folder, settings=""):
    workspace = create(folder)
    configure(workspace, settings)
    return workspace


def configure(workspace, settings):
    """`settings` comes right after the header of [run], so it may begin with keys of that."""
    workspace.settings_file.write_text(AT_ONCE + settings)


def listing(items):
    return "item,rank\n" + "".join(f"{item},{rank}\n" for rank, item in enumerate(items, 1))


def write(workspace, file, text, modified=None):
    path = workspace.root / file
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


def clean_run(workspace, folder):
    """The result of the same inputs in a workspace without a past."""
    shutil.copytree(workspace.root, folder, ignore=shutil.ignore_patterns("store", "results"))
    return update(Workspace(folder))


def assert_same(consensus, expected):
    assert_frame_equal(consensus.ranking, expected.ranking)
    assert_frame_equal(consensus.experts, expected.experts)
