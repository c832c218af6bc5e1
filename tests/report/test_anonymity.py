"""A report without the experts' names, in its data too."""

import io
import zipfile

import pytest
from report.pages import data_of, rows
from workspace.desk import BROKEN, configure, listing, send, write

import rankwalk
from rankwalk.report.published import topic_report
from rankwalk.workspace.updating import update

NAMES = ["quillon", "zebedee", "xanthe", "ysolde", "wolfram"]


def everything_in(path):
    content = path.read_bytes()
    if path.suffix == ".xlsx":
        with zipfile.ZipFile(io.BytesIO(content)) as book:
            content = b"".join(map(book.read, book.namelist()))
    return content.decode().lower()


@pytest.fixture
def eventful(workspace):
    """Names in lists, copies, a withdrawal, a note, a rejected file and the settings."""
    for week in ("w1", "w2"):
        send(workspace, f"{week}/Quillon.csv", "ABCDEFG")
        send(workspace, f"{week}/zebedee.csv", "ABCDEFG")
        send(workspace, f"{week}/xanthe.csv", "CBAGFED")
    send(workspace, "w2/ysolde.csv", "GFE")
    write(workspace, "truth/w1.csv", listing("ABCDEFG"))
    update(workspace)
    (workspace.inbox / "w2/ysolde.csv").unlink()
    send(workspace, "w2/xanthe.csv", "BCAGFED")
    write(workspace, "inbox/w2/from WOLFRAM final.csv", BROKEN)
    write(workspace, "truth/wolfram.csv", listing("ABC"))
    configure(workspace, "[names]\nconfidences = { xanthe = 0.5 }\n")
    update(workspace)
    return workspace


@pytest.mark.parametrize("suffix", [".html", ".xlsx"])
def test_no_name_is_left_anywhere(eventful, tmp_path, suffix):
    path = tmp_path / f"report{suffix}"
    rankwalk.write_report(eventful.root, path)
    assert all(name in everything_in(path) for name in NAMES if name != "ysolde")
    rankwalk.write_report(eventful.root, path, anonymous=True)
    assert [name for name in NAMES if name in everything_in(path)] == []


def test_the_figures_stay_the_same(eventful, report):
    page = report(eventful.root)
    ranking, weights = rows(page, "#ranking"), [row[1] for row in rows(page, "#experts")]
    page = report(eventful.root, anonymous=True)
    assert rows(page, "#ranking") == ranking
    assert [row[1] for row in rows(page, "#experts")] == weights
    assert "Withdrawn lists: Expert 4" in page.text_content("#movers")
    assert rows(page, "#files") == [["File 1", "rejected"]]


def test_the_numbers_do_not_follow_the_names(tmp_path):
    def experts(*names):
        panel = dict(zip(names, [list("ABCD"), list("BACD"), list("ABDC")], strict=True))
        rankwalk.write_report(panel, tmp_path / "out.html", anonymous=True, weights="given")
        return data_of(tmp_path / "out.html")["tables"]

    assert experts("ada", "bo", "cy") == experts("cy", "ada", "bo")


def test_a_workspace_can_be_anonymous_by_its_settings(eventful, tmp_path):
    configure(eventful, "[report]\nanonymous = true\n")
    run = update(eventful)
    assert b"uillon" not in topic_report(eventful, run, "w2")
    rankwalk.write_report(eventful, tmp_path / "out.html")
    assert "quillon" not in everything_in(tmp_path / "out.html")
    rankwalk.write_report(eventful, tmp_path / "out.html", anonymous=False)
    assert "quillon" in everything_in(tmp_path / "out.html")
