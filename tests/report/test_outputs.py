"""What `-o` makes of each extension."""

from xml.etree import ElementTree

import openpyxl
import polars as pl
import pytest
from polars.testing import assert_frame_equal
from report.pages import MARKUP, data_of, lists
from workspace.desk import listing

import rankwalk
from rankwalk import io
from rankwalk.cli import main
from rankwalk.workspace.creating import create


@pytest.fixture
def files(tmp_path):
    panel = rankwalk.simulate_panel(items=14, experts=5, length=10, topics=3)
    panel.table.write_parquet(tmp_path / "lists.parquet")
    panel.truth.write_parquet(tmp_path / "truth.parquet")
    return [str(tmp_path / "lists.parquet"), "--truth", str(tmp_path / "truth.parquet")]


@pytest.mark.parametrize("command", [["combine"], ["backtest", "--compare", "borda"]])
def test_a_workbook_starts_with_the_ranking(files, tmp_path, command):
    assert main([*command, *files, "-o", str(tmp_path / "out.XLSX")]) == 0
    sheets = pl.read_excel((tmp_path / "out.XLSX").read_bytes(), sheet_id=0, raise_if_empty=False)
    assert list(sheets)[:3] == ["ranking", "experts", "notes"]
    expected = rankwalk.combine(files[0], truth=files[2], intervals=True).ranking
    assert_frame_equal(sheets["ranking"], expected, check_dtypes=False)
    moves = rankwalk.influence(files[0], truth=files[2])["moved"]
    assert sheets["influence"]["moved"].equals(moves)
    assert ("borda" in sheets["backtest"]["method"]) == (command[0] == "backtest")


def test_combine_writes_a_page(files, tmp_path):
    assert main(["combine", *files, "--top", "4", "-o", str(tmp_path / "out.html")]) == 0
    data = data_of(tmp_path / "out.html")
    assert (data["top"], len(data["topics"]), data["backtest"][0]["against"]) == (4, 3, "truth")


@pytest.mark.parametrize("command", ["combine", "backtest"])
@pytest.mark.parametrize(("name", "cause"), [("a.pdf", ".html"), ("no/a.html", "no folder")])
def test_a_bad_target_is_refused_before_anything_is_read(command, name, cause, tmp_path, capsys):
    assert main([command, str(tmp_path / "absent.csv"), "-o", str(tmp_path / name)]) == 1
    assert cause in capsys.readouterr().err


def test_names_stay_text_in_a_workbook(tmp_path):
    rankwalk.write_report(lists({"t": dict.fromkeys(MARKUP, MARKUP)}), tmp_path / "out.xlsx")
    book = openpyxl.load_workbook(tmp_path / "out.xlsx")
    assert [cell.value for cell in book["ranking"]["B"][1:]] == MARKUP
    assert all(cell.data_type != "f" for sheet in book for row in sheet for cell in row)


def test_the_plot_holds_names_as_text_and_bars_in_order(tmp_path):
    names = ["<script>x</script>", "a & b", "bell\x07s", "long " * 20 + "end"]
    rankwalk.write_report(dict.fromkeys("abc", names), tmp_path / "out.svg")
    svg = ElementTree.parse(tmp_path / "out.svg")
    texts = [text.text for text in svg.findall("{*}text")]
    assert {*names[:2]} < {*texts} and any(text.endswith(" end") for text in texts)
    dots = [float(dot.get("cx")) for dot in svg.findall("{*}circle")]
    assert len(dots) == 4 and dots == sorted(set(dots))


@pytest.mark.slow
def test_a_workspace_in_a_bucket_is_reported_to_a_url(bucket, tmp_path):
    workspace = create(f"{bucket}/desk")
    for expert in ("ada", "bo"):
        (file := tmp_path / f"{expert}.csv").write_text(listing("ABC"))
        workspace.submit(file, topic="w1")
        workspace.update()
    rankwalk.write_report(str(workspace), f"{bucket}/report.html")
    data = data_of(io.locate(f"{bucket}/report.html"))
    assert data["title"] == "desk" and data["tables"]["submissions"]["rows"] == [[["bo", "new"]]]
    assert rankwalk.explain(str(workspace), "B").causes["expert"].to_list() == ["bo"]
