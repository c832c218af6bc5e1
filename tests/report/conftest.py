import pytest
from browsing import chromium
from workspace.desk import new_workspace

import rankwalk


@pytest.fixture
def workspace(tmp_path):
    return new_workspace(tmp_path / "desk")


@pytest.fixture(scope="module")
def browser():
    with chromium() as opened:
        yield opened


@pytest.fixture
def report(browser, tmp_path):
    """Write a report and open it. Any error, dialog or request fails the test."""
    path, mishaps = tmp_path / "report.html", []
    page = browser.new_page()
    page.set_default_timeout(10_000)
    page.on("console", lambda message: mishaps.append(message.text))
    page.on("pageerror", mishaps.append)
    page.on("dialog", lambda dialog: (mishaps.append(dialog.message), dialog.dismiss()))
    page.on("request", lambda r: r.url.startswith(path.as_uri()) or mishaps.append(r.url))

    def opened(source, address="", **settings):
        rankwalk.write_report(source, path, **settings)
        page.goto("about:blank")  # else a new address would not load the new file
        page.goto(path.as_uri() + address)
        return page

    yield opened
    page.close()
    assert mishaps == []
