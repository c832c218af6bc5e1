"""Whose list a file holds, whatever it is called this week."""

import pytest
from readers.lists import orders

from rankwalk.errors import InputError
from rankwalk.readers import read_rankings, split_settings


@pytest.fixture
def panel(save, tmp_path):
    def panel(*files, **settings):
        for file in files:
            save("item,rank\nA,1\nB,2\n", file)
        return read_rankings(tmp_path, *split_settings(**settings))

    return panel


@pytest.mark.parametrize(
    "name",
    [
        "Ada Lovelace week 2",
        "ada_lovelace",
        "ADA LOVELACE (2)",
        "picks_2027-W02_Ada-Lovelace",
        "ada.lovelace 2027-01-14_v2 FINAL",
        "Copy of Ada Lovelace (14 Jan 2027)",
    ],
)
def test_one_expert_through_the_weeks(panel, name):
    reading = panel("w1/Ada Lovelace.csv", f"w2/{name}.csv")
    assert set(orders(reading)) == {"w1/Ada Lovelace", "w2/Ada Lovelace"}


@pytest.mark.parametrize(
    "names",
    [
        ["judge 1", "judge 2", "bo"],
        ["ranking (1)", "ranking (2)", "bo"],
        ["model_v1", "model_v2"],
        ["bm25_v2", "Sam May", "Sam March", "id_20231999", "id_20231998"],
        [*(f"survey ({n})" for n in range(6)), "bo"],
    ],
)
def test_different_experts_keep_their_names(panel, names):
    assert set(orders(panel(*(f"{name}.csv" for name in names)))) == set(names)


def test_a_list_sent_twice_is_refused_unless_names_are_exact(panel):
    with pytest.raises(InputError, match=r"ada \(2\).csv and .*ada.csv.*--exact-names"):
        panel("ada.csv", "ada (2).csv", "bo.csv")
    assert set(orders(panel(exact=True))) == {"ada", "ada (2)", "bo"}


def test_a_first_name_alone_is_pointed_out(panel):
    [note] = panel("ada (2).csv", "Ada Lovelace.csv").notes
    assert "'ada' and 'Ada Lovelace' count as two" in note


def test_a_topic_in_another_case(panel):
    assert set(orders(panel("w3/a.csv", "w3/b.csv", "W3/c.csv"))) == {"w3/a", "w3/b", "w3/c"}


def test_a_note_of_many_files_is_said_once(save):
    [note] = read_rankings([save("Picks\nA\nB\n", f"{name}.txt") for name in "abc"]).notes
    assert "c.txt and 2 more files: not taken for an item" in note


def test_versions_are_seen_also_before_anybody_else_has_sent(panel):
    with pytest.raises(InputError, match="both hold a list by 'ada'"):
        panel("w1/bo.csv", "w2/ada.csv", "w2/ada (2).csv")
