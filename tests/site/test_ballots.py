"""The ways to answer, in a real browser."""

from datetime import UTC, datetime

import pytest
from browsing import assert_accessible, assert_fits

from rankwalk.workspace import panel

AMBIGUOUS = b"item,impact,novelty\nCoral,9.5,2.5\nSoil,7.5,8.5\nGlacier,1.5,4.5\n"


def ballot(tab, site, screen="desktop", **settings):
    page = tab(site.link("Ada"), screen, **settings)
    follow(page, "link", "Start")
    return page


def press(page, name):
    page.get_by_role("button", name=name).click()


def follow(page, role, name):
    with page.expect_navigation():
        page.get_by_role(role, name=name).last.click()


def order(page):
    script = "rows => rows.map(row => row.querySelector('.place').textContent + row.dataset.item)"
    return " ".join(page.locator("#ranked li").evaluate_all(script))


def middle(control):
    box = control.bounding_box()
    return {"x": box["x"] + box["width"] / 2, "y": box["y"] + box["height"] / 2}


def test_keys_order_tie_and_leave_out_and_a_reload_loses_nothing(site, tab):
    page = ballot(tab, site.open())
    press(page, "Add all")
    for key, expected in [
        ("ArrowUp", "1Coral 2Glacier 3Malaria 4Soil"),
        ("End", "1Glacier 2Malaria 3Soil 4Coral"),
        ("ArrowDown", "1Glacier 2Malaria 3Soil 4Coral"),
        ("=", "1Glacier 2Malaria 3Soil 3Coral"),
        ("Home", "1Coral 2Glacier 3Malaria 4Soil"),
        ("ArrowDown", "1Glacier 2Coral 3Malaria 4Soil"),
        ("Delete", "1Glacier 2Malaria 3Soil"),
        ("=", "1Glacier 1Malaria 3Soil"),
    ]:
        page.keyboard.press(key)
        assert order(page) == expected
    assert page.text_content("#spoken") == "Malaria: rank 1, tied with Glacier"
    page.get_by_label("Confidence").select_option("Medium")
    page.reload()
    assert order(page) == "1Glacier 1Malaria 3Soil"
    assert_accessible(page)
    follow(page, "button", "Submit")
    ranks = site.counted("Ada")
    assert ranks["Glacier"] == ranks["Malaria"] < ranks["Soil"] and "Coral" not in ranks
    assert set(site.counted("Ada", "confidence").values()) == {0.5}

    follow(page, "link", "Change")
    assert order(page) == "1Glacier 1Malaria 3Soil" and page.is_hidden("#restored")
    press(page, "Leave out: Glacier")
    page.reload()
    assert order(page) == "1Malaria 2Soil"
    follow(page, "button", "Discard it")
    assert order(page) == "1Glacier 1Malaria 3Soil"


@pytest.mark.slow
def test_a_long_list_is_searched_and_skipped_by_keyboard(site, tab):
    page = ballot(tab, site.open(items=[f"Proposal {n}" for n in range(120)] + ["Café-au-lait"]))
    page.get_by_label("Find an item").focus()
    for sought in ("cafe au", "99", "add"):
        page.keyboard.type(sought)
        page.keyboard.press("Enter")
    assert order(page) == "1Café-au-lait 2Proposal 99"
    page.get_by_label("Find an item").clear()
    for key in ("Tab", "Enter", "Tab"):
        page.keyboard.press(key)
    assert page.evaluate("document.activeElement.textContent") == "Submit"


def test_a_mouse_drags_within_and_between_the_lists(site, tab):
    page = ballot(tab, site.open())

    def drag(item, target, below=0):
        page.mouse.move(**middle(page.locator(f"[data-item={item}] .name")))
        page.mouse.down()
        end = middle(page.locator(target))
        page.mouse.move(end["x"], end["y"] + below, steps=4)
        page.mouse.up()

    drag("Soil", "#ranked + .empty")
    drag("Coral", "[data-item=Soil]", below=15)
    drag("Malaria", "[data-item=Soil]", below=-15)
    assert order(page) == "1Malaria 2Soil 3Coral"
    drag("Malaria", "[data-item=Coral]", below=15)
    drag("Soil", "[data-item=Glacier]")
    assert order(page) == "1Coral 2Malaria"


def test_a_finger_drags_by_the_grip(site, tab):
    page = ballot(tab, site.open(), "phone")
    press(page, "Add all")
    start, end = (middle(page.locator(f"[data-item={item}] .grip")) for item in ("Soil", "Coral"))
    screen = page.context.new_cdp_session(page)
    path = [
        ("touchStart", [start]),
        ("touchMove", [end]),
        ("touchMove", [end | {"y": end["y"] - 15}]),
    ]
    for kind, points in [*path, ("touchEnd", [])]:
        screen.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": points})
    page.wait_for_selector("#ranked li:first-child[data-item=Soil]:not(.dragged)")
    assert order(page) == "1Soil 2Coral 3Glacier 4Malaria"
    assert_fits(page)


@pytest.mark.slow
def test_an_expert_names_items_and_starts_from_their_last_list(site, tab):
    site.open("W1", items=[]).visitor("Ada").order("IBM", "007", topic="W1")
    site.workspace.update()
    page = ballot(tab, site.open("W2", items=[]))
    assert order(page) == ""
    follow(page, "link", "Start from your list in W1")
    for name in ("<b>AT&T</b>", "ibm"):
        page.get_by_label("An item's name").fill(name)
        page.keyboard.press("Enter")
    page.reload()
    assert order(page) == "1IBM 2007 3<b>AT&T</b>"
    follow(page, "button", "Submit")
    assert site.counted("Ada", topic="W2") == {"IBM": 1, "007": 2, "<b>AT&T</b>": 3}


