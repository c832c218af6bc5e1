"""What a link gives, what it does not, and what is refused."""

import csv
import html
import io
import re

import httpx
import pytest

from rankwalk.cli import main
from rankwalk.site import expert, guards, links, owner
from rankwalk.workspace import panel

PRIVATE = ["Ada", "Bruno", "Spring", "Coral", "grants"]


def requests_for(home, pages):
    """Every page under a home, and every action."""
    for page in pages:
        url = f"{home}/{re.sub('{.*}', '1', page.path)}?topic=Spring"
        yield "GET", url, None
        yield from (("POST", url, action) for action in page.actions)


def assert_gives_nothing(visitor, site, home, pages):
    before = site.workspace.store.list("")
    for method, path, action in requests_for(home, pages):
        data = {"token": visitor.token, "action": action, "item:Soil": 1, "expert": "Ada"}
        # The cookie goes by hand, since a client sends it only to its holder's pages.
        cookie = "; ".join(f"{each.name}={each.value}" for each in visitor.cookies.jar)
        answer = visitor.request(method, site.url + path, data=data, headers={"Cookie": cookie})
        assert answer.status_code == 403, path
        assert not any(word in answer.text for word in PRIVATE)
    assert site.workspace.store.list("") == before


def test_a_link_gives_nothing_of_another_expert_or_of_the_owner(site):
    site.open(items=[]).visitor("Bruno").order("Zircon", "Yttrium")
    site.visitor("Bruno").act("upload?topic=Spring", "read", file=("z.txt", b"Zircon\nYttrium\n"))
    panel.add_experts(site.workspace, [panel.Expert("Bruno", conflicts=("Zircon mines",))])
    site.workspace.update()
    ada = site.visitor("Ada")
    ada.order("Coral", "Soil")
    assert_gives_nothing(ada, site, links.Holder("Bruno").home, expert.PAGES)
    assert_gives_nothing(ada, site, "/owner", owner.PAGES)
    for page in expert.PAGES:
        text = ada.get(f"{page.path}?topic=Spring&expert=Bruno&last=1").raise_for_status().text
        assert "Zircon" not in text and "Bruno" not in text


@pytest.mark.parametrize("ending", ["revoked", "off the roster", "altered"])
def test_an_ended_or_altered_link_gives_nothing(site, ending):
    ada = site.open().visitor("Ada")
    ada.order("Coral", "Soil")
    link = ada.link
    if ending == "revoked":
        assert main(["invite", str(site.workspace), "--revoke", "Ada"]) == 0
    elif ending == "off the roster":
        panel.remove_expert(site.workspace, "Ada")
    else:
        link = link[:-1] + ("0" if link[-1] != "0" else "1")
        next(iter(ada.cookies.jar)).value = link.rpartition("/")[2]
    answer = ada.get(link)
    assert answer.status_code == 403 and not any(word in answer.text for word in PRIVATE)
    assert_gives_nothing(ada, site, links.Holder("Ada").home, expert.PAGES)


def test_a_link_cannot_be_relabelled_or_cut_short(site):
    link, own = site.open().link("Ada"), links.Holder("Ada").id
    for name in ("Bruno", None):
        site.link(name)
        assert httpx.get(link.replace(own, links.Holder(name).id)).status_code == 403
    for altered in (link[:-1], link + "0", link.upper().replace("JOIN", "join"), link + "/x"):
        assert httpx.get(altered).status_code == 403


def test_a_secret_is_in_no_file_page_or_later_address(site):
    ada = site.open().visitor("Ada")
    secret = ada.link.rpartition("-")[2]
    receipt = ada.order("Coral", "Soil")
    assert secret not in receipt.text and secret not in str(receipt.url)
    assert receipt.headers["Referrer-Policy"] == "no-referrer"
    assert receipt.headers["Cache-Control"] == "no-store"
    for path in site.workspace.local.rglob("*"):
        assert secret not in str(path) and not (
            path.is_file() and secret.encode() in path.read_bytes()
        )


def test_behind_tls_the_cookie_is_kept_from_plain_http_and_from_scripts(site_at, tmp_path):
    site = site_at(tmp_path / "grants", "https://panel.example.org")
    cookie = httpx.get(site.link()).headers["Set-Cookie"]
    assert {"Secure", "HttpOnly", "SameSite=lax", "Path=/owner"} <= set(cookie.split("; "))


