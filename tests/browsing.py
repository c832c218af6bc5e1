"""A real browser, and the checks that every page must pass in it."""

import shutil
from contextlib import contextmanager

import pytest


@contextmanager
def chromium():
    playwright = pytest.importorskip("playwright.sync_api")
    if not (program := shutil.which("chromium")):
        pytest.skip("chromium is absent")
    with playwright.sync_playwright() as driver:
        yield driver.chromium.launch(executable_path=program)


def assert_accessible(page):
    """Fail on whatever axe-core rates as serious or critical."""
    from axe_playwright_python.sync_playwright import Axe

    faults = [
        (rule["id"], node["html"], node["failureSummary"])
        for rule in Axe().run(page).response["violations"]
        if rule["impact"] in ("serious", "critical")
        for node in rule["nodes"]
    ]
    assert not faults, faults


def assert_fits(page):
    """Fail if the page scrolls sideways."""
    excess = page.evaluate("document.documentElement.scrollWidth - window.innerWidth")
    assert excess <= 0, f"the page is {excess} px too wide"
