"""experts.csv and items.csv."""

import pytest
from panel.chair import hand_in, table, views
from workspace.desk import configure, order, send, set_aside, write

from benchmarks.assignment import sector_results
from rankwalk import InputError
from rankwalk.workspace import panel
from rankwalk.workspace.updating import update


def test_other_names_join_files_and_spellings_with_one_note(workspace):
    write(workspace, "experts.csv", "Reviewer;Other names\nAda Lovelace;ada, A.L.\nBo;\n")
    write(workspace, "items.csv", 'item,other names\nA,"Apple, Inc.; AAPL"\nB,Boeing\nC,Citi\n')
    send(workspace, "W1/ada.csv", ["AAPL", "boeing", "Citi"])
    send(workspace, "W2/ada_lovelace W2 (2).csv", ["Citi", '"Apple, Inc."'])
    send(workspace, "W1/bo.csv", "aBC")
    run = update(workspace)
    assert views(run, "W1") == {"Ada Lovelace": "ABC", "Bo": "ABC"}
    assert views(run, "W2") == {"Ada Lovelace": "CA"}
    assert sum("AAPL" in note or "Citi" in note or "boeing" in note for note in run.notes) == 1


def test_a_strangers_file_waits_for_the_owner(workspace):
    write(workspace, "experts.csv", "expert,office\nada,Oslo\nbo,Rome\n")
    write(workspace, "inbox/W1/export.csv", table(("W1", "ada", "AB"), ("W1", "zed", "BA")))
    send(workspace, "W1/robert.csv", "AB")
    send(workspace, "W1/eve.csv", "BA")
    run = update(workspace)
    assert views(run, "W1") == {"ada": "AB"}
    assert list(set_aside(run).values()) == ["waiting"] * 3
    with pytest.raises(InputError, match="roster lacks 'mallory'"):
        hand_in(workspace, "mallory", "W1", "BA")

    panel.settle(workspace, "inbox/W1/robert.csv", expert="bo")
    panel.settle(workspace, "inbox/W1/eve.csv", expert="eve")
    configure(workspace, '[panel]\nguests = ["z*"]')
    assert views(update(workspace), "W1").keys() == {"ada", "bo", "eve", "zed"}
    assert "Rome" in (workspace.root / "experts.csv").read_text()
    panel.remove_expert(workspace, "eve")
    assert set_aside(update(workspace)) == {"inbox/W1/eve.csv": "waiting"}


def test_one_expert_under_two_names_in_one_file_waits(workspace):
    write(workspace, "experts.csv", "expert,other names\nada,al\nbo,\n")
    lists = ("W1", "ada", "AB"), ("W1", "al", "BA"), ("W1", "bo", "AB")
    write(workspace, "inbox/export.csv", table(*lists))
    run = update(workspace)
    assert views(run, "W1") == {"bo": "AB"}
    assert "under the names 'ada', 'al'" in run.rejected["reason"].item()


def test_a_panel_without_a_list_has_an_empty_result(workspace):
    write(workspace, "experts.csv", "expert\nada\n")
    assert order(update(workspace)) == ""
    send(workspace, "eve.csv", "AB")
    hand_in(workspace, "ada", None, "BA")
    assert order(update(workspace)) == "BA"
    panel.withdraw(workspace, "ada", "default")
    run = update(workspace)
    assert (order(run), set_aside(run)) == ("", {"inbox/eve.csv": "waiting"})


@pytest.mark.parametrize("conflicts", ["D", "d", "Delta", "uni-x", '"Q, D"'])
def test_a_conflict_keeps_that_view_out(workspace, conflicts):
    write(workspace, "items.csv", "item,other names,group\nA,,\nB,,\nQ,,\nD,Delta,Uni-X\n")
    write(workspace, "experts.csv", f"expert,Conflicts of interest\nada,none\neve,{conflicts}\n")
    send(workspace, "ada.csv", "ABD")
    send(workspace, "eve.csv", ["Delta", "A", "B"])
    assert views(update(workspace), "default") == {"ada": "ABD", "eve": "AB"}


