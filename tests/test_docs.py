"""The manual's commands and examples run, and its links lead somewhere."""

import doctest
import re
import runpy
from importlib import import_module

import pytest
from manual import ROOT, blocks, run_examples

PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
WITH_EXAMPLES = [page for page in PAGES if blocks(page.read_text("utf-8"), "(?:sh|python)")]
PACKAGE = ROOT / "src/rankwalk"
WITH_DOCTESTS = [
    ".".join(path.relative_to(PACKAGE.parent).with_suffix("").parts)
    for path in sorted(PACKAGE.rglob("*.py"))
    if ">>> " in path.read_text("utf-8")
]


@pytest.mark.parametrize("page", WITH_EXAMPLES, ids=lambda page: page.name)
def test_the_examples_run(page, tmp_path, prefect_server):
    run_examples(page.read_text("utf-8"), tmp_path)


@pytest.mark.parametrize("module", WITH_DOCTESTS)
def test_the_docstrings_examples_hold(module, tmp_path, monkeypatch):
    (tmp_path / "data").symlink_to(ROOT / "data")
    monkeypatch.chdir(tmp_path)
    assert doctest.testmod(import_module(module.removesuffix(".__init__"))).failed == 0


def test_the_reference_is_that_of_the_docstrings():
    made = runpy.run_path(str(ROOT / "docs/make_reference.py"))["reference"]()
    assert made == (ROOT / "docs/reference.md").read_text("utf-8"), "run docs/make_reference.py"


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_the_links_lead_somewhere(page):
    for file, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text("utf-8")):
        target = page.parent / file if file else page
        assert target.exists(), file
        if anchor:
            titles = re.findall(r"(?m)^#+ (.*)", target.read_text("utf-8"))
            assert anchor in [re.sub(r"[^\w-]", "", t.lower().replace(" ", "-")) for t in titles]
