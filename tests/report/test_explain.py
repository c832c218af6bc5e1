"""`rankwalk explain`, and the last change of a topic."""

import pytest
from workspace.desk import configure, send

import rankwalk
from rankwalk.cli import main
from rankwalk.workspace.updating import update


@pytest.fixture
def overturned(workspace):
    """D rises from last to first: ada changes her mind, bo leaves and cy joins."""
    send(workspace, "w1/ada.csv", "ABCD")
    send(workspace, "w1/bo.csv", "ABCD")
    update(workspace)
    send(workspace, "w1/ada.csv", "DABC")
    send(workspace, "w1/cy.csv", "DBAC")
    (workspace.inbox / "w1/bo.csv").unlink()
    update(workspace)
    return workspace


def change_another_topic(workspace, times):
    for turn in range(times):
        send(workspace, f"w2/expert{turn}.csv", "XYZ")
        update(workspace)


def test_the_last_change_is_told_after_runs_that_left_the_topic_alone(overturned, capsys):
    change_another_topic(overturned, 2)
    configure(overturned, "[consensus]\ntop = 2\n")  # solves all again, and moves nothing
    update(overturned)
    assert main(["explain", str(overturned.root), "d"]) == 0
    told = " ".join(capsys.readouterr().out.split())
    assert told.startswith("D has rank 1 of 4 in w1. It is ranked by 2 experts.")
    assert "ada 1 of 4 100% 50% inbox/w1/ada.csv" in told and "it rose from rank 4 to 1" in told
    assert all(part in told for part in ("ada changed 4 1 up", "bo withdrawn 4 -", "cy new - 1"))


def test_a_new_list_that_moves_nothing_is_still_the_last_change(overturned):
    send(overturned, "w1/di.csv", "DC")
    send(overturned, "w1/ed.csv", "DC")
    update(overturned)
    found = rankwalk.explain(overturned.root, "D")
    assert found.previous_rank == 1
    assert found.causes.select("expert", "effect").rows() == [("di", 0), ("ed", 0)]


def test_the_move_outlives_the_lists_of_old_runs(overturned):
    configure(overturned, "keep_runs = 2\n")
    change_another_topic(overturned, 3)
    found = rankwalk.explain(overturned.root, "D")
    assert found.previous_rank == 4 and found.causes.is_empty()
    assert any("no longer kept" in note for note in found.notes)


def test_one_list_of_one_item_is_explained(workspace, capsys):
    send(workspace, "ada.csv", ["A"])
    update(workspace)
    assert main(["explain", str(workspace.root), "A"]) == 0
    assert capsys.readouterr().out.startswith("A has rank 1 of 1. It is ranked by 1 expert.")


@pytest.mark.parametrize(("words", "cause"), [(["Q"], "'Q'"), (["D", "--topic", "w9"], "w1")])
def test_an_unknown_name_gets_one_line(overturned, capsys, words, cause):
    assert main(["explain", str(overturned.root), *words]) == 1
    assert cause in capsys.readouterr().err