def test_signing_out_forgets_the_link(site):
    visitor = site.visitor()
    assert "Signed out" in visitor.act("leave", "leave").text
    assert visitor.get("").status_code == 403


def test_a_forged_form_is_refused(site):
    ada, bruno = site.open().visitor("Ada"), site.visitor("Bruno")
    form = {"action": "submit", "item:Soil": 1, "item:Coral": 2}
    for token, origin in [("", None), (bruno.token, None), ("é", None), (ada.token, "same-site")]:
        headers = {"Sec-Fetch-Site": origin} if origin else {}
        answer = ada.post("ballot?topic=Spring", data=form | {"token": token}, headers=headers)
        assert answer.status_code == 403
    assert panel.submission(site.workspace, "Ada", "Spring") is None


def test_too_much_is_refused_with_the_limit(site, monkeypatch):
    ada = site.open().visitor("Ada")
    answer = ada.act("upload?topic=Spring", "read", file=("a.csv", b"x" * 5_000_001))
    assert answer.status_code == 413 and "5 MB" in answer.text
    assert ada.post("upload?topic=Spring", content=iter([b"x"])).status_code == 411

    monkeypatch.setattr(guards, "CHANGES_A_MINUTE", 3)
    answers = [ada.order("Coral", "Soil") for _ in range(2)]
    assert [each.status_code for each in answers] == [200, 429]
    assert f"Try again in {answers[1].headers['Retry-After']} seconds" in answers[1].text
    assert site.visitor("Bruno").order("Soil", "Coral").status_code == 200


def test_names_stay_text(site):
    name = "<img src=x onerror=alert(1)>\"'&{{7}}"
    site.open(name, items=[name, "Soil"], experts=[name], instructions=name, show_consensus=True)
    visitor, query = site.visitor(name), httpx.QueryParams(topic=name)
    visitor.act(f"ballot?{query}", "submit", {f"item:{name}": 1, "item:Soil": 2}).raise_for_status()
    site.workspace.update()
    for who, pages in (
        (visitor, ["", "round", "ballot", "upload"]),
        (site.visitor(), ["", "round", "settings", "experts", "reports"]),
    ):
        for page in pages:
            text = who.get(f"{page}?{query}").raise_for_status().text
            assert "<img src=x" not in text and name in html.unescape(text)


def test_an_upload_cannot_speak_for_others(site):
    site.open().visitor("Bruno").order("Coral", "Soil")
    ada = site.visitor("Ada")
    content = b"topic,expert,item,rank\nSpring,Bruno,Soil,1\nSpring,Bruno,Coral,2\n"
    shown = ada.act("upload?topic=Spring", "read", file=("../Bruno.csv", content)).text
    checksum = re.search(r'name="checksum" value="(\w+)"', shown)
    ada.act("upload?topic=Spring", "submit", {"checksum": checksum[1] if checksum else ""})
    assert site.counted("Bruno") == {"Coral": 1, "Soil": 2}


def test_invite_gives_each_expert_a_link_and_keeps_the_owners_apart(site, capsys):
    def invite(*flags):
        status = main(["invite", str(site.workspace), "--url", site.url, *flags])
        return status, *capsys.readouterr()

    site.open()
    _, table, remarks = invite()
    first = {row["expert"]: row["link"] for row in csv.DictReader(io.StringIO(table))}
    assert list(first) == ["Ada", "Bruno", "Chen"]
    owners = remarks.split()[-1]
    assert httpx.get(owners).headers["Location"] == "/owner/" and owners not in table

    again = invite("--expert", "Ada")[1].split(",")[-1].strip()
    assert [httpx.get(link).status_code for link in (first["Ada"], again)] == [303, 303]
    assert invite("--revoke", "Ada")[2] == "Revoked 2 links.\n"
    assert invite("--revoke-owner")[0] == 0
    statuses = [httpx.get(link).status_code for link in (again, owners, first["Bruno"])]
    assert statuses == [403, 403, 303]
    for flags in (["--expert", "Eve"], ["--revoke", "Eve"], ["--url", "panel.example.org/x"]):
        assert invite(*flags)[:2] == (1, "")
