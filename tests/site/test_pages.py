"""What the pages show and do, through their forms."""

import html
import re

import pytest

from rankwalk.workspace import panel

AMBIGUOUS = b"item,impact,novelty\nCoral,9.5,2.5\nSoil,7.5,8.5\nGlacier,1.5,4.5\n"
LIST = b"item,rank\nSoil,1\nCoral,2\n"


def words(answer):
    main = answer.text.partition("<main")[2]
    return " ".join(html.unescape(re.sub("<[^>]*>", " ", main)).split())


def test_a_list_can_be_changed_or_withdrawn_only_until_the_deadline(site):
    ada, bruno = site.open().visitor("Ada"), site.visitor("Bruno")
    ada.order("Coral", "Soil", "Glacier")
    ada.order("Soil", "Coral")
    bruno.order("Coral", "Soil")
    assert "withdrawn" in words(bruno.act("round?topic=Spring", "withdraw"))
    assert (site.counted("Ada"), site.counted("Bruno")) == ({"Soil": 1, "Coral": 2}, {})

    site.open(hours=-1)
    before = site.workspace.store.list("inbox")
    for answer in (ada.order("Glacier", "Soil"), ada.act("round?topic=Spring", "withdraw")):
        assert answer.status_code == 422 and "deadline" in words(answer)
    assert site.workspace.store.list("inbox") == before


@pytest.mark.parametrize(
    ("fields", "cause"),
    [
        ({"item:Soil": ""}, "nothing to submit"),
        ({"item:Soil": "nan"}, "Soil needs a number"),
        ({"item:Soil": 11}, "11"),
        ({"item:Soil": 3, "confidence": -1}, "onfidence"),
    ],
)
def test_a_refused_ballot_says_why_and_keeps_the_answers(site, fields, cause):
    ada = site.open(answer="scores", scale=(0, 10)).visitor("Ada")
    kept = {} if cause == "nothing to submit" else {"item:Coral": 7}
    answer = ada.act("ballot?topic=Spring", "submit", fields | kept)
    assert answer.status_code == 422
    assert cause in re.search('role="alert">(.*?)</p>', answer.text, re.DOTALL)[1]
    assert ('name="item:Coral" value="7"' in answer.text) == bool(kept)
    assert panel.submission(site.workspace, "Ada", "Spring") is None


def test_the_consensus_is_shown_early_only_if_the_owner_allows_it(site):
    site.open().visitor("Bruno").order("Soil", "Coral")
    site.workspace.update()
    ada = site.visitor("Ada")
    assert "Soil" not in words(ada.get("round?topic=Spring"))
    site.visitor().act("settings?topic=Spring", "save", {"answer": "order", "show_consensus": "on"})
    assert "1 Soil" in words(ada.get("round?topic=Spring"))


def test_an_expert_sees_only_the_items_assigned_to_them(site):
    site.open(items=[f"Proposal {letter}" for letter in "ABCDEF"])
    site.visitor().act("round?topic=Spring", "assign", {"load": 3}).raise_for_status()
    own = panel.load_panel(site.workspace).items_for("Ada", "Spring")["item"]
    shown = re.findall('data-item="(.+?)"', site.visitor("Ada").get("ballot?topic=Spring").text)
    assert len(shown) == 3 and set(shown) == set(own)

    ada = site.visitor("Ada")
    ada.order(*shown)
    assert "Submitted" in words(ada.get(""))
    site.visitor().act("round?topic=Spring", "assign", {"load": 2}).raise_for_status()
    assert "To do" in words(ada.get("")) and "5 items for you" in words(ada.get(""))


def test_a_faulty_upload_is_shown_with_its_row(site):
    ada = site.open().visitor("Ada")
    content = b"item,rank\nSoil,1\nCoral,2\nGlacier,3\nSoil,4\n"
    text = words(ada.act("upload?topic=Spring", "read", file=("mine.csv", content)))
    assert "cannot be used" in text and "5" in text and "Submit this list" not in text


def test_only_the_upload_that_was_shown_is_submitted(site):
    ada = site.open().visitor("Ada")
    shown = ada.act("upload?topic=Spring", "read", file=("a.csv", LIST)).text
    ada.act("upload?topic=Spring", "read", file=("b.txt", b"Coral\nSoil\n"))
    checksum = re.search(r'name="checksum" value="(\w+)"', shown)[1]
    assert ada.act("upload?topic=Spring", "submit", {"checksum": checksum}).status_code == 422
    assert panel.submission(site.workspace, "Ada", "Spring") is None


