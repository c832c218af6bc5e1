"""`rankwalk assign` and the other commands of a round."""

import openpyxl
import polars as pl
import pytest
from panel.chair import hand_in, statuses, views
from workspace.desk import set_aside, write

from rankwalk import InputError
from rankwalk.cli import main
from rankwalk.workspace import panel
from rankwalk.workspace.updating import update

ITEMS = "item,group,title,amount\n" + "".join(
    f"{number:03},{'xy'[number % 2]},=Study {number},{1000 * number}\n" for number in range(1, 9)
)


@pytest.fixture
def workspace(workspace):
    write(workspace, "items.csv", ITEMS)
    write(
        workspace,
        "experts.csv",
        "expert,covers,conflicts,load\nada,,001,\nbo,x,,3\ncy,,,\nzz,,,0\n",
    )
    return workspace


def sheet(workspace, expert):
    return pl.read_csv(workspace.root / f"sheets/R/{expert}.csv", infer_schema=False)


def send_back(workspace, expert, filled):
    write(workspace, f"inbox/R/{expert}.csv", filled.write_csv())


def test_the_assignment_keeps_to_the_roster_and_is_not_doubled(workspace):
    plan = panel.assign_round(workspace, "R", 4)
    own = dict(plan.group_by("expert").agg("item").rows())
    assert {expert: len(items) for expert, items in own.items()} == {"ada": 4, "bo": 3, "cy": 4}
    assert "001" not in own["ada"]
    assert all(int(item) % 2 == 0 for item in own["bo"])
    assert panel.load_panel(workspace).items_for("bo", "R")["item"].to_list() == own["bo"]
    assert panel.assign_round(workspace, "R", 4).is_empty()
    assert sheet(workspace, "bo")["item"].to_list() == own["bo"]
    assert len(panel.assign_round(workspace, "R", 5, afresh=True)) == 13
    assert len(sheet(workspace, "ada")) == 5


@pytest.mark.parametrize("answer", ["order", "scores", "pairs"])
def test_sheets_read_back_filled_in_half_filled_or_blank(workspace, answer):
    panel.open_round(workspace, "R", answer=answer)
    panel.assign_round(workspace, "R", 4)
    ada, cy = sheet(workspace, "ada"), sheet(workspace, "cy")
    numbers = {"order": pl.col("item").rank(), "scores": 10 - pl.col("item").cast(int)}
    opinion = numbers.get(answer, pl.min_horizontal("left", "right"))
    column = {"order": "rank", "scores": "score", "pairs": "winner"}[answer]
    send_back(workspace, "ada", ada.with_columns(opinion.alias(column)))
    half = pl.when(pl.int_range(pl.len()) < 2).then(opinion)
    send_back(workspace, "cy", cy.with_columns(half.alias(column)))
    send_back(workspace, "bo", sheet(workspace, "bo"))
    run = update(workspace)
    assert set_aside(run) == {"inbox/R/bo.csv": "rejected"}
    assert statuses(workspace, "R") == {"ada": "submitted", "bo": "missing", "cy": "submitted"}
    lists = run.lists.sort("rank").group_by("expert", "list").agg("item")
    assert all(items == sorted(items) for items in lists["item"].to_list())
    assert len(run.lists.filter(expert="cy")) == (4 if answer == "pairs" else 2)


def test_a_workbook_reads_back(workspace, tmp_path):
    panel.assign_round(workspace, "R", 4, file_format="xlsx")
    book = openpyxl.load_workbook(workspace.root / "sheets/R/ada.xlsx")
    rows = list(book.active.iter_rows(min_row=2))
    for rank, row in enumerate(reversed(rows), 1):
        row[1].value = rank
    book.save(tmp_path / "filled in.xlsx")
    workspace.submit(tmp_path / "filled in.xlsx", "R", "ada")
    assert views(update(workspace), "R") == {"ada": "".join(row[0].value for row in rows[::-1])}


def test_a_further_wave_goes_to_those_who_answered_and_keeps_their_answers(workspace):
    first = panel.assign_round(workspace, "R", 4)
    hand_in(workspace, "cy", "R", answered := first.filter(expert="cy")["item"].to_list())
    second = panel.assign_round(workspace, "R", 2, top=3)
    assert second["expert"].to_list() == ["cy", "cy"]
    ranks = dict(zip(answered, "1234", strict=True)) | dict.fromkeys(second["item"])
    assert dict(sheet(workspace, "cy")["item", "rank"].rows()) == ranks
    assert len(ranks) == 6
    assert statuses(workspace, "R")["cy"] == "missing"


def test_assigning_needs_a_roster(workspace):
    (workspace.root / "experts.csv").unlink()
    with pytest.raises(InputError, match="needs experts and items"):
        panel.assign_round(workspace, "R")


def test_the_commands_take_a_round_from_call_to_record(workspace, capsys):
    def rankwalk(command, *arguments):
        code = main([command, str(workspace), "--topic", "R", *arguments])
        return code, "".join(capsys.readouterr())

    assert (
        "open until 2999-01-01 17:00+00:00" in rankwalk("open", "--deadline", "2999-01-01T17:00")[1]
    )
    assert "2999" in rankwalk("open", "--scale", "1", "9")[1]
    assert "raise the load" in rankwalk("assign", "--load", "2")[1]
    assert rankwalk("assign")[0] == 0
    hand_in(workspace, "ada", "R", ["002", "003"])
    code, text = rankwalk("status")
    assert (code, "Missing: bo, cy" in text) == (0, True)
    assert "Its checksum is" in rankwalk("close")[1]
    closing = panel.load_panel(workspace).round("R").closed
    assert closing.checksum in rankwalk("status")[1]
    assert closing.checksum.encode() in panel.closed_file(workspace, closing, "report.html")
    assert "is open until" in rankwalk("reopen", "--reason", "bo was ill")[1]
