"""The page on phones, in Firefox, and to an accessibility check."""

import shutil

import pytest
from browsing import assert_accessible
from report.pages import CUT_OFF, lists, rows, text, varied_panel

import rankwalk


def test_nothing_is_cut_off_or_inaccessible_at_any_width(report):
    page = report(varied_panel(), top=5)
    page.click("tr.item")
    assert len(rows(page, "#influence")) > 1
    for width in (320, 360, 390, 810, 1280):
        page.set_viewport_size({"width": width, "height": 800})
        page.evaluate("new Promise(requestAnimationFrame)")
        assert page.evaluate(CUT_OFF) == [], width
        assert page.get_by_role("columnheader", name="Chance").is_visible()
        if width in (360, 1280):
            assert_accessible(page)


def test_the_heat_map_counts_the_lists_that_it_has_no_room_for(report):
    panel = {f"expert {n:03}": "AB" for n in range(520)} | {"zed": "CA", "zoe": "CB"}
    page = report(lists({"t": panel}), confidences={"zed": 0.5, "zoe": 0.5}, weights="given")
    said = {row[0][-1]: row[1:] for row in rows(page, "#heatmap")}
    shown = len(said["A"]) - 1
    assert said["C"] == [""] * shown + ["+2"] and said["A"][-1] == f"+{521 - shown}"
    page.get_by_role("button", name="Show the next").press("Enter")
    assert text(page, "#heatmap thead th") == f"expert {shown:03}"
    assert text(page, ":focus") == "Show the next"
    page.get_by_role("button", name="C", exact=True).click()
    assert "no room for 2 more experts" in text(page, ".why")


def test_an_older_topic_says_that_it_lost_the_places(report, monkeypatch):
    monkeypatch.setattr("rankwalk.report.page.excerpt.OPINIONS", (8, 100, 0))
    page = report(lists({f"w{n}": dict.fromkeys("ab", "ABCDEF") for n in range(4)}), "#topic=w0")
    assert len(rows(page, "#heatmap")) == 4 and "no room for 2 more items" in text(page, "#heatmap")
    page.get_by_role("button", name="F", exact=True).click()
    assert "no room for what each expert said" in text(page, ".why")


def test_east_asian_names_read_from_top_to_bottom(report):
    page = report(varied_panel())
    tops = page.locator("#heatmap thead bdi", has_text="王小明").evaluate(
        """name => [0, 1, 2].map((at) => {
            const range = new Range();
            range.setStart(name.firstChild, at);
            range.setEnd(name.firstChild, at + 1);
            return range.getBoundingClientRect().top;
        })"""
    )
    assert tops[0] < tops[1] < tops[2]


@pytest.fixture
def firefox(monkeypatch):
    webdriver = pytest.importorskip("selenium.webdriver")
    program, driver = shutil.which("firefox-esr"), shutil.which("geckodriver")
    if not (program and driver):
        pytest.skip("firefox-esr or geckodriver is absent")
    monkeypatch.setenv("SE_OFFLINE", "true")
    options = webdriver.FirefoxOptions()
    options.binary_location = program
    options.add_argument("--headless")
    options.set_preference("network.dns.disabled", True)
    for service in ("captive-portal-service", "connectivity-service"):
        options.set_preference(f"network.{service}.enabled", False)
    with webdriver.Firefox(options, webdriver.FirefoxService(driver)) as opened:
        opened.implicitly_wait(10)
        yield opened


@pytest.mark.slow
def test_firefox_shows_the_same_and_fits_a_phone(firefox, report, tmp_path):
    expected = report(varied_panel(), top=5)
    firefox.get(expected.url)

    def find(selector):
        return firefox.find_element("css selector", selector)

    for part in (".summary", "#ranking", "#movers", "#experts", "#influence", "#cautions"):
        assert find(part).get_property("textContent") == expected.text_content(part)
    find("#search").send_keys("path item")
    find("#item-1").send_keys(" ")
    firefox.refresh()
    assert find(".why strong").text == find("#item-1").text
    firefox.back()
    firefox.back()
    assert find(".summary").is_displayed() and find("#search").get_property("value") == ""

    # Firefox has no window as narrow as a phone.
    frame = tmp_path / "phone.html"
    frame.write_text('<iframe src="report.html" width="360" height="700"></iframe>')
    firefox.get(frame.as_uri())
    firefox.switch_to.frame(0)
    find("#item-0").click()
    assert find(".why").is_displayed() and firefox.execute_script(f"return {CUT_OFF}") == []


def test_a_preview_without_scripts_shows_the_plot(browser, tmp_path):
    rankwalk.write_report({"ada": ["A", "B"]}, tmp_path / "report.html")
    page = browser.new_page(java_script_enabled=False)
    page.goto((tmp_path / "report.html").as_uri())
    assert page.locator("img").bounding_box()["width"] == 760
