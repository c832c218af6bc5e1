"""Whose list a file holds, whatever it is called this week."""

import pytest
from readers.lists import orders

from rankwalk.errors import InputError
from rankwalk.readers import assemble, read_file, read_rankings, split_settings, stack


@pytest.fixture
def panel(save, tmp_path):
    def panel(*names, **settings):
        for name in names:
            save("item,rank\nA,1\nB,2\n", f"{name}.csv")
        return read_rankings(tmp_path, *split_settings(**settings))

    return panel


def confidences(reading):
    return dict(reading.table.select("expert", "confidence").rows())


@pytest.mark.parametrize(
    "name",
    [
        "Ada Lovelace week 2",
        "ada_lovelace",
        "ADA LOVELACE (2)",
        "2027-W02_Ada-Lovelace",
        "Copy of Ada Lovelace",
        "Ada Lovelace - Copy",
    ],
)
def test_one_expert_through_the_weeks(panel, name):
    reading = panel("2027-W01/Ada Lovelace", f"2027-W02/{name}")
    assert set(orders(reading)) == {"2027-W01/Ada Lovelace", "2027-W02/Ada Lovelace"}


@pytest.mark.parametrize(
    "names",
    [
        ["judge 1", "judge 2"],
        ["ranking (1)", "ranking (2)"],
        ["model_v1", "model_v2"],
        ["gpt-v3", "gpt-v4"],
        ["student_20231104", "student_20240215"],
        ["Income", "Fixed Income"],
        ["bm25_v2", "Sam May", "Sam March"],
        [f"survey ({n})" for n in range(6)],
    ],
)
@pytest.mark.parametrize("others", [[], ["ada"]])
def test_different_experts_keep_their_names_and_votes(panel, names, others):
    assert confidences(panel(*names, *others)) == dict.fromkeys(names + others, 1)


def test_look_alikes_are_asked_about_and_share_a_vote(panel):
    reading = panel("ada", "ada_v2 FINAL", "bo")
    assert confidences(reading) == {"ada": 0.5, "ada_v2 FINAL": 0.5, "bo": 1}
    assert "one expert?" in reading.notes[0] and "'ada=ada'" in reading.notes[0]
    apart = panel(experts={"ada": "ada", "ada_v2 FINAL": "ada_v2 FINAL"})
    assert set(confidences(apart).values()) == {1} and not apart.notes
    with pytest.raises(InputError, match="both hold a list by 'Ada'"):
        panel(experts={"ada*": "Ada"})


def test_a_setting_joins_an_experts_weeks(panel):
    reading = panel(
        "w1/ada 2027-01-07", "w2/A. Lovelace", experts={"ada *": "Ada", "a lovelace": "Ada"}
    )
    assert set(orders(reading)) == {"w1/Ada", "w2/Ada"}


@pytest.mark.parametrize("resends", [1, 6])
def test_the_last_resend_counts_however_many_there_are(resends):
    files = ["ada.csv", "bo.csv", *(f"ada ({n + 2}).csv" for n in range(resends))]
    readings = {file: read_file(file, b"A\nB\n") for file in files}
    found = assemble(stack(readings), arrival=files)
    assert dict(found.table.select("expert", "file").rows()) == {"ada": files[-1], "bo": "bo.csv"}
    assert len(found.superseded) == resends


def test_a_list_sent_twice_is_refused_unless_names_are_exact(panel):
    with pytest.raises(InputError, match=r"ada \(2\).csv and .*ada.csv.*--exact-names"):
        panel("ada", "ada (2)", "bo")
    assert set(orders(panel(exact=True))) == {"ada", "ada (2)", "bo"}


def test_a_first_name_alone_is_pointed_out(panel):
    [note] = panel("ada", "Ada Lovelace").notes
    assert "'ada' and 'Ada Lovelace' count as two" in note


def test_no_list_at_all_assembles_to_an_empty_table():
    rows = stack({"ada.csv": read_file("ada.csv", b"A\nB\n")}).clear()
    assert assemble(rows, arrival=[]).table.equals(rows)


def test_a_topic_in_another_case(panel):
    assert set(orders(panel("w3/a", "w3/b", "W3/c"))) == {"w3/a", "w3/b", "w3/c"}


def test_a_note_of_many_files_is_said_once(save):
    [note] = read_rankings([save("Picks\nA\nB\n", f"{name}.txt") for name in "abc"]).notes
    assert "c.txt and 2 more files: not taken for an item" in note


def test_the_advice_on_look_alikes_works(save, tmp_path):
    older, _ = save("A\nB\n", "w1/ada.txt"), save("B\nA\n", "w1/ada_v2.txt")
    note = read_rankings(tmp_path).notes[0]
    assert "remove the older file" in note and "ada_v2=ada'" not in note
    older.unlink()
    save("A\nB\n", "w2/ada.txt")
    assert "'ada_v2=ada'" in read_rankings(tmp_path).notes[0]
