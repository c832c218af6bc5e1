import re
import socket
import threading
from contextlib import ExitStack, contextmanager
from datetime import UTC, datetime, timedelta

import httpx
import pytest
import uvicorn
from browsing import chromium

from rankwalk.site import links
from rankwalk.site.server import application
from rankwalk.workspace import panel
from rankwalk.workspace.paths import Workspace

EXPERTS = ["Ada", "Bruno", "Chen"]
ITEMS = ["Coral", "Glacier", "Malaria", "Soil"]
SCREENS = {
    "desktop": {"viewport": {"width": 1280, "height": 800}},
    "phone": {"viewport": {"width": 360, "height": 740}, "has_touch": True, "is_mobile": True},
}


class Visitor(httpx.Client):
    """Someone who has opened a link, and uses the site's forms without a browser."""

    def __init__(self, link):
        super().__init__(follow_redirects=True, trust_env=False, timeout=60, verify=False)
        home = self.get(link).raise_for_status()
        self.link, self.base_url = link, home.url
        self.token = re.search(r'name="token" value="(\w+)"', home.text)[1]

    def act(self, page, action, fields=(), file=None):
        data = {"token": self.token, "action": action, **dict(fields)}
        return self.post(page, data=data, files=file and {"file": file})

    def order(self, *items, topic="Spring"):
        ranks = {f"item:{item}": rank for rank, item in enumerate(items, 1)}
        return self.act(f"ballot?topic={topic}", "submit", ranks)


class Site:
    """A workspace and the address of its site. No run happens unless a test asks for it."""

    def __init__(self, workspace, url):
        self.workspace, self.url = workspace, url

    def link(self, expert=None):
        return links.issue(self.workspace, links.Holder(expert), self.url)

    def visitor(self, expert=None):
        return Visitor(self.link(expert))

    def open(self, topic="Spring", items=ITEMS, experts=EXPERTS, hours=24, **settings):
        panel.add_experts(self.workspace, [panel.Expert(name) for name in experts])
        deadline = datetime.now(UTC) + timedelta(hours=hours)
        panel.open_round(self.workspace, topic, deadline, items=items or None, **settings)
        return self

    def counted(self, expert, column="rank", topic="Spring"):
        """What a run takes an expert to have said."""
        rows = self.workspace.update().lists.filter(expert=expert, topic=topic)
        return dict(rows.select("item", column).rows())


@contextmanager
def _serving(workspace, public_url):
    with socket.create_server(("127.0.0.1", 0)) as listener:
        url = f"http://127.0.0.1:{listener.getsockname()[1]}"
        app = application(workspace, public_url or url, lambda: None)
        server = uvicorn.Server(uvicorn.Config(app, log_config=None, ws="none", access_log=False))
        thread = threading.Thread(target=server.run, args=[[listener]])
        thread.start()
        try:
            yield Site(workspace, url)
        finally:
            server.should_exit = True
            thread.join()


@pytest.fixture
def site_at():
    """Make a workspace at a path or URL, and serve its site."""
    with ExitStack() as stack:
        yield lambda place, url=None: stack.enter_context(_serving(Workspace.create(place), url))


@pytest.fixture
def site(site_at, tmp_path):
    return site_at(tmp_path / "grants")


@pytest.fixture
def site_of():
    """For a site that another process serves."""
    return Site


@pytest.fixture(scope="module")
def browser():
    with chromium() as browser:
        yield browser


@pytest.fixture
def tab(browser):
    """Open a link in a browser of its own. Questions get a yes; a script's error fails the test."""
    contexts, mishaps = [], []

    def opened(link, screen="desktop", **settings):
        contexts.append(browser.new_context(**SCREENS[screen], **settings))
        page = contexts[-1].new_page()
        page.set_default_timeout(30_000)
        page.on("pageerror", mishaps.append)
        page.on("console", lambda said: "status of 4" in said.text or mishaps.append(said.text))
        page.on("dialog", lambda it: it.accept() if it.type == "confirm" else mishaps.append(it))
        page.goto(link)
        return page

    yield opened
    for context in contexts:
        context.close()
    assert mishaps == []
