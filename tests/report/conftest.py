import shutil

import pytest
from workspace.desk import new_workspace

import rankwalk


@pytest.fixture
def workspace(tmp_path):
    return new_workspace(tmp_path / "desk")


@pytest.fixture(scope="module")
def browser():
    playwright = pytest.importorskip("playwright.sync_api")
    if not (chromium := shutil.which("chromium")):
        pytest.skip("chromium is absent")
    with playwright.sync_playwright() as driver:
        yield driver.chromium.launch(executable_path=chromium)


@pytest.fixture
def report(browser, tmp_path):
    """Write a report and open it. Any error, dialog or request fails the test."""
    path, mishaps = tmp_path / "report.html", []
    page = browser.new_page()
    page.set_default_timeout(15_000)
    page.on("console", lambda message: mishaps.append(message.text))
    page.on("pageerror", mishaps.append)
    page.on("dialog", lambda dialog: (mishaps.append(dialog.message), dialog.dismiss()))
    page.on("request", lambda r: r.url.startswith(path.as_uri()) or mishaps.append(r.url))

    def opened(source, **settings):
        rankwalk.write_report(source, path, **settings)
        page.goto(path.as_uri())
        return page

    yield opened
    page.close()
    assert mishaps == []
