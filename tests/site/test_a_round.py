"""From an empty workspace to a closed round's report, in a real browser."""

import pytest
from browsing import assert_accessible, assert_fits

from rankwalk.cli import main


class Pointer:
    def __init__(self, page, is_checked):
        self.page, self.is_checked, self.seen = page, is_checked, set()

    def press(self, role, name):
        self.operate(self.page.get_by_role(role, name=name).first)

    def follow(self, role, name):
        with self.page.expect_navigation():
            self.press(role, name)
        if self.is_checked and (text := self.page.inner_text("main")) not in self.seen:
            self.seen.add(text)
            assert_fits(self.page)
            assert_accessible(self.page)

    def operate(self, control):
        control.click()

    def type(self, label, text):
        self.page.get_by_label(label).first.fill(text)


class Finger(Pointer):
    def operate(self, control):
        control.tap()


class Keyboard(Pointer):
    def reach(self, control):
        control.wait_for()
        for _ in range(60):
            if control.evaluate("control => control === document.activeElement"):
                return
            self.page.keyboard.press("Tab")
        pytest.fail(f"Tab does not reach {control}")

    def operate(self, control):
        self.reach(control)
        self.page.keyboard.press("Enter")

    def type(self, label, text):
        self.reach(self.page.get_by_label(label).first)
        self.page.keyboard.type(text)


@pytest.mark.parametrize(
    ("screen", "hand"),
    [
        pytest.param("desktop", Pointer, marks=pytest.mark.slow),
        pytest.param("phone", Finger, marks=pytest.mark.slow),
        ("desktop", Keyboard),
    ],
)
def test_a_round_from_invitation_to_closed_report(site, tab, capsys, screen, hand):
    def user(link, is_checked=hand is not Keyboard):
        return hand(tab(link, screen), is_checked)

    assert main(["invite", str(site.workspace), "--owner", "--url", site.url]) == 0
    owner = user(capsys.readouterr().out.strip())
    owner.follow("link", "Add the experts")
    owner.type("Names", "Ada\nBruno")
    owner.follow("button", "Add")
    owner.follow("button", "Make links for 2 experts")
    links = owner.page.locator("#links code").all_inner_texts()
    ada, bruno = user(links[0]), user(links[1], is_checked=False)
    owner.follow("link", "Rounds")
    owner.follow("link", "New round")
    owner.type("Name", "Spring")
    owner.type("One a line", "Coral\nGlacier\nMalaria\nSoil")
    owner.follow("button", "Open the round")
    assert "0 of 2 submitted" in owner.page.inner_text("#attendance")

    for expert, items in ((ada, ["Soil", "Coral", "Glacier"]), (bruno, ["Coral", "Soil"])):
        expert.follow("link", "Rounds")
        expert.follow("link", "Start")
        for item in items:
            expert.press("button", f"Add {item}")
        if expert is bruno:
            expert.press("button", "Move up: Soil")
        expert.follow("button", "Submit")
        assert "Submitted" in expert.page.inner_text("#receipt")
        assert "Soil" not in expert.page.inner_text("#consensus")

    owner.follow("link", "Rounds")
    assert "2 of 2 submitted" in owner.page.inner_text("main")
    owner.follow("link", "Spring")
    owner.follow("button", "Close the round")
    owner.follow("link", "Final report")
    assert "Soil" in owner.page.inner_text("main")
    owner.page.go_back()
    owner.follow("link", "Reports")
    with owner.page.expect_download() as saved:
        owner.press("link", "Save Spring")
    assert saved.value.suggested_filename == "Spring.html"

    ada.follow("link", "Rounds")
    ada.follow("link", "Spring")
    assert ada.page.locator("#consensus tbody tr").first.inner_text().split() == ["1", "Soil"]
    assert not ada.page.get_by_role("button", name="Withdraw").count()
