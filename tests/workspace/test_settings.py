import re

import pytest
from workspace.desk import configure, order, send

from rankwalk.errors import InputError
from rankwalk.workspace.creating import TEMPLATE
from rankwalk.workspace.settings import Settings, parse_settings
from rankwalk.workspace.updating import update


def test_the_template_sets_nothing_and_all_its_examples_are_valid():
    assert parse_settings(TEMPLATE.read_bytes()) == Settings()
    switched_on = re.sub(r"(?m)^# (?=\w+ = |\[)", "", TEMPLATE.read_text())
    assert parse_settings(switched_on.encode()).run.dask == 4


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("[concensus]", "no setting concensus"),
        ('[consensus]\nmetod = "walk"', "no setting consensus.metod"),
        ('[files."*.csv"]\nitme = "x"', "no setting files.*.csv.itme"),
        ("[features]\nknot = 3", "no setting features.knot"),
        ("[names]\nalias = {}", "no setting names.alias"),
        ('[consensus]\nmethod = "lucy"', "consensus.method"),
        ("[consensus]\ntruth_delay = -1", "truth_delay must be 0 or more"),
        ("[names]\nconfidences = { ada = 3 }", "'ada' must be from 0 to 1"),
        ('[schedule]\ntimezone = "Mars/Base"', "schedule.timezone"),
        ("[run]\ndask = true", "run.dask"),
        ("[reading]\n[files]\nitem = 3", "files.item"),
        ("[run]\nkeep_runs = ", "line 2"),
    ],
)
def test_a_faulty_setting_is_named(text, words):
    with pytest.raises(InputError, match=f"^rankwalk.toml.*{re.escape(words)}"):
        parse_settings(f"{text}\n".encode())


def test_the_first_pattern_that_fits_adds_to_the_defaults():
    settings = parse_settings(b"""
        [reading]
        item = "Name"
        [files."w[1]/ada.csv"]
        rank = "First"
        [files."ada.*"]
        rank = "Second"
    """)
    options = [settings.reading_for(file) for file in ("w[1]/ada.csv", "w2/Ada.CSV", "bo.csv")]
    assert [each.rank for each in options] == [("First",), ("Second",), ()]
    assert {each.item for each in options} == {("Name",)}


def test_the_owner_overrides_an_experts_confidence(workspace):
    send(workspace, "ada.csv", "AB")
    send(workspace, "bo.csv", "BA")
    for lowered, expected in {"ada": "BA", "bo": "AB"}.items():
        configure(workspace, f"[names]\nconfidences = {{ {lowered} = 0.1 }}\n")
        assert order(update(workspace)) == expected
