"""Files that can be read in several ways."""

import pytest
from panel.chair import views
from workspace.desk import configure, set_aside, write

from rankwalk import InputError
from rankwalk.errors import AmbiguousError
from rankwalk.workspace import panel
from rankwalk.workspace.updating import update

UNCLEAR = "item,upside\nA,12.5\nB,30.1\nC,7.2\nD,9.9\n"


def highest_first(readings):
    return next(each.settings for each in readings if each.top[0] == "B")


def test_the_sender_chooses_a_reading(workspace):
    with pytest.raises(AmbiguousError) as caught:
        panel.submit(workspace, UNCLEAR.encode(), "mine.csv", "W1", "ada")
    chosen = highest_first(caught.value.readings)
    panel.submit(workspace, UNCLEAR.encode(), "mine.csv", "W1", "ada", chosen)
    assert "".join(panel.last_list(workspace, "ada", "W1").sort("rank")["item"]) == "BADC"
    assert views(update(workspace), "W1") == {"ada": "BADC"}


def test_the_owners_choice_joins_the_settings_and_keeps_the_rest(workspace):
    configure(workspace, '# mine\n[files."*.csv"]\nnot_ranked = ["9.9"]\n[panel]\ncounts = []\n')
    write(workspace, "inbox/W1/bo.txt", "A\nB\n")
    write(workspace, file := "inbox/W1/ada [x].csv", UNCLEAR)
    assert set_aside(update(workspace)) == {file: "rejected"}
    panel.settle(workspace, file, highest_first(panel.readings_of(workspace, file)))
    assert views(update(workspace), "W1")["ada [x]"] == "BAC"
    assert "# mine" in workspace.settings_file.read_text()
    with pytest.raises(InputError, match="there is no file"):
        panel.readings_of(workspace, "inbox/../rankwalk.toml")