def test_a_conflict_is_no_vote_against_and_takes_its_pairs_along(workspace):
    configure(workspace, '[reading]\nunlisted = "last"')
    write(workspace, "experts.csv", "expert,conflicts\nada,\nbo,D\ncy,D\ndee,D; Typo\n")
    send(workspace, "ada.csv", "DAB")
    send(workspace, "bo.csv", "AB")
    send(workspace, "cy.csv", "ADB")
    write(workspace, "inbox/dee.csv", "winner,loser\nB,D\nA,B\n")
    run = update(workspace)
    assert (order(run), views(run, "default")["dee"]) == ("DAB", "AB")
    assert any("no known item or group by 'Typo'" in note for note in run.notes)


def test_a_rounds_own_items_are_all_that_it_ranks(workspace):
    write(workspace, "items.csv", "item,topic,title\nA,w1,\nB,w1,\nA,,Ants\nB,,Bees\nC,,Cows\n")
    for topic in ("W1", "W2"):
        send(workspace, f"{topic}/ada.csv", "ZCAB")
    run, state = update(workspace), panel.load_panel(workspace)
    assert (order(run, "W1"), order(run, "W2")) == ("AB", "ZCAB")
    assert state.items_of("W1")["item", "title"].rows() == [("A", "Ants"), ("B", "Bees")]
    assert state.items_of("W2")["item"].to_list() == ["A", "B", "C"]


def test_the_top_of_a_sector_counts_against_that_sector_only():
    results = sector_results(seed=0, weeks=6)
    (covered, share), (padded, _) = results["top picks, with `covers`"], results["padded by hand"]
    assert covered > padded - 0.02
    assert share < 0.35 < results["top picks, all else last"][1]


@pytest.mark.parametrize(
    ("file", "text", "message"),
    [
        ("experts.csv", "expert,load\nada,8\nbo,many\n", "experts.csv, row 3: the load must"),
        ("experts.csv", "expert,load\nada,8\nAda,8\n", "row 3: 'Ada' is on the roster twice"),
        ("experts.csv", "expert,load\nada,8\n,8\n", "row 3: the expert is missing"),
        ("experts.csv", "expert,load\n../ada,8\n", "row 2: '../ada' cannot name"),
        ("experts.csv", "expert,other names\nada,A\nbo,a\n", "stands for each of 'ada', 'bo'"),
        ("items.csv", "title,cost\nAnts,8\n", "items.csv: it needs a column 'item'"),
        ("rounds.csv", "topic,deadline\nW1,Friday\n", "rounds.csv, row 2: 'Friday' is no time"),
        ("rounds.csv", "topic,lowest\nW1,1\n", "rounds.csv, row 2: a scale needs"),
    ],
)
def test_a_faulty_table_stops_the_run_and_is_named(workspace, file, text, message):
    send(workspace, "ada.csv", "AB")
    write(workspace, file, text)
    with pytest.raises(InputError, match=message):
        update(workspace)


def test_an_edit_that_a_run_would_refuse_changes_nothing(workspace):
    panel.add_experts(workspace, [panel.Expert("=Åsa", ("asa",), conflicts=("A", "B"), load=3)])
    with pytest.raises(InputError, match="stands for each"):
        panel.add_experts(workspace, [panel.Expert("bo", ("Asa",))])
    [expert] = panel.load_panel(workspace).experts.values()
    assert expert == panel.Expert("=Åsa", ("asa",), (), ("A", "B"), 3)


def test_a_title_means_its_item_and_so_cannot_evade_a_conflict(workspace):
    write(workspace, "experts.csv", "expert,conflicts\nada,A\nbo,\n")
    write(workspace, "items.csv", "item,title\nA,Soil carbon\nB,Coral\nC,Bees\nD,Bees\n")
    send(workspace, "W1/ada.csv", ["Soil carbon", "Coral", "C"])
    send(workspace, "W1/bo.csv", ["Coral", "Soil carbon", "D"])
    assert views(update(workspace), "W1") == {"ada": "BC", "bo": "BAD"}


def test_a_mistyped_topic_is_refused_while_a_round_is_open(workspace):
    panel.open_round(workspace, "spring")
    with pytest.raises(InputError, match="no round 'sprng'; name an open one, such as 'spring'"):
        hand_in(workspace, "ada", "sprng", "AB")