@pytest.mark.slow
def test_ranks_can_be_typed_without_scripts(site, tab):
    page = ballot(tab, site.open(), java_script_enabled=False)
    page.get_by_label("Rank: Soil").fill("1")
    page.get_by_label("Rank: Coral").fill("2")
    follow(page, "button", "Submit")
    assert site.counted("Ada") == {"Soil": 1, "Coral": 2}


def test_scores(site, tab):
    page = ballot(tab, site.open(answer="scores", scale=(0, 10)), "phone")
    page.get_by_label("Soil").fill("8.5")
    page.get_by_label("Coral").fill("0")
    page.keyboard.press("Enter")
    assert page.evaluate("document.activeElement.name") == "item:Glacier"
    page.reload()
    assert_fits(page)
    assert_accessible(page)
    follow(page, "button", "Submit")
    assert site.counted("Ada", "score") == {"Soil": 8.5, "Coral": 0}
    follow(page, "link", "Change")
    assert page.get_by_label("Coral").input_value() == "0"


def test_pairs(site, tab):
    page = ballot(tab, site.open(items=["Soil", "Coral", "Glacier"], answer="pairs"), "phone")

    def option(first, second, name):
        pair = page.get_by_role("radiogroup").filter(has_text=first).filter(has_text=second)
        return pair.get_by_label(name)

    option("Soil", "Coral", "Soil").check()
    option("Glacier", "Coral", "Equal").check()
    page.reload()
    assert_fits(page)
    assert_accessible(page)
    follow(page, "button", "Submit")
    lists = site.workspace.update().lists.sort("rank", "item").partition_by("list")
    pairs = {(*each["item"], each["rank"].n_unique() == 1) for each in lists}
    assert pairs == {("Soil", "Coral", False), ("Coral", "Glacier", True)}
    follow(page, "link", "Change")
    assert option("Soil", "Coral", "Soil").is_checked()
    assert option("Soil", "Glacier", "Skip").is_checked()


def test_an_ambiguous_upload_counts_only_once_its_reading_is_chosen_and_seen(site, tab):
    page = ballot(tab, site.open(), "phone")
    follow(page, "link", "Upload a file")
    file = {"name": "Bruno.csv", "mimeType": "text/csv", "buffer": AMBIGUOUS}
    page.get_by_label("Your file").set_input_files(file)
    follow(page, "button", "Read the file")
    assert "every column" not in page.inner_text("fieldset")  # it would make several experts
    page.get_by_label("Scores in “novelty”").check()
    follow(page, "button", "Read it this way")
    page.reload()
    assert "Soil" in page.locator("#preview tbody tr").first.inner_text()
    assert panel.submission(site.workspace, "Ada", "Spring") is None
    assert_fits(page)
    assert_accessible(page)
    follow(page, "button", "Submit this list")
    ranks = site.counted("Ada")
    assert sorted(ranks, key=ranks.get) == ["Soil", "Glacier", "Coral"]
    assert site.counted("Bruno") == {}


@pytest.mark.slow
def test_a_deadline_is_typed_and_shown_in_the_readers_zone(site, tab):
    page = tab(site.link(), timezone_id="Asia/Tokyo")
    follow(page, "link", "New round")
    page.get_by_label("Name").first.fill("Spring")
    page.get_by_label("Deadline").fill("2099-03-01T17:00")
    follow(page, "button", "Open the round")
    follow(page, "link", "Edit")
    follow(page, "button", "Save")
    assert "1 Mar 2099, 17:00" in page.inner_text("time")
    deadline = panel.load_panel(site.workspace).rounds["Spring"].deadline
    assert deadline.replace(microsecond=0) == datetime(2099, 3, 1, 8, tzinfo=UTC)


def test_two_links_in_one_browser_stay_apart(site, tab):
    ada = ballot(tab, site.open())
    press(ada, "Add all")
    bruno = ada.context.new_page()
    bruno.goto(site.link("Bruno"))
    follow(bruno, "link", "Start")
    assert order(bruno) == ""
    follow(ada, "button", "Submit")
    assert len(site.counted("Ada")) == 4 and site.counted("Bruno") == {}


@pytest.mark.slow
@pytest.mark.parametrize("screen", ["desktop", "phone"])
def test_the_other_pages_are_accessible_and_fit(site, tab, screen):
    site.open(experts=["Ada", "A" * 80], items=["Coral", "Soil", "Glacier", "W" * 120])
    site.workspace.store.write("inbox/Spring/Ada.csv", AMBIGUOUS)
    site.workspace.store.write("inbox/Spring/eve.csv", b"item,rank\nSoil,1\nCoral,2\n")
    site.visitor("A" * 80).order("W" * 120, "Soil")
    site.workspace.update()
    page = tab(site.link(), screen)
    files = [f"file?file=inbox/Spring/{name}.csv" for name in ("Ada", "eve")]
    paths = [
        "",
        "files",
        *files,
        "reports",
        "experts",
        "expert?name=Ada",
        "round?topic=Spring",
        "round?topic=none",
    ]
    urls = [f"{site.url}/owner/{path}" for path in paths]
    for url in [*urls, site.url, f"{site.url}/join/wrong", site.link("A" * 80)]:
        page.goto(url)
        assert_fits(page)
        assert_accessible(page)
