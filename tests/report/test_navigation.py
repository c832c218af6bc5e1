"""Links, Back, search and the keyboard."""

import pytest
from playwright.sync_api import expect
from report.pages import lists, rows, text

TEAMS = ["ohio-state-buckeyes", "Ohio Bobcats", "Texas A&M", "St. John's", "東京大学", "C++"]
SEASON = lists({week: dict.fromkeys(["ada", "bo"], TEAMS) for week in ("week 1", "week 2")})
LONG = {expert: [f"item {n}" for n in range(1, 61)] for expert in ("ada", "bo")}


def test_a_link_reopens_the_item_and_the_search_and_back_undoes_each(report):
    page = report(SEASON)
    page.click("#earlier")
    page.locator("#search").press_sequentially("a&m")
    page.get_by_role("button", name="Texas A&M").click()
    page.reload()
    assert (text(page, "h1"), page.input_value("#search")) == ("week 1", "a&m")
    assert text(page, ".why").startswith("Texas A&M is ranked by 2 of 2")
    page.go_back()
    expect(page.locator(".why")).to_have_count(0)
    assert page.input_value("#search") == "a&m"
    page.go_back()
    expect(page.locator("#search")).to_have_value("")
    assert (text(page, "h1"), len(rows(page, "#ranking"))) == ("week 1", 6)
    page.go_back()
    expect(page.locator("h1")).to_have_text("week 2")


def test_a_link_unfolds_the_ranking_as_far_as_its_item(report):
    page = report(LONG, "#item=item+40")
    expect(page.get_by_role("button", name="item 40")).to_be_focused()
    expect(page.locator(".why")).to_be_in_viewport()


def test_a_link_leads_to_its_item_again_and_back_returns_to_the_summary(report):
    page = report(lists({"w1": LONG, "w2": dict.fromkeys(LONG, LONG["ada"][::-1])}))
    for _ in range(2):
        page.locator(".summary").get_by_role("link", name="item 1", exact=True).first.click()
        expect(page.locator(".why")).to_be_in_viewport()
    page.go_back()
    expect(page.locator(".why")).to_have_count(0)
    expect(page.locator(".summary")).to_be_in_viewport()


def test_an_unknown_topic_or_item_says_so(report):
    page = report(SEASON, "#topic=week+7")
    assert "no topic week 7" in text(page, "[role=alert]") and not rows(page, "#ranking")
    page.get_by_role("link", name="week 1").click()
    expect(page.locator("h1")).to_have_text("week 1")
    page = report(SEASON, "#topic=week+1&item=Yale")
    assert text(page, "[role=alert]") == "There is no item Yale in this topic."


def test_search_ignores_punctuation_and_word_order(report):
    page = report(SEASON)
    for query, found in {
        "ohio state": TEAMS[:1],
        "buckeyes, OHIO": TEAMS[:1],
        "ohio": TEAMS[:2],
        "st johns": TEAMS[3:4],
        "東京": TEAMS[4:5],
        "++": TEAMS[5:],
        "yale": [],
    }.items():
        page.fill("#search", query)
        assert [row[1] for row in rows(page, "#ranking")] == found


@pytest.mark.parametrize(
    ("topics", "previous"),
    [
        (["cheapest", "tastiest"], None),
        (["rivers", "rivers 2"], None),
        (["Dec 2026", "Jan 2027"], "Dec 2026"),
        (["2027-W01 energy", "2027-W01 tech", "2027-W02 energy"], "2027-W01 energy"),
    ],
)
def test_only_topics_of_one_name_are_a_series(report, topics, previous):
    page = report(lists({topic: dict.fromkeys("ab", TEAMS) for topic in topics}))
    assert text(page, "h1") == topics[-1]
    assert page.locator("#movers h3").all_text_contents() == [f"Since {previous}"] * bool(previous)


def press_on(page, label):
    """Tab to the control with this text, and press Enter."""
    for _ in range(200):
        page.keyboard.press("Tab")
        if label in page.evaluate("document.activeElement.textContent"):
            return page.keyboard.press("Enter")
    raise AssertionError(f"the keyboard never reached {label!r}")


def focused(page):
    return text(page, ":focus")


def test_the_keyboard_alone_reaches_everything_and_keeps_its_place(report):
    items = LONG["ada"]
    page = report(lists({"w1": LONG, "w2": dict.fromkeys(LONG, items[::-1])}))
    press_on(page, "7 more")
    assert all(f"item {n}" in focused(page) for n in range(51, 61))
    page.get_by_role("link", name="First place").press("Enter")
    expect(page.locator("#ranking")).to_be_focused()
    press_on(page, "item 59")
    assert focused(page) == "item 59" and text(page, ".why").startswith("item 59")
    press_on(page, "Show all 60")
    assert focused(page).startswith("26item 35") and page.locator(".why").count() == 1
    press_on(page, "Show all 30")
    assert focused(page).startswith("item 54") and len(rows(page, "#movers")) == 30 + 6
    page.press("#earlier", "Enter")
    assert text(page, "h1") == "w1"
    expect(page.locator("#earlier")).to_be_focused()