def test_the_owner_settles_an_ambiguous_file_and_admits_a_stranger(site):
    site.open()
    site.workspace.store.write("inbox/Spring/Ada.csv", AMBIGUOUS)
    site.workspace.store.write("inbox/Spring/b-from-mail.csv", LIST)
    site.workspace.update()
    owner = site.visitor()
    assert owner.get("reports/latest").status_code == 200  # of a run in which nothing counts
    assert "2 files need your attention" in words(owner.get(""))
    ambiguous, strange = (f"file?file=inbox/Spring/{name}.csv" for name in ("Ada", "b-from-mail"))
    assert "Which reading" in words(owner.get(ambiguous))
    assert "Whose file" in words(owner.get(strange))
    number = re.search(r'value="(\d)"[^>]*>\s*<span>Scores in “novelty”', owner.get(ambiguous).text)
    owner.act(ambiguous, "settle", {"reading": number[1]}).raise_for_status()
    owner.act(strange, "admit", {"expert": "Bruno"}).raise_for_status()
    assert len(site.counted("Ada")) == 3 and site.counted("Bruno") == {"Soil": 1, "Coral": 2}
    assert "No file is waiting" in words(owner.get("files"))


def test_the_owner_sees_who_is_late_and_who_is_missing(site):
    site.open(hours=-1).workspace.store.write("inbox/Spring/Ada.csv", LIST)
    text = words(site.visitor().get("round?topic=Spring"))
    assert re.search("0 of 3 submitted, 1 late Ada .* Late Bruno Missing Chen Missing", text)


def test_the_owner_keeps_the_roster_and_the_items(site):
    owner = site.visitor()
    owner.act("experts", "replace", file=("people.csv", b"expert,conflicts\nAda,Soil\nBruno,\n"))
    owner.act("experts", "add", {"names": "ADA\r\n\r\nChen"})
    items = ("items.csv", b"item,lead\nSoil,Okafor\nCoral,Lindqvist\nGlacier,Rao\n")
    owner.act("settings", "save", {"name": "Spring", "answer": "order"}, items).raise_for_status()
    text = words(site.visitor("Ada").get("ballot?topic=Spring"))
    assert "Coral Lindqvist" in text and "Soil" not in text
    owner.act("expert?name=Chen", "save", {"conflicts": "Coral\r\nGlacier", "load": 2})
    chen = panel.load_panel(site.workspace).experts["Chen"]
    assert chen == panel.Expert("Chen", conflicts=("Coral", "Glacier"), load=2)
    bruno, chen = site.link("Bruno"), site.link("Chen")
    owner.act("expert?name=Bruno", "remove")
    owner.act("expert?name=Chen", "revoke")
    assert owner.get(bruno).status_code == owner.get(chen).status_code == 403
    assert list(panel.load_panel(site.workspace).experts) == ["Ada", "Chen"]


@pytest.mark.parametrize(
    "fields",
    [
        {"name": "spring"},
        {"name": "../elsewhere"},
        {"name": ""},
        {"deadline": "soon"},
        {"deadline": "9999-12-31T23:59", "zone": "America/Lima"},
        {"answer": "pairs", "items": ""},
        {"answer": "scores", "lowest": 5, "highest": 1},
    ],
)
def test_a_refused_round_changes_nothing_and_keeps_the_form(site, fields):
    owner = site.open().visitor()
    before = [site.workspace.store.read(name) for name in ("rounds.csv", "items.csv")]
    form = {"name": "Autumn", "answer": "order", "items": "A\nB", "instructions": "Be brief"}
    answer = owner.act("settings", "save", form | fields)
    assert answer.status_code == 422 and "Be brief" in answer.text
    assert [site.workspace.store.read(name) for name in ("rounds.csv", "items.csv")] == before


def test_a_broken_roster_is_explained_to_the_owner_alone_who_can_replace_it(site):
    ada, owner = site.open().visitor("Ada"), site.visitor()
    site.workspace.store.write("experts.csv", b"expert,load\nAda,1\nBruno,many\n")
    answer = ada.get("")
    assert answer.status_code == 503 and "many" not in answer.text
    assert "experts.csv" in words(owner.get("")) and "Replace the roster" in words(owner.get(""))
    owner.act("experts", "replace", file=("people.csv", b"expert\nAda\nBruno\n"))
    assert ada.get("").status_code == 200


def take_a_round(site):
    ada, owner = site.open().visitor("Ada"), site.visitor()
    assert "no report yet" in words(owner.get("reports/latest"))
    assert "Your receipt" in words(ada.order("Soil", "Coral"))
    first = site.workspace.update()
    ada.order("Malaria", "Coral")
    owner.act("round?topic=Spring", "close").raise_for_status()
    assert "Result Rank Item 1 Malaria" in words(ada.get("round?topic=Spring"))
    assert ada.order("Soil", "Coral").status_code == 422

    closed, past = re.findall(r'<a href="/owner/(\w+/[^"]+)"', owner.get("reports").text)[:2]
    report = owner.get(closed).raise_for_status()
    assert "Malaria" in report.text and "sandbox" in report.headers["Content-Security-Policy"]
    assert "Malaria" in owner.get(past).text
    assert "Soil" in owner.get(f"reports/{first.id}").raise_for_status().text
    assert owner.get("reports/%2E%2E").is_client_error

    assert "A slip" in words(owner.act("round?topic=Spring", "reopen", {"reason": "A slip"}))
    assert ada.order("Soil", "Coral").status_code == 200
    assert owner.get(closed).content == report.content


def test_closing_reopening_and_past_reports(site):
    take_a_round(site)


def test_the_same_in_a_bucket(site_at, bucket):
    take_a_round(site_at(bucket))
